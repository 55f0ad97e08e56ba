"""Producer Envelopes."""

from collections.abc import Iterator
from typing import Any

import cbor2

from aac_conformance.profile.envelope import sign_envelope
from aac_conformance.suite.records import Vector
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

_SELF_DESCRIBED = b"\xd9\xd9\xf7"  # A tag that most decoders drop without a word.


def accepted() -> Iterator[Vector]:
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


def strict_cbor() -> Iterator[Vector]:
    good = Envelope().encoded
    wrapped, signed = cbor2.dumps(PROTECTED), cbor2.dumps(Envelope().signature)
    attached, content_type, kid = cbor2.dumps(ID), cbor2.dumps(CONTENT_TYPE), cbor2.dumps(PUBLIC)

    def outer(old: bytes, new: bytes) -> Envelope:
        assert good.count(old) == 1
        return Envelope().written_as(good.replace(old, new))

    def inner(old: bytes, new: bytes) -> Envelope:
        assert PROTECTED.count(old) == 1
        return Envelope(PROTECTED.replace(old, new))

    for name, shows, envelope in (
        ("trailing-byte", "A byte follows the envelope", Envelope().written_as(good + b"\0")),
        (
            "indefinite-array",
            "The array has no definite length",
            Envelope().written_as(b"\xd2\x9f" + good[2:] + b"\xff"),
        ),
        ("long-tag", "The tag is not in its shortest form", Envelope().written_as(b"\xd8\x12" + good[1:])),
        ("self-described", "A second tag wraps the envelope", Envelope().written_as(_SELF_DESCRIBED + good)),
        ("header-trailing-byte", "A byte follows the protected map", Envelope(PROTECTED + b"\0")),
        ("header-indefinite", "The protected map has no definite length", Envelope(b"\xbf" + PROTECTED[1:] + b"\xff")),
        ("header-long-integer", "alg is not in its shortest form", Envelope(b"\xa3\x01\x38\x07" + PROTECTED[3:])),
        ("header-repeated-label", "alg comes twice", Envelope(b"\xa4\x01\x27" + PROTECTED[1:])),
        ("second-envelope", "A second envelope follows the first", Envelope().written_as(good + good)),
        ("tag-twice", "Tag 18 comes twice", Envelope().written_as(b"\xd2" + good)),
        ("array-length-long", "The array's length is not in its shortest form", outer(b"\xd2\x84", b"\xd2\x98\x04")),
        ("header-length-long", "The header's length is not in its shortest form", outer(wrapped, _long(wrapped))),
        ("payload-length-long", "The payload's length is not in its shortest form", outer(attached, _long(attached))),
        ("signature-length-long", "The signature's length is not in its shortest form", outer(signed, _long(signed))),
        ("header-in-chunks", "The protected byte string has no definite length", outer(wrapped, _chunked(wrapped))),
        ("payload-in-chunks", "The payload has no definite length", outer(attached, _chunked(attached))),
        ("signature-in-chunks", "The signature has no definite length", outer(signed, _chunked(signed))),
        ("payload-under-a-tag", "The payload has a tag", outer(attached, _SELF_DESCRIBED + attached)),
        (
            "empty-map-indefinite",
            "The empty map has no definite length",
            outer(wrapped + b"\xa0", wrapped + b"\xbf\xff"),
        ),
        (
            "empty-map-long",
            "The empty map is not in its shortest form",
            outer(wrapped + b"\xa0", wrapped + b"\xb8\x00"),
        ),
        (
            "header-count-long",
            "The protected map's size is not in its shortest form",
            Envelope(b"\xb8\x03" + PROTECTED[1:]),
        ),
        ("header-label-long", "The label of alg is not in its shortest form", Envelope(b"\xa3\x18" + PROTECTED[1:])),
        ("header-under-a-tag", "The protected map has a tag", Envelope(_SELF_DESCRIBED + PROTECTED)),
        ("kid-length-long", "The length of kid is not in its shortest form", inner(kid, _long(kid))),
        ("kid-in-chunks", "kid has no definite length", inner(kid, _chunked(kid))),
        (
            "content-type-in-chunks",
            "The content type has no definite length",
            inner(content_type, _chunked(content_type)),
        ),
    ):
        yield envelope_vector(f"strict/{name}", "STRICT", f"{shows}, which -06 forbids.", envelope)


def _long(string: bytes) -> bytes:
    """A CBOR string whose length takes one byte, with that length in two."""
    return bytes([string[0] + 1, 0]) + string[1:]


def _chunked(string: bytes) -> bytes:
    """A CBOR string as the only chunk of one with no definite length."""
    return bytes([string[0] | 0x1F]) + string + b"\xff"
