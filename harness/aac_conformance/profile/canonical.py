"""Strict JSON in, RFC 8785 bytes and the derived id out."""

import codecs
import re
from hashlib import sha256
from typing import Any

import jiter
import orjson

from aac_conformance.profile.findings import Finding, Refused
from aac_conformance.support.pointer import pointer

JsonObject = dict[str, Any]

MAX_DEPTH = 128
MAX_SAFE_INTEGER = 2**53 - 1
OUTSIDE_THE_ID = ("capsule_id", "signature", "key_id")

_OUTSIDE_LENGTHS = [(name, len(f'"{name}":"",')) for name in OUTSIDE_THE_ID]
_FIRST_MEMBER_BYTES = 64
_LINE_END_BYTES = 2  # Too few for a repeated key, which takes at least five: "":0,
_CANONICAL = orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER
# One pattern for each first byte of a character beyond the BMP: a literal start is found ten times as fast as a class.
_KEY_BEYOND_BMP = {
    first: re.compile(bytes([first]) + rb'[^"\\\xf0-\xf4]*(?:\\.[^"\\\xf0-\xf4]*)*":') for first in range(0xF0, 0xF5)
}
_TOO_DEEP = Finding("BASE-DEPTH", "", f"nests deeper than {MAX_DEPTH} levels")
MALFORMED = Finding("BASE-JSON", "", "is not well-formed JSON in UTF-8")
_SURROGATE = Finding("BASE-I-JSON", "", "holds a lone surrogate")
_DUPLICATE_KEY = Finding("BASE-I-JSON", "", "repeats a key")
# By how jiter's message starts. The message itself may quote the text, so it goes no further.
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
    """RFC 8785 for a parsed value with no floats and only safe integers."""
    try:
        canonical = orjson.dumps(value, option=_CANONICAL)
    except TypeError:
        raise Refused(_unsafe_numbers(value, ()) or [_TOO_DEEP]) from None
    # Removing the brackets is a quicker way to count them than `count`.
    containers = len(canonical) - len(canonical.replace(b"{", b"").replace(b"[", b""))
    if containers > MAX_DEPTH and _depth(value) > MAX_DEPTH:
        raise Refused([_TOO_DEEP])
    # orjson sorts by code point. UTF-16 order differs only between U+E000..U+FFFF and what lies beyond.
    if (0xEF in canonical or 0xEE in canonical) and _has_key_beyond_bmp(canonical):
        import rfc8785  # Rarely needed, and it would add to every start-up.

        return rfc8785.dumps(value)
    return canonical


def derive_id(capsule: JsonObject) -> str:
    return sha256(_covered_bytes(capsule)[0]).hexdigest()


def parse_with_id(text: bytes) -> tuple[JsonObject, str]:
    """`parse` and `derive_id` in one, and quicker for the compact JSON that ledgers hold.

    Looking for repeated keys is a third of the cost of parsing. No text is shorter than the canonical form of its
    value, and a repeated key makes it longer. So a text with no bytes to spare has none.
    """
    if b'": ' not in text[:_FIRST_MEMBER_BYTES]:
        try:
            capsule = jiter.from_json(text, allow_inf_nan=False, cache_mode="keys", float_mode="decimal")
            if type(capsule) is dict:
                covered, uncovered_length = _covered_bytes(capsule)
                if len(text) - len(covered) - uncovered_length <= _LINE_END_BYTES:
                    return capsule, sha256(covered).hexdigest()
        except (ValueError, ArithmeticError):
            pass  # The strict way, below, names the fault.
    capsule = parse(text)
    return capsule, derive_id(capsule)


def _covered_bytes(capsule: JsonObject) -> tuple[bytes, int]:
    """What the id is the hash of, and the least number of bytes that the other members take in a text."""
    covered, uncovered_length = capsule.copy(), 0
    for name, length_when_empty in _OUTSIDE_LENGTHS:
        value = covered.pop(name, None)
        if type(value) is str:
            uncovered_length += length_when_empty + len(value)
        elif value is not None and _depth(value) >= MAX_DEPTH:
            # The limit on nesting holds for the whole text.
            raise Refused([_TOO_DEEP])
    return canonical_bytes(covered), uncovered_length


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


def _has_key_beyond_bmp(canonical: bytes) -> bool:
    for first, key in _KEY_BEYOND_BMP.items():
        if (start := canonical.find(first)) >= 0 and key.search(canonical, start):
            return True
    return False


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
