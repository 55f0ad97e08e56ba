"""Takes a value apart, down through lists, objects, JSON text and Python reprs, and gives each piece its kind."""

import re
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import Struct

from aac_conformance.privacy import names, shapes
from aac_conformance.privacy.error_text import is_fixed_error, is_fixed_success
from aac_conformance.privacy.free_text import formats_in, literals_in, pairs_in, personal_values_in, query_values_in
from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind, Value, Values
from aac_conformance.privacy.team import TeamNames
from aac_conformance.privacy.words import are_stock, words_of

MESSAGE = "message"

Result = TypeVar("Result")

_MAX_DEPTH = 100
_MAX_SETTING_WORDS = 6
_MAX_ADDRESS_WORDS = 16
_ADDRESS_KEYS = frozenset(("address", "Address", "street", "address_line1", "addressLine1"))
_PRIVATE_KINDS = CONTENT_KINDS | PERSONAL_KINDS
_MAY_BE_SETTINGS = frozenset((Kind.CONTENT, Kind.UNLISTED))
WITHOUT_PRIVATE_NUMBERS = frozenset((None, Kind.UNLISTED, Kind.DEFINITION, Kind.ADMITTED))
_QUOTED = re.compile(r"""(?<!\w)(['"])(.{12,2000}?)\1(?!\w)""")
_STATEMENT = re.compile(
    r"SELECT .{1,2000} FROM |INSERT INTO |UPDATE \S+ SET |DELETE FROM |(?:ALTER|CREATE) (?:USER|ROLE) "
)
_DATA_AS_KEY = re.compile(r"\w@|\d\D?\d\D?\d\D?\d")
_CONTACT = re.compile(r"e_?mail\w*|phone\w*|mobile|dob|\w*birth\w*", re.IGNORECASE)
_TYPE_NAME = re.compile(r"str(?:ing)?|number|int(?:eger)?|float|bool(?:ean)?|object|dict|array|null|any", re.IGNORECASE)
_SCHEMA_KEYWORDS = frozenset(("description", "title", "items", "enum", "default", "format", "nullable", "required"))
_TOOL_INPUTS = re.compile(r"param|schema|^inputs$", re.IGNORECASE)
_FAMILY_NAME_OF = {"first_name": "last_name", "firstName": "lastName", "given_name": "family_name"}
_INSTRUCTING = ("system", "developer")
_ROLES = ("user", "assistant", "system", "tool", "model", "developer", "function", "human", "ai")
_MESSAGE_TYPE = re.compile(
    r"tool|function|message|text|reasoning|thinking|chat|^(?:human|ai|system|constructor)$", re.I
)


class Memo(dict[Hashable, Result]):
    """Recent results, within a fixed amount of memory. Spans repeat their tools, users and the conversation so far."""

    _MAX_BYTES, _ENTRY_BYTES = 2 * 2**20, 300
    _bytes = 0

    def keep(self, key: Hashable, result: Result, size: int) -> Result:
        self._bytes += size + self._ENTRY_BYTES
        if self._bytes > self._MAX_BYTES:
            self.clear()
            self._bytes = 0
        else:
            self[key] = result
        return result


class _KeyRule(Struct, eq=False, gc=False):
    """The kind that a key gives its value, by the value's type. None means that the value's own text decides."""

    key: str
    of_label: Kind | None  # One token, or a whole number.
    of_object: Kind | None
    of_other: Kind | None
    in_key: Values = ()  # Of a key that is data, as where orders are listed by their numbers.


# Values are cached by their rule's identity, so equal rules must be the same object.
_shared_rule = lru_cache(maxsize=4096)(_KeyRule)


class Splitter:
    """Splits a value into leaves.

    In each method, `kind` is what the enclosing names imply (or None), and `key` or `parent` is the nearest enclosing
    name.
    """

    def __init__(self, team: TeamNames, with_structures: bool) -> None:
        self._with_structures = with_structures
        self._team = team
        self._values = Memo[Values]()
        self._rules = Memo[list[_KeyRule]]()

    def split(self, value: Any, kind: Kind | None, key: str, depth: int = 0) -> Values:
        form = type(value)
        if form is str:
            return self._of_text(value, kind, key, depth)
        if value is None or form is bool:
            return ()
        if depth > _MAX_DEPTH:
            return (Value(kind or Kind.CONTENT, shapes.as_json(value).decode()),)
        if form is dict:
            return self._of_object(value, kind, key, depth + 1)
        if form in (list, tuple, set):
            return self._of_items(list(value), kind, key, depth + 1)
        # Without a name that says otherwise, a number is a measurement.
        return () if kind in WITHOUT_PRIVATE_NUMBERS else _of_leaf(str(value), kind, key)

    def _of_items(self, items: list[Any], kind: Kind | None, key: str, depth: int) -> Values:
        forms = set(map(type, items))
        if forms == {float}:  # An embedding, which is one value.
            return () if kind in WITHOUT_PRIVATE_NUMBERS else (Value(kind or Kind.CONTENT, str(items[:8])),)
        values: list[Value] = []
        for item in items:
            if type(item) is dict and (written := shapes.as_json(item)):
                values += self._of_json_item(written, kind, key, depth, item)
            else:
                values += self.split(item, kind, key, depth)
        if forms == {str} and any(item.startswith("-") for item in items):
            # A command's arguments, in which an option names the item after it.
            values += [value for value in personal_values_in(" ".join(items)) if value not in values]
        return tuple(values)

    def _of_json_item(self, written: bytes, kind: Kind | None, key: str, depth: int, item: Any = None) -> Values:
        """Splits a list item, cached by its JSON text, since each span repeats the conversation's earlier messages."""
        found = self._values.get(context := (kind, key, written))
        if found is None:
            item = item or shapes.parsed_or_text(written.decode())
            found = self._values.keep(context, self.split(item, kind, key, depth), len(written))
        return found

    def _of_object(self, holder: dict[Any, Any], kind: Kind | None, parent: str, depth: int) -> Values:
        values: list[Value] = []
        rules, known = self._rules_for(holder, kind, parent), self._values
        for rule, member in zip(rules, holder.values()):  # noqa: B905 (a keyword makes zip twice as slow)
            form = type(member)
            if form is str:
                found = known.get((rule, member))
                if found is None:
                    its_kind = rule.of_label if shapes.is_label(member) else rule.of_other
                    found = self._of_text(member, its_kind, rule.key, depth)
                    known.keep((rule, member), found, len(member))
                values += found
            elif form is int or (member and form is not bool):
                its_kind = rule.of_object if form is dict else rule.of_label if form is int else rule.of_other
                values += self.split(member, its_kind, rule.key, depth)
            if rule.in_key:
                values += rule.in_key
            elif rule.key in _FAMILY_NAME_OF and type(family := holder.get(_FAMILY_NAME_OF[rule.key])) is form is str:
                values += _of_leaf(f"{member} {family}".strip(), Kind.IDENTITY, "")
        is_system_message = holder.get("role") in _INSTRUCTING or holder.get("type") == "system"
        return as_instructions(values) if is_system_message else tuple(values)

    def _of_text(self, text: str, kind: Kind | None, key: str, depth: int) -> Values:
        text = text.strip()
        if text[:1] not in '{["(':
            return _of_leaf(text, kind, key)
        if objects := shapes.objects_in_array(text):
            # One cache key for input and output messages, since a model's output recurs in its next input.
            key = "messages" if key.endswith("messages") else key
            values = tuple([value for one in objects for value in self._of_json_item(bytes(one), kind, key, depth + 1)])
        elif (structure := shapes.parsed(text)) is not None:
            values = self.split(structure, kind, key, depth + 1)
        else:
            return _of_leaf(text, kind, key)
        return (*values, Value(Kind.STRUCTURE, text)) if self._with_structures and holds_content(values) else values

    def _rules_for(self, holder: dict[Any, Any], kind: Kind | None, parent: str) -> list[_KeyRule]:
        """They depend on the object's keys, its `type` and its `role`, and on no other value."""
        declared, role = holder.get("type"), holder.get("role")
        declared, has_a_role = declared if type(declared) is str else "", type(role) is str and role.lower() in _ROLES
        shape = (kind, parent, declared, has_a_role, *holder)
        rules = self._rules.get(shape)
        if rules is None:
            rules = self._new_rules([str(key) for key in holder], kind, parent, declared, has_a_role)
            self._rules.keep(shape, rules, sum(len(str(part)) + 100 for part in shape))
        return rules

    def _new_rules(
        self, keys: list[str], kind: Kind | None, parent: str, declared: str, has_a_role: bool
    ) -> list[_KeyRule]:
        if kind is Kind.DEFINITION or _is_definition(set(keys), declared):
            return [_uniform_rule("", Kind.DEFINITION)] * len(keys)
        if kind is None and "role" in keys and not {"content", "parts", "text"}.isdisjoint(keys):
            kind = Kind.CONTENT
        is_a_call = not {"arguments", "args", "function"}.isdisjoint(keys)
        in_message = parent == MESSAGE or has_a_role or is_a_call or _MESSAGE_TYPE.search(declared) is not None
        parent = "tool_call" if "tool" in declared or "function" in declared else parent
        is_a_person = not in_message and any(map(_CONTACT.fullmatch, keys))
        return [
            _uniform_rule(key, Kind.IDENTITY)
            if is_a_person and key == "name"
            else self._rule(key, kind, parent, in_message)
            for key in keys
        ]

    def _rule(self, key: str, kind: Kind | None, parent: str, in_message: bool) -> _KeyRule:
        path = f"{parent}.{key}"
        if _DATA_AS_KEY.search(key) or (shapes.is_name(key) and not names.personal_kind(key)):
            return _KeyRule("", kind, kind, kind, in_key=_of_leaf(key, kind, ""))
        if self._team.calls_sensitive(key) or self._team.calls_sensitive(path):
            return _uniform_rule(key, Kind.IDENTITY)
        if self._team.calls_harmless(key) or (kind is not Kind.IDENTITY and self._team.calls_harmless(path)):
            return _uniform_rule(key, Kind.ADMITTED)
        of_structure = Kind.CONTENT if kind is None and names.suggests_content(key) else kind
        if personal := names.personal_kind(path) or names.personal_kind(key):
            return _shared_rule(key, personal, of_structure, personal)
        if names.names_a_call(path) or (kind is None and names.names_a_component(key)):
            of_label: Kind | None = Kind.ADMITTED
        elif kind is Kind.CONTENT and names.is_message_form(key, in_message):
            of_label = Kind.UNLISTED
        else:
            of_label = kind
        # In {"policy": {"name": ...}}, it is the outer key that says what the value is.
        nearest = f"{parent.rpartition('.')[2]}.{key}" if key in ("name", "id", "code", "number") else key
        return _shared_rule(nearest, of_label, of_structure, of_structure)


def as_instructions(values: Iterable[Value]) -> Values:
    return tuple([Value(value.kind, value.text, value.is_fixed, is_instruction=True) for value in values])


def holds_content(values: Values) -> bool:
    return any(value.kind in _PRIVATE_KINDS for value in values)


def _uniform_rule(key: str, kind: Kind) -> _KeyRule:
    return _shared_rule(key, kind, kind, kind)


def _is_definition(keys: set[str], declared: str) -> bool:
    """A JSON Schema, or a tool's name and description beside one."""
    if _TYPE_NAME.fullmatch(declared):
        return "properties" in keys or _SCHEMA_KEYWORDS.issuperset(keys - {"type"})
    if {"description", "name"} <= keys:
        return declared == "function" or any(map(_TOOL_INPUTS.search, keys))
    return "$schema" in keys or {"properties", "required"} <= keys


def _of_leaf(text: str, kind: Kind | None, key: str) -> Values:
    """A text or number that cannot be taken apart any further, and the private values that lie within it."""
    if (kind is Kind.UNLISTED and are_stock(text.split("_"))) or shapes.is_placeholder(text):
        return ()
    if kind in PERSONAL_KINDS and _TYPE_NAME.fullmatch(text):  # A signature, as in {"email": "str"}.
        return ()
    if kind is Kind.DEFINITION:
        # An address in a description is an example, but a key is not.
        keys = [Value(Kind.SECRET, value) for its_format, value in formats_in(text) if its_format.kind is Kind.SECRET]
        return (*keys, Value(Kind.UNLISTED if shapes.is_label(text) else kind, text, is_fixed=True))
    inside = () if text.isdecimal() and names.holds_an_id(key) else personal_values_in(text)
    if inside and inside[0].text == text:
        return inside
    if kind in (None, Kind.CONTENT) and names.may_be_personal(key):
        kind = names.personal_kind_of(key, text) or kind
    if kind is Kind.CONTENT and _is_a_persons_own(key, text):
        kind = Kind.IDENTITY
    if "?" in text and kind is not Kind.CONTENT:
        inside += query_values_in(text)
    if kind is None and _STATEMENT.match(text):
        return (*inside, *literals_in(text), Value(Kind.DEFINITION, text))
    is_setting = names.names_a_setting(key) and _could_be_a_setting(text)
    if kind is Kind.CONTENT:
        if shapes.is_reference(text):
            kind = Kind.UNLISTED
        elif not inside and is_fixed_error(text, among_content=True):
            kind = Kind.ERROR_TEXT
    elif kind is None:
        kind = _kind_of_text(text, is_setting)
    elif kind in PERSONAL_KINDS and names.suggests_content(key) and shapes.is_prose(text):
        kind = Kind.CONTENT
    if kind not in _MAY_BE_SETTINGS:
        return (*inside, Value(kind, text, not inside and kind is Kind.ERROR_TEXT))
    if names.names_a_personal_detail(key):  # Split a slug into words, or the matcher would take it for a setting.
        return (*inside, Value(kind, " ".join(words_of(text)) if shapes.is_slug(text) else text))
    return (*inside, Value(kind, text, is_setting or shapes.is_a_setting(text) or is_fixed_success(text)))


def _is_a_persons_own(key: str, text: str) -> bool:
    """Whether a value in content is the number of a person's account or the like, or a postal address."""
    if names.names_a_persons_number(key):
        return shapes.is_a_record_number(text)
    return key in _ADDRESS_KEYS and 1 < text.count(" ") < _MAX_ADDRESS_WORDS and any(map(str.isdecimal, text))


def _could_be_a_setting(text: str) -> bool:
    return text.count(" ") < _MAX_SETTING_WORDS and not (shapes.has_long_serial(text) or shapes.is_persons_name(text))


def _kind_of_text(text: str, is_setting: bool) -> Kind:
    if text.startswith("data:") and ";base64," in text[:100]:
        return Kind.CONTENT
    if shapes.is_label(text) or (is_setting and not shapes.is_spoken(text)):
        return Kind.UNLISTED
    if shapes.is_persons_name(text):
        return Kind.IDENTITY
    if is_fixed_error(text, among_content=False):
        return Kind.ERROR_TEXT
    is_content = (
        shapes.is_prose(text)
        or any(shapes.is_prose(quoted) for _, quoted in _QUOTED.findall(text))
        or any(names.suggests_content(key) and " " in value for key, value in pairs_in(text))
    )
    return Kind.CONTENT if is_content else Kind.UNLISTED
