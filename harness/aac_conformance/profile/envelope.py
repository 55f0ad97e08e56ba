"""Producer Envelopes: COSE_Sign1 (RFC 9052) over the raw bytes of an id."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import cbor2
from nacl.bindings import crypto_sign_open
from nacl.exceptions import BadSignatureError

from aac_conformance.profile.findings import UNKNOWN_BASE, Finding, Refused
from aac_conformance.profile.revisions import DEFAULT_BASE, Base, is_base

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

CONTENT_TYPE = "application/agent-action-capsule-id"
SIGN1_TAG = 18
# A lawful envelope has 181 bytes. The bound keeps the CBOR decoder away from large hostile input.
MAX_ENVELOPE_BYTES = 4096

_ALGORITHM, _CONTENT_TYPE, _KEY_ID = 1, 3, 4
_EDDSA = -8
# A strict envelope ends in the payload's 32 bytes, the head of a byte string, and the signature's 64.
_SIGNATURE_HEAD = cbor2.dumps(bytes(64))[:-64]
_PAYLOAD_START, _PAYLOAD_END, _SIGNATURE_START = -98, -66, -64


class EnvelopeVerification(NamedTuple):
    ok: bool
    public_key: bytes | None  # Authenticated, not authorised: whether to trust it is the caller's policy.
    findings: tuple[Finding, ...]

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, slots=True)
class _Form:
    """All that an envelope says apart from its payload and signature."""

    key: bytes
    signed_opening: bytes  # What is signed, up to the payload.
    verdict: EnvelopeVerification  # If those two hold.


_FORGED = EnvelopeVerification(
    False, None, (Finding("BASE-ENVELOPE-SIGNATURE", "/signature", "has a signature that does not hold under its key"),)
)
_NOT_STRICT = EnvelopeVerification(
    False, None, (Finding("BASE-ENVELOPE-STRICT", "/signature", "is not in the one strict CBOR form"),)
)


def sign_envelope(capsule_id: str, key: "Ed25519PrivateKey") -> bytes:
    header = {_ALGORITHM: _EDDSA, _CONTENT_TYPE: CONTENT_TYPE, _KEY_ID: key.public_key().public_bytes_raw()}
    protected, payload = cbor2.dumps(header), bytes.fromhex(capsule_id)
    return _encode(protected, payload, key.sign(_to_be_signed(protected, payload)))


def verify_envelope(capsule_id: str, envelope: bytes, *, base: Base = DEFAULT_BASE) -> EnvelopeVerification:
    """It never raises. It is strict under every revision: -06 demands that, and -05 allows it."""
    if not is_base(base):
        return EnvelopeVerification(False, None, (UNKNOWN_BASE,))
    try:
        if not isinstance(envelope, (bytes, bytearray, memoryview)):
            raise _refusal("FORM", "is not bytes")
        envelope = bytes(envelope)
        can_be_kept = len(envelope) <= MAX_ENVELOPE_BYTES
        form = _strict_form(envelope[:_PAYLOAD_START]) if can_be_kept else None
        if form and envelope[_PAYLOAD_END:_SIGNATURE_START] == _SIGNATURE_HEAD:
            payload, signature = envelope[_PAYLOAD_START:_PAYLOAD_END], envelope[_SIGNATURE_START:]
        else:
            form, payload, signature = _open(envelope)
        if payload.hex() != capsule_id or len(payload) != 32:
            raise _refusal("PAYLOAD", "does not carry the raw bytes of this id")
        # libsodium also refuses keys of small order, and is twice as fast as OpenSSL.
        crypto_sign_open(signature + form.signed_opening + payload, form.key)
    except BadSignatureError:
        return _FORGED
    except Refused as refusal:
        return EnvelopeVerification(False, None, refusal.findings)
    # Strictness counts last, because it is the one rule that -05 leaves open.
    return form.verdict


def _refusal(rule: str, message: str) -> Refused:
    return Refused([Finding(f"BASE-ENVELOPE-{rule}", "/signature", message)])


def _decode(data: bytes, rule: str) -> Any:
    if len(data) > MAX_ENVELOPE_BYTES:
        raise _refusal(rule, f"is longer than {MAX_ENVELOPE_BYTES} bytes")
    try:
        return cbor2.loads(data)
    except Exception:  # The decoders of CBOR's semantic tags raise errors of many kinds.
        raise _refusal(rule, "is not well-formed CBOR") from None


@lru_cache(maxsize=1024)
def _strict_form(opening: bytes) -> _Form | None:
    """The form of the strict envelopes that open so. All of one key's do, so it is decoded once for them all."""
    try:
        form, payload, _ = _open(opening + bytes(32) + _SIGNATURE_HEAD + bytes(64))
    except Refused:
        return None
    return form if form.verdict.ok and len(payload) == 32 else None


def _open(envelope: bytes) -> tuple[_Form, bytes, bytes]:
    """Its form, payload and signature."""
    message = _decode(envelope, "FORM")
    parts = message.value if isinstance(message, cbor2.CBORTag) and message.tag == SIGN1_TAG else None
    if not isinstance(parts, (list, tuple)) or len(parts) != 4:
        raise _refusal("FORM", "is not four items under tag 18")
    protected, unprotected, payload, signature = parts
    if type(protected) is not bytes or unprotected or not isinstance(unprotected, Mapping):
        raise _refusal("FORM", "does not have a protected byte string and an empty unprotected map")
    if type(payload) is not bytes:
        raise _refusal("PAYLOAD", "has no attached byte string")
    if type(signature) is not bytes or len(signature) != 64:
        raise _refusal("SIGNATURE", "has no 64-byte signature")
    header = _read_header(protected)
    # Only strict CBOR survives a round trip.
    is_strict = envelope == _encode(cbor2.dumps(header), payload, signature)
    verdict = EnvelopeVerification(True, header[_KEY_ID], ()) if is_strict else _NOT_STRICT
    return _Form(header[_KEY_ID], _to_be_signed(protected, payload).removesuffix(payload), verdict), payload, signature


def _read_header(protected: bytes) -> dict[int, Any]:
    header = _decode(protected, "HEADER")
    key = header.get(_KEY_ID) if type(header) is dict else None
    if (
        type(key) is not bytes
        or len(key) != 32
        or header != {_ALGORITHM: _EDDSA, _CONTENT_TYPE: CONTENT_TYPE, _KEY_ID: key}
        # Python takes 1.0 and True for 1; CBOR does not.
        or any(type(number) is not int for number in (*header, header[_ALGORITHM]))
    ):
        raise _refusal("HEADER", "does not have exactly the three protected entries")
    return dict(header)


def _to_be_signed(protected: bytes, payload: bytes) -> bytes:
    return cbor2.dumps(["Signature1", protected, b"", payload])


def _encode(protected: bytes, payload: bytes, signature: bytes) -> bytes:
    return cbor2.dumps(cbor2.CBORTag(SIGN1_TAG, [protected, {}, payload, signature]))
