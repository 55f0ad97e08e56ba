"""OTLP in JSON, and Tempo's older spelling of it."""

import marshal
import re
from collections.abc import Iterator
from typing import Any

from aac_conformance.support.json_cursor import JsonCursor
from aac_conformance.traces.records import Attributes, Event, Link, Span
from aac_conformance.traces.span import (
    SPAN_ID_DIGITS,
    TRACE_ID_DIGITS,
    WRONG_SHAPE,
    hex_id,
    malformed,
    parent_id,
    text,
)

OPENING = re.compile(r'\{ ?"resourceSpans"')
BATCH_LISTS = ("resourceSpans", "batches")
_SCOPE_LISTS = ("scopeSpans", "instrumentationLibrarySpans")
_ERROR = (2, "2", "STATUS_CODE_ERROR")
_MAX_KNOWN_RESOURCES = 4096


class OtlpReader:
    def __init__(self, cursor: JsonCursor, file: str) -> None:
        self._cursor, self._file = cursor, file
        self._resources: dict[bytes, Attributes] = {}

    def batches(self) -> Iterator[Span]:
        """The spans of the list of resources that the cursor is at."""
        cursor = self._cursor
        for _ in cursor.items():
            resource: Attributes | None = None
            early: list[Span] = []  # Members come in any order, so spans may have to wait for their resource.
            for member in cursor.members():
                if member == "resource":
                    resource = self._resource(cursor.value())
                elif member not in _SCOPE_LISTS:
                    cursor.value()
                elif resource is None:
                    early += self._scopes({})
                else:
                    yield from self._scopes(resource)
            for span in early:
                yield span._replace(resource=resource) if resource else span

    def loaded(self, batches: Any, line: int) -> list[Span]:
        """The same for a list that is already in memory. On short lines this is twice as fast as stepping."""
        spans = []
        try:
            for batch in batches or ():
                resource = self._resource(batch.get("resource"))
                scopes = batch.get(_SCOPE_LISTS[0]) or batch.get(_SCOPE_LISTS[1]) or ()
                spans += [
                    _span(span, resource, self._file, line) for scope in scopes for span in scope.get("spans") or ()
                ]
        except WRONG_SHAPE as error:
            raise malformed(f"{self._file}, line {line}", "an OTLP span", error) from None
        return spans

    def _resource(self, written: Any) -> Attributes:
        try:
            key = marshal.dumps(written, 2)  # Quick, and up to this version the same for equal values.
            if key not in self._resources:
                if len(self._resources) == _MAX_KNOWN_RESOURCES:
                    self._resources.clear()
                self._resources[key] = _attributes((written or {}).get("attributes"))
        except WRONG_SHAPE as error:
            raise malformed(f"{self._file}, line {self._cursor.line}", "an OTLP resource", error) from None
        return self._resources[key]

    def _scopes(self, resource: Attributes) -> Iterator[Span]:
        cursor = self._cursor
        for _ in cursor.items():
            for member in cursor.members():
                if member != "spans":
                    cursor.value()
                    continue
                for _ in cursor.items():
                    line = cursor.line
                    try:
                        span = _span(cursor.value(), resource, self._file, line)
                    except WRONG_SHAPE as error:
                        raise malformed(f"{self._file}, line {line}", "an OTLP span", error) from None
                    yield span


def _span(span: dict[str, Any], resource: Attributes, file: str, line: int) -> Span:
    get = span.get
    status, events, links = get("status") or {}, get("events"), get("links")
    return Span(
        hex_id(get("traceId"), TRACE_ID_DIGITS),
        hex_id(get("spanId"), SPAN_ID_DIGITS),
        parent_id(get("parentSpanId")),
        text(get("name")),
        int(get("startTimeUnixNano") or 0),
        int(get("endTimeUnixNano") or 0),
        _attributes(get("attributes")),
        resource,
        [_event(event) for event in events] if events else (),
        "error" if status.get("code") in _ERROR else "unset",
        text(status.get("message")),
        text(get("traceState")),
        file,
        line,
        [Link("", "", _attributes(link.get("attributes"))) for link in links] if links else (),
    )


def _event(event: dict[str, Any]) -> Event:
    return Event(text(event.get("name")), int(event.get("timeUnixNano") or 0), _attributes(event.get("attributes")))


def _attributes(pairs: Any) -> Attributes:
    attributes = {}
    for pair in pairs or ():
        name, value = pair.get("key", ""), pair.get("value")
        if type(name) is not str:
            raise TypeError
        attributes[name] = value["stringValue"] if value and "stringValue" in value else _plain(value)
    return attributes


def _plain(value: Any) -> Any:
    for kind, held in value.items() if value else ():
        if held is None:
            continue
        if kind == "intValue":
            return int(held)
        if kind == "doubleValue":
            return float(held)
        if kind == "arrayValue":
            return [_plain(item) for item in held.get("values") or ()]
        if kind == "kvlistValue":
            return _attributes(held.get("values"))
        if kind in ("stringValue", "boolValue", "bytesValue"):
            return held
    return None
