"""What to mark in a text when no problem names a place in it: how it departs from plain JSON."""

import json
import re

from aac_conformance.certify.report.excerpts.layout import Line

_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")
_LONE_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]\w\w")
_NEEDED_ESCAPE = re.compile(r'\\["\\bfnrt]|\\u00[01][0-9a-f]')
_INTEGER = re.compile(r"-?\d+")
_FLOAT = re.compile(r"-?\d[\d.eE+-]*")
_NOT_JSON = ("NaN", "Infinity", "-Infinity")
_SAFE_INTEGER_DIGITS = str(2**53 - 1)


def mark_oddities(text: str, lines: list[Line]) -> None:
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        at_fault = next((line for line in lines if line.end > error.pos), lines[-1])
        at_fault.mark("the JSON breaks off here" if error.pos >= len(text) else "not JSON here")
        return
    except RecursionError:
        max(lines, key=lambda line: line.parent or 0).mark("nested very deeply")
        return
    for line in lines:
        if oddity := _odd_escape(line.text) or _odd_number(line.value):
            line.mark(oddity)


def _odd_escape(text: str) -> str:
    escapes = _ESCAPE.findall(text)
    if any(map(_LONE_SURROGATE.fullmatch, escapes)):
        return "half of a surrogate pair"
    return "" if all(map(_NEEDED_ESCAPE.fullmatch, escapes)) else "an escape that the canonical form does not have"


def _odd_number(value: str) -> str:
    if value in _NOT_JSON:
        return "not JSON here"
    if value == "-0":
        return "negative zero"
    if _INTEGER.fullmatch(value):
        digits = value.lstrip("-")
        is_safe = (len(digits), digits) <= (len(_SAFE_INTEGER_DIGITS), _SAFE_INTEGER_DIGITS)
        return "" if is_safe else "beyond 2^53-1"
    return "a float" if _FLOAT.fullmatch(value) else ""
