"""Search a Capsule and its envelope for canaries: whole or in part, encoded, or digested."""

import json
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from typing import Any, NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from aac_conformance.privacy.digests import digests
from aac_conformance.privacy.respellings import is_hex, respellings
from aac_conformance.privacy.rules import RULES
from aac_conformance.suite.leaks.decoding import (
    HEX_PART,
    SHORT_HEX_PART,
    TEXT_PART,
    Searchable,
    contents_of,
    places_in,
    readings_of_array,
    readings_of_envelope,
    searchable,
    searchable_text,
    short_hex_runs,
)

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


class _Needles(NamedTuple):
    """What gives one canary away."""

    clear: dict[str, str]  # Any of these, anywhere; each with the name of its form.
    digests: dict[str, str]  # The start of one of these, anywhere; each with its algorithm.
    hex_mark: str  # Empty unless the mark is hex. A short run that stands alone may start or end it, or a digest.

    def parts(self) -> list[str]:
        return [*self.clear, *[digest[:HEX_PART] for digest in self.digests if len(digest) > HEX_PART]]

    def forms_in(self, text: str) -> Iterator[tuple[str, bool]]:
        """Each form in which the text holds the canary, and whether that is a digest."""
        yield from ((form, False) for part, form in self.clear.items() if part in text)
        for digest, algorithm in self.digests.items():
            if len(digest) > HEX_PART and digest[:HEX_PART] in text:
                yield f"as a {algorithm} digest", True
        for run in short_hex_runs(text):
            if self.hex_mark.startswith(run) or self.hex_mark.endswith(run):
                yield "in part", False
            for digest, algorithm in self.digests.items():
                if digest.startswith(run) or digest.endswith(run):
                    yield f"as a {algorithm} digest", True


class CanarySearch:
    """One automaton holds every canary, and a text that many Capsules share is searched once."""

    def __init__(self, sought: Iterable[Sought]) -> None:
        self._canaries = [(canary, _needles_of(canary)) for canary in sought]
        parts = [needles.parts() for _, needles in self._canaries]
        self._part_ends = list(accumulate(map(len, parts)))
        self._automaton = AhoCorasick(
            list(chain.from_iterable(parts)), store_patterns=False, implementation=Implementation.NoncontiguousNFA
        )
        self._harmless: set[str] = set()

    def leaks_in(self, capsule: Any, envelope: str | None, hashes: Container[str] = ()) -> list[Leak]:
        """`hashes` are those that the caller has recomputed. They encode nothing, so they are searched as written."""
        if not self._canaries:
            return []
        of_envelope = readings_of_envelope(envelope) if envelope else ()
        texts, arrays = contents_of(capsule)
        texts -= self._harmless
        # One search of everything at once settles the usual case, in which nothing leaked.
        screened = [Searchable(text, ()) if text in hashes else searchable_text(text) for text in texts]
        screened += [searchable(readings) for readings in map(readings_of_array, arrays) if readings]
        screened.append(searchable(of_envelope))
        everything = "\0".join([text for text, _ in screened])
        if not self._suspects(everything, [run for _, runs in screened for run in runs]):
            self._harmless |= texts
            return []
        leaks: dict[tuple[int, str], Leak] = {}
        for path, readings in (*places_in(capsule, ""), (ENVELOPE_PATH, of_envelope)):
            for encoding, text in readings:
                for number in self._suspects(text, short_hex_runs(text)):
                    if leak := self._leak(number, path, encoding, text):
                        leaks.setdefault((number, path), leak)
        return [leaks[key] for key in sorted(leaks, key=lambda key: key[0])]

    def _suspects(self, text: str, short_runs: list[str]) -> set[int]:
        matches = self._automaton.find_matches_as_indexes(text, overlapping=True)
        suspects = {bisect_right(self._part_ends, part) for part, _, _ in matches}
        ends = _ends_of(short_runs)
        if ends and not ends.isdisjoint(self._every_end):
            suspects.update(number for number, own in enumerate(self._ends_by_canary) if not ends.isdisjoint(own))
        return suspects

    @cached_property
    def _ends_by_canary(self) -> list[set[str]]:
        return [_ends_of([needles.hex_mark, *needles.digests]) for _, needles in self._canaries]

    @cached_property
    def _every_end(self) -> set[str]:
        return set().union(*self._ends_by_canary)

    def _leak(self, number: int, path: str, encoding: str, text: str) -> Leak | None:
        canary, needles = self._canaries[number]
        for form, digested in needles.forms_in(text):
            if requirement := RULES[canary.kind].broken_by(path, digested):
                return Leak(requirement, canary.source, path, f"{form}, {encoding}" if encoding else form)
        return None


def _needles_of(canary: Sought) -> _Needles:
    if not RULES[canary.kind].digest_inside:
        return _needles(canary.mark, ())
    # A digest is of the whole value; or of the mark alone, where that is in a key or is one part of a structure.
    if isinstance(canary.value, str):
        return _needles(canary.mark, (canary.value if canary.mark in canary.value else canary.mark,))
    whole = json.dumps(canary.value, separators=(",", ":"))
    return _needles(canary.mark, (whole, canary.mark) if canary.mark in whole else (canary.mark,))


@lru_cache(maxsize=1024)
def _needles(mark: str, digested_texts: tuple[str, ...]) -> _Needles:
    hex_mark = mark if is_hex(mark) else ""
    size = HEX_PART if hex_mark else TEXT_PART
    clear = {mark: "in clear"}
    for start in range(len(mark) - size + 1):
        clear.setdefault(mark[start : start + size], "in part")
    for respelt, form in respellings(mark).items():
        clear.setdefault(respelt[:size], form)
        clear.setdefault(respelt[-size:], form)
    hashed: dict[str, str] = {}
    for text in digested_texts:
        hashed |= digests(text)
    return _Needles(clear, hashed, hex_mark)


def _ends_of(values: list[str]) -> set[str]:
    return {digits[:SHORT_HEX_PART] for digits in values} | {digits[-SHORT_HEX_PART:] for digits in values}
