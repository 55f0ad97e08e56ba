"""Choosing spans, span events and log records by their names and attributes."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import cache, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec import Struct

from aac_conformance.traces.records import Attributes, Event

Meaning = TypeVar("Meaning")
Globs = tuple[str, ...]

ANYTHING = ("*",)
# An export uses the same few sets of names over and over.
SHAPES_REMEMBERED = 8192


class Selector(NamedTuple):
    """All of its parts must match. In names, keys and values, `*` matches anything and case is ignored."""

    name: Globs = ANYTHING
    attributes: tuple[tuple[str, Globs], ...] = ()
    event: "Selector | None" = None  # One of the span's events must match this.
    without: Globs = ()  # Attributes that must be absent.

    @property
    def is_general(self) -> bool:
        """Whether it asks only that some attributes are present."""
        return self.name == ANYTHING and self.event is None and all(globs == ANYTHING for _, globs in self.attributes)


def selectors_from(written: Any) -> tuple[Selector, ...]:
    """From a configuration's name, table, or list of those."""
    return tuple(_selector_from(one) for one in listed(written))


def listed(written: Any) -> list[Any]:
    """A configuration may give one value where a list is meant."""
    return written if isinstance(written, list) else [written]


def _selector_from(written: str | dict[str, Any]) -> Selector:
    if isinstance(written, str):
        return Selector((written,))
    attributes = tuple((key, _globs_from(values)) for key, values in written.get("attributes", {}).items())
    event = _selector_from(written["event"]) if "event" in written else None
    return Selector(_globs_from(written.get("name", "*")), attributes, event, _globs_from(written.get("without", [])))


def _globs_from(written: Any) -> Globs:
    return tuple(str(value) for value in listed(written))


@cache
def any_glob(globs: Globs) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs)) or "(?!)", re.IGNORECASE)


class _Candidate(Struct):
    """What is left to test of a selector, once the name and the keys are known to fit."""

    rank: int
    values: tuple[tuple[list[str], re.Pattern[str]], ...]  # One of the keys must have a value that fits the pattern.
    event: "Selection[bool] | None"


class Selection(Generic[Meaning]):
    """Selectors in order of preference, each with what a match means."""

    def __init__(self, selectors: Iterable[tuple[Selector, Meaning]]) -> None:
        self._selectors = list(selectors)
        self._events = [selector.event and Selection([(selector.event, True)]) for selector, _ in self._selectors]
        self._candidates = lru_cache(SHAPES_REMEMBERED)(self._find_candidates)

    def matches(self, name: str, attributes: Attributes, events: Sequence[Event] = ()) -> list[Meaning]:
        candidates = self._candidates(name, tuple(attributes), bool(events))
        return [self._selectors[one.rank][1] for one in candidates if _fits(one, attributes, events)]

    def best(self, name: str, attributes: Attributes, events: Sequence[Event] = ()) -> Meaning | None:
        for candidate in self._candidates(name, tuple(attributes), bool(events)):
            if _fits(candidate, attributes, events):
                return self._selectors[candidate.rank][1]
        return None

    def _find_candidates(self, name: str, keys: tuple[str, ...], has_events: bool) -> list[_Candidate]:
        candidates = []
        for rank, (selector, _) in enumerate(self._selectors):
            if not any_glob(selector.name).match(name) or (selector.event and not has_events):
                continue
            if any(_keys_like(key, keys) for key in selector.without):
                continue
            found = [(_keys_like(key, keys), globs) for key, globs in selector.attributes]
            if all(present for present, _ in found):
                values = tuple((present, any_glob(globs)) for present, globs in found)
                candidates.append(_Candidate(rank, values, self._events[rank]))
        return candidates


@lru_cache(SHAPES_REMEMBERED)
def _keys_like(glob: str, keys: tuple[str, ...]) -> list[str]:
    return list(filter(any_glob((glob,)).match, keys))


def _fits(candidate: _Candidate, attributes: Attributes, events: Sequence[Event]) -> bool:
    for keys, pattern in candidate.values:
        for key in keys:
            value = attributes[key]
            if value not in (None, "") and pattern.match(str(value)):
                break
        else:
            return False
    return candidate.event is None or any(candidate.event.best(event.name, event.attributes) for event in events)
