"""Envelopes whose CBOR decodes to the right values, but is not in the one form that -06 allows."""

from collections.abc import Iterator

import cbor2

from aac_conformance.certify.suite.records import Vector
from authoring.kit.envelopes import (
    CONTENT_TYPE,
    ID,
    PROTECTED,
    PUBLIC,
    Envelope,
    envelope_vector,
)

_SELF_DESCRIBED = b"\xd9\xd9\xf7"  # A tag that most decoders drop without a word.


def strict_cbor() -> Iterator[Vector]:
    """Under -06 an envelope has one encoding: definite, shortest, and with no extra tag or byte.

    Likely bug: a general CBOR decoder is used, which accepts all of these and does not say so.
    """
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
