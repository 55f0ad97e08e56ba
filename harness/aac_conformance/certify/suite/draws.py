"""New times, names, texts and integers for a fresh form. None needs an escape in JSON, so each replaces text as it is.

Times and names stay ordinary, so that a vector fails for its own reason whatever the seed. Edges are pinned.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import cycle, islice
from random import Random
from zlib import crc32

from aac_conformance.certify.suite.records import Draw, DrawKind

Replacements = list[tuple[str, str]]

_YEAR = 365 * 24 * 3600
_ADJECTIVES = (
    *("amber", "brisk", "calm", "daily", "east", "final", "green", "high", "inner", "joint", "keen", "late"),
    *("minor", "north", "outer", "prime", "quiet", "rapid", "south", "tidy", "upper", "vivid", "west", "young"),
)
_NOUNS = ("audit", "billing", "cargo", "desk", "estate", "freight", "grid", "harbour", "lab", "orders", "quotes")
# Printable ASCII without the quote and the backslash, then the rest of Unicode without surrogates and noncharacters.
_CHARACTER_RANGES = (
    range(0x23, 0x5C),
    range(0x5D, 0x800),
    range(0x800, 0xD800),
    range(0xE000, 0xFDD0),
    range(0x10000, 0x1FFFE),
    range(0x20000, 0x2FFFE),
)


def drawn(draws: list[Draw], seed: str) -> Replacements:
    noise = crc32(seed.encode())
    replacements = []
    for draw in draws:
        replacements += _DRAW_OF_KIND[draw["kind"]](draw["values"], noise)
    return replacements


def _times(values: list[str], noise: int) -> Replacements:
    """All move back by the same span of up to twenty years, which keeps their order and the gaps between them."""
    shift = timedelta(0, _YEAR + noise % (19 * _YEAR))
    return [(value, (datetime.fromisoformat(value) - shift).isoformat()) for value in values]


def _names(values: list[str], noise: int) -> Replacements:
    """Consecutive adjectives keep different names different. A tool keeps its words, which say what it does."""
    noun = _NOUNS[noise % len(_NOUNS)]
    return [
        (value, f"{value}_{adjective}" if "_" in value else f"{adjective}-{noun}")
        for value, adjective in zip(values, islice(cycle(_ADJECTIVES), noise % len(_ADJECTIVES), None), strict=False)
    ]


def _texts(values: list[str], noise: int) -> Replacements:
    random = Random(noise)

    def text() -> str:
        ranges = random.choices(_CHARACTER_RANGES, k=random.randint(1, 80))
        return "".join(chr(random.choice(characters)) for characters in ranges)

    return [(value, text()) for value in values]


def _integers(values: list[str], noise: int) -> Replacements:
    """From 1 to 2^53-1, each number of bits as likely as any other."""
    random = Random(noise)
    return [(value, str(random.randrange(1, 2 ** random.randint(1, 53)))) for value in values]


_DRAW_OF_KIND: dict[DrawKind, Callable[[list[str], int], Replacements]] = {
    "time": _times,
    "name": _names,
    "text": _texts,
    "integer": _integers,
}
