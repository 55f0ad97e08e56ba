"""Classifies every value in an export by kind: from its attribute's name if that is known, or else from the value."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct

from aac_conformance.privacy import free_text, names, shapes
from aac_conformance.privacy.error_text import reports_a_failure, values_of_error
from aac_conformance.privacy.kinds import Kind, Value, Values
from aac_conformance.privacy.structures import (
    MESSAGE,
    WITHOUT_PRIVATE_NUMBERS,
    Memo,
    Splitter,
    as_instructions,
    holds_content,
)
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames
from aac_conformance.profile.assurance import is_sha256

# As in `traces`: a part of a span or log record, its attributes, and the name of their event. A part that is one value,
# such as a status message, has it under the name "".
Place = tuple[str, Mapping[str, Any], str]

ERROR_BODY = "error body"  # A part that may be given in place of "body", for a record that reports a failure.
PIECES = frozenset(Kind) - {Kind.STRUCTURE}

_NAME_FROM_CODE = re.compile(r"[A-Za-z_.-]+")
_FIRST_MESSAGES = [(f"{at}.role", f"{at}.content") for at in ("gen_ai.prompt.0", "llm.input_messages.0.message")]
_SCALARS = (int, float, bool)
_NAME_PARTS = frozenset(("span name", "event name", "scope name", "scope version", "severity"))


class Attribute(Struct, eq=False, gc=False):
    """The values in one attribute. While the classifier remembers an attribute, it gives the same object for it."""

    part: str
    name: str  # It may be private itself: show it only through `safe_name`.
    values: Values


_NOTHING = Attribute("", "", ())


class Classifier:
    """It caches results within a fixed amount of memory, so reuse one classifier for many records."""

    def __init__(self, team: TeamNames = NO_TEAM_NAMES, wanted: frozenset[Kind] = PIECES) -> None:
        """Values of other kinds than those `wanted` are left out."""
        self._team = team
        self._wanted, self._wants_all = wanted, wanted >= PIECES
        self._splitter = Splitter(team, with_structures=Kind.STRUCTURE in wanted)
        self._attributes = Memo[Attribute]()
        self._holds_measurements = lru_cache(maxsize=4096)(self._has_no_private_numbers)
        self._read_name = lru_cache(maxsize=4096)(self._kind_and_values_of_name)

    def classify(self, places: Iterable[Place]) -> list[Attribute]:
        """The attributes of these places that hold a value of a wanted kind, each with its values."""
        classified, known = [], self._attributes
        for part, attributes, event in _with_system_prompts_apart(places):
            for name, value in attributes.items():
                if type(value) is str:
                    written: str | bytes = value
                elif type(value) in _SCALARS and self._holds_measurements(name, event):
                    continue
                else:  # A list cannot be a key, and True would share its entry with 1.
                    written = shapes.as_json(value) or repr(value).encode(errors="replace")
                key = (name, written, part, event)
                attribute = known.get(key)
                if attribute is None:
                    attribute = known.keep(key, self._attribute(part, name, value, event), len(name) + len(written))
                if attribute is not _NOTHING:
                    classified.append(attribute)
        return classified

    def _attribute(self, part: str, name: str, value: Any, event: str) -> Attribute:
        values = self._of_named(name, value, event) if name else self._of_unnamed(part, value, event)
        if type(value) in (list, dict) and Kind.STRUCTURE in self._wanted and holds_content(values):
            values += (Value(Kind.STRUCTURE, shapes.as_json(value).decode()),)
        values = values if self._wants_all else tuple([found for found in values if found.kind in self._wanted])
        return Attribute(part, name, values) if values else _NOTHING

    def _kind_and_values_of_name(self, name: str, event: str) -> tuple[Kind | None, Values]:
        in_name = tuple(Value(its_format.kind, value) for its_format, value in free_text.formats_in(name))
        if self._team.calls_sensitive(name):
            return Kind.IDENTITY, in_name
        if self._team.calls_harmless(name):
            return Kind.ADMITTED, in_name
        is_content = self._team.calls_content(name) and not names.is_about_content(name)
        return names.kind_of_name(name, event) or (Kind.CONTENT if is_content else None), in_name

    def _has_no_private_numbers(self, name: str, event: str) -> bool:
        kind, in_name = self._read_name(name, event)
        return bool(name) and not in_name and kind in WITHOUT_PRIVATE_NUMBERS

    def _of_named(self, name: str, value: Any, event: str) -> Values:
        kind, in_name = self._read_name(name, event)
        kind = kind or _kind_by_form(name, value)
        if type(value) is not str:
            return in_name + self._splitter.split(value, kind, name)
        if kind is Kind.ERROR_TEXT:
            return in_name + values_of_error(value)
        if kind is Kind.QUERY:
            return in_name + free_text.personal_values_in(value) + free_text.query_values(value)
        if kind in (Kind.BAGGAGE, Kind.TRACESTATE) and "=" in value:
            return in_name + _of_header(value, kind)
        if kind is Kind.DEFINITION and names.is_statement(name):
            return (*in_name, *free_text.personal_values_in(value), *free_text.literals_in(value), Value(kind, value))
        # A Capsule may carry a tool's name, but a sentence or a digest under that attribute is not a name. If it were
        # admitted, a Capsule could hold the message that it came from without being reported.
        is_no_name = kind is Kind.ADMITTED and (is_sha256(value) or (" " in value and shapes.is_prose(value)))
        if is_no_name and not self._team.calls_harmless(name):
            kind = Kind.UNLISTED
        values = self._splitter.split(value, kind, name)
        return in_name + (as_instructions(values) if names.holds_instructions(name, event) else values)

    def _of_unnamed(self, part: str, value: Any, event: str) -> Values:
        if part == "status message":
            return values_of_error(value)
        if part == "tracestate":
            return _of_header(value, Kind.TRACESTATE)
        if part in _NAME_PARTS:
            return _of_name(value)
        is_a_log_line = not event and type(value) is str and not value.startswith(("{", "["))
        if is_a_log_line and not shapes.is_spoken(value):
            if reports_a_failure(value):
                return values_of_error(value)
            if part == ERROR_BODY or not shapes.is_long_prose(value):
                # Never mark a log line as fixed text (`is_fixed`), since a user may have chosen its words.
                return tuple(Value(found.kind, found.text) for found in values_of_error(value))
        if names.is_message_event(event):
            return self._splitter.split(value, Kind.CONTENT, MESSAGE)
        return self._splitter.split(value, None, "")


shared_classifier = lru_cache(maxsize=4)(Classifier)


def _with_system_prompts_apart(places: Iterable[Place]) -> Iterator[Place]:
    """Gives a flattened system prompt a place of its own, under the system message event.

    A flattened message has its role and its content in separate attributes, so the content alone does not show that it
    is a system prompt.
    """
    for part, attributes, event in places:
        for role, content in _FIRST_MESSAGES:
            if role in attributes and attributes[role] == "system" and content in attributes:
                attributes = dict(attributes)
                yield part, {content: attributes.pop(content)}, names.SYSTEM_MESSAGE
        yield part, attributes, event


def _kind_by_form(name: str, value: Any) -> Kind | None:
    """The kind that an ambiguous name implies, given the shape of its value. None if it implies none."""
    if type(value) not in (str, list, dict):
        return None
    if names.names_a_component(name) and type(value) is str and value.count(" ") < 4 and value[:1] not in "[{":
        return Kind.ADMITTED
    if type(value) is str and shapes.is_label(value):
        return None
    # Prose is no sign of content under a name that is known to describe the system, such as os.description.
    if names.describes_the_system(name):
        return Kind.UNLISTED
    if names.is_a_log_line(name) and type(value) is str:
        return Kind.CONTENT if _reads_as_a_message(value) else Kind.UNLISTED
    return Kind.CONTENT if names.suggests_content(name) else None


def _reads_as_a_message(line: str) -> bool:
    return shapes.is_spoken(line) or shapes.is_long_prose(line)


def _of_name(name: str) -> Values:
    """The values in a span's, event's or scope's name.

    A single identifier is taken for a tool's or agent's name, which a Capsule may carry; any other name is only
    searched for private values.
    """
    values = free_text.personal_values_in(name) + free_text.query_values_in(name)
    if name.upper().startswith(("SELECT ", "INSERT ", "UPDATE ", "DELETE ")):
        values += free_text.literals_in(name)
    return (Value(Kind.ADMITTED, name),) if not values and _NAME_FROM_CODE.fullmatch(name) else values


def _of_header(header: str, kind: Kind) -> Values:
    entries = [entry.strip() for entry in header.split(",")]
    pieces = {header, *entries, *(value for _, value in free_text.pairs_in(header))}
    return (*free_text.personal_values_in(header), *(Value(kind, piece) for piece in sorted(pieces) if piece))
