"""Every hex field against every way that a hex check goes wrong."""

import base64
from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.blocks import EVERY_HEX_FIELD, HEX_FIELDS, IDS, Accepted
from authoring.kit.values import digest, hex_value, redrawable, slug

ID_FIELDS = ("trace_id", "span_id", "parent_span_id")
DIGESTED = Accepted(
    "otel/digested-ids/all",
    "OTEL-DIGESTED-IDS",
    "All three ids are SHA-256 digests, as the privacy section asks; accepting them is preferred.",
    {field: digest(HEX_FIELDS[field]) for field in ID_FIELDS},
)
_WRONG_LENGTHS = {
    "trace_id": (16, 48, 128),
    "span_id": (8, 32),
    "parent_span_id": (32,),
    "tracestate_digest": (32, 40, 128),
}


def malformed() -> Iterator[Vector]:
    """Each hex field has its exact length, in lower-case hex digits.

    Likely bug: the value is parsed as a number, lower-cased first, or matched by a pattern that is not anchored.
    """
    for field, good in (HEX_FIELDS | {"trace_flags": "ab"}).items():
        for name, requirement, fault, value in _spoiled(field, good):
            if isinstance(value, str) and value.isascii() and value.isalnum() and len(value) >= 8:
                redrawable(value)
            shows = f"{field} {fault}; the block must be refused, and the Capsule stay ok."
            yield from EVERY_HEX_FIELD.breaks(f"otel/hex/{slug(field)}-{name}", requirement, shows, f"/{field}", value)


def unusual_but_valid() -> Iterator[Vector]:
    """Any digits of the right length are a valid value, and so is any pair of flags.

    Likely bug: a value that reads as a number is converted, or only the flags 00 and 01 are known.
    """
    for field in (*ID_FIELDS, "tracestate_digest"):
        digits = len(HEX_FIELDS[field])
        for name, trait, value in (
            ("leading-zeros", "is zeros but for its last digit", "0" * (digits - 1) + "1"),
            ("digits-only", "has no letters", redrawable(("1234567890" * 7)[:digits])),
            ("all-f", "is the largest value", "f" * digits),
        ):
            shows = f"{field} {trait}, and is well formed."
            yield from EVERY_HEX_FIELD.allows(
                f"otel/hex/{slug(field)}-{name}", "OTEL-ACCEPT", shows, f"/{field}", value
            )
    for flags in ("00", "02", "03", "0a", "80", "ff"):
        shows = f"trace_flags {flags} is valid: the field is a set of bits."
        yield from EVERY_HEX_FIELD.allows(f"otel/hex/trace-flags-{flags}", "OTEL-FLAGS", shows, "/trace_flags", flags)
    shows = "trace_flags is a string of two digits, and the bits are no number of their own."
    yield from EVERY_HEX_FIELD.breaks("otel/hex/trace-flags-true", "OTEL-FLAGS", shows, "/trace_flags", True)


def all_zeros() -> Iterator[Vector]:
    """W3C Trace Context rules out an id that is all zeros.

    Likely bug: only length and case are checked.
    """
    for field in ID_FIELDS:
        shows, zeros = f"{field} is all zeros, which names no span.", "0" * len(HEX_FIELDS[field])
        yield from EVERY_HEX_FIELD.breaks(f"otel/hex/{slug(field)}-zero", "OTEL-ZERO-ID", shows, f"/{field}", zeros)


def digested_ids() -> Iterator[Vector]:
    """An id field may hold a digest of 64 digits, which is checked like any hex field.

    Likely bug: any length above the id's own is let through.
    """
    yield from DIGESTED.vectors()
    for field in ID_FIELDS:
        name, path, good = f"otel/digested-ids/{slug(field)}", f"/{field}", DIGESTED.block[field]
        shows = f"{field} alone is a digest; accepting it is preferred."
        yield from EVERY_HEX_FIELD.allows(name, "OTEL-DIGESTED-IDS", shows, path, good)
        for fault, requirement, value in (
            ("uppercase", "OTEL-HEX-CASE", redrawable(good.upper())),
            ("63-digits", "OTEL-HEX-LENGTH", redrawable(good[:63])),
            ("65-digits", "OTEL-HEX-LENGTH", good + "a"),
            ("not-hex", "OTEL-HEX-DIGITS", redrawable(good[:63] + "g")),
            ("prefixed", "OTEL-HEX-DIGITS", f"sha256:{good}"),
        ):
            shows = f"{field} is a malformed digest ({fault}), which no reading admits."
            yield from EVERY_HEX_FIELD.breaks(f"{name}-{fault}", requirement, shows, path, value)
    shows = "Beside digested ids, a malformed one is still refused."
    yield from DIGESTED.breaks(
        "otel/digested-ids/one-cut-short", "OTEL-HEX-LENGTH", shows, "/span_id", IDS["span_id"][:7]
    )


def _spoiled(field: str, good: str) -> Iterator[tuple[str, str, str, Any]]:
    """Where it can, a spoiled value keeps the right length, so that only the check in question can catch it."""
    case, length, digits = "OTEL-HEX-CASE", "OTEL-HEX-LENGTH", "OTEL-HEX-DIGITS"
    middle = len(good) // 2
    yield "uppercase", case, "has upper-case digits", good.upper()
    yield "first-uppercase", case, "starts with an upper-case digit", good[0].upper() + good[1:]
    yield "last-uppercase", case, "ends with an upper-case digit", good[:-1] + good[-1].upper()
    yield "empty", length, "is empty", ""
    yield "one-short", length, "is one digit short", good[:-1]
    yield "one-long", length, "is one digit too long", good + "a"
    yield "one-byte-long", length, "is one byte too long", good + "ab"
    for wrong in _WRONG_LENGTHS.get(field, (64,)):
        yield f"{wrong}-digits", length, f"has {wrong} digits", hex_value(field, wrong)
    yield "not-hex", digits, "has a g in it", good[:middle] + "g" + good[middle + 1 :]
    yield "trailing-newline", digits, "ends with a newline, which $ lets through", good + "\n"
    yield "newline-for-a-digit", digits, "has a newline for its last digit", good[:-1] + "\n"
    yield "second-line", digits, "is well formed only on its second line", "x\n" + good
    yield "leading-space", digits, "starts with a space", " " + good
    yield "trailing-space", digits, "ends with a space", good + " "
    yield "trailing-nul", digits, "ends with a NUL, where C strings stop", good + "\0"
    yield "0x-prefix", digits, "starts with 0x", "0x" + good
    yield "signed", digits, "has a sign for its first digit, which integer parsers take", "+" + good[1:]
    yield "unicode-digit", digits, "has an Arabic-Indic digit, which \\d matches", good[:-1] + "\u0663"
    yield "number", digits, "is a JSON number", int(("1234567890" * 2)[: min(len(good), 16)])
    yield "null", digits, "is null", None
    yield "array", digits, "is an array, which JavaScript would turn into a string", [good]
    if len(good) > 2:
        yield "one-byte-short", length, "is one byte short", good[:-2]
        yield "0x-for-two-digits", digits, "has 0x for its first two digits", "0x" + good[2:]
        yield "underscore", digits, "has an underscore, which integer parsers skip", good[:4] + "_" + good[5:]
        yield "spaces-inside", digits, "has spaces between bytes, which hex decoders skip", good[:4] + "  " + good[6:]
        yield "dashed", digits, "has a dash in it", f"{good[:8]}-{good[8:]}"
        yield (
            "base64",
            digits,
            "is in base64, as protobuf's JSON has it",
            base64.b64encode(bytes.fromhex(good)).decode(),
        )
