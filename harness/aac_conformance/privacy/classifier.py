"""The kind of everything in an export. A known name decides; under any other, the value does."""

import re
from collections.abc import Mapping
from typing import Any

from aac_conformance.privacy import names, shapes
from aac_conformance.privacy.error_text import values_of_error
from aac_conformance.privacy.kinds import Kind, Value
from aac_conformance.privacy.looks import looks_in, pairs_in, personal_values_in, query_values, query_values_in
from aac_conformance.privacy.structures import Memo, Splitter
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames

Place = tuple[str, Mapping[str, Any], str]  # The arguments of `Classifier.classify`.
Classified = list[tuple[str, tuple[Value, ...]]]

_NAME_FROM_CODE = re.compile(r"[A-Za-z_.-]+")
_NAME_PARTS = frozenset(("span name", "event name", "scope name", "scope version", "severity"))


class Classifier:
    """It remembers what it has met, within a fixed amount of memory, so keep one for many records."""

    def __init__(self, team: TeamNames = NO_TEAM_NAMES, wanted: frozenset[Kind] = frozenset(Kind)) -> None:
        self._team = team
        self._wanted = wanted
        self._splitter = Splitter(team)
        self._memo = Memo()

    def classify(self, part: str, attributes: Mapping[str, Any], event: str = "") -> Classified:
        """Each attribute's name with the values in it, leaving out those that hold none of the wanted kinds.

        `part` is where in a span or log record they are, as `traces.Place` names it. A part that is one value, such as
        a status message, has it under the name "". A name may be private itself: show it only through `safe_name`.
        """
        classified = []
        memo = self._memo
        for name, value in attributes.items():
            form = type(value)
            if form is str or form is int:
                key = (name or part, event, value)
                values = memo.get(key)
                if values is None:
                    size = len(name) + (len(value) if form is str else 0)
                    values = memo.keep(key, self._values(part, name, value, event), size)
            else:
                values = tuple(self._values(part, name, value, event))
            if values:
                classified.append((name, values))
        return classified

    def _values(self, part: str, name: str, value: Any, event: str) -> list[Value]:
        values = self._of_name_and_value(name, value, event) if name else self._of_unnamed(part, value, event)
        return [found for found in values if found.kind in self._wanted]

    def _of_name_and_value(self, name: str, value: Any, event: str) -> list[Value]:
        in_name = self._memo.get(name)
        if in_name is None:
            in_name = self._memo.keep(name, [Value(look.kind, found) for look, found in looks_in(name)], len(name))
        return [*in_name, *self._of_attribute(name, value, event)]

    def _of_unnamed(self, part: str, value: Any, event: str) -> list[Value]:
        if part == "status message":
            return values_of_error(value)
        if part == "tracestate":
            return _of_header(value, Kind.TRACESTATE)
        if part in _NAME_PARTS:
            return _of_name(value)
        return self._splitter.split(value, Kind.CONTENT if names.is_message_event(event) else None, "")

    def _of_attribute(self, name: str, value: Any, event: str) -> list[Value]:
        kind = self._kind_of(name, value, event)
        if type(value) is str:
            if kind is Kind.ERROR_TEXT:
                return values_of_error(value)
            if kind is Kind.QUERY:
                return personal_values_in(value) + [Value(kind, found) for found in query_values(value)]
            if kind in (Kind.BAGGAGE, Kind.TRACESTATE) and "=" in value:
                return _of_header(value, kind)
            if kind is Kind.DEFINITION and names.is_statement(name):
                return [*personal_values_in(value), Value(kind, value)]
        return self._splitter.split(value, kind, name)

    def _kind_of(self, name: str, value: Any, event: str) -> Kind | None:
        if self._team.sensitive and self._team.calls_sensitive(name):
            return Kind.IDENTITY
        if self._team.harmless and self._team.calls_harmless(name):
            return Kind.ADMITTED
        if kind := names.kind_of_name(name, event):
            return kind
        if type(value) is str and shapes.is_label(value):
            return Kind.ADMITTED if names.names_a_component(name) else None
        if type(value) not in (str, list, dict):
            return None
        # Prose is no sign of content under a name that is known to describe the system, such as os.description.
        if names.describes_the_system(name):
            return Kind.UNLISTED
        return Kind.CONTENT if names.suggests_content(name) else None


def _of_name(name: str) -> list[Value]:
    """One word from code is the name of a tool or an agent. Anything else may have come from a user."""
    values = personal_values_in(name) + [Value(Kind.QUERY, value) for value in query_values_in(name)]
    if not values and _NAME_FROM_CODE.fullmatch(name):
        return [Value(Kind.ADMITTED, name)]
    return values


def _of_header(header: str, kind: Kind) -> list[Value]:
    entries = [entry.strip() for entry in header.split(",")]
    pieces = {header, *entries, *(value for _, value in pairs_in(header))}
    return personal_values_in(header) + [Value(kind, piece) for piece in sorted(pieces) if piece]
