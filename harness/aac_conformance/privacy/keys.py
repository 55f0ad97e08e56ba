"""What the keys of an object inside a value say of its members."""

import re
from typing import Any

from msgspec import Struct

from aac_conformance.privacy import names, shapes
from aac_conformance.privacy.kinds import Kind
from aac_conformance.privacy.team import TeamNames

MESSAGE = "message"

_DATA_AS_KEY = re.compile(r"@|\d\D?\d\D?\d\D?\d")
_OF_A_CALL = re.compile(r"tool|function")
_CONTACT = re.compile(r"e_?mail\w*|phone\w*|mobile", re.IGNORECASE)


class KeyRule(Struct, frozen=True, cache_hash=True):
    """The kind of a member, by its form. None leaves it to the value."""

    key: str
    of_label: Kind | None  # One token, or a whole number.
    of_object: Kind | None
    of_other: Kind | None
    key_is_data: bool = False  # As where orders are listed by their numbers.


def rules_for(holder: dict[Any, Any], kind: Kind | None, parent: str, team: TeamNames) -> list[KeyRule]:
    """One for each key. They depend on the object's keys, its `type` and its `role`, and on no other value.

    `kind` is what the names around the object have said of it, and `parent` is the nearest of those names.
    """
    if kind is Kind.DEFINITION or shapes.is_definition(holder):
        return [_alike("", Kind.DEFINITION) for _ in holder]
    if kind is None and "role" in holder and not {"content", "parts", "text"}.isdisjoint(holder):
        kind = Kind.CONTENT
    in_message = parent == MESSAGE or shapes.is_message(holder)
    if type(declared := holder.get("type")) is str and _OF_A_CALL.search(declared):
        parent = "tool_call"
    is_a_person = not in_message and any(_CONTACT.fullmatch(str(key)) for key in holder)
    return [
        _alike(key, Kind.IDENTITY) if is_a_person and key == "name" else _rule(str(key), kind, parent, in_message, team)
        for key in holder
    ]


def _rule(key: str, kind: Kind | None, parent: str, in_message: bool, team: TeamNames) -> KeyRule:
    if _DATA_AS_KEY.search(key) or (" " in key and key.istitle() and not names.personal_kind_of_key("", key)):
        return KeyRule("", kind, kind, kind, key_is_data=True)
    if team.calls_sensitive(key):
        return _alike(key, Kind.IDENTITY)
    if kind is None and team.calls_harmless(key):
        return _alike(key, Kind.ADMITTED)
    of_structure = Kind.CONTENT if kind is None and names.suggests_content(key) else kind
    if personal := names.personal_kind_of_key(parent, key):
        return KeyRule(key, of_label=personal, of_object=of_structure, of_other=personal)
    if names.names_a_call(f"{parent}.{key}") or (kind is None and names.names_a_component(key)):
        of_label: Kind | None = Kind.ADMITTED
    elif kind is Kind.CONTENT and names.is_message_form(key, in_message):
        of_label = Kind.UNLISTED
    else:
        of_label = kind
    return KeyRule(key, of_label, of_object=of_structure, of_other=of_structure)


def _alike(key: str, kind: Kind) -> KeyRule:
    return KeyRule(key, kind, kind, kind)
