"""Producer Envelopes."""

from collections.abc import Iterator
from typing import Any

import cbor2

from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.envelope import sign_envelope
from authoring.kit.envelopes import (
    CAPSULE,
    CONTENT_TYPE,
    GROUP_ORDER,
    HEADER,
    ID,
    KEY,
    OTHER_KEY,
    PROTECTED,
    PUBLIC,
    Envelope,
    envelope_vector,
    to_be_signed,
)
from authoring.kit.values import hex_value


def accepted() -> Iterator[Vector]:
    """A sound envelope verifies, in any order of its protected entries, and gives its key.

    Likely bug: the header is encoded again before the signature is checked, or the id loses leading zeros.
    """
    by_pycose = Envelope().written_as(sign_envelope(CAPSULE.capsule_id, KEY))
    yield envelope_vector("accept/plain", "FORM", "An envelope as pycose writes it.", by_pycose, ok=True)
    for order in ((1, 4, 3), (3, 1, 4), (3, 4, 1), (4, 1, 3), (4, 3, 1)):
        shows = f"The labels come in the order {order}, and the signature is over those bytes."
        envelope = Envelope(cbor2.dumps({label: HEADER[label] for label in order}))
        yield envelope_vector(f"accept/order-{''.join(map(str, order))}", "HEADER", shows, envelope, ok=True)
    other = Envelope(cbor2.dumps(HEADER | {4: OTHER_KEY.public_key().public_bytes_raw()}), key=OTHER_KEY)
    yield envelope_vector(
        "accept/other-key", "KEY", "A second envelope over the same id gives its own key.", other, ok=True
    )
    zeros = "0000" + hex_value("id with zeros", 60)
    shows = "An id that starts with zero bytes is still 32 bytes."
    yield envelope_vector(
        "accept/id-with-leading-zeros",
        "PAYLOAD",
        shows,
        Envelope(payload=bytes.fromhex(zeros)),
        ok=True,
        capsule_id=zeros,
    )


def form() -> Iterator[Vector]:
    """An envelope is four items under tag 18, with an empty unprotected map.

    Likely bug: the COSE library takes untagged messages and any unprotected header, or throws on bad CBOR.
    """
    good = Envelope()
    for name, shows, encoded in (
        ("untagged", "The tag is missing.", cbor2.dumps(good.parts)),
        ("tag-17", "The tag is that of COSE_Mac0.", cbor2.dumps(cbor2.CBORTag(17, good.parts))),
        ("tag-98", "The tag is that of COSE_Sign.", cbor2.dumps(cbor2.CBORTag(98, good.parts))),
        ("three-items", "The signature is missing.", cbor2.dumps(cbor2.CBORTag(18, good.parts[:3]))),
        ("five-items", "There is a fifth item.", cbor2.dumps(cbor2.CBORTag(18, [*good.parts, b""]))),
        ("map", "The tag is on a map.", cbor2.dumps(cbor2.CBORTag(18, dict(enumerate(good.parts))))),
        (
            "protected-not-wrapped",
            "The protected map is no byte string.",
            cbor2.dumps(cbor2.CBORTag(18, [HEADER, *good.parts[1:]])),
        ),
        ("empty", "There are no bytes.", b""),
        ("torn", "The last byte is missing.", good.encoded[:-1]),
        ("not-cbor", "The bytes are not CBOR.", b"\xff\xff" + ID),
        ("length-beyond-the-end", "A byte string claims more bytes than there are.", b"\xd2\x84\x59\xff\xff" + ID),
    ):
        yield envelope_vector(f"form/{name}", "FORM", shows, Envelope().written_as(encoded))
    unprotected: dict[str, Any] = {
        "key": {4: PUBLIC},
        "private-label": {-70000: "x"},
        "null": None,
        "array": [],
        "bytes": b"",
    }
    for name, value in unprotected.items():
        shows = f"The unprotected header is not the empty map ({name})."
        yield envelope_vector(f"form/unprotected-{name}", "FORM", shows, Envelope(unprotected=value))


def header() -> Iterator[Vector]:
    """The protected header has exactly alg -8, the Capsule-id content type and a 32-byte kid.

    Likely bug: the three entries are looked up, and further ones are not noticed.
    """
    for name, shows, entries in (
        ("es256", "alg is ES256.", HEADER | {1: -7}),
        ("fully-specified-alg", "alg is -19, where the profile fixes -8.", HEADER | {1: -19}),
        ("alg-text", 'alg is the text "EdDSA".', HEADER | {1: "EdDSA"}),
        ("alg-float", "alg is the float -8.0.", HEADER | {1: -8.0}),
        (
            "other-content-type",
            "The content type is the Capsule's own.",
            HEADER | {3: "application/agent-action-capsule+json"},
        ),
        ("content-type-suffix", "The content type has a parameter.", HEADER | {3: f"{CONTENT_TYPE}; v=1"}),
        ("content-type-bytes", "The content type is a byte string.", HEADER | {3: CONTENT_TYPE.encode()}),
        ("key-short", "kid has 31 bytes.", HEADER | {4: PUBLIC[:31]}),
        ("key-long", "kid has 33 bytes.", HEADER | {4: PUBLIC + b"\0"}),
        ("key-hex", "kid is hex text.", HEADER | {4: PUBLIC.hex()}),
        ("cwt-claims", "There is a fourth entry, with CWT claims.", HEADER | {15: {1: "example-org"}}),
        ("text-label", "There is a fourth entry, with a text label.", HEADER | {"trace_id": "x"}),
        (
            "labels-as-text",
            "The labels are text, which a JavaScript object would hide.",
            {str(k): v for k, v in HEADER.items()},
        ),
        *(
            (f"no-{name}", f"{name} is missing.", {k: v for k, v in HEADER.items() if k != label})
            for label, name in ((1, "alg"), (3, "content-type"), (4, "kid"))
        ),
    ):
        yield envelope_vector(f"header/{name}", "HEADER", shows, Envelope(cbor2.dumps(entries)))
    yield envelope_vector("header/empty", "HEADER", "The protected header has no bytes.", Envelope(b""))
    yield envelope_vector("header/array", "HEADER", "The protected header is an array.", Envelope(cbor2.dumps([1, -8])))


def payload() -> Iterator[Vector]:
    """The attached payload is the 32 raw bytes of the id.

    Likely bug: the signature is checked over the attached payload, which is never compared with the id.
    """
    for name, shows, value in (
        ("other-id", "The envelope is sound, but for another id.", bytes.fromhex(hex_value("other capsule", 64))),
        ("last-byte-differs", "The payload differs from the id in its last byte.", ID[:31] + bytes([ID[31] ^ 1])),
        ("hex-bytes", "The payload is the id's hex text.", CAPSULE.capsule_id.encode()),
        ("text", "The payload is a text string.", CAPSULE.capsule_id),
        ("capsule-json", "The payload is the Capsule itself.", CAPSULE.preimage.encode()),
        ("short", "The payload is the first half of the id.", ID[:16]),
        ("long", "The payload is the id and one more byte.", ID + b"\0"),
        ("empty", "The payload is empty.", b""),
    ):
        yield envelope_vector(f"payload/{name}", "PAYLOAD", shows, Envelope(payload=value))
    detached = Envelope(payload=None, message=to_be_signed(PROTECTED, ID))
    yield envelope_vector(
        "payload/detached", "PAYLOAD", "The payload is detached, and the signature is over the id.", detached
    )
    swapped = Envelope(payload=bytes.fromhex(hex_value("other capsule", 64)), message=to_be_signed(PROTECTED, ID))
    yield envelope_vector(
        "payload/swapped", "PAYLOAD", "The signature is over the id, but another payload is attached.", swapped
    )


def signature() -> Iterator[Vector]:
    """The signature is Ed25519 under kid, over the Sig_structure with the protected bytes as received.

    Likely bug: the result is cached by id, or the library takes a scalar that is not reduced.
    """
    good = Envelope().signature
    plus_order = good[:32] + (int.from_bytes(good[32:], "little") + GROUP_ORDER).to_bytes(32, "little")
    reordered = cbor2.dumps(dict(reversed(HEADER.items())))
    for name, shows, envelope in (
        ("other-key", "Another key than kid signed it.", Envelope(key=OTHER_KEY)),
        ("bit-flipped", "One bit of the signature is flipped.", Envelope(signature=bytes([good[0] ^ 1]) + good[1:])),
        ("zeros", "The signature is all zeros.", Envelope(signature=bytes(64))),
        ("empty", "The signature is empty.", Envelope(signature=b"")),
        ("short", "The signature has 63 bytes.", Envelope(signature=good[:63])),
        ("long", "The signature has a 65th byte.", Envelope(signature=good + b"\0")),
        ("not-reduced", "S has the group order added, which RFC 8032 refuses.", Envelope(signature=plus_order)),
        ("over-the-id-alone", "The signature is over the id, not the Sig_structure.", Envelope(message=ID)),
        (
            "other-context",
            'The context is "Signature".',
            Envelope(message=cbor2.dumps(["Signature", PROTECTED, b"", ID])),
        ),
        (
            "external-data",
            "External data was signed.",
            Envelope(message=cbor2.dumps(["Signature1", PROTECTED, b"x", ID])),
        ),
        (
            "header-reordered",
            "The header was reordered after signing.",
            Envelope(reordered, message=to_be_signed(PROTECTED, ID)),
        ),
    ):
        yield envelope_vector(f"signature/{name}", "SIGNATURE", shows, envelope)
    shows = "A sound envelope for this id was just verified; this one has another key's signature."
    before = {"capsule_id": CAPSULE.capsule_id, "envelope": Envelope().encoded.hex()}
    yield envelope_vector("signature/after-its-twin", "SIGNATURE", shows, Envelope(key=OTHER_KEY), before=before)
    identity = (1).to_bytes(32, "little")
    forged = Envelope(cbor2.dumps(HEADER | {4: identity}), signature=identity + bytes(32))
    yield envelope_vector(
        "signature/identity-key", "WEAK-KEY", "kid is the identity point, for which anyone can sign.", forged
    )
