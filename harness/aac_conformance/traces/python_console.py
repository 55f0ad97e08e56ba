"""What the Python SDK's console exporters print, for spans and for log records."""

import re
from collections.abc import Iterator, Sized
from typing import Any

import msgspec

from aac_conformance.traces.members import (
    Source,
    as_model,
    nanoseconds,
    optional_span_id,
    optional_trace_id,
    span_id,
    trace_id,
)
from aac_conformance.traces.otlp import KINDS, STATUSES, event_name
from aac_conformance.traces.records import Attributes, Dropped, Event, Gap, Link, LogRecord, Record, Span

# How many attributes, events and links the SDK keeps by default. Its console does not print how many it dropped.
_SDK_LIMIT = 128
# The exporter prints the repr of its TraceState. A tracestate value holds no comma.
_TRACESTATE_ENTRY = re.compile(r"\{key=([^,{]*), value=([^,]*)\}['\"]")


class _Context(msgspec.Struct):
    trace_id: str
    span_id: str
    trace_state: str | None = None

    def tracestate(self) -> str:
        return ",".join(map("=".join, _TRACESTATE_ENTRY.findall(self.trace_state or "")))


class _Status(msgspec.Struct):
    status_code: str = ""
    description: str | None = None


class _Event(msgspec.Struct):
    name: str
    timestamp: str | None = None
    attributes: Attributes | None = None


class _Link(msgspec.Struct):
    context: _Context
    attributes: Attributes | None = None


class _Scope(msgspec.Struct):
    name: str | None = None
    version: str | None = None
    attributes: Attributes | None = None


class _Span(msgspec.Struct):
    context: _Context
    name: str = ""
    kind: str = ""
    parent_id: str | None = None
    start_time: str | None = None
    end_time: str | None = None
    status: _Status = msgspec.field(default_factory=_Status)
    attributes: Attributes | None = None
    events: list[_Event] | None = None
    links: list[_Link] | None = None
    resource: Attributes | str | None = None


class _Log(msgspec.Struct):
    body: Any
    severity_text: str | None = None
    attributes: Attributes | None = None
    dropped_attributes: int = 0
    timestamp: str | None = None
    observed_timestamp: str | None = None
    trace_id: str | None = None
    span_id: str | None = None
    resource: Attributes | str | None = None
    instrumentation_scope: _Scope | None = None
    event_name: str | None = None


def span_records(document: Any, source: Source, line: int) -> Iterator[Record]:
    written = as_model(document, _Span, "a console span")
    span = Span(
        trace_id(written.context.trace_id, "context.trace_id"),
        span_id(written.context.span_id, "context.span_id"),
        optional_span_id(written.parent_id, "parent_id"),
        written.name,
        nanoseconds(written.start_time, "start_time"),
        nanoseconds(written.end_time, "end_time"),
        written.attributes or {},
        source.resource(_resource(written.resource)),
        [_event(event) for event in written.events or ()],
        STATUSES.get(written.status.status_code, "unset"),
        written.status.description or "",
        written.context.tracestate(),
        source.file,
        line,
        [_link(link) for link in written.links or ()],
        KINDS.get(written.kind.removeprefix("SpanKind."), "unspecified"),
    )
    yield span
    limited: list[Sized] = [span.attributes, span.events, span.links]
    limited += [event.attributes for event in span.events] + [link.attributes for link in span.links]
    if _SDK_LIMIT in map(len, limited):
        full = f"a span is at the SDK's limit of {_SDK_LIMIT} attributes, events or links"
        yield Gap(source.file, line, f"{full}, and console output does not say whether more were dropped")


def log_records(document: Any, source: Source, line: int) -> Iterator[Record]:
    log = as_model(document, _Log, "a console log record")
    scope = log.instrumentation_scope or _Scope()
    yield LogRecord(
        optional_trace_id(log.trace_id, "trace_id"),
        optional_span_id(log.span_id, "span_id"),
        nanoseconds(log.timestamp, "timestamp") or nanoseconds(log.observed_timestamp, "observed_timestamp"),
        event_name(log.event_name, log.attributes or {}),
        log.body,
        log.attributes or {},
        source.resource(_resource(log.resource)),
        source.scope(scope.name, scope.version, scope.attributes),
        log.severity_text or "",
        source.file,
        line,
        Dropped(attributes=log.dropped_attributes),
    )


def _event(event: _Event) -> Event:
    return Event(event.name, nanoseconds(event.timestamp, "events.timestamp"), event.attributes or {})


def _link(link: _Link) -> Link:
    return Link(
        optional_trace_id(link.context.trace_id, "links.context.trace_id"),
        optional_span_id(link.context.span_id, "links.context.span_id"),
        link.attributes or {},
        link.context.tracestate(),
    )


def _resource(written: Attributes | str | None) -> Attributes:
    """Older releases print the attributes with nothing around them, or as the text of their repr."""
    if isinstance(written, str):
        return {"resource": written} if written else {}
    attributes = (written or {}).get("attributes", written)
    return as_model(attributes or {}, Attributes, "a console resource")
