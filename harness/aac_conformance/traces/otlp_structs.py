"""OTLP's JSON messages as typed structs."""

from collections.abc import Sequence
from typing import Any

import msgspec


class _Message(msgspec.Struct, rename="camel", frozen=True, gc=False, forbid_unknown_fields=True):
    """Unknown members are refused, since one may be a known name in snake_case. `otlp_stream` then reads it."""


class AnyValue(_Message, frozen=True):
    string_value: str | None = None
    int_value: int | float | None = None  # JavaScript gives any whole number as an integer, even 1e21.
    double_value: float | None = None
    bool_value: bool | None = None
    bytes_value: Any = None
    array_value: "ArrayValue | None" = None
    kvlist_value: "KeyValueList | None" = None


class KeyValue(_Message, frozen=True):
    key: str = ""
    value: AnyValue = AnyValue()


class ArrayValue(_Message, frozen=True):
    values: Sequence[AnyValue] = ()


class KeyValueList(_Message, frozen=True):
    values: Sequence[KeyValue] = ()


class _WithAttributes(_Message, frozen=True):
    attributes: Sequence[KeyValue] = ()
    dropped_attributes_count: int = 0


class Resource(_WithAttributes, frozen=True):
    entity_refs: Any = None


class Scope(_WithAttributes, frozen=True):
    name: str = ""
    version: str = ""


class Event(_WithAttributes, frozen=True):
    name: str = ""
    time_unix_nano: int = 0


class Link(_WithAttributes, frozen=True):
    trace_id: str = ""
    span_id: str = ""
    trace_state: str = ""
    flags: Any = None


class Status(_Message, frozen=True):
    code: int | str = 0
    message: str = ""


class Span(_WithAttributes, frozen=True):
    trace_id: str = ""
    span_id: str = ""
    parent_span_id: str = ""
    trace_state: str = ""
    flags: Any = None
    name: str = ""
    kind: int | str = 0
    start_time_unix_nano: int = 0
    end_time_unix_nano: int = 0
    events: Sequence[Event] = ()
    dropped_events_count: int = 0
    links: Sequence[Link] = ()
    dropped_links_count: int = 0
    status: Status = Status()


class LogRecord(_WithAttributes, frozen=True):
    trace_id: str = ""
    span_id: str = ""
    time_unix_nano: int = 0
    observed_time_unix_nano: int = 0
    event_name: str = ""
    severity_text: str = ""
    severity_number: Any = None
    flags: Any = None
    body: AnyValue = AnyValue()


class _ScopeRecords(_Message, frozen=True):
    scope: Scope = Scope()
    spans: Sequence[msgspec.Raw] = ()  # Decoded one by one, each into memory that is still in the processor's cache.
    log_records: Sequence[LogRecord] = ()
    schema_url: str = ""


class _ResourceRecords(_Message, frozen=True):
    resource: Resource = Resource()
    scope_spans: Sequence[_ScopeRecords] = ()
    scope_logs: Sequence[_ScopeRecords] = ()
    schema_url: str = ""


class Request(_Message, frozen=True):
    resource_spans: Sequence[_ResourceRecords] = ()
    resource_logs: Sequence[_ResourceRecords] = ()
    resource_metrics: msgspec.Raw = msgspec.Raw()
