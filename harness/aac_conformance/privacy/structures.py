"""Takes a value apart, down through lists, objects, JSON text and Python reprs, and gives each piece its kind."""

from typing import Any

from aac_conformance.privacy import shapes
from aac_conformance.privacy.keys import KeyRule, rules_for
from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind, Value, Values
from aac_conformance.privacy.leaves import values_of_number, values_of_text
from aac_conformance.privacy.memo import Memo
from aac_conformance.privacy.team import TeamNames

_MAX_DEPTH = 100
_STRUCTURE_STARTS = ("{", "[", '"', "(")
_SEQUENCES = (list, tuple, set)


class Splitter:
    """Each method takes the kind that the names so far have given to the value: None if they said nothing."""

    def __init__(self, team: TeamNames, with_structures: bool) -> None:
        self._with_structures = with_structures
        self._team = team
        self._values = Memo[Values]()
        self._rules = Memo[list[KeyRule]]()

    def split(self, value: Any, kind: Kind | None, key: str, depth: int = 0) -> Values:
        form = type(value)
        if form is str:
            return self._text(value, kind, key, depth)
        if value is None or form is bool:
            return ()
        if depth > _MAX_DEPTH:
            return (Value(kind or Kind.CONTENT, shapes.as_json(value).decode()),)
        if form is dict:
            return self._object(value, kind, key, depth + 1)
        if form in _SEQUENCES:
            return self._items(value, kind, key, depth + 1)
        return values_of_number(value, kind, key)

    def _items(self, items: Any, kind: Kind | None, key: str, depth: int) -> Values:
        values: list[Value] = []
        known = self._values.tables[kind]
        for item in items:
            # An object in a list is often a message that was met before.
            if type(item) is dict and (written := shapes.as_json(item)):
                found = known.get(written)
                if found is None:
                    found = self._values.keep(known, written, self._object(item, kind, key, depth + 1), len(written))
                values += found
            else:
                values += self.split(item, kind, key, depth)
        return tuple(values)

    def _object(self, holder: dict[Any, Any], kind: Kind | None, parent: str, depth: int) -> Values:
        values: list[Value] = []
        tables = self._values.tables
        for rule, (key, member) in zip(self._rules_for(holder, kind, parent), holder.items(), strict=True):
            form = type(member)
            if form is str:
                known = tables[rule]
                found = known.get(member)
                if found is None:
                    found = self._text(
                        member, rule.of_label if shapes.is_label(member) else rule.of_other, rule.key, depth
                    )
                    self._values.keep(known, member, found, len(member))
                values += found
            elif form is dict:
                values += self.split(member, rule.of_object, rule.key, depth)
            elif member is not None:
                values += self.split(member, rule.of_label if form is int else rule.of_other, rule.key, depth)
            if rule.key_is_data:
                values += values_of_text(str(key), kind, "")
        return tuple(values)

    def _rules_for(self, holder: dict[Any, Any], kind: Kind | None, parent: str) -> list[KeyRule]:
        declared = holder.get("type")
        known = self._rules.tables[kind]
        shape = (parent, declared if type(declared) is str else None, shapes.has_a_role(holder), *holder)
        rules = known.get(shape)
        if rules is None:
            size = sum(len(str(part)) + 100 for part in shape)
            rules = self._rules.keep(known, shape, rules_for(holder, kind, parent, self._team), size)
        return rules

    def _text(self, text: str, kind: Kind | None, key: str, depth: int) -> Values:
        text = text.strip()
        if not text.startswith(_STRUCTURE_STARTS) or (structure := shapes.parsed(text)) is None:
            return values_of_text(text, kind, key)
        values = self.split(structure, kind, key, depth + 1)
        if self._with_structures and holds_content(values):
            return (*values, Value(Kind.STRUCTURE, text))
        return values


def holds_content(values: Values) -> bool:
    return any(value.kind in CONTENT_KINDS or value.kind in PERSONAL_KINDS for value in values)
