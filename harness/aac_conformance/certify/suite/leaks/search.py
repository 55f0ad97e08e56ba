"""Search a Capsule and its envelope for canaries: whole or in part, encoded, or digested."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from itertools import accumulate, chain
from typing import Any, NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from aac_conformance.certify.suite.leaks.decoding import (
    all_readings_of,
    contents_of,
    places_in,
    readings_of_array,
    readings_of_envelope,
)
from aac_conformance.certify.suite.leaks.needles import Needles
from aac_conformance.privacy.rules import RULES

ENVELOPE_PATH = "(envelope)"


class Sought(NamedTuple):
    kind: str
    source: str
    mark: str
    value: Any  # What stands at `source`.


class Leak(NamedTuple):
    requirement: str
    source: str
    path: str
    form: str


class CanarySearch:
    """One automaton holds the hints of every canary, and a text that many Capsules share is searched once."""

    def __init__(self, sought: Iterable[Sought]) -> None:
        self._canaries = [(canary, Needles(canary.mark, _digested_texts(canary))) for canary in sought]
        hints = [needles.hints() for _, needles in self._canaries]
        self._hint_ends = list(accumulate(map(len, hints)))
        self._automaton = AhoCorasick(
            list(chain.from_iterable(hints)), store_patterns=False, implementation=Implementation.NoncontiguousNFA
        )
        self._harmless: set[str] = set()

    def leaks_in(self, capsule: Any, envelope: str | None, hashes: AbstractSet[str] = frozenset()) -> list[Leak]:
        return [leak for _, leak in self.numbered_leaks_in(capsule, envelope, hashes)]

    def numbered_leaks_in(self, capsule: Any, envelope: str | None, hashes: AbstractSet[str]) -> list[tuple[int, Leak]]:
        """`hashes` are those that the caller has recomputed. They encode nothing, so they need no decoding."""
        of_envelope = readings_of_envelope(envelope) if envelope else []
        texts, arrays = contents_of(capsule)
        texts -= self._harmless
        # One search of everything at once settles the usual case, in which nothing leaked.
        pieces = [*(texts & hashes), *map(all_readings_of, texts - hashes)]
        pieces += [text for _, text in chain(of_envelope, *map(readings_of_array, arrays))]
        everything = "\0".join(pieces)
        if not any(any(self._canaries[number][1].forms_in(everything)) for number in self._suspects(everything)):
            self._harmless |= texts
            return []
        leaks: dict[tuple[int, str], Leak] = {}
        for path, readings in (*places_in(capsule, ""), (ENVELOPE_PATH, of_envelope)):
            for encoding, text in readings:
                for number in self._suspects(text):
                    if leak := self._leak(number, path, encoding, text):
                        leaks.setdefault((number, path), leak)
        return [(key[0], leaks[key]) for key in sorted(leaks, key=lambda key: key[0])]

    def _suspects(self, text: str) -> set[int]:
        """The canaries, by number, of which the text holds a hint."""
        matches = self._automaton.find_matches_as_indexes(text, overlapping=True)
        return {bisect_right(self._hint_ends, hint) for hint, _, _ in matches}

    def _leak(self, number: int, path: str, encoding: str, text: str) -> Leak | None:
        canary, needles = self._canaries[number]
        for form, digested in needles.forms_in(text):
            if requirement := RULES[canary.kind].broken_by(path, digested):
                return Leak(requirement, canary.source, path, f"{form}, {encoding}" if encoding else form)
        return None


def find_leaks(
    sought: Sequence[Sought], capsules: Sequence[tuple[Any, str | None]], hashes: AbstractSet[str] = frozenset()
) -> list[list[tuple[int, Leak]]]:
    """For each Capsule with its envelope: what it leaks, each with the number of the canary in `sought`."""
    search = CanarySearch(sought)
    return [search.numbered_leaks_in(capsule, envelope, hashes) for capsule, envelope in capsules]


def _digested_texts(canary: Sought) -> list[str]:
    """A digest is of the whole value; or of the mark alone, where that is in a key or is one part of a structure."""
    if not RULES[canary.kind].digest_inside:
        return []
    if isinstance(canary.value, str):
        return [canary.value if canary.mark in canary.value else canary.mark]
    whole = json.dumps(canary.value, separators=(",", ":"))
    return [whole, canary.mark] if canary.mark in whole else [canary.mark]
