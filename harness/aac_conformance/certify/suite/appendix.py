"""Prints a vector for the appendix of an Internet-Draft: indented JSON in ASCII, folded by RFC 8792."""

import json
from typing import Any

from aac_conformance.certify.suite.records import Vector

WIDTH = 69
_MAX_INDENT = 20
_REQUESTS = ("before", "input", "mirror")
# These serve a harness, and tell a reader nothing that the rest does not.
_LEFT_OUT = ("since", "also", "twin", "via", "backfilled", "canonical", "fresh")
_JSON_TEXTS = ("capsule", "capsules", "store", "body")


def for_appendix(vector: Vector) -> str:
    shown: dict[str, Any] = {name: value for name, value in vector.items() if name not in _LEFT_OUT}
    for request in filter(shown.__contains__, _REQUESTS):
        shown[request] = {name: _opened(part) if name in _JSON_TEXTS else part for name, part in shown[request].items()}
    return folded(json.dumps(shown, indent=2))


def _opened(text: Any) -> Any:
    """A Capsule's text as an object, unless that would lose something: a repeated key, white space or a spelling."""
    if isinstance(text, list):
        return list(map(_opened, text))
    try:
        value = json.loads(text)
        is_exact = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")) == text
    except (ValueError, RecursionError):
        return text
    return value if is_exact and isinstance(value, dict) else text


def folded(text: str) -> str:
    """Unfolding a single backslash drops the spaces after it, so a long run of spaces needs the double backslash."""
    lines = text.split("\n")
    if all(len(line) <= WIDTH for line in lines):
        return text
    mark = "\\" if " " * (WIDTH - _MAX_INDENT - 2) in text else ""
    note = f" NOTE: '\\{mark}' line wrapping per RFC 8792 "
    return "\n".join([f"{note:=^{WIDTH}}", "", *(_folded_line(line, mark) for line in lines)])


def _folded_line(line: str, mark: str) -> str:
    margin = " " * min(len(line) - len(line.lstrip()) + 2, _MAX_INDENT) + mark
    parts, prefix, start = [], "", 0
    while len(prefix) + len(line) - start > WIDTH:
        end = start + WIDTH - len(prefix) - 1
        while not mark and line[end] == " ":
            end -= 1
        parts.append(f"{prefix}{line[start:end]}\\")
        prefix, start = margin, end
    return "\n".join([*parts, prefix + line[start:]])
