"""Choosing spans, span events and log records by their names and attributes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate
from functools import cache, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from aac_conformance.traces.records import Attributes, Event

Meaning = TypeVar("Meaning")
Globs = tuple[str, ...]

ANYTHING = ("*",)
# An export repeats the same few lists of attribute names, so what depends only on the names is cached.
CACHE_SIZE = 8192


class Selector(NamedTuple):
    """All of its parts must match. In names, keys and values, `*` matches anything and case is ignored."""

    name: Globs = ANYTHING
    attributes: tuple[tuple[str, Globs], ...] = ()
    event: "Selector | None" = None  # One of the span's events must match this.
    without: Globs = ()  # Attributes that must be absent.
    scope: Globs = ANYTHING  # The name of the instrumentation library.
    unless: "tuple[Selector, ...]" = ()  # None of these may match.

    @property
    def is_general(self) -> bool:
        """Whether it asks only that some attributes are present."""
        tests_a_value = any(globs != ANYTHING for _, globs in self.attributes)
        return self.name == self.scope == ANYTHING and self.event is None and not tests_a_value


def selectors_from(written: Any) -> tuple[Selector, ...]:
    """From a configuration's name, table, or list of those."""
    return tuple(_selector_from(one) for one in listed(written))


def listed(written: Any) -> list[Any]:
    """A configuration may give one value where a list is meant."""
    return written if isinstance(written, list) else [written]


def globs_from(written: Any) -> Globs:
    return tuple(str(value) for value in listed(written))


def _selector_from(written: str | dict[str, Any]) -> Selector:
    if isinstance(written, str):
        return Selector((written,))
    return Selector(
        name=globs_from(written.get("name", "*")),
        attributes=tuple((key, globs_from(values)) for key, values in written.get("attributes", {}).items()),
        event=_selector_from(written["event"]) if "event" in written else None,
        without=globs_from(written.get("without", [])),
        scope=globs_from(written.get("scope", "*")),
        unless=selectors_from(written.get("unless", [])),
    )


@cache
def any_glob(globs: Globs) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs)) or "(?!)", re.IGNORECASE)


def fits(text: str, globs: Globs) -> bool:
    return globs == ANYTHING or any_glob(globs).match(text) is not None


class _Candidate(NamedTuple):
    """A selector whose attributes are all present, with the keys that each of them matched."""

    selector: Selector
    meaning: Any
    values: list[tuple[list[str], re.Pattern[str]]]  # One of the keys must have a value that fits the pattern.


class Selection(Generic[Meaning]):
    """Selectors in order of preference, each with what a match means."""

    def __init__(self, selectors: Iterable[tuple[Selector, Meaning]]) -> None:
        self._selectors = list(selectors)
        keys = [key for one, _ in self._selectors for key in (*dict(one.attributes), *one.without)]
        self._plain_keys = {key.lower() for key in keys if not _has_wildcard(key)}
        self._key_globs = {key.lower() for key in keys if _has_wildcard(key)}
        self._globs_of = lru_cache(CACHE_SIZE)(self._find_globs)
        self._by_keys = lru_cache(CACHE_SIZE)(self._find_by_keys)
        self._candidates = lru_cache(CACHE_SIZE)(self._find_candidates)

    def matches(
        self, name: str, attributes: Attributes, events: Sequence[Event] = (), scope: str = ""
    ) -> Iterator[Meaning]:
        """Lazily, since most callers want only the first."""
        for selector, meaning, values in self._candidates(name, scope, tuple(attributes), bool(events)):
            for keys, pattern in values:
                if not _has_value(attributes, keys, pattern):
                    break
            else:
                if selector.event and not _has_event(events, selector.event):
                    continue
                if not (selector.unless and any(_selection(selector.unless).matches(name, attributes, events, scope))):
                    yield meaning

    def _find_candidates(self, name: str, scope: str, keys: tuple[str, ...], has_events: bool) -> list[_Candidate]:
        return [
            candidate
            for candidate in self._by_keys(tuple(filter(self._globs_of, keys)))
            if (has_events or not candidate.selector.event)
            and fits(scope, candidate.selector.scope)
            and fits(name, candidate.selector.name)
        ]

    def _find_by_keys(self, keys: tuple[str, ...]) -> list[_Candidate]:
        matched: dict[str, list[str]] = {}
        for key in keys:
            for glob in self._globs_of(key):
                matched.setdefault(glob, []).append(key)
        return [
            _Candidate(one, meaning, [(matched[key.lower()], any_glob(globs)) for key, globs in one.attributes])
            for one, meaning in self._selectors
            if all(key.lower() in matched for key, _ in one.attributes)
            and not any(key.lower() in matched for key in one.without)
        ]

    def _find_globs(self, key: str) -> list[str]:
        """The selectors' attribute names that this key matches, in lower case."""
        return [*self._plain_keys & {key.lower()}, *(glob for glob in self._key_globs if fits(key, (glob,)))]


def _has_wildcard(glob: str) -> bool:
    return not set("*?[").isdisjoint(glob)


def _has_value(attributes: Attributes, keys: list[str], pattern: re.Pattern[str]) -> bool:
    for key in keys:
        value = attributes[key]
        if value is not None and value != "" and pattern.match(str(value)):
            return True
    return False


def _has_event(events: Sequence[Event], selector: Selector) -> bool:
    matches = _selection((selector,)).matches
    return any(any(matches(event.name, event.attributes)) for event in events)


@cache
def _selection(selectors: tuple[Selector, ...]) -> Selection[bool]:
    return Selection((selector, True) for selector in selectors)
