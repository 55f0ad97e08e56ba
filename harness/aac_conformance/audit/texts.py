"""A Capsule as one text to search, and the way back from a place in that text to a member."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any
from urllib.parse import unquote_plus

from ahocorasick_rs import AhoCorasick, Implementation

from aac_conformance.privacy.views import decodings
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.support.pointer import Steps
from aac_conformance.support.spelling import squeezed

# Up to about this length, a pass over the text for each clue is quicker than building one automaton for all.
_SHORT = 4096
_KEPT = 256  # Short members recur from record to record.
_MAX_GROWTH = 32  # Compressed text could unpack a thousandfold at each layer.
_NAMED_HEX = re.compile(r"[a-z_]{0,24}\0([0-9a-f]+)")
_GROUPED = re.compile(r"[0-9a-f]{2}(?:[-: ]?[0-9a-f]{2}){5}")


class Texts:
    """Every key, string and integer of a Capsule, in lower case and end to end, each followed by its decodings."""

    def __init__(self, capsule: JsonObject) -> None:
        self._capsule = capsule
        self._texts: list[str] = []
        self._collect(capsule)
        self.joined = "\0".join(self._texts)

    def members(self) -> Iterator[tuple[Steps, str]]:
        return zip(self._steps, self._texts, strict=True)

    def steps_at(self, offset: int) -> Steps:
        return self._steps[bisect_right(self._ends, offset)]

    def occurrences(self, clues: Iterable[str]) -> Iterator[tuple[str, int]]:
        """Each clue with each offset where it starts. Time is linear in both."""
        joined = self.joined
        patterns = [clue for clue in clues if clue in joined] if len(joined) <= _SHORT else list(clues)
        if not patterns:
            return
        searcher = AhoCorasick(patterns, store_patterns=False, implementation=Implementation.NoncontiguousNFA)
        for index, start, _ in searcher.find_matches_as_indexes(joined, overlapping=True):
            yield patterns[index], start

    def _collect(self, holder: Any) -> None:
        for key, member in holder.items() if type(holder) is dict else (("", item) for item in holder):
            kind = type(member)
            written = f"{key}\0{member}" if kind is str or kind is int else key
            self._texts.append(_short_readings(written) if len(written) <= _KEPT else _readings(written))
            if kind is dict or kind is list:
                self._collect(member)

    @cached_property
    def _steps(self) -> list[Steps]:
        return list(_walk(self._capsule, ()))

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(text) + 1 for text in self._texts))


def _readings(written: str) -> str:
    named = _NAMED_HEX.fullmatch(written)
    if named and len(named[1]) % 2 == 0 and not bytes.fromhex(named[1]).isascii():
        return written  # An id, a digest or an envelope.
    readings, room = [], _MAX_GROWTH * len(written)
    for _, reading in decodings(written):
        readings.append(reading[:room])
        if (room := room - len(reading)) <= 0:
            break
    if "+" in written:
        readings.append(unquote_plus(written).lower())
    # Digests and ids are also written in groups, as UUIDs and fingerprints are.
    if _GROUPED.search(readings[0]) and not (value := readings[0].rpartition("\0")[2]).isalnum():
        readings.append(squeezed(value))
    return "\0".join(readings)


_short_readings = lru_cache(maxsize=4096)(_readings)


def _walk(holder: Any, steps: Steps) -> Iterator[Steps]:
    """The way to each member, in the order that `_collect` meets them."""
    for step, member in holder.items() if type(holder) is dict else enumerate(holder):
        yield (here := (*steps, step))
        if type(member) in (dict, list):
            yield from _walk(member, here)
