"""The kind of everything in an export. A known name decides; under any other, the value does."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct

from aac_conformance.privacy import names, shapes
from aac_conformance.privacy.error_text import values_of_error
from aac_conformance.privacy.keys import MESSAGE
from aac_conformance.privacy.kinds import Kind, Value, Values
from aac_conformance.privacy.looks import looks_in, pairs_in, personal_values_in, query_values, query_values_in
from aac_conformance.privacy.memo import Memo
from aac_conformance.privacy.structures import Splitter, holds_content
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames
from aac_conformance.profile.assurance import is_sha256

# As in `traces`: a part of a span or log record, its attributes, and the name of their event. A part that is one value,
# such as a status message, has it under the name "".
Place = tuple[str, Mapping[str, Any], str]

ERROR_BODY = "error body"  # A part that may be given in place of "body", for a record that reports a failure.
PIECES = frozenset(Kind) - {Kind.STRUCTURE}

_NAME_FROM_CODE = re.compile(r"[A-Za-z_.-]+")
_NAME_PARTS = frozenset(("span name", "event name", "scope name", "scope version", "severity"))
_KINDS_WITH_A_SYNTAX = frozenset((Kind.ERROR_TEXT, Kind.QUERY, Kind.BAGGAGE, Kind.TRACESTATE, Kind.DEFINITION))


class Attribute(Struct, eq=False, gc=False):
    """The values in one attribute. While the classifier remembers an attribute, it gives the same object for it."""

    part: str
    name: str  # It may be private itself: show it only through `safe_name`.
    values: Values


class _NameRule(Struct):
    kind: Kind | None
    in_name: Values


_NOTHING = Attribute("", "", ())


class Classifier:
    """It remembers what it has met, within a fixed amount of memory, so keep one for many records."""

    def __init__(self, team: TeamNames = NO_TEAM_NAMES, wanted: frozenset[Kind] = PIECES) -> None:
        """Values of other kinds than those `wanted` are left out."""
        self._team = team
        self._with_structures = Kind.STRUCTURE in wanted
        self._wanted = None if wanted >= PIECES else wanted
        self._splitter = Splitter(team, self._with_structures)
        self._memo = Memo[Attribute]()
        self._rule_of = lru_cache(maxsize=4096)(self._rule_for)

    def classify(self, places: Iterable[Place]) -> list[Attribute]:
        """Those of their attributes that hold any value."""
        classified = []
        for part, attributes, event in places:
            known = self._memo.tables[part, event]
            for item in attributes.items():
                value = item[1]
                if type(value) is not str and type(value) is not int:
                    # As text, since a list cannot be a key, and True would share its entry with 1.
                    item = (item[0], repr(value).encode(errors="replace"))
                attribute = known.get(item)
                if attribute is None:
                    attribute = self._attribute(part, item[0], value, event)
                    self._memo.keep(known, item, attribute, len(item[0]) + len(str(item[1])))
                if attribute is not _NOTHING:
                    classified.append(attribute)
        return classified

    def _attribute(self, part: str, name: str, value: Any, event: str) -> Attribute:
        if name:
            rule = self._rule_of(name, event)
            kind = rule.kind or _kind_by_form(name, value)
            if kind is Kind.ADMITTED and _is_no_name(value) and not self._team.calls_harmless(name):
                kind = Kind.UNLISTED
            values = rule.in_name + self._of_named(name, value, kind)
        else:
            values = self._of_unnamed(part, value, event)
        if self._with_structures and type(value) in (list, dict) and holds_content(values):
            values += (Value(Kind.STRUCTURE, shapes.as_json(value).decode()),)
        if self._wanted is not None:
            values = tuple([found for found in values if found.kind in self._wanted])
        return Attribute(part, name, values) if values else _NOTHING

    def _rule_for(self, name: str, event: str) -> _NameRule:
        in_name = tuple(Value(look.kind, found) for look, found in looks_in(name))
        if self._team.calls_sensitive(name):
            return _NameRule(Kind.IDENTITY, in_name)
        if self._team.calls_harmless(name):
            return _NameRule(Kind.ADMITTED, in_name)
        is_content = self._team.calls_content(name) and not names.is_message_form(name, True)
        return _NameRule(names.kind_of_name(name, event) or (Kind.CONTENT if is_content else None), in_name)

    def _of_unnamed(self, part: str, value: Any, event: str) -> Values:
        if part == "status message":
            return values_of_error(value)
        if part == "tracestate":
            return _of_header(value, Kind.TRACESTATE)
        if part in _NAME_PARTS:
            return _of_name(value)
        is_a_log_line = not event and type(value) is str and not value.startswith(("{", "["))
        if is_a_log_line and not (shapes.is_spoken(value) or (part != ERROR_BODY and shapes.is_long_prose(value))):
            return values_of_error(value)
        if names.is_message_event(event):
            return self._splitter.split(value, Kind.CONTENT, MESSAGE)
        return self._splitter.split(value, None, "")

    def _of_named(self, name: str, value: Any, kind: Kind | None) -> Values:
        if kind in _KINDS_WITH_A_SYNTAX and type(value) is str:
            if kind is Kind.ERROR_TEXT:
                return values_of_error(value)
            if kind is Kind.QUERY:
                return (*personal_values_in(value), *(Value(kind, found) for found in query_values(value)))
            if kind in (Kind.BAGGAGE, Kind.TRACESTATE) and "=" in value:
                return _of_header(value, kind)
            if kind is Kind.DEFINITION and names.is_statement(name):
                return (*personal_values_in(value), Value(kind, value))
        return self._splitter.split(value, kind, name)


def _is_no_name(value: Any) -> bool:
    """A sentence or a digest in place of a tool's name must not make the message that it came from lawful."""
    return type(value) is str and (is_sha256(value) or (" " in value and shapes.is_prose(value)))


def _kind_by_form(name: str, value: Any) -> Kind | None:
    """Some names say something only of a value of a certain form."""
    if type(value) is str and shapes.is_label(value):
        return Kind.ADMITTED if names.names_a_component(name) else None
    if type(value) not in (str, list, dict):
        return None
    # Prose is no sign of content under a name that is known to describe the system, such as os.description.
    if names.describes_the_system(name):
        return Kind.UNLISTED
    return Kind.CONTENT if names.suggests_content(name) else None


def _of_name(name: str) -> Values:
    """One word from code is the name of a tool or an agent. Anything else may have come from a user."""
    values = (*personal_values_in(name), *(Value(Kind.QUERY, value) for value in query_values_in(name)))
    return (Value(Kind.ADMITTED, name),) if not values and _NAME_FROM_CODE.fullmatch(name) else values


def _of_header(header: str, kind: Kind) -> Values:
    entries = [entry.strip() for entry in header.split(",")]
    pieces = {header, *entries, *(value for _, value in pairs_in(header))}
    return (*personal_values_in(header), *(Value(kind, piece) for piece in sorted(pieces) if piece))
