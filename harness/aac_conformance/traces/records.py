"""What an export holds, whatever its format: spans, log records, metric labels, and gaps where something is missing."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct

# Values are str, bool, int, float, None, or lists and dicts of those. Bytes are given as base64 text.
Attributes = dict[str, Any]
SpanKind = Literal["unspecified", "internal", "server", "client", "producer", "consumer"]
Status = Literal["unset", "ok", "error"]

TRACE_ID_DIGITS, SPAN_ID_DIGITS = 32, 16

Part = Literal[
    "attributes",
    "resource",
    "scope",
    "event",
    "link",
    "span name",
    "event name",
    "scope name",
    "scope version",
    "status message",
    "tracestate",
    "body",
    "severity",
]
UNNAMED = ""


# A part, its values, and the name of the span event or log record that they belong to. A part that is one value, such
# as a name or a body, has it under the key UNNAMED.
Place = tuple[Part, Attributes, str]


class Scope(NamedTuple):
    """The instrumentation library that made a record."""

    name: str
    version: str
    attributes: Attributes


class Event(Struct, frozen=True):
    name: str
    time_ns: int
    attributes: Attributes
    dropped_attributes: int = 0


class Link(NamedTuple):
    trace_id: str
    span_id: str
    attributes: Attributes
    tracestate: str = ""
    dropped_attributes: int = 0


class Dropped(NamedTuple):
    """How many of each thing the SDK or a Collector left out of one record. `any(dropped)` says whether any was."""

    attributes: int = 0
    events: int = 0
    links: int = 0
    event_attributes: int = 0
    link_attributes: int = 0
    scope_attributes: int = 0
    resource_attributes: int = 0


NO_SCOPE = Scope("", "", {})
NOTHING_DROPPED = Dropped()


class Span(Struct, frozen=True):
    trace_id: str  # Ids are lower-case hex, at full length.
    span_id: str
    parent_span_id: str  # "" on a root.
    name: str
    start_ns: int
    end_ns: int
    attributes: Attributes
    resource: Attributes  # Shared between records, as the scope is, so never to be changed.
    events: Sequence[Event] = ()
    status: Status = "unset"
    status_message: str = ""
    tracestate: str = ""
    file: str = ""
    line: int = 0  # Where the record, or the document that holds it, starts. Binary files count messages or records.
    links: Sequence[Link] = ()
    kind: SpanKind = "unspecified"
    scope: Scope = NO_SCOPE
    dropped: Dropped = NOTHING_DROPPED
    flags: int | None = None  # The W3C trace flags. None where they are zero, which is how OTLP omits them.

    @property
    def failed(self) -> bool:
        return self.status == "error"


class LogRecord(Struct, frozen=True):
    trace_id: str  # Both ids are "" on a record that was written outside any span.
    span_id: str
    time_ns: int  # When it happened or, failing that, when it was observed.
    event_name: str  # From its own field or the older `event.name` attribute; "" on a plain log line.
    body: Any
    attributes: Attributes
    resource: Attributes
    scope: Scope = NO_SCOPE
    severity_text: str = ""
    file: str = ""
    line: int = 0
    dropped: Dropped = NOTHING_DROPPED


class MetricPoint(LogRecord, frozen=True):
    """One set of a metric's labels, as `attributes`. The metric's name is its `event_name`, and it has no ids."""


class Gap(NamedTuple):
    """A place where the export is known to be incomplete.

    Any record may be missing there, so no check that reads the export may pass.
    """

    file: str
    line: int  # 0 in a file that has no lines; the cause then names the byte.
    cause: str  # A clause that quotes no data, such as "the data is cut short".

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"


Record = Span | LogRecord | Gap


def places_in(record: Span | LogRecord) -> list[Place]:
    """Every non-empty part of the record that can hold a value."""
    return own_places(record) + shared_places(record)


def own_places(record: Span | LogRecord) -> list[Place]:
    return _span_places(record) if isinstance(record, Span) else _log_places(record)


def shared_places(record: Span | LogRecord) -> list[Place]:
    """The resource and the scope. Neighbouring records share these objects, so a caller can skip repeats with `is`."""
    scope = record.scope
    return _filled(
        ("resource", record.resource, ""),
        ("scope", scope.attributes, ""),
        ("scope name", _unnamed(scope.name), ""),
        ("scope version", _unnamed(scope.version), ""),
    )


def _span_places(span: Span) -> list[Place]:
    places: list[Place] = []
    if span.attributes:
        places.append(("attributes", span.attributes, ""))
    if span.name:
        places.append(("span name", {UNNAMED: span.name}, ""))
    if span.status_message:
        places.append(("status message", {UNNAMED: span.status_message}, ""))
    if span.tracestate:
        places.append(("tracestate", {UNNAMED: span.tracestate}, ""))
    for event in span.events:
        if event.attributes:
            places.append(("event", event.attributes, event.name))
        if event.name:
            places.append(("event name", {UNNAMED: event.name}, ""))
    for link in span.links:
        places += _filled(("link", link.attributes, ""), ("tracestate", _unnamed(link.tracestate), ""))
    return places


def _log_places(log: LogRecord) -> list[Place]:
    return _filled(
        ("attributes", log.attributes, log.event_name),
        ("body", _unnamed(log.body), log.event_name),
        ("event name", _unnamed(log.event_name), ""),
        ("severity", _unnamed(log.severity_text), ""),
    )


def _filled(*places: Place) -> list[Place]:
    return [(part, values, event_name) for part, values, event_name in places if values]


def _unnamed(value: object) -> Attributes:
    return {} if value is None or value == "" else {UNNAMED: value}
