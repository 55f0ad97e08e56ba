"""Search a Capsule and its envelope for canaries: whole or in part, encoded, or digested.

A canary's mark is random, so a few characters of it are proof. The lengths below keep the chance that a whole run
matches random digits by accident under one in ten thousand.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from aac_conformance.privacy.digests import digests
from aac_conformance.privacy.respellings import is_hex, respellings
from aac_conformance.privacy.rules import RULES
from aac_conformance.privacy.views import View, views_of, views_of_array, views_of_bytes
from aac_conformance.profile.canonical import utf8
from aac_conformance.support.pointer import Steps, pointer
from aac_conformance.support.spelling import UUID_PATTERN, squeezed

ENVELOPE_PATH = "(envelope)"

_TEXT_PART = 8
_HEX_PART = 12
_SHORT_HEX_PART = 8
# Fewer digits are enough where they stand alone, as in "otel-4bf92f35", but not as the start of a random UUID.
_SHORT_HEX = re.compile(rf"(?<![0-9a-f])(?!{UUID_PATTERN})[0-9a-f]{{{_SHORT_HEX_PART},{_HEX_PART - 1}}}(?![0-9a-f])")

Reading = tuple[str, str]  # An encoding's name, and the text under it in lower case.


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


class _Needle(NamedTuple):
    text: str
    form: str
    digested: bool


class _Needles(NamedTuple):
    parts: dict[str, _Needle]  # Any of these, anywhere.
    hex_values: list[_Needle]  # Or a short run of hex that stands alone, and starts or ends one of these.
    short_ends: frozenset[str]  # Of those.


class CanarySearch:
    """One automaton holds every canary, so each Capsule is read once."""

    def __init__(self, sought: Iterable[Sought]) -> None:
        self._canaries = [(canary, _needles_of(canary)) for canary in sought]
        self._parts = [part for _, needles in self._canaries for part in needles.parts]
        self._part_ends = list(accumulate(len(needles.parts) for _, needles in self._canaries))
        self._automaton = AhoCorasick(self._parts, store_patterns=False, implementation=Implementation.NoncontiguousNFA)

    def leaks_in(self, capsule: Any, envelope: str | None) -> list[Leak]:
        if not self._canaries:
            return []
        places: list[tuple[Steps | None, tuple[Reading, ...]]] = list(_places(capsule, ()))
        if envelope:
            places.append((None, _readings(views_of_bytes(bytes.fromhex(envelope), ""))))
        # One search of everything at once settles the usual case, in which nothing leaked.
        suspects = self._suspects("\0".join([text for _, readings in places for _, text in readings]))
        if not suspects:
            return []
        leaks: dict[tuple[int, str], Leak] = {}
        for steps, readings in places:
            path = ENVELOPE_PATH if steps is None else pointer(steps)
            for encoding, text in readings:
                for number in self._suspects(text):
                    if leak := self._leak(number, path, encoding, text):
                        leaks.setdefault((number, path), leak)
        return [leaks[key] for key in sorted(leaks, key=lambda key: key[0])]

    def _suspects(self, text: str) -> set[int]:
        matches = self._automaton.find_matches_as_indexes(text, overlapping=True)
        suspects = {bisect_right(self._part_ends, part) for part, _, _ in matches}
        if runs := set(_SHORT_HEX.findall(text)):
            ends = {end for run in runs for end in _ends_of(run)}
            suspects.update(
                number for number, (_, needles) in enumerate(self._canaries) if not ends.isdisjoint(needles.short_ends)
            )
        return suspects

    def _leak(self, number: int, path: str, encoding: str, text: str) -> Leak | None:
        canary, needles = self._canaries[number]
        found = [needle for part, needle in needles.parts.items() if part in text]
        for run in _SHORT_HEX.findall(text):
            found += [
                needle for needle in needles.hex_values if needle.text.startswith(run) or needle.text.endswith(run)
            ]
        for needle in found:
            if requirement := RULES[canary.kind].broken_by(path, needle.digested):
                return Leak(requirement, canary.source, path, f"{needle.form}, {encoding}" if encoding else needle.form)
        return None


def _places(value: Any, steps: Steps) -> Iterator[tuple[Steps, tuple[Reading, ...]]]:
    """Every key and value."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield (*steps, key), _readings_of_text(key)
            yield from _places(member, (*steps, key))
    elif isinstance(value, list):
        yield steps, _readings(views_of_array(value))
        for index, item in enumerate(value):
            yield from _places(item, (*steps, index))
    else:
        yield steps, _readings_of_text(str(value))


@lru_cache(maxsize=4096)
def _readings_of_text(text: str) -> tuple[Reading, ...]:
    views = views_of(utf8(text).decode(errors="replace"))
    if len(text) > len(bare := squeezed(text)) >= _TEXT_PART:
        views.append(View("with separators", bare))
    return _readings(views)


def _readings(views: list[View]) -> tuple[Reading, ...]:
    return tuple((view.encoding, utf8(view.text).decode(errors="replace").lower()) for view in views)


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
    size = _HEX_PART if is_hex(mark) else _TEXT_PART
    forms = {mark: "in clear"}
    for start in range(len(mark) - size + 1):
        forms.setdefault(mark[start : start + size], "in part")
    for respelt, form in respellings(mark).items():
        forms.setdefault(respelt[:size], form)
        forms.setdefault(respelt[-size:], form)
    hashed = [
        _Needle(digest, f"as a {algorithm} digest", True)
        for text in digested_texts
        for digest, algorithm in digests(text).items()
    ]
    parts = [_Needle(text, form, False) for text, form in forms.items()]
    parts += [_Needle(digest[:_HEX_PART], form, True) for digest, form, _ in hashed if len(digest) > _HEX_PART]
    hex_values = [_Needle(mark, "in part", False), *hashed] if is_hex(mark) else hashed
    short_ends = frozenset(end for needle in hex_values for end in _ends_of(needle.text))
    return _Needles({part.text: part for part in parts}, hex_values, short_ends)


def _ends_of(digits: str) -> tuple[str, str]:
    return digits[:_SHORT_HEX_PART], digits[-_SHORT_HEX_PART:]
