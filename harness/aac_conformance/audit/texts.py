"""A Capsule as one text to search, and the way back from a place in that text to a member."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

from ahocorasick_rs import AhoCorasick, Implementation

from aac_conformance.profile.canonical import JsonObject

Steps = tuple[str | int, ...]

# Up to about this length, a pass over the text for each clue is quicker than building one automaton for all.
_SHORT = 4096


class Texts:
    """Every key, string and integer of a Capsule, in lower case and end to end."""

    def __init__(self, capsule: JsonObject) -> None:
        self._capsule = capsule
        self._written: list[str] = []
        self._collect(capsule)
        self.joined = "\0".join(self._written).lower()

    def members(self) -> Iterator[tuple[Steps, str]]:
        return zip(self._steps, map(str.lower, self._written), strict=True)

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
        add = self._written.append
        for key, member in holder.items() if type(holder) is dict else (("", item) for item in holder):
            kind = type(member)
            if kind is str or kind is int:
                add(f"{key}\0{member}")
            else:
                add(key)
                if kind is dict or kind is list:
                    self._collect(member)

    @cached_property
    def _steps(self) -> list[Steps]:
        return list(_walk(self._capsule, ()))

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(text.lower()) + 1 for text in self._written))


def _walk(holder: Any, steps: Steps) -> Iterator[Steps]:
    """The way to each member, in the order that `_collect` meets them."""
    for step, member in holder.items() if type(holder) is dict else enumerate(holder):
        yield (here := (*steps, step))
        if type(member) in (dict, list):
            yield from _walk(member, here)
