"""OTLP in protobuf: bare messages end to end, or each after a 4-byte length as the collector's file exporter writes."""

import base64
import io
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any

from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from opentelemetry.proto.trace.v1 import trace_pb2

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import Damaged
from aac_conformance.traces.records import Attributes, Event, Link, Span
from aac_conformance.traces.span import MAX_SPAN_BYTES, BadId, malformed

_BATCH = trace_pb2.TracesData.RESOURCE_SPANS_FIELD_NUMBER
_RESOURCE = trace_pb2.ResourceSpans.RESOURCE_FIELD_NUMBER
_SCOPE = trace_pb2.ResourceSpans.SCOPE_SPANS_FIELD_NUMBER
_SPAN = trace_pb2.ScopeSpans.SPANS_FIELD_NUMBER
_LENGTH_DELIMITED = 2


class ProtobufReader:
    """The library loads a message whole, so the three outer levels are stepped through here, and it gets the spans."""

    def __init__(self, stream: io.BufferedReader, file: str) -> None:
        self._stream, self._file = stream, file
        self._offset = 0
        self._ordinals = count(1)

    def spans(self, *, length_prefixed: bool) -> Iterator[Span]:
        try:
            if not length_prefixed:
                yield from self._message(None)
            while self._stream.peek(1):
                yield from self._message(int.from_bytes(self._take(4), "big"))
        except DecodeError:
            raise self._damage() from None

    def _message(self, size: int | None) -> Iterator[Span]:
        for field, length in self._fields(size):
            if field == _BATCH:
                yield from self._batch(length)
            else:
                self._take(length)

    def _batch(self, size: int) -> Iterator[Span]:
        resource: Attributes | None = None
        early: list[Span] = []  # Fields come in any order, so spans may have to wait for their resource.
        for field, length in self._fields(size):
            if field == _RESOURCE:
                resource = _resource(self._take(length))
            elif field != _SCOPE:
                self._take(length)
            elif resource is None:
                early += self._scope(length, {})
            else:
                yield from self._scope(length, resource)
        for span in early:
            yield span._replace(resource=resource) if resource else span

    def _scope(self, size: int, resource: Attributes) -> Iterator[Span]:
        for field, length in self._fields(size):
            encoded = self._take(length)
            if field == _SPAN:
                yield _span(trace_pb2.Span.FromString(encoded), resource, self._file, next(self._ordinals))

    def _fields(self, size: int | None) -> Iterator[tuple[int, int]]:
        """The number and length of each field in the next `size` bytes, or up to the end of the file."""
        end = None if size is None else self._offset + size
        while self._stream.peek(1) if end is None else self._offset < end:
            field, wire_type = divmod(self._varint(), 8)
            if wire_type != _LENGTH_DELIMITED:
                raise self._damage()
            yield field, self._varint()
        if end is not None and self._offset != end:
            raise self._damage()

    def _varint(self) -> int:
        number = 0
        for shift in range(0, 64, 7):
            byte = self._take(1)[0]
            number |= (byte & 0x7F) << shift
            if byte < 0x80:
                return number
        raise self._damage()

    def _take(self, size: int) -> bytes:
        if size > MAX_SPAN_BYTES:
            limit = f"the limit of {MAX_SPAN_BYTES >> 20} MiB"
            raise CannotRun(f"{self._file}, byte {self._offset}: a protobuf field is larger than {limit}")
        data = self._stream.read(size)
        if len(data) < size:
            raise self._damage()
        self._offset += size
        return data

    def _damage(self) -> Damaged:
        return Damaged(f"{self._file}, byte {self._offset}", "is damaged, cut short, or not OTLP trace protobuf")


@lru_cache(maxsize=256)
def _resource(encoded: bytes) -> Attributes:
    return _attributes(Resource.FromString(encoded).attributes)


def _span(span: trace_pb2.Span, resource: Attributes, file: str, ordinal: int) -> Span:
    trace_id, span_id, parent = span.trace_id, span.span_id, span.parent_span_id
    if len(trace_id) != 16 or len(span_id) != 8 or len(parent) not in (0, 8):
        raise malformed(f"{file}, span {ordinal}", "an OTLP span", BadId())
    status, events, links = span.status, span.events, span.links
    return Span(
        trace_id.hex(),
        span_id.hex(),
        parent.hex() if any(parent) else "",
        span.name,
        span.start_time_unix_nano,
        span.end_time_unix_nano,
        _attributes(span.attributes),
        resource,
        [Event(event.name, event.time_unix_nano, _attributes(event.attributes)) for event in events] if events else (),
        "error" if status.code == trace_pb2.Status.STATUS_CODE_ERROR else "unset",
        status.message,
        span.trace_state,
        file,
        ordinal,
        [Link("", "", _attributes(link.attributes)) for link in links] if links else (),
    )


def _attributes(pairs: Iterable[Any]) -> Attributes:
    return {pair.key: (value := pair.value).string_value or _plain(value) for pair in pairs}


def _plain(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_plain(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values)
    if kind == "bytes_value":
        return base64.b64encode(value.bytes_value).decode()
    return kind and getattr(value, kind)
