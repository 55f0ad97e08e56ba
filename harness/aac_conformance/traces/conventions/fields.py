"""Reading named fields from whichever attribute, JSON text, resource attribute or constant holds them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from aac_conformance.support.text import squeezed
from aac_conformance.traces.conventions.selectors import CACHE_SIZE, fits, listed
from aac_conformance.traces.records import Attributes

Fields = dict[str, Any]

_LARGEST_AMOUNT = 1e15


class FieldSource(NamedTuple):
    """One place where a field may be: in an attribute, in a resource attribute, or else the constant `value`."""

    attribute: str = ""
    resource: str = ""
    path: tuple[str, ...] = ()  # The members or indexes to follow into the JSON that the attribute holds.
    value: Any = None


Sources = Mapping[str, Sequence[FieldSource]]


def sources_from(written: Any) -> tuple[FieldSource, ...]:
    """From a configuration's attribute name, table, or list of those."""
    return tuple(_source_from(one) for one in listed(written))


def _source_from(written: str | dict[str, Any]) -> FieldSource:
    if isinstance(written, str):
        return FieldSource(written)
    path = written.get("path", [])
    steps = path.split(".") if isinstance(path, str) else path
    return FieldSource(written.get("attribute", ""), written.get("resource", ""), tuple(steps), written.get("value"))


def squash(name: str) -> str:
    """The form in which task_id, task.id, taskId and TASK-ID are one name."""
    return squeezed(name).lower()


def amount(value: Any) -> float | None:
    """The value as a number of zero or more, if it is one or is the text of one."""
    if value is None or type(value) is bool:
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < _LARGEST_AMOUNT else None


class FieldReader:
    """Where several sources hold a field, the first wins. A source's name may have `*` in it."""

    def __init__(self, tables: Iterable[Sources]) -> None:
        sources = [(field, source) for table in tables for field in table for source in table[field]]
        self._by_name: defaultdict[str, list[tuple[int, str, FieldSource]]] = defaultdict(list)
        for rank, (field, source) in enumerate(sources):
            if source.attribute:
                name = "*" if "*" in source.attribute else squash(source.attribute)
                self._by_name[name].append((rank, field, source))
        self._defaults = [(field, source) for field, source in sources if not source.attribute]
        self._fields_in = lru_cache(CACHE_SIZE)(self._find_fields)
        self._plan = lru_cache(CACHE_SIZE)(self._make_plan)

    def read(self, attributes: Attributes) -> Fields:
        fields = {}
        documents: dict[str, Any] = {}  # One JSON text may hold several fields, and is parsed once.
        for field, key, path in self._plan(tuple(attributes)):
            if field not in fields:
                value = attributes[key]
                if path:
                    if key not in documents and type(value) is str and _may_hold(value, path[-1]):
                        documents[key] = parsed(value)
                    value = follow(documents.get(key, value), path)
                if value is not None:
                    fields[field] = value
        return fields

    def defaults(self, resource: Attributes) -> Fields:
        """The constants and resource attributes, which stand in for fields that a record lacks."""
        fields: Fields = {}
        for field, source in self._defaults:
            value = follow(resource.get(source.resource), source.path) if source.resource else source.value
            if value is not None:
                fields.setdefault(field, value)
        return fields

    def _make_plan(self, keys: tuple[str, ...]) -> list[tuple[str, str, tuple[str, ...]]]:
        return [found[1:] for found in sorted(found for key in keys for found in self._fields_in(key))]

    def _find_fields(self, key: str) -> list[tuple[int, str, str, tuple[str, ...]]]:
        by_glob = [found for found in self._by_name.get("*", ()) if fits(key, (found[2].attribute,))]
        named = self._by_name.get(squash(key), ())
        return [(rank, field, key, source.path) for rank, field, source in (*named, *by_glob)]


def follow(value: Any, path: Sequence[str]) -> Any:
    """What is at `path` in a structure or in JSON text, or None.

    The step `*` enters an object that has exactly one member, and leaves a list or a scalar as it is.
    """
    for step in path:
        if type(value) is str:
            value = parsed(value) if _may_hold(value, step) else None
        if type(value) is dict:
            value = next(iter(value.values())) if step == "*" and len(value) == 1 else value.get(step)
        elif type(value) is list and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif step != "*":
            return None
    return value


def _may_hold(text: str, step: str) -> bool:
    """Most texts lack the member, and parsing them all would take most of a run's time."""
    return step in text or step == "*" or step.isdecimal()


def parsed(text: str) -> Any:
    """The value that JSON text holds. Any other text is its own value."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return text
