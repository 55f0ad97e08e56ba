"""The bytes of keys, ids and signatures, and what Ed25519 libraries let through."""

from collections.abc import Callable, Iterator
from hashlib import sha256, sha512
from itertools import count

import cbor2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance.certify.suite.records import Vector
from authoring.kit.envelopes import (
    CAPSULE,
    GROUP_ORDER,
    HEADER,
    ID,
    OTHER_KEY,
    PROTECTED,
    PUBLIC,
    Envelope,
    envelope_vector,
    to_be_signed,
)

FIELD_PRIME = 2**255 - 19
# What code that takes bytes for a number, a C string or text gets wrong.
TRAITS: dict[str, Callable[[bytes], bool]] = {
    "leading-zero": lambda value: value[0] == 0,
    "trailing-zero": lambda value: value[-1] == 0,
    "leading-space": lambda value: value[0] == 0x20,
    "trailing-newline": lambda value: value[-1] == 0x0A,
    "high-bits": lambda value: value[0] >= 0x80 and value[31] >= 0x80,
    "low-bits": lambda value: value[0] < 0x10 and value[31] < 0x80,
}


def any_bytes() -> Iterator[Vector]:
    """Keys, ids and signatures are raw bytes. The likely bug is converting them to a big integer or to text."""
    for name, holds in TRAITS.items():
        envelope = next(envelope for envelope in map(_signed_by_key, count()) if holds(_public(envelope.key)))
        yield envelope_vector(f"bytes/key-{name}", "KEY", f"The key's bytes are unusual ({name}).", envelope, ok=True)
        envelope = next(envelope for envelope in map(_signed_for_id, count()) if holds(envelope.signature))
        yield _accepted(f"signature-{name}", "SIGNATURE", f"The signature's bytes are unusual ({name}).", envelope)
        payload = next(payload for payload in map(_numbered_id, count()) if holds(payload))
        yield _accepted(f"id-{name}", "PAYLOAD", f"The id's bytes are unusual ({name}).", Envelope(payload=payload))
    for name, payload in {
        "text": b"0123456789abcdef" * 2,
        "cbor": cbor2.dumps(ID[:30]),
        "zeros": bytes(31) + b"\1",
    }.items():
        yield _accepted(
            f"id-like-{name}", "PAYLOAD", f"The id's bytes happen to read as {name}.", Envelope(payload=payload)
        )


def lost_zeros() -> Iterator[Vector]:
    """Sizes are exact. The likely bug is to pad or cut to the size that the library wants."""
    key = next(envelope.key for envelope in map(_signed_by_key, count()) if _public(envelope.key)[-1] == 0)
    short = Envelope(cbor2.dumps(HEADER | {4: _public(key)[:-1]}), key=key)
    yield envelope_vector("bytes/key-without-its-zero", "HEADER", "kid lacks its last byte, a zero.", short)
    whole = next(envelope for envelope in map(_signed_for_id, count()) if envelope.signature[-1] == 0)
    payload = whole.parts[2]
    short = Envelope(payload=payload, signature=whole.signature[:-1])
    shows = "The signature lacks its last byte, a zero."
    yield envelope_vector("bytes/signature-without-its-zero", "SIGNATURE", shows, short, capsule_id=payload.hex())
    for name, payload, attached in (
        ("without-its-zero", b"\0" + ID[1:], ID[1:]),
        ("after-a-zero", ID, b"\0" + ID),
        ("differs-after-a-zero", b"\0" + ID[1:], b"\0" + ID[:0:-1]),
        ("differs-in-no-text", b"\xfe" + ID[1:], b"\xff" + ID[1:]),
        ("differs-in-the-middle", ID, _flipped(ID, 16)),
        ("reversed", ID, ID[::-1]),
        ("hashed", ID, sha256(ID).digest()),
        ("wrapped", ID, cbor2.dumps(ID)),
    ):
        shows = f"The signed payload is not the id ({name})."
        yield envelope_vector(
            f"bytes/payload-{name}", "PAYLOAD", shows, Envelope(payload=attached), capsule_id=payload.hex()
        )


def signatures() -> Iterator[Vector]:
    """The signature is pure Ed25519 over the Sig_structure. The likely bug is a fallback to other bytes."""
    good, signed = Envelope().signature, to_be_signed(PROTECTED, ID)
    scalar = int.from_bytes(good[32:], "little")
    # A fresh form replaces the first 63 bytes, so a small change to the 64th alone could turn out to be right.
    for name, signature in {
        **{f"byte-{index + 1}-changed": _flipped(good, index) for index in (31, 32, 62)},
        "top-bit-set": good[:63] + bytes([good[63] | 0x80]),
        "twice-the-order-added": good[:32] + (scalar + 2 * GROUP_ORDER).to_bytes(32, "little"),
        "halves-swapped": good[32:] + good[:32],
        "all-ones": b"\xff" * 64,
    }.items():
        yield envelope_vector(
            f"signed/{name}", "SIGNATURE", f"The signature is spoiled ({name}).", Envelope(signature=signature)
        )
    for name, message in {
        "sha-256": sha256(signed).digest(),
        "sha-512": sha512(signed).digest(),
        "hex-id": to_be_signed(PROTECTED, CAPSULE.capsule_id.encode()),
        "no-header": to_be_signed(b"", ID),
        "no-external-data": cbor2.dumps(["Signature1", PROTECTED, ID]),
        "null-external-data": cbor2.dumps(["Signature1", PROTECTED, None, ID]),
        "concatenation": PROTECTED + ID,
    }.items():
        shows = f"The signature is over something else than the Sig_structure ({name})."
        yield envelope_vector(f"signed/over-{name}", "SIGNATURE", shows, Envelope(message=message))
    # No point of the curve has y = 2.
    no_point = (2).to_bytes(32, "little")
    for name, key in {
        "no-point": no_point,
        "all-ones": b"\xff" * 32,
        "negated": PUBLIC[:31] + bytes([PUBLIC[31] ^ 0x80]),
    }.items():
        shows = f"kid is not the signer's key ({name}), which fails the envelope and throws nothing."
        yield envelope_vector(f"signed/key-{name}", "SIGNATURE", shows, Envelope(cbor2.dumps(HEADER | {4: key})))
    identity = (1).to_bytes(32, "little")
    for name, y in {"not-reduced": FIELD_PRIME + 1, "with-a-sign": 1 + 2**255}.items():
        forged = Envelope(cbor2.dumps(HEADER | {4: y.to_bytes(32, "little")}), signature=identity + bytes(32))
        yield envelope_vector(f"signed/identity-{name}", "WEAK-KEY", f"kid is the identity point ({name}).", forged)


def nothing_is_remembered() -> Iterator[Vector]:
    """Each envelope stands alone. The likely bug is a cache by the id, by the envelope or by the signature alone."""
    good, other_id = Envelope(), _numbered_id(0)
    moved = Envelope(payload=other_id, signature=good.signature)
    for name, rule, shows, envelope, earlier, ok, capsule_id in (
        ("another-signer", "KEY", "Another key just signed this id.", good, _signed_by(OTHER_KEY), True, ID),
        (
            "a-forgery",
            "SIGNATURE",
            "A forged envelope for this id just failed.",
            good,
            Envelope(key=OTHER_KEY),
            True,
            ID,
        ),
        (
            "its-own-id",
            "PAYLOAD",
            "This envelope was just ok for its own id, and this is another.",
            good,
            good,
            False,
            other_id,
        ),
        ("its-signature", "SIGNATURE", "This signature just held over another id.", moved, good, False, other_id),
    ):
        before = {"capsule_id": CAPSULE.capsule_id, "envelope": earlier.encoded.hex()}
        yield envelope_vector(
            f"signed/after-{name}", rule, shows, envelope, ok=ok, before=before, capsule_id=capsule_id.hex()
        )


def _accepted(name: str, rule: str, shows: str, envelope: Envelope) -> Vector:
    return envelope_vector(f"bytes/{name}", rule, shows, envelope, ok=True, capsule_id=envelope.parts[2].hex())


def _signed_by(key: Ed25519PrivateKey) -> Envelope:
    return Envelope(cbor2.dumps(HEADER | {4: _public(key)}), key=key)


def _signed_by_key(number: int) -> Envelope:
    secret = sha256(f"aac-conformance TEST KEY, not secret: {number}".encode()).digest()
    return _signed_by(Ed25519PrivateKey.from_private_bytes(secret))


def _signed_for_id(number: int) -> Envelope:
    return Envelope(payload=_numbered_id(number))


def _numbered_id(number: int) -> bytes:
    return sha256(f"id {number}".encode()).digest()


def _public(key: Ed25519PrivateKey) -> bytes:
    return key.public_key().public_bytes_raw()


def _flipped(value: bytes, index: int) -> bytes:
    return value[:index] + bytes([value[index] ^ 1]) + value[index + 1 :]
