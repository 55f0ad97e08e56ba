"""Zipkin's second JSON format, as exporters send it and its API gives it."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from aac_conformance.traces.members import Source, Unreadable, as_model, optional_span_id, span_id, trace_id
from aac_conformance.traces.otlp import KINDS
from aac_conformance.traces.records import Attributes, Event, Record, Span
from aac_conformance.traces.tags import with_fields_from_tags

# An annotation is one text, into which each exporter packs an event's name and attributes in a way of its own.
_PACKED_EVENTS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r'\{"(?P<name>[^"\\]*)": ?(?P<attributes>\{.*\})\}',  # Python
        r'"(?P<name>[^"\\]*)": ?(?P<attributes>\{.*\})',  # Java
        r"(?P<name>[^|{]*)\|(?P<attributes>\{.*\})\|(?P<dropped>\d{1,10})",  # The Collector
        r"(?P<name>[^{]*): (?P<attributes>\{.*\})",  # Go
    )
]


class _Endpoint(msgspec.Struct, rename="camel"):
    service_name: str | None = None
    ipv4: str | None = None
    ipv6: str | None = None


class _Annotation(msgspec.Struct):
    timestamp: float
    value: str


class _Span(msgspec.Struct, rename="camel"):
    trace_id: str
    id: str
    parent_id: str | None = None
    name: str | None = None
    kind: str | None = None
    timestamp: float | None = None
    duration: float | None = None
    local_endpoint: _Endpoint | None = None
    remote_endpoint: _Endpoint | None = None
    annotations: list[_Annotation] | None = None
    tags: Attributes | None = None


def span_records(document: Any, source: Source, line: int) -> Iterator[Record]:
    if "binaryAnnotations" in document:
        raise Unreadable("`binaryAnnotations` belongs to Zipkin's first format, and only the second is read")
    written = as_model(document, _Span, "a Zipkin span")
    start = _nanoseconds(written.timestamp)
    span = Span(
        trace_id(written.trace_id, "traceId"),
        span_id(written.id, "id"),
        optional_span_id(written.parent_id, "parentId"),
        written.name or "",
        start,
        start + _nanoseconds(written.duration),
        _endpoint(written.remote_endpoint, "peer.service", "network.peer.address") | (written.tags or {}),
        source.resource(_endpoint(written.local_endpoint, "service.name", "network.local.address")),
        [_event(annotation) for annotation in written.annotations or ()],
        file=source.file,
        line=line,
        kind=KINDS.get(written.kind or "internal", "unspecified"),
    )
    yield with_fields_from_tags(span, source)


def _nanoseconds(microseconds: float | None) -> int:
    """Some releases of the JavaScript exporter write fractions."""
    if microseconds and not math.isfinite(microseconds):
        raise Unreadable("a `timestamp` or `duration` is not a finite number")
    return round(microseconds or 0) * 1000


def _endpoint(endpoint: _Endpoint | None, service_attribute: str, address_attribute: str) -> Attributes:
    if endpoint is None:
        return {}
    attributes = {service_attribute: endpoint.service_name, address_attribute: endpoint.ipv4 or endpoint.ipv6}
    return {name: value for name, value in attributes.items() if value}


def _event(annotation: _Annotation) -> Event:
    """Text that unpacks in none of the known ways becomes the event's name, whole."""
    time = _nanoseconds(annotation.timestamp)
    for pattern in _PACKED_EVENTS:
        if packed := pattern.fullmatch(annotation.value):
            with suppress(ValueError):
                dropped = int(packed.groupdict().get("dropped", 0))
                return Event(packed["name"], time, json.loads(packed["attributes"]), dropped)
    return Event(annotation.value, time, {})
