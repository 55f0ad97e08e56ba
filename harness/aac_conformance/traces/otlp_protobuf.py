"""OTLP's protobuf. The library loads a message whole, so the outer levels are stepped through here."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from io import BufferedIOBase
from typing import Any, Literal, cast

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, InstrumentationScope, KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord
from opentelemetry.proto.metrics.v1.metrics_pb2 import Metric
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import Damaged
from aac_conformance.traces.members import MAX_RECORD_BYTES, Source, Unreadable, attributes_from
from aac_conformance.traces.otlp import Batch, Encoding
from aac_conformance.traces.records import Attributes, Gap, Record

# Field numbers, which are the same for traces, logs and metrics. 1000 is the older `instrumentation_library_spans`.
_BATCHES = _RESOURCE = _SCOPE = 1
_SCOPE_LISTS = (2, 1000)
_RECORDS = 2
_FIXED_64, _LENGTH_DELIMITED = 1, 2


class ProtobufReader:
    """Reads any number of requests, end to end. `line` is given to every record; without it, records are numbered."""

    def __init__(self, stream: BufferedIOBase, source: Source, line: int = 0) -> None:
        self._stream, self._source, self._line = stream, source, line
        self._offset = self._count = 0

    def records(self) -> Iterator[Record]:
        try:
            for field, length in self._fields(None):
                if field != _BATCHES:
                    raise self._damage()
                yield from self._batch(length)
        except Damaged as damage:
            cause = f"the data {damage.cause}"
            if not self._count and not self._line:
                raise CannotRun(f"{self._source.file}: {cause}") from None
            yield Gap(self._source.file, self._line, cause)
        except Unreadable as error:
            raise CannotRun(f"{self._source.file}, record {self._count}, before byte {self._offset}: {error}") from None

    def _batch(self, size: int) -> Iterator[Record]:
        batch = Batch(_PROTOBUF, self._source, Resource(), InstrumentationScope())
        try:
            for field, length in self._fields(size):
                if field == _RESOURCE:
                    yield from batch.set_resource(self._resource(self._take(length)), self._line)
                elif field in _SCOPE_LISTS:
                    yield from self._scope(batch, length)
                else:
                    self._take(length)
        except (Damaged, DecodeError) as error:
            yield from batch.release()
            raise error if isinstance(error, Damaged) else self._damage() from None
        yield from batch.release()

    def _resource(self, encoded: bytes) -> Resource:
        resource: Resource = Resource.FromString(encoded)
        # A request inside another message would otherwise pass for a resource, and its spans would go unseen.
        if any(field.field_number in _SCOPE_LISTS for field in _unknown_fields(resource)):
            raise self._damage()
        return resource

    def _scope(self, batch: Batch, size: int) -> Iterator[Record]:
        batch.begin_scope()
        signal = None
        for field, length in self._fields(size):
            encoded = self._take(length)
            if field == _SCOPE:
                yield from batch.set_scope(InstrumentationScope.FromString(encoded), self._line)
            elif field == _RECORDS:
                signal = signal or _signal_of(encoded)
                if signal != "metrics":
                    message = Span.FromString(encoded) if signal == "traces" else LogRecord.FromString(encoded)
                    self._count += 1
                    yield from batch.add(message, self._line or self._count, length, is_span=signal == "traces")
                elif self._source.with_metrics:
                    metric = Metric.FromString(encoded)
                    points = getattr(metric, kind).data_points if (kind := metric.WhichOneof("data")) else ()
                    labels = [_attributes(point.attributes) for point in points]
                    yield from self._source.metric_points(metric.name, labels, self._line)

    def _fields(self, size: int | None) -> Iterator[tuple[int, int]]:
        """The number and length of each field in the next `size` bytes, or up to the end of the stream."""
        end = None if size is None else self._offset + size
        while end is None or self._offset < end:
            if not (first := self._stream.read(1)) and end is None:
                return
            self._offset += len(first)
            field, wire_type = divmod(self._varint(first or self._take(1)), 8)
            if wire_type != _LENGTH_DELIMITED:
                raise self._damage()
            yield field, self._varint(self._take(1))
        if self._offset != end:
            raise self._damage()

    def _varint(self, byte: bytes) -> int:
        number = 0
        for shift in range(0, 64, 7):
            number |= (byte[0] & 0x7F) << shift
            if byte[0] < 0x80:
                return number
            byte = self._take(1)
        raise self._damage()

    def _take(self, size: int) -> bytes:
        if size > MAX_RECORD_BYTES:
            limit = f"the limit of {MAX_RECORD_BYTES >> 20} MiB"
            raise CannotRun(f"{self._source.file}, byte {self._offset}: a protobuf field is larger than {limit}")
        data = self._stream.read(size)
        self._offset += len(data)
        if len(data) < size:
            raise Damaged(self._source.file, f"is cut short at byte {self._offset}")
        return data

    def _damage(self) -> Damaged:
        return Damaged(self._source.file, f"is damaged, or is not OTLP protobuf, before byte {self._offset}")


def _unknown_fields(message: Message) -> Iterable[Any]:
    """The type stubs do not know that the set can be iterated."""
    return cast(Iterable[Any], UnknownFieldSet(message))


def _signal_of(encoded: bytes) -> Literal["traces", "logs", "metrics"]:
    """A request does not say which signal it carries, but the wire types of a record's fields do."""
    wire_types = {field.field_number: field.wire_type for field in _unknown_fields(Empty.FromString(encoded))}
    if _LENGTH_DELIMITED not in (wire_types.get(1), wire_types.get(2)):
        return "logs"  # These two are a time and a severity; in a span they are ids, and in a metric text.
    if _FIXED_64 in wire_types.values():
        return "traces"  # A span's times. A metric has its own further down.
    try:
        return "metrics" if Metric.FromString(encoded).WhichOneof("data") else "traces"
    except DecodeError:
        return "traces"


def _attributes(pairs: Sequence[KeyValue]) -> Attributes:
    return attributes_from([(pair.key, (value := pair.value).string_value or _plain(value)) for pair in pairs])


def _plain(value: AnyValue) -> Any:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_plain(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values)
    if kind == "bytes_value":
        return base64.b64encode(value.bytes_value).decode()
    return getattr(value, kind) if kind else None


_PROTOBUF = Encoding(_attributes, _plain)
