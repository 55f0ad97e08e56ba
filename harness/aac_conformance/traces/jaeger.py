"""Jaeger's JSON, as its query API and the download button of its UI give it."""

from collections.abc import Iterator
from typing import Any

import msgspec

from aac_conformance.traces.members import (
    Source,
    Unreadable,
    as_model,
    attributes_from,
    gaps_in_jaeger_warnings,
    optional_span_id,
    span_id,
    trace_id,
)
from aac_conformance.traces.records import Attributes, Event, Link, Record, Span
from aac_conformance.traces.tags import take_count, with_fields_from_tags

_NUMBERS = {"int64": int, "float64": float}


class _Tag(msgspec.Struct):
    key: str
    value: Any = None
    type: str = ""


class _Process(msgspec.Struct, rename="camel"):
    service_name: str = ""
    tags: list[_Tag] | None = None


class _Log(msgspec.Struct):
    timestamp: int
    fields: list[_Tag] | None = None


class _Reference(msgspec.Struct, rename={"type": "refType", "trace_id": "traceID", "span_id": "spanID"}):
    type: str
    span_id: str
    trace_id: str = ""


class _Span(msgspec.Struct, rename="camel"):
    trace_id: str = msgspec.field(name="traceID")
    span_id: str = msgspec.field(name="spanID")
    start_time: int
    duration: int = 0
    operation_name: str = ""
    parent_span_id: str | None = msgspec.field(name="parentSpanID", default=None)
    process_id: str | None = msgspec.field(name="processID", default=None)
    process: _Process | None = None
    references: list[_Reference] | None = None
    tags: list[_Tag] | None = None
    logs: list[_Log] | None = None
    warnings: list[str] | None = None


class _Trace(msgspec.Struct):
    spans: list[_Span] | None
    processes: dict[str, _Process] | None = None
    warnings: list[str] | None = None


def trace_records(document: Any, source: Source, line: int) -> Iterator[Record]:
    trace = as_model(document, _Trace, "a Jaeger trace")
    resources = {key: _resource(process) for key, process in (trace.processes or {}).items()}
    warnings = list(trace.warnings or ())
    for span in trace.spans or ():
        resource = _resource(span.process) if span.process else resources.get(span.process_id or "", {})
        yield with_fields_from_tags(_span(span, resource, source.file, line), source)
        warnings += span.warnings or ()
    yield from gaps_in_jaeger_warnings(warnings, source.file, line)


def _span(span: _Span, resource: Attributes, file: str, line: int) -> Span:
    trace = trace_id(span.trace_id, "traceID")
    parent = optional_span_id(span.parent_span_id, "parentSpanID")
    links = []
    for reference in span.references or ():
        target_trace = trace_id(reference.trace_id or trace, "references.traceID")
        target = optional_span_id(reference.span_id, "references.spanID")
        if reference.type == "CHILD_OF" and target_trace == trace and parent in ("", target):
            parent = target
        else:
            links.append(Link(target_trace, target, {}))
    return Span(
        trace,
        span_id(span.span_id, "spanID"),
        parent,
        span.operation_name,
        span.start_time * 1000,
        (span.start_time + span.duration) * 1000,
        _attributes(span.tags),
        resource,
        [_event(log) for log in span.logs or ()],
        file=file,
        line=line,
        links=links,
    )


def _resource(process: _Process) -> Attributes:
    return _attributes([_Tag("service.name", process.service_name), *(process.tags or ())])


def _event(log: _Log) -> Event:
    fields = _attributes(log.fields)
    name = str(fields.pop("event", ""))
    return Event(name, log.timestamp * 1000, fields, take_count(fields, "otel.dropped_attributes_count"))


def _attributes(tags: list[_Tag] | None) -> Attributes:
    return attributes_from([(tag.key, _value(tag)) for tag in tags or ()])


def _value(tag: _Tag) -> Any:
    """Jaeger writes a number as text where JavaScript could not hold it."""
    if tag.type in _NUMBERS and isinstance(tag.value, str):
        try:
            return _NUMBERS[tag.type](tag.value)
        except ValueError:
            raise Unreadable(f"the `value` of a Jaeger tag of type {tag.type} is not a number") from None
    return tag.value
