"""Small helpers for text, above all to make what came from users and adapters safe to show."""

import json
import re
from collections.abc import Iterable

UUID_PATTERN = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

# Controls, line separators, bidirectional overrides, and what XML or UTF-8 cannot hold.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_SEPARATORS = re.compile(r"[\W_]+")


def printable(text: str) -> str:
    """One line in which every character that could act on a terminal or a document is spelled out."""
    return text if text.isprintable() else re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> list[str]:
    return [printable(line) for line in text.replace("\r\n", "\n").rstrip("\n").split("\n")]


def as_text(lines: Iterable[str]) -> str:
    """Lines for a terminal."""
    return "".join([f"{printable(line)}\n" for line in lines])


def shorten(text: str, limit: int = 200) -> str:
    return text if len(text) <= limit else f"{text[:limit]}... ({len(text):,} characters)"


def quote(value: object) -> str:
    """A JSON value as one short line."""
    return shorten(json.dumps(value, ensure_ascii=False, default=str))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def squeezed(text: str) -> str:
    """Its letters and digits alone."""
    return _SEPARATORS.sub("", text)
