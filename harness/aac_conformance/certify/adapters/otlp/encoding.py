"""The protocol's spans as an OTLP request in protobuf."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, ArrayValue, InstrumentationScope, KeyValue, KeyValueList
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from opentelemetry.proto.trace.v1 import trace_pb2

from aac_conformance.certify.adapters.protocol import Attributes, Scope, Span

_DEFAULT_SCOPE = Scope(name="aac-conformance")


class Inexpressible(Exception):
    """OTLP has no place for something that the request holds."""


def encode_batch(spans: Iterable[Span]) -> bytes:
    """Spans are grouped by resource and then by scope, as an SDK's exporter groups them."""
    request = ExportTraceServiceRequest()
    by_resource: dict[str, trace_pb2.ResourceSpans] = {}
    by_scope: dict[tuple[str, str], trace_pb2.ScopeSpans] = {}
    try:
        for span in spans:
            scope = span.get("scope", _DEFAULT_SCOPE)
            resource_key = repr(span["resource"])
            scope_key = (resource_key, repr(scope))
            if resource_key not in by_resource:
                resource = Resource(attributes=_key_values(span["resource"]))
                by_resource[resource_key] = request.resource_spans.add(resource=resource)
            if scope_key not in by_scope:
                named = InstrumentationScope(name=scope["name"], attributes=_key_values(scope.get("attributes", {})))
                by_scope[scope_key] = by_resource[resource_key].scope_spans.add(scope=named)
            by_scope[scope_key].spans.append(_span(span))
    except UnicodeError:
        raise Inexpressible("text that is not Unicode") from None
    return request.SerializeToString()


def _span(span: Span) -> trace_pb2.Span:
    if span.get("baggage"):
        raise Inexpressible("baggage")
    if "trace_flags" not in span:
        # It would read as 00.
        raise Inexpressible("a span without trace flags")
    status = span.get("status", {"code": "UNSET"})
    start = _nanoseconds(span["start_time"])
    return trace_pb2.Span(
        name=span["name"],
        trace_id=_id(span["trace_id"], 32),
        span_id=_id(span["span_id"], 16),
        parent_span_id=_id(span["parent_span_id"], 16) if span.get("parent_span_id") else b"",
        flags=_id(span["trace_flags"], 2)[0],
        trace_state=span.get("tracestate", ""),
        kind=trace_pb2.Span.SpanKind.Value(f"SPAN_KIND_{span.get('kind', 'INTERNAL')}"),
        start_time_unix_nano=start,
        end_time_unix_nano=_nanoseconds(span["end_time"]),
        attributes=_key_values(span["attributes"]),
        events=[
            trace_pb2.Span.Event(time_unix_nano=start, name=event["name"], attributes=_key_values(event["attributes"]))
            for event in span.get("events", ())
        ],
        links=[
            trace_pb2.Span.Link(
                trace_id=_id(link["trace_id"], 32),
                span_id=_id(link["span_id"], 16),
                attributes=_key_values(link["attributes"]),
            )
            for link in span.get("links", ())
        ],
        status=trace_pb2.Status(
            code=trace_pb2.Status.StatusCode.Value(f"STATUS_CODE_{status['code']}"), message=status.get("message", "")
        ),
    )


def _id(text: str, digits: int) -> bytes:
    if not re.fullmatch(f"[0-9a-f]{{{digits}}}", text):
        raise Inexpressible("malformed ids")
    return bytes.fromhex(text)


def _key_values(attributes: Attributes) -> list[KeyValue]:
    return [KeyValue(key=name, value=_any_value(value)) for name, value in attributes.items()]


def _any_value(value: Any) -> AnyValue:
    match value:
        case str():
            return AnyValue(string_value=value)
        case bool():
            return AnyValue(bool_value=value)
        case int() if -(2**63) <= value < 2**63:
            return AnyValue(int_value=value)
        case int():
            raise Inexpressible("integers beyond 64 bits")
        case float():
            return AnyValue(double_value=value)
        case list():
            return AnyValue(array_value=ArrayValue(values=map(_any_value, value)))
        case dict():
            return AnyValue(kvlist_value=KeyValueList(values=_key_values(value)))
    return AnyValue()


def _nanoseconds(time: str) -> int:
    whole_seconds = datetime.fromisoformat(f"{time[:19]}+00:00").timestamp()
    if whole_seconds < 0:
        raise Inexpressible("times before 1970")
    return int(whole_seconds) * 10**9 + int(time[20:-1].ljust(9, "0")[:9])
