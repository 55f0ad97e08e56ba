"""What common CBOR and COSE libraries convert, overlook or throw on."""

from collections.abc import Iterator
from typing import Any

import cbor2

from aac_conformance.certify.suite.records import Vector
from authoring.kit.envelopes import (
    CONTENT_TYPE,
    HEADER,
    ID,
    PROTECTED,
    PUBLIC,
    Envelope,
    envelope_vector,
)


def header_values() -> Iterator[Vector]:
    """The three entries are exact. The likely bugs are a loose comparison, a narrow integer, and a typed header."""
    for name, entries in {
        "alg-positive": HEADER | {1: 8},
        "alg-as-encoded": HEADER | {1: 7},
        "alg-in-8-bits": HEADER | {1: -8 - 2**8},
        "alg-in-32-bits": HEADER | {1: -8 - 2**32},
        "alg-in-64-bits": HEADER | {1: 2**64 - 8},
        "alg-digits": HEADER | {1: "-8"},
        "alg-array": HEADER | {1: [-8]},
        "alg-null": HEADER | {1: None},
        "type-upper-case": HEADER | {3: CONTENT_TYPE.upper()},
        "type-newline": HEADER | {3: CONTENT_TYPE + "\n"},
        "type-nul": HEADER | {3: CONTENT_TYPE + "\0"},
        "type-cut-short": HEADER | {3: CONTENT_TYPE.removesuffix("-id")},
        "type-without-prefix": HEADER | {3: CONTENT_TYPE.removeprefix("application/")},
        "type-empty": HEADER | {3: ""},
        "type-number": HEADER | {3: 42},
        "key-array": HEADER | {4: list(PUBLIC)},
        "key-text": HEADER | {4: "k" * 32},
        "key-number": HEADER | {4: 32},
        "key-null": HEADER | {4: None},
        "key-empty": HEADER | {4: b""},
        "key-after-a-zero": HEADER | {4: b"\0" + PUBLIC},
        "key-in-der": HEADER | {4: bytes.fromhex("302a300506032b6570032100") + PUBLIC},
        "key-twice": HEADER | {4: PUBLIC * 2},
        "label-true": {True: -8, 3: CONTENT_TYPE, 4: PUBLIC},
        "label-float": {1: -8, 3.0: CONTENT_TYPE, 4: PUBLIC},
        "label-simple": {1: -8, 3: CONTENT_TYPE, cbor2.CBORSimpleValue(4): PUBLIC},
        "label-in-32-bits": {2**32 + 1: -8, 3: CONTENT_TYPE, 4: PUBLIC},
        "labels-as-names": {"alg": -8, "content type": CONTENT_TYPE, "kid": PUBLIC},
        "typ-for-type": {1: -8, 16: CONTENT_TYPE, 4: PUBLIC},
        "extra-first": {0: 0} | HEADER,
        "extra-critical": HEADER | {2: [3]},
        "extra-null": HEADER | {5: None},
        "extra-private": HEADER | {-65537: b""},
        "extra-digit": HEADER | {"1": -8},
        "extra-array-label": HEADER | {(1,): -8},
    }.items():
        shows = f"The protected map is not the three entries ({name})."
        yield envelope_vector(f"entries/{name}", "HEADER", shows, Envelope(cbor2.dumps(entries)))
    for name, protected in {
        "torn": PROTECTED[:-1],
        "invalid-text": PROTECTED.replace(b"/", b"\xff", 1),
        "empty-map": b"\xa0",
        "null": b"\xf6",
        "wrapped-twice": cbor2.dumps(PROTECTED),
        "pairs": cbor2.dumps(list(HEADER.items())),
    }.items():
        yield envelope_vector(
            f"entries/{name}", "HEADER", f"The protected bytes are no such map ({name}).", Envelope(protected)
        )


def items() -> Iterator[Vector]:
    """Each of the four items has its CBOR type. The likely bug is a decoder that converts, or a falsy value."""
    unprotected: dict[str, Any] = {
        "false": False,
        "zero": 0,
        "text": "",
        "undefined": cbor2.undefined,
        "wrapped": b"\xa0",
        "alg": {1: -8},
        "receipts": {394: [b"\0"]},
        "null-value": {4: None},
        "text-label": {"": 0},
    }
    for name, value in unprotected.items():
        shows = f"The unprotected header is not the empty map ({name})."
        yield envelope_vector(f"items/unprotected-{name}", "FORM", shows, Envelope(unprotected=value))
    parts = Envelope().parts
    for index, item, rule in ((0, "protected", "FORM"), (2, "payload", "PAYLOAD"), (3, "signature", "SIGNATURE")):
        right = parts[index]
        for name, value in {
            "array": list(right),
            "text": "a" * len(right),
            "number": len(right),
            "false": False,
        }.items():
            encoded = cbor2.dumps(cbor2.CBORTag(18, [*parts[:index], value, *parts[index + 1 :]]))
            yield _written(f"{item}-{name}", rule, f"The {item} is no byte string ({name}).", encoded)
    for name, tag in {
        "16": 16,
        "19": 19,
        "in-8-bits": 18 + 2**8,
        "in-32-bits": 18 + 2**32,
        "of-a-date": 1,
        "of-a-fraction": 4,
    }.items():
        yield _written(f"tag-{name}", "FORM", f"The tag is {tag}.", cbor2.dumps(cbor2.CBORTag(tag, parts)))


def malformed_cbor() -> Iterator[Vector]:
    """A verifier never throws. The likely bug is to catch only the decoder's own exception, or to trust a length."""
    good = Envelope().encoded
    payload_start = good.index(ID)
    for name, encoded in {
        **{
            f"ends-after-{length}": good[:length]
            for length in (1, 2, 3, 40, payload_start - 3, payload_start, payload_start + 32)
        },
        "number-18": b"\x12" + good[1:],
        "three-then-one": b"\xd2\x83" + good[2:],
        "five-promised": b"\xd2\x85" + good[2:],
        "no-items": b"\xd2\x80",
        "tag-on-null": b"\xd2\xf6",
        "tag-on-bytes": b"\xd2" + cbor2.dumps(good[1:]),
        "longest-string": b"\xd2\x84\x5b" + b"\xff" * 8 + ID,
        "longest-array": b"\xd2\x9b" + b"\xff" * 8 + good[2:],
        "reserved-length": b"\xd2\x84\x5c" + good[3:],
        "never-closed": b"\xd2\x9f" + good[2:],
        "deep": b"\xd2" + b"\x81" * 3000 + b"\0",
        "as-hex-text": good.hex().encode(),
    }.items():
        yield _written(name, "FORM", f"The bytes are no COSE_Sign1 ({name}).", encoded)


def _written(name: str, rule: str, shows: str, encoded: bytes) -> Vector:
    return envelope_vector(f"items/{name}", rule, shows, Envelope().written_as(encoded))
