"""Parses strict JSON, writes its canonical form (RFC 8785), and derives a Capsule's id from that form."""

import codecs
import re
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import jiter
import orjson
import rfc8785

from aac_conformance.profile.findings import Finding, Refused
from aac_conformance.support.pointer import pointer

JsonObject = dict[str, Any]
Canonicaliser = Callable[[Any], bytes]

MAX_DEPTH = 128
MAX_SAFE_INTEGER = 2**53 - 1
OUTSIDE_THE_ID = ("capsule_id", "signature", "key_id")

_SORTED_AND_SAFE = orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER
# These find a key that holds a character beyond U+FFFF, matching from its last such character to the colon. There is
# one pattern for each possible first byte, since a literal is found ten times as fast as a byte class.
_KEYS_BEYOND_BMP = {
    first: re.compile(bytes([first]) + rb'[^"\\\xf0-\xf4]*(?:\\.[^"\\\xf0-\xf4]*)*":') for first in range(0xF0, 0xF5)
}
_TOO_DEEP = Finding("BASE-DEPTH", "", f"nests deeper than {MAX_DEPTH} levels")
MALFORMED = Finding("BASE-JSON", "", "is not well-formed JSON in UTF-8")
_SURROGATE = Finding("BASE-I-JSON", "", "holds a lone surrogate")
_DUPLICATE_KEY = Finding("BASE-I-JSON", "", "repeats a key")
# Keyed by how jiter's message starts. The message itself is never shown, since it may quote the text.
_PARSE_FAULTS = {
    "Detected duplicate key": _DUPLICATE_KEY,
    "lone leading surrogate": _SURROGATE,
    "unexpected end of hex escape": _SURROGATE,
    "recursion limit": _TOO_DEEP,
    "number out of range": Finding("BASE-SAFE-INTEGERS", "", "holds an integer beyond 2^53-1"),
}


def parse(text: bytes) -> JsonObject:
    """One I-JSON object. Floats come back as Decimal, which `canonical_bytes` refuses."""
    value = _parse_value(text)
    if type(value) is not dict:
        raise Refused([Finding("BASE-JSON", "", "is not a JSON object")])
    return value


def parse_loosely(text: bytes) -> JsonObject | None:
    """What an ordinary parser would make of a text that has no id, so that its other faults can be named too."""
    try:
        value = jiter.from_json(text, cache_mode="keys")
    except ValueError:
        return None
    return value if type(value) is dict else None


def utf8(text: str | bytes | bytearray | memoryview) -> bytes:
    """A raw lone surrogate becomes bytes that `parse` refuses."""
    return text.encode("utf-8", "surrogatepass") if isinstance(text, str) else memoryview(text).tobytes()


def canonical_bytes(value: Any) -> bytes:
    """RFC 8785, for a parsed value. Raises Refused for a float, an unsafe integer or nesting beyond the limit."""
    if findings := _unsafe_numbers(value, ()):
        raise Refused(findings)
    if _depth(value) > MAX_DEPTH:
        raise Refused([_TOO_DEEP])
    return rfc8785.dumps(value)


def bulk_canonical_bytes(value: Any) -> bytes:
    """The same answer as `canonical_bytes`, 30 times as fast, for bulk work. A property test holds the two equal.

    `value` must hold no Python float, as those from `parse` never do: orjson would write one.
    """
    try:
        encoded = orjson.dumps(value, option=_SORTED_AND_SAFE)
    except TypeError:
        return canonical_bytes(value)
    # Removing the brackets is a quicker way to count them than `count`.
    containers = len(encoded) - len(encoded.replace(b"{", b"").replace(b"[", b""))
    if containers > MAX_DEPTH and _depth(value) > MAX_DEPTH:
        raise Refused([_TOO_DEEP])
    # orjson sorts keys by code point, and RFC 8785 by UTF-16 code unit. The orders differ only between a key with a
    # character in U+E000..U+FFFF, whose UTF-8 starts with 0xEE or 0xEF, and a key with one beyond U+FFFF.
    if (0xEF in encoded or 0xEE in encoded) and _has_key_beyond_bmp(encoded):
        return canonical_bytes(value)
    return encoded


def covered_members(capsule: JsonObject) -> JsonObject:
    """The part of a Capsule that its id is the hash of."""
    covered = capsule.copy()
    for name in OUTSIDE_THE_ID:
        value = covered.pop(name, "")
        # The limit on nesting holds for the whole text.
        if type(value) is not str and _depth(value) >= MAX_DEPTH:
            raise Refused([_TOO_DEEP])
    return covered


def derive_id(capsule: JsonObject, canonicalise: Canonicaliser = canonical_bytes) -> str:
    return sha256(canonicalise(covered_members(capsule))).hexdigest()


def payload_digest(text: bytes) -> str:
    """How a Capsule commits to a request, a response or other JSON that it does not carry."""
    return sha256(canonical_bytes(_parse_value(text))).hexdigest()


def _parse_value(text: bytes) -> Any:
    try:
        return jiter.from_json(
            text, allow_inf_nan=False, cache_mode="keys", catch_duplicate_keys=True, float_mode="decimal"
        )
    except (ValueError, ArithmeticError) as error:
        raise Refused([_parse_fault(text, error)]) from None


def _parse_fault(text: bytes, error: Exception) -> Finding:
    if text.startswith(codecs.BOM_UTF8):
        return Finding("BASE-BOM", "", "starts with a byte order mark")
    if isinstance(error, ArithmeticError):
        return Finding("BASE-NO-FLOATS", "", "holds a float")
    message = str(error)
    known = [finding for start, finding in _PARSE_FAULTS.items() if message.startswith(start)]
    return known[0] if known else MALFORMED


def _has_key_beyond_bmp(encoded: bytes) -> bool:
    return any(first in encoded and key.search(encoded) for first, key in _KEYS_BEYOND_BMP.items())


def _unsafe_numbers(value: Any, steps: tuple[str | int, ...]) -> list[Finding]:
    findings = []
    if isinstance(value, (dict, list)):
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            if type(member) is not str:
                findings += _unsafe_numbers(member, (*steps, step))
    elif isinstance(value, int):
        if abs(value) > MAX_SAFE_INTEGER:
            findings.append(Finding("BASE-SAFE-INTEGERS", pointer(steps), "is an integer beyond 2^53-1"))
    elif value is not None and not isinstance(value, str):
        findings.append(Finding("BASE-NO-FLOATS", pointer(steps), "is a float"))
    return findings


def _depth(value: Any) -> int:
    if not isinstance(value, (dict, list)):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
