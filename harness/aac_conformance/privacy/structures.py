"""Takes a value apart, down through lists, maps, JSON text and Python reprs, and gives each piece its kind."""

import re
from collections.abc import Hashable
from typing import Any

from aac_conformance.privacy import names, shapes
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind, Value
from aac_conformance.privacy.looks import looks_in, pairs_in, personal_values_in, query_values_in
from aac_conformance.privacy.team import TeamNames

_MAX_DEPTH = 100
_MEMO_BYTES = 16 * 2**20
_ENTRY_BYTES = 400  # What an entry costs beyond its text.
_SHORT_STRUCTURE = 64
_QUOTED = re.compile(r"""(?<!\w)(['"])(.{12,2000}?)\1(?!\w)""")
_DATA_AS_KEY = re.compile(r"[ @]|\d{4}")


class Memo(dict[Hashable, tuple[Value, ...]]):
    """Results that were worked out lately. Spans repeat their tools, their users and the conversation so far."""

    _bytes = 0

    def keep(self, key: Hashable, values: list[Value], size: int) -> tuple[Value, ...]:
        self._bytes += size + _ENTRY_BYTES
        if self._bytes > _MEMO_BYTES:
            self.clear()
            self._bytes = 0
        self[key] = kept = tuple(values)
        return kept


class Splitter:
    """Each method takes the kind that the names so far have given to the value: None if they said nothing."""

    def __init__(self, team: TeamNames) -> None:
        self._team = team
        self._memo = Memo()

    def split(self, value: Any, kind: Kind | None, key: str, depth: int = 0) -> list[Value]:
        form = type(value)
        if form is str:
            return self._text(value, kind, key, depth)
        if value is None or form is bool:
            return []
        if depth > _MAX_DEPTH:
            return [Value(kind or Kind.CONTENT, shapes.as_json(value).decode())]
        if form is dict:
            return self._map(value, kind, key, depth + 1)
        if form in (list, tuple, set):
            return [piece for item in value for piece in self._item(item, kind, key, depth + 1)]
        return self._number(value, kind, key)

    def _item(self, item: Any, kind: Kind | None, key: str, depth: int) -> tuple[Value, ...] | list[Value]:
        """A map in a list is often a message that was met before."""
        written = shapes.as_json(item) if type(item) is dict else b""
        if not written:
            return self.split(item, kind, key, depth)
        known = self._memo.get((written, kind))
        if known is None:
            known = self._memo.keep((written, kind), self.split(item, kind, key, depth), len(written))
        return known

    def _map(self, holder: dict[Any, Any], kind: Kind | None, parent: str, depth: int) -> list[Value]:
        if kind is Kind.DEFINITION or shapes.is_definition(holder):
            return [piece for member in holder.values() for piece in self.split(member, Kind.DEFINITION, "", depth)]
        in_message = shapes.is_message(holder)
        if in_message and kind is None and "role" in holder:
            kind = Kind.CONTENT
        values: list[Value] = []
        for written_key, member in holder.items():
            if member is None:
                continue
            key = str(written_key)
            context = (parent, key, kind, in_message)
            is_label = type(member) is str and len(member) < 40
            known = self._memo.get((context, member)) if is_label else None
            if known is None:
                found = self._member(member, parent, key, kind, in_message, depth)
                values += self._memo.keep((context, member), found, len(key)) if is_label else found
            else:
                values += known
        return values

    def _member(
        self, member: Any, parent: str, key: str, kind: Kind | None, in_message: bool, depth: int
    ) -> list[Value]:
        in_key = self._leaf(key, kind, "") if not key.isidentifier() and _DATA_AS_KEY.search(key) else []
        if self._team.sensitive and self._team.calls_sensitive(key):
            return in_key + self.split(member, Kind.IDENTITY, key, depth)
        if kind is None and self._team.harmless and self._team.calls_harmless(key):
            return in_key + self.split(member, Kind.ADMITTED, key, depth)
        if type(member) is not dict and (personal := names.personal_kind_of_key(parent, key)):
            return in_key + self.split(member, personal, key, depth)
        if type(member) is int or (type(member) is str and shapes.is_label(member)):
            if names.names_a_call(f"{parent}.{key}") or (kind is None and names.names_a_component(key)):
                return self.split(member, Kind.ADMITTED, key, depth)
            if kind is Kind.CONTENT and names.is_message_form(key, in_message):
                return self.split(member, Kind.UNLISTED, key, depth)
        elif kind is None and names.suggests_content(key):
            kind = Kind.CONTENT
        return in_key + self.split(member, kind, key, depth)

    def _text(self, text: str, kind: Kind | None, key: str, depth: int) -> list[Value]:
        text = text.strip()
        if text.startswith(("{", "[", '"', "(")) and (structure := shapes.parsed(text)) is not None:
            values = self.split(structure, kind, key, depth + 1)
            # The pieces of a short structure may each be too short to look for.
            if len(text) <= _SHORT_STRUCTURE and type(structure) is dict and _has_content(values):
                values.append(Value(Kind.CONTENT, text))
            return values
        return self._leaf(text, kind, key)

    def _leaf(self, text: str, kind: Kind | None, key: str) -> list[Value]:
        if shapes.is_placeholder(text):
            return []
        if kind is Kind.DEFINITION:
            # An address in a description is an example.
            secrets = [Value(look.kind, found) for look, found in looks_in(text) if look.kind is Kind.SECRET]
            return [*secrets, Value(Kind.UNLISTED if shapes.is_label(text) else kind, text)]
        inside = [] if text.isdecimal() and names.holds_an_id(key) else personal_values_in(text)
        if inside and inside[0].text == text:
            return inside
        if kind is Kind.CONTENT and shapes.is_digest(text):
            kind = Kind.UNLISTED
        if kind is not Kind.CONTENT and "?" in text:
            inside += [Value(Kind.QUERY, value) for value in query_values_in(text)]
        if kind is None:
            kind = Kind.CONTENT if _reads_as_content(text) else Kind.UNLISTED
        elif kind in PERSONAL_KINDS and names.suggests_content(key) and shapes.is_prose(text):
            kind = Kind.CONTENT
        return [*inside, Value(kind, text)]

    def _number(self, number: Any, kind: Kind | None, key: str) -> list[Value]:
        """Without a name that says otherwise, a number is a measurement."""
        if kind in (None, Kind.UNLISTED, Kind.DEFINITION, Kind.ADMITTED):
            return []
        return self._leaf(str(number), kind, key)


def _has_content(values: list[Value]) -> bool:
    return any(value.kind is Kind.CONTENT for value in values)


def _reads_as_content(text: str) -> bool:
    if shapes.is_label(text):
        return False
    return (
        shapes.is_prose(text)
        or any(shapes.is_prose(quoted) for _, quoted in _QUOTED.findall(text))
        or any(names.suggests_content(key) and " " in value for key, value in pairs_in(text))
    )
