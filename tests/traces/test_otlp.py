"""OTLP in each encoding and framing, and the console, all as the Python SDK really writes them."""

import base64
import gzip
import json
import re

import pytest
from google.protobuf.json_format import MessageToJson
from msgspec.structs import astuple, replace
from opentelemetry.exporter.otlp.proto.common.metrics_encoder import encode_metrics
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import Link as SdkLink
from opentelemetry.trace import SpanContext, SpanKind, StatusCode, TraceState

from aac_conformance.support import zstd
from aac_conformance.traces import Dropped, Event, Gap, Link, LogRecord, Scope, Span, otlp
from tests.traces.exports import TRACE, json_lines, length_prefixed, outline, pairs, read, request, span, span_id

ATTRIBUTES = {
    "text": "é \U0001f600",
    "empty": "",
    "zero": 0,
    "large": 2**53 + 1,
    "real": 0.5,
    "no": False,
    "list": ["a"],
}
START = 1_780_000_000_123_456_000


def finished_spans(limits=None, events=1):
    exporter = InMemorySpanExporter()
    provider = TracerProvider(resource=Resource({"service.name": "desk"}), span_limits=limits)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("lib", "1.2")
    links = [SdkLink(SpanContext(int(TRACE, 16), 7, True, trace_state=TraceState()), {"queue": "jobs"})]
    with tracer.start_as_current_span("outer"):
        inner = tracer.start_span("inner", None, SpanKind.CLIENT, ATTRIBUTES, links, START)
        for _ in range(events):
            inner.add_event("retry", {"attempt": 2}, START + 1000)
        inner.set_status(StatusCode.ERROR, "declined")
        inner.end(START + 2000)
    return exporter.get_finished_spans()


def binary(messages):
    return [message.SerializeToString() for message in messages]


def text(messages, **options):
    return [MessageToJson(message, **{"indent": None, **options}).encode() for message in messages]


ENCODINGS = {
    "protobuf, end to end": lambda messages: b"".join(binary(messages)),
    "protobuf, gzip": lambda messages: gzip.compress(b"".join(binary(messages))),
    "Collector, protobuf": lambda messages: length_prefixed(binary(messages)),
    "Collector, protobuf, zstd": lambda messages: length_prefixed(map(zstd.compress, binary(messages))),
    "Collector, protobuf, .zst": lambda messages: zstd.compress(length_prefixed(binary(messages))),
    "Collector, JSON, zstd": lambda messages: length_prefixed(map(zstd.compress, text(messages))),
    "JSON Lines": lambda messages: b"\n".join(text(messages)),
    "JSON Lines, .zst in frames": lambda messages: b"".join(zstd.compress(line + b"\n") for line in text(messages)),
    "JSON Lines, BOM and CRLF": lambda messages: b"\xef\xbb\xbf\r\n" + b"\r\n\r\n".join(text(messages)),
    "JSON, on one line": lambda messages: b"".join(text(messages)),
    "JSON, indented": lambda messages: b"\n" + b"\n".join(text(messages, indent=2)),
    "JSON, sorted": lambda messages: b"\n".join(text(messages, indent=2, sort_keys=True)),
    "JSON, snake_case": lambda messages: b"\n".join(text(messages, preserving_proto_field_name=True)),
}
EXPORTS = {
    **{name: lambda spans, save=save: save([encode_spans([one]) for one in spans]) for name, save in ENCODINGS.items()},
    "console": lambda spans: "\n".join(one.to_json() for one in spans),
    "console, one a line": lambda spans: "\n".join(one.to_json(indent=None) for one in spans),
    "console, sorted array": lambda spans: json.dumps([json.loads(one.to_json()) for one in spans], sort_keys=True),
}


@pytest.mark.parametrize("form", EXPORTS)
def test_what_the_sdk_exports_reads_alike(tmp_path, form):
    finished = finished_spans()
    inner, outer = read(tmp_path, EXPORTS[form](finished))
    assert replace(inner, file="", line=0) == Span(
        f"{finished[0].context.trace_id:032x}",
        f"{finished[0].context.span_id:016x}",
        outer.span_id,
        "inner",
        START,
        START + 2000,
        ATTRIBUTES,
        {"service.name": "desk"},
        [Event("retry", START + 1000, {"attempt": 2})],
        "error",
        "declined",
        links=[Link(TRACE, span_id(7), {"queue": "jobs"})],
        kind="client",
        scope=Scope("", "", {}) if form.startswith("console") else Scope("lib", "1.2", {}),
    )
    assert (outer.parent_span_id, outer.failed, inner.failed) == ("", False, True)
    assert outer.resource is inner.resource


@pytest.mark.parametrize("form", ENCODINGS)
def test_what_was_dropped_is_counted_at_every_level(tmp_path, form):
    message = encode_spans(finished_spans(SpanLimits(max_span_attributes=6, max_events=1), events=3)[:1])
    batch = message.resource_spans[0]
    written = batch.scope_spans[0].spans[0]
    written.dropped_links_count = 3
    parts = (written.events[0], written.links[0], batch.scope_spans[0].scope, batch.resource)
    for count, part in enumerate(parts, 4):
        part.dropped_attributes_count = count
    [found] = read(tmp_path, ENCODINGS[form]([message]))
    assert found.dropped == Dropped(1, 2, 3, 4, 5, 6, 7)


@pytest.mark.parametrize(("events", "gaps"), [(127, 0), (200, 1)])
def test_the_console_hides_what_was_dropped_so_a_full_span_is_a_gap(tmp_path, events, gaps):
    records = read(tmp_path, EXPORTS["console"](finished_spans(events=events)))
    assert sum(isinstance(record, Gap) for record in records) == gaps


@pytest.mark.parametrize("form", ENCODINGS)
def test_one_file_may_hold_every_signal(tmp_path, form):
    reader = InMemoryMetricReader()
    meter = MeterProvider([reader]).get_meter("lib")
    meter.create_counter("sixteen.letters.", description="eight ch").add(1)  # The lengths of a span's two ids.
    logs = LogsData()
    group = logs.resource_logs.add().scope_logs.add()
    group.scope.name = "lib"
    first = group.log_records.add(trace_id=bytes.fromhex(TRACE), span_id=bytes.fromhex(span_id(1)))
    first.observed_time_unix_nano, first.severity_text, first.dropped_attributes_count = START, "INFO", 2
    first.body.kvlist_value.values.append(KeyValue(key="content", value=AnyValue(bytes_value=b"hi")))
    first.attributes.append(KeyValue(key="event.name", value=AnyValue(string_value="gen_ai.choice")))
    group.log_records.add(time_unix_nano=5, observed_time_unix_nano=6, event_name="started")

    messages = [encode_metrics(reader.get_metrics_data()), logs, encode_spans(finished_spans()[:1])]
    tied, alone, found = read(tmp_path, ENCODINGS[form](messages))
    assert replace(tied, file="", line=0) == LogRecord(
        *(TRACE, span_id(1), START, "gen_ai.choice", {"content": "aGk="}, {"event.name": "gen_ai.choice"}, {}),
        *(Scope("lib", "", {}), "INFO"),
        dropped=Dropped(attributes=2),
    )
    assert astuple(alone)[:5] == ("", "", 5, "started", None)
    assert found.name == "inner"


@pytest.mark.parametrize("written", [TRACE.upper(), "0x" + TRACE, base64.b64encode(bytes.fromhex(TRACE)).decode()])
def test_ids_in_each_spelling(tmp_path, written):
    [found] = read(tmp_path, request(span(traceId=written, parentSpanId="0" * 16)))
    assert (found.trace_id, found.parent_span_id) == (TRACE, "")


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        ({"intValue": "25"}, 25),
        ({"intValue": 25}, 25),
        ({"intValue": 1e21}, 1e21),
        ({"doubleValue": "-Infinity"}, float("-inf")),
        ({"doubleValue": float("inf")}, float("inf")),
        ({"doubleValue": None}, None),
        ({"stringValue": "cut \ud83d"}, "cut \ud83d"),
        ({"string_value": "snake"}, "snake"),
        ({"arrayValue": {"values": [None, {"boolValue": False}]}}, [None, False]),
        ({"arrayValue": {}}, []),
        (None, None),
    ],
    ids=range(11),
)
def test_values_as_real_writers_spell_them(tmp_path, value, plain):
    [found] = read(tmp_path, request(span(attributes=[{"key": "a", "value": value}], events=None, future=1)))
    assert found.attributes == {"a": plain}


def test_a_repeated_attribute_hides_no_value(tmp_path):
    attributes = pairs({"a": "secret", "b": "same"}) + pairs({"a": "harmless", "b": "same"})
    [found] = read(tmp_path, request(span(attributes=attributes)))
    assert found.attributes == {"a": ["secret", "harmless"], "b": "same"}


def test_tempo_with_the_resource_and_scope_last(tmp_path):
    group = {"spans": [span()], "instrumentationLibrary": {"name": "lib"}}
    batch = {"instrumentationLibrarySpans": [group], "resource": {"attributes": pairs({"a": "b"})}}
    for export in ({"batches": [batch]}, {"trace": {"resourceSpans": [batch]}, "metrics": {}, "status": "COMPLETE"}):
        assert [(found.resource, found.scope.name) for found in read(tmp_path, export)] == [({"a": "b"}, "lib")]


def test_a_resource_that_comes_too_late_is_a_gap(tmp_path, monkeypatch):
    monkeypatch.setattr(otlp, "MAX_WAITING_BYTES", 100)
    batch = {"scopeSpans": [{"spans": [span(1), span(2)]}], "resource": {"attributes": pairs({"a": "b"})}}
    assert outline(read(tmp_path, {"batches": [batch]})) == [(1, 1), (2, 1), ("gap", 1)]


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "[otel.javaagent 2026-11-05 09:30:00:000 +0000] [worker-1] INFO io.otel.OtlpJsonLoggingSpanExporter - ",
        "Nov 05, 2026 9:30:00 AM io.opentelemetry.exporter.logging.otlp.OtlpJsonLoggingSpanExporter export\nINFO: ",
        "Jan 03, 2027 1:30:00\u202fAM io.otel.internal.writer.LoggerJsonWriter write\r\nINFO: ",
    ],
)
def test_java_prints_each_resource_through_a_logger(tmp_path, prefix):
    batches = [request(span(1))["resourceSpans"][0], {"resource": {}, "scopeMetrics": [{"metrics": []}]}]
    batches.append({"resource": {}, "scopeLogs": [{"logRecords": [{"body": {"stringValue": "hello"}}]}]})
    found, log = read(tmp_path, json_lines(*(prefix + json.dumps(batch) for batch in batches)))
    assert (found.span_id, found.resource, log.body) == (span_id(1), {"service.name": "desk"}, "hello")


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "members",
    [
        {"dropped_events_count": 2},
        {"events": [{"name": "retry", "dropped_attributes_count": 1}]},
        {"links": [{"dropped_attributes_count": 1}]},
        {"trace_state": "user=ana", "parent_span_id": span_id(7)},
    ],
)
def test_a_snake_case_member_among_camel_case_ones_is_read(tmp_path, members, indent):
    mixed = json.dumps(request(span(**members)), indent=indent)
    standard = re.sub(r"_(\w)", lambda letter: letter[1].upper(), mixed)
    assert read(tmp_path, mixed) == read(tmp_path, standard)


def test_an_unknown_member_of_a_span_or_of_its_parts_is_ignored(tmp_path):
    def export(**extra):
        parts = {"events": [{"name": "retry", **extra}], "links": [extra], "status": {"code": 2, **extra}}
        return request(span(**parts, **extra))

    assert read(tmp_path, export(addedLater=1)) == read(tmp_path, export())
