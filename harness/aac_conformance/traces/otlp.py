"""From OTLP's messages to records. The JSON structs have the field names of the protobuf classes, so both come here."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from aac_conformance.traces.members import Source, optional_span_id, optional_trace_id, span_id, trace_id
from aac_conformance.traces.records import Attributes, Dropped, Event, Link, LogRecord, Span, SpanKind, Status

if TYPE_CHECKING:
    from opentelemetry.proto.common.v1 import common_pb2
    from opentelemetry.proto.logs.v1 import logs_pb2
    from opentelemetry.proto.resource.v1 import resource_pb2
    from opentelemetry.proto.trace.v1 import trace_pb2

    from aac_conformance.traces import otlp_structs


def _enumeration(prefix: str, names: Iterable[Any]) -> dict[int | str, Any]:
    """JSON writers give a member of an enumeration by its number, or by its long or short name."""
    return {
        spelling: name
        for number, name in enumerate(names)
        for spelling in (number, str(number), prefix + name.upper(), name.upper(), name.title(), name)
    }


KINDS: dict[int | str, SpanKind] = _enumeration("SPAN_KIND_", get_args(SpanKind))
STATUSES: dict[int | str, Status] = _enumeration("STATUS_CODE_", get_args(Status))


class Encoding(NamedTuple):
    """How JSON or protobuf gives plain values."""

    attributes: Callable[[Any], Attributes]  # From a list of KeyValue.
    value: Callable[[Any], Any]  # From an AnyValue.


class ScopeReader:
    """Makes the records of one scope of one resource."""

    def __init__(
        self,
        encoding: Encoding,
        source: Source,
        resource: "otlp_structs.Resource | resource_pb2.Resource",
        scope: "otlp_structs.Scope | common_pb2.InstrumentationScope",
    ) -> None:
        self._attributes, self._value = encoding
        self._file = source.file
        self._resource = source.resource(self._attributes(resource.attributes))
        self._scope = source.scope(scope.name, scope.version, self._attributes(scope.attributes))
        self._dropped = Dropped(
            scope_attributes=scope.dropped_attributes_count, resource_attributes=resource.dropped_attributes_count
        )

    def span(self, span: "otlp_structs.Span | trace_pb2.Span", line: int) -> Span:
        events = [self._event(event) for event in span.events] if span.events else ()
        links = [self._link(link) for link in span.links] if span.links else ()
        dropped = self._dropped
        in_events = sum([event.dropped_attributes for event in events]) if events else 0
        in_links = sum([link.dropped_attributes for link in links]) if links else 0
        in_span = span.dropped_attributes_count or span.dropped_events_count or span.dropped_links_count
        if in_span or in_events or in_links:
            dropped = dropped._replace(
                attributes=span.dropped_attributes_count,
                events=span.dropped_events_count,
                links=span.dropped_links_count,
                event_attributes=in_events,
                link_attributes=in_links,
            )
        return Span(
            trace_id(span.trace_id, "traceId"),
            span_id(span.span_id, "spanId"),
            optional_span_id(span.parent_span_id, "parentSpanId"),
            span.name,
            span.start_time_unix_nano,
            span.end_time_unix_nano,
            self._attributes(span.attributes),
            self._resource,
            events,
            STATUSES.get(span.status.code, "unset"),
            span.status.message,
            span.trace_state,
            self._file,
            line,
            links,
            KINDS.get(span.kind, "unspecified"),
            self._scope,
            dropped,
            (span.flags & 0xFF or None) if type(span.flags) is int else None,
        )

    def log(self, log: "otlp_structs.LogRecord | logs_pb2.LogRecord", line: int) -> LogRecord:
        attributes = self._attributes(log.attributes)
        return LogRecord(
            optional_trace_id(log.trace_id, "traceId"),
            optional_span_id(log.span_id, "spanId"),
            log.time_unix_nano or log.observed_time_unix_nano,
            event_name(log.event_name, attributes),
            self._value(log.body),
            attributes,
            self._resource,
            self._scope,
            log.severity_text,
            self._file,
            line,
            self._dropped._replace(attributes=log.dropped_attributes_count),
        )

    def _event(self, event: "otlp_structs.Event | trace_pb2.Span.Event") -> Event:
        attributes = self._attributes(event.attributes)
        return Event(event.name, event.time_unix_nano, attributes, event.dropped_attributes_count)

    def _link(self, link: "otlp_structs.Link | trace_pb2.Span.Link") -> Link:
        return Link(
            optional_trace_id(link.trace_id, "links.traceId"),
            optional_span_id(link.span_id, "links.spanId"),
            self._attributes(link.attributes),
            link.trace_state,
            link.dropped_attributes_count,
        )


def event_name(field: str | None, attributes: Attributes) -> str:
    """Before log records had a field for it, the name was an attribute."""
    name = field or attributes.get("event.name")
    return name if isinstance(name, str) else ""
