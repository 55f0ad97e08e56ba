"""OTLP's JSON a record at a time: at any size, in any layout, and in the spellings that real writers use."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from aac_conformance.support.inputs import Damaged
from aac_conformance.support.json_cursor import JsonCursor
from aac_conformance.traces import otlp_json, otlp_structs
from aac_conformance.traces.members import Model, Source, Unreadable, as_model, shown_name
from aac_conformance.traces.otlp import Batch
from aac_conformance.traces.records import Attributes, Record

# `batches` and `instrumentationLibrary` are older names, which Tempo still writes.
BATCH_LISTS = ("resourceSpans", "resourceLogs", "batches")
SCOPE_LISTS = ("scopeSpans", "scopeLogs", "instrumentationLibrarySpans", "instrumentationLibraryLogs")
_SCOPES = ("scope", "instrumentationLibrary")
_PARTS_OF_A_SPAN = {"events": otlp_structs.Event, "links": otlp_structs.Link, "status": otlp_structs.Status}
_UNDERSCORE = re.compile(r"_([a-z])")


@lru_cache(maxsize=1024)
def camel_case(member: str) -> str:
    """Protobuf's JSON printers can keep the field names of the .proto file, such as `resource_spans`."""
    return _UNDERSCORE.sub(lambda letter: letter[1].upper(), member)


class OtlpStream:
    def __init__(self, cursor: JsonCursor, source: Source) -> None:
        self._cursor, self._source = cursor, source

    def batches(self) -> Iterator[Record]:
        """The cursor is at a list of resources."""
        for _ in self._cursor.items():
            yield from self.batch(self._cursor.members(), None)

    def batch(self, members: Iterable[str], resource: Any) -> Iterator[Record]:
        """The remaining members of one resource's object. `resource` is that member's value, if it was read before."""
        cursor = self._cursor
        batch = Batch(otlp_json.JSON, self._source, otlp_structs.Resource(), otlp_structs.Scope())
        if resource is not None:
            yield from batch.set_resource(_message(resource, otlp_structs.Resource), cursor.line)
        try:
            for member in members:
                if member == "resource":
                    yield from batch.set_resource(_message(cursor.value(), otlp_structs.Resource), cursor.line)
                elif camel_case(member) in SCOPE_LISTS:
                    for _ in cursor.items():
                        yield from self._scope(batch, standard_names="_" not in member)
                else:
                    pass_over(member, cursor.value())
        except Damaged:
            yield from batch.release()
            raise
        yield from batch.release()

    def _scope(self, batch: Batch, *, standard_names: bool) -> Iterator[Record]:
        cursor = self._cursor
        batch.begin_scope()
        for member in map(camel_case, cursor.members()):
            if member in _SCOPES:
                yield from batch.set_scope(_message(cursor.value(), otlp_structs.Scope), cursor.line)
            elif member in ("spans", "logRecords"):
                model = otlp_structs.Span if member == "spans" else otlp_structs.LogRecord
                for _ in cursor.items():
                    line = cursor.line
                    try:
                        message = _message(cursor.value(), model, standard_names=standard_names)
                    except Unreadable as error:
                        raise error.on_line(line) from None
                    yield from batch.add(message, line, len(cursor.last_text), is_span=member == "spans")
            else:
                pass_over(member, cursor.value())


def attributes_of(written: Any) -> Attributes:
    """From a list of KeyValue messages."""
    return otlp_json.JSON.attributes(_message({"attributes": written}, otlp_structs.Scope).attributes)


def pass_over(member: str, value: Any) -> None:
    """An unknown member is ignored, as OTLP asks, unless records could go unseen in it."""
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        raise Unreadable(f"the member {shown_name(member)} is not known here, and it may hold records")


def _message(written: Any, model: type[Model], *, standard_names: bool = False) -> Model:
    what = f"an OTLP {model.__name__}"
    if standard_names:
        with suppress(Unreadable):  # Respelling costs several times as much, and is seldom needed.
            return as_model(written, model, what)
    return as_model(_known_members(_respelled({} if written is None else written), model), model, what)


def _known_members(written: Any, model: Any) -> Any:
    """Drops unknown members, as OTLP asks.

    Those inside an attribute's value are kept, so that the decoder refuses them: dropping one could hide a value from
    the privacy search.
    """
    if isinstance(written, list):
        return [_known_members(item, model) for item in written]
    if not isinstance(written, dict):
        return written
    return {
        member: _known_members(value, _PARTS_OF_A_SPAN[member]) if member in _PARTS_OF_A_SPAN else value
        for member, value in written.items()
        if member in model.__struct_encode_fields__
    }


def _respelled(written: Any) -> Any:
    """With camelCase names and no nulls. In OTLP every member's name is a field's name, and null means absent."""
    if isinstance(written, dict):
        return {camel_case(member): _respelled(value) for member, value in written.items() if value is not None}
    if isinstance(written, list):
        return [{} if item is None else _respelled(item) for item in written]
    return written
