"""The quick way to read an OTLP/JSON request that is whole and spelled as OTLP says."""

from collections.abc import Sequence
from sys import intern
from typing import Any

import msgspec

from aac_conformance.traces.members import Source, Unreadable, attributes_from
from aac_conformance.traces.otlp import Encoding, ScopeReader
from aac_conformance.traces.otlp_structs import AnyValue, KeyValue, Request, Span
from aac_conformance.traces.records import Attributes, Record

_decode_request = msgspec.json.Decoder(Request, strict=False).decode
_decode_span = msgspec.json.Decoder(Span, strict=False).decode


def request_records(request: bytes, source: Source, line: int) -> list[Record] | None:
    """None for anything but a standard request of spans or logs. `JsonText` then reads it, or says what is wrong."""
    records: list[Record] = []
    try:
        decoded = _decode_request(request)
        if decoded.resource_metrics and source.with_metrics:
            return None
        for batch in (*decoded.resource_spans, *decoded.resource_logs):
            for group in (*batch.scope_spans, *batch.scope_logs):
                reader = ScopeReader(JSON, source, batch.resource, group.scope)
                records += [reader.span(_decode_span(span), line) for span in group.spans]
                records += [reader.log(log, line) for log in group.log_records]
    except (msgspec.DecodeError, UnicodeError, RecursionError, Unreadable):
        return None
    return records


def _attributes(pairs: Sequence[KeyValue]) -> Attributes:
    # Keys are looked up several times over, which is quickest when equal ones are one object.
    attributes = {intern(pair.key): pair.value.string_value or _plain(pair.value) for pair in pairs}
    if len(attributes) == len(pairs):
        return attributes
    return attributes_from([(pair.key, _plain(pair.value)) for pair in pairs])


def _plain(value: AnyValue) -> Any:
    if value.array_value is not None:
        return [_plain(item) for item in value.array_value.values]
    if value.kvlist_value is not None:
        return _attributes(value.kvlist_value.values)
    for scalar in (value.int_value, value.double_value, value.bool_value, value.string_value):
        if scalar is not None:
            return scalar
    return value.bytes_value


JSON = Encoding(_attributes, _plain)
