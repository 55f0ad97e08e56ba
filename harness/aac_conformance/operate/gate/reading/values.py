"""An attribute's value as text or as a duration, however it was written."""

import re
from sys import intern
from typing import Any

from aac_conformance.operate.gate.vocabulary import PLACEHOLDERS
from aac_conformance.support.text import printable
from aac_conformance.traces.conventions.fields import amount

_DURATION = re.compile(r"(.{1,40}?) ?(ms|s)")
_LATEST_NS = 2**64


def text(value: Any) -> str:
    if type(value) is str:
        return value.strip() if value.isascii() else printable(value.strip())
    if type(value) is float and value.is_integer():
        return f"{value:.0f}"
    return "" if value is None else printable(str(value))


def word(value: Any) -> str:
    """`text`, but "" for a placeholder, and stored once however often it comes."""
    written = "" if value is None else text(value)
    return "" if written in PLACEHOLDERS else intern(written)


def milliseconds(value: Any) -> float | None:
    with_unit = type(value) is str and _DURATION.fullmatch(value)
    if not with_unit:
        return amount(value)
    number = amount(with_unit[1])
    return number and number * (1 if with_unit[2] == "ms" else 1000)


def plausible_time(nanoseconds: int) -> int:
    return nanoseconds if 0 <= nanoseconds < _LATEST_NS else 0
