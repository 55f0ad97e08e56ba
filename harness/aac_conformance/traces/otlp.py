"""From OTLP's messages to records. The JSON structs have the field names of the protobuf classes, so both come here."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from aac_conformance.traces.members import Source, Unreadable, optional_span_id, optional_trace_id, span_id, trace_id
from aac_conformance.traces.records import (
    Attributes,
    Dropped,
    Event,
    Gap,
    Link,
    LogRecord,
    Record,
    Span,
    SpanKind,
    Status,
)

if TYPE_CHECKING:
    from opentelemetry.proto.common.v1 import common_pb2
    from opentelemetry.proto.logs.v1 import logs_pb2
    from opentelemetry.proto.resource.v1 import resource_pb2
    from opentelemetry.proto.trace.v1 import trace_pb2

    from aac_conformance.traces import otlp_structs

# Members come in any order, so records may have to wait for their resource and scope. Either may also never come.
MAX_WAITING_BYTES = 16 * 2**20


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


class _Waiting(NamedTuple):
    scope_index: int
    message: Any
    is_span: bool
    line: int


class Batch:
    """Collects one resource's spans or log records, and yields each once its resource and scope are known.

    `no_resource` and `no_scope` are the encoding's empty messages, which stand in until the real ones come.
    """

    def __init__(self, encoding: Encoding, source: Source, no_resource: Any, no_scope: Any) -> None:
        self._encoding, self._source = encoding, source
        self._resource, self._no_resource, self._no_scope = no_resource, no_resource, no_scope
        self._scopes: list[Any] = []
        self._waiting: list[_Waiting] = []
        self._waiting_bytes = 0
        self._reader: ScopeReader | None = None
        self._released_from = -1  # The index of the last scope that had records passed on.

    def begin_scope(self) -> None:
        self._scopes.append(self._no_scope)

    def set_resource(self, resource: Any, line: int) -> Iterator[Record]:
        if self._released_from >= 0:
            yield self._too_late("resource", line)
        self._resource, self._reader = resource, None

    def set_scope(self, scope: Any, line: int) -> Iterator[Record]:
        if self._released_from == len(self._scopes) - 1:
            yield self._too_late("scope", line)
        self._scopes[-1], self._reader = scope, None

    def add(self, message: Any, line: int, size: int, *, is_span: bool) -> Iterator[Record]:
        self._waiting.append(_Waiting(len(self._scopes) - 1, message, is_span, line))
        self._waiting_bytes += size
        complete = self._resource is not self._no_resource and self._scopes[-1] is not self._no_scope
        if complete or self._waiting_bytes > MAX_WAITING_BYTES or self._released_from == len(self._scopes) - 1:
            yield from self.release()

    def release(self) -> Iterator[Record]:
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        for scope, message, is_span, line in waiting:
            if self._reader is None or scope != self._released_from:
                self._reader = ScopeReader(self._encoding, self._source, self._resource, self._scopes[scope])
            self._released_from = scope
            try:
                yield self._reader.span(message, line) if is_span else self._reader.log(message, line)
            except Unreadable as error:
                raise error.on_line(line) from None

    def _too_late(self, part: str, line: int) -> Gap:
        cause = f"a {part} is given twice, or only after more than {MAX_WAITING_BYTES >> 20} MiB of its records"
        return Gap(self._source.file, line, f"{cause}, which were read without it")
