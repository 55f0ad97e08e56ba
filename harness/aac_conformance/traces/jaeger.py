"""Jaeger's JSON, as its query API and the download button of its UI give it."""

from typing import Any

from aac_conformance.traces.records import Attributes, Event, Span
from aac_conformance.traces.span import (
    SPAN_ID_DIGITS,
    TRACE_ID_DIGITS,
    WRONG_SHAPE,
    hex_id,
    malformed,
    parent_id,
    text,
)

_NUMBERS = {"int64": int, "float64": float}


def is_trace(document: Any) -> bool:
    return type(document) is dict and "spans" in document and ("processes" in document or "traceID" in document)


def spans_of(trace: dict[str, Any], file: str, line: int) -> list[Span]:
    try:
        resources = {key: _resource(process) for key, process in (trace.get("processes") or {}).items()}
        return [_span(span, resources, file, line) for span in trace["spans"] or ()]
    except WRONG_SHAPE as error:
        raise malformed(f"{file}, line {line}", "a span of this Jaeger trace", error) from None


def _span(span: dict[str, Any], resources: dict[str, Attributes], file: str, line: int) -> Span:
    # Jaeger has no place for the status and tracestate, so they travel as tags.
    tags = _tags(span.get("tags"))
    status, error = tags.pop("otel.status_code", None), tags.pop("error", None)
    message, tracestate = tags.pop("otel.status_description", None), tags.pop("w3c.tracestate", None)
    parents = [link["spanID"] for link in span.get("references") or () if link.get("refType") == "CHILD_OF"]
    start = int(span["startTime"]) * 1000
    return Span(
        hex_id(span.get("traceID"), TRACE_ID_DIGITS),
        hex_id(span.get("spanID"), SPAN_ID_DIGITS),
        parent_id(parents[0] if parents else span.get("parentSpanID")),
        text(span.get("operationName")),
        start,
        start + int(span.get("duration") or 0) * 1000,
        tags,
        _resource(span["process"]) if span.get("process") else resources.get(span.get("processID", ""), {}),
        [_event(log) for log in span.get("logs") or ()],
        "error" if status == "ERROR" or error in (True, "true") else "unset",
        text(message),
        text(tracestate),
        file,
        line,
    )


def _resource(process: dict[str, Any]) -> Attributes:
    return {"service.name": text(process.get("serviceName")), **_tags(process.get("tags"))}


def _event(log: dict[str, Any]) -> Event:
    fields = _tags(log.get("fields"))
    return Event(str(fields.pop("event", "")), int(log["timestamp"]) * 1000, fields)


def _tags(tags: Any) -> Attributes:
    return {
        text(tag["key"]): _NUMBERS[tag["type"]](tag["value"]) if tag.get("type") in _NUMBERS else tag.get("value")
        for tag in tags or ()
    }
