"""What an export holds, whatever its format: spans, log records, and gaps where something is missing."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct

# Values are str, bool, int, float, None, or lists and dicts of those. Bytes are given as base64 text.
Attributes = dict[str, Any]
SpanKind = Literal["unspecified", "internal", "server", "client", "producer", "consumer"]
Status = Literal["unset", "ok", "error"]

TRACE_ID_DIGITS, SPAN_ID_DIGITS = 32, 16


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


class Gap(NamedTuple):
    """A place where the export is known to be incomplete. It may hide any record, so it must never be passed."""

    file: str
    line: int  # 0 in a file that has no lines; the cause then names the byte.
    cause: str  # A clause that quotes no data, such as "the data is cut short".

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"


Record = Span | LogRecord | Gap
