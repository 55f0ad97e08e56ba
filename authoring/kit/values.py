"""Values that look random but are the same at every build. A run redraws those that a vector holds."""

import json
import re
from datetime import datetime
from hashlib import sha256, shake_128
from typing import Any

from aac_conformance.certify.suite.fresh import CONSONANTS
from aac_conformance.certify.suite.records import Draw, DrawKind

_REDRAWABLE: set[str] = set()
_DRAWABLE: dict[DrawKind, set[str]] = {
    "name": {"example-org", "refund-agent", "issue_refund", "onboarding-7", "model-small"},
    "text": set(),
    "integer": set(),
}
# A time outside these years is an edge that some vector is about.
_ORDINARY_TIME = re.compile(r"20[23][0-9]-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}")


def redrawable(value: str) -> str:
    assert len(value) >= 8, "a shorter value would be replaced wherever it occurs by chance"
    _REDRAWABLE.add(value)
    return value


def redrawn_in_part(value: str, part: str) -> None:
    _REDRAWABLE.discard(value)
    redrawable(part)


def hex_value(label: str, digits: int) -> str:
    """Hex digits with letters at both ends, so that a change of case alters any prefix or suffix."""
    drawn = _draw(label, digits, ["123456789abcdef0"])
    return redrawable(f"{_draw(label, 1, ['abcdef'])}{drawn[2:]}{_draw(drawn, 1, ['abcdef'])}")


def mark(label: str) -> str:
    """A unique text, no part of which reads as hex or as a word."""
    return redrawable(_draw(label, 18, [CONSONANTS, CONSONANTS + "23456789"]))


def number(label: str) -> str:
    return redrawable(_draw(label, 15, ["123456789"]))


def digest(text: str) -> str:
    return redrawable(sha256(text.encode()).hexdigest())


def name(value: str) -> str:
    """A run replaces it by another plain name. It may stand in values only, since keys would sort differently."""
    _DRAWABLE["name"].add(value)
    return value


def any_text(label: str) -> str:
    """A run replaces it by characters from anywhere in Unicode."""
    value = _draw(label, 12, [CONSONANTS.upper()])
    _DRAWABLE["text"].add(value)
    return value


def any_integer(label: str) -> int:
    """A run replaces it by a positive safe integer of any size."""
    value = _draw(f"any {label}", 15, ["123456789"])
    _DRAWABLE["integer"].add(value)
    return int(value)


def draws_in(value: Any) -> list[Draw]:
    text = json.dumps(value)
    found = {kind: [known for known in values if known in text] for kind, values in _DRAWABLE.items()}
    found["time"] = [time for time in set(_ORDINARY_TIME.findall(text)) if _exists(time)]
    return [{"kind": kind, "values": _longest_first(values)} for kind, values in found.items() if values]


def redrawable_in(value: Any) -> list[str]:
    words = " ".join(re.findall(r"[0-9A-Za-z]{8,}", json.dumps(value)))
    found = []
    for candidate in _longest_first([known for known in _REDRAWABLE if known in words]):
        if candidate in words:
            found.append(candidate)
            words = words.replace(candidate, " ")
    return found


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def _longest_first(values: list[str]) -> list[str]:
    """The redrawable values in it, of which one may be part of another."""
    return sorted(values, key=lambda value: (-len(value), value))


def _exists(time: str) -> bool:
    try:
        datetime.fromisoformat(time)
    except ValueError:
        return False
    return True


def _draw(label: str, length: int, alphabets: list[str]) -> str:
    noise = shake_128(label.encode()).digest(length)
    cycle = alphabets * length
    return "".join(alphabet[byte % len(alphabet)] for alphabet, byte in zip(cycle, noise, strict=False))
