"""What the Go SDK's stdouttrace and stdoutlog exporters print."""

from collections.abc import Iterator
from typing import Any

import msgspec

from aac_conformance.traces.members import (
    Source,
    as_model,
    attributes_from,
    nanoseconds,
    optional_span_id,
    optional_trace_id,
    span_id,
    trace_id,
)
from aac_conformance.traces.otlp import KINDS, STATUSES, event_name
from aac_conformance.traces.records import Attributes, Dropped, Event, Link, LogRecord, Record, Scope, Span

# A list of {"Key": ..., "Value": ...}. Releases of stdoutlog also print a plain object, or a list of plain objects.
_Attributes = list[Attributes] | Attributes | None


def _go_name(field: str) -> str:
    return "".join("ID" if word == "id" else word.title() for word in field.split("_"))


class _Struct(msgspec.Struct, rename=_go_name):
    pass


class _Context(_Struct):
    trace_id: str = ""
    span_id: str = ""
    trace_state: str = ""


class _Status(_Struct):
    code: str = ""
    description: str = ""


class _Scope(_Struct):
    name: str = ""
    version: str = ""
    attributes: _Attributes = None


class _Event(_Struct):
    name: str
    time: str | None = None
    attributes: _Attributes = None
    dropped_attribute_count: int = 0


class _Link(_Struct):
    span_context: _Context
    attributes: _Attributes = None
    dropped_attribute_count: int = 0


class _Span(_Struct):
    span_context: _Context
    name: str = ""
    parent: _Context = msgspec.field(default_factory=_Context)
    span_kind: int = 0
    start_time: str | None = None
    end_time: str | None = None
    attributes: _Attributes = None
    events: list[_Event] | None = None
    links: list[_Link] | None = None
    status: _Status = msgspec.field(default_factory=_Status)
    dropped_attributes: int = 0
    dropped_events: int = 0
    dropped_links: int = 0
    resource: _Attributes = None
    instrumentation_scope: _Scope | None = None
    instrumentation_library: _Scope | None = None  # Its older name.


class _Log(_Struct):
    body: Any
    timestamp: str | None = None
    observed_timestamp: str | None = None
    event_name: str = ""
    severity_text: str = ""
    attributes: _Attributes = None
    trace_id: str = ""
    span_id: str = ""
    resource: _Attributes = None
    scope: _Scope | None = None
    dropped_attributes: int = 0


def span_records(document: Any, source: Source, line: int) -> Iterator[Record]:
    span = as_model(document, _Span, "a stdouttrace span")
    events = [_event(event) for event in span.events or ()]
    links = [_link(link) for link in span.links or ()]
    yield Span(
        trace_id(span.span_context.trace_id, "SpanContext.TraceID"),
        span_id(span.span_context.span_id, "SpanContext.SpanID"),
        optional_span_id(span.parent.span_id, "Parent.SpanID"),
        span.name,
        nanoseconds(span.start_time, "StartTime"),
        nanoseconds(span.end_time, "EndTime"),
        attributes_of(span.attributes),
        source.resource(attributes_of(span.resource)),
        events,
        STATUSES.get(span.status.code, "unset"),
        span.status.description,
        span.span_context.trace_state,
        source.file,
        line,
        links,
        KINDS.get(span.span_kind, "unspecified"),
        _scope(span.instrumentation_scope or span.instrumentation_library, source),
        Dropped(
            span.dropped_attributes,
            span.dropped_events,
            span.dropped_links,
            sum(event.dropped_attributes for event in events),
            sum(link.dropped_attributes for link in links),
        ),
    )


def log_records(document: Any, source: Source, line: int) -> Iterator[Record]:
    log = as_model(document, _Log, "a stdoutlog record")
    attributes = attributes_of(log.attributes)
    yield LogRecord(
        optional_trace_id(log.trace_id, "TraceID"),
        optional_span_id(log.span_id, "SpanID"),
        nanoseconds(log.timestamp, "Timestamp") or nanoseconds(log.observed_timestamp, "ObservedTimestamp"),
        event_name(log.event_name, attributes),
        _plain(log.body),
        attributes,
        source.resource(attributes_of(log.resource)),
        _scope(log.scope, source),
        log.severity_text,
        source.file,
        line,
        Dropped(attributes=log.dropped_attributes),
    )


def _event(event: _Event) -> Event:
    time = nanoseconds(event.time, "Events.Time")
    return Event(event.name, time, attributes_of(event.attributes), event.dropped_attribute_count)


def _link(link: _Link) -> Link:
    return Link(
        optional_trace_id(link.span_context.trace_id, "Links.SpanContext.TraceID"),
        optional_span_id(link.span_context.span_id, "Links.SpanContext.SpanID"),
        attributes_of(link.attributes),
        link.span_context.trace_state,
        link.dropped_attribute_count,
    )


def _scope(scope: _Scope | None, source: Source) -> Scope:
    scope = scope or _Scope()
    return source.scope(scope.name, scope.version, attributes_of(scope.attributes))


def attributes_of(written: _Attributes) -> Attributes:
    if isinstance(written, dict):
        return written
    pairs: list[tuple[str, Any]] = []
    for item in written or ():
        if item.keys() == {"Key", "Value"}:
            pairs.append((str(item["Key"]), _plain(item["Value"])))
        else:
            pairs += item.items()
    return attributes_from(pairs)


def _plain(written: Any) -> Any:
    """A value is written as {"Type": ..., "Value": ...}, and so is each item of a mixed list."""
    if not isinstance(written, dict) or written.keys() != {"Type", "Value"}:
        return written
    value = written["Value"]
    if written["Type"] in ("MAP", "Map"):
        return attributes_of(as_model(value or [], list[Attributes], "a map value"))
    return [_plain(item) for item in value] if isinstance(value, list) else value
