import base64
import gzip
import io
import json

import pytest
from google.protobuf.json_format import MessageToJson
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import Link, StatusCode

from aac_conformance.support import json_cursor
from aac_conformance.support.errors import CannotRun
from aac_conformance.traces import Event, read_spans
from tests.audit.builders import TRACE, json_lines, otlp, pairs, span, span_id, write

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


def spans_in(folder, content):
    return list(read_spans(write(folder / "export", content)))


@pytest.fixture(scope="module")
def finished():
    exporter, provider = InMemorySpanExporter(), TracerProvider(resource=Resource({"service.name": "desk"}))
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("test")
    with tracer.start_as_current_span("outer") as outer:
        links = [Link(outer.get_span_context(), {"queue": "jobs"})]
        inner = tracer.start_span("inner", attributes=ATTRIBUTES, links=links, start_time=START)
        inner.add_event("retry", {"attempt": 2}, START + 1000)
        inner.set_status(StatusCode.ERROR, "declined")
        inner.end(START + 2000)
    return exporter.get_finished_spans()


def each_alone(spans):
    return [encode_spans([one]).SerializeToString() for one in spans]


EXPORTS = {
    "protobuf": lambda spans: encode_spans(spans).SerializeToString(),
    "protobuf, end to end": lambda spans: b"".join(each_alone(spans)),
    "protobuf, collector": lambda spans: b"".join(len(one).to_bytes(4, "big") + one for one in each_alone(spans)),
    "protobuf, gzip": lambda spans: gzip.compress(encode_spans(spans).SerializeToString()),
    "JSON, base64 ids": lambda spans: MessageToJson(encode_spans(spans)),
    "JSON after a blank line": lambda spans: "\n" + MessageToJson(encode_spans(spans)),
    "console": lambda spans: "\n".join(one.to_json() for one in spans),
    "console, one a line": lambda spans: "\n".join(one.to_json(indent=None) for one in spans),
    "console, sorted array": lambda spans: json.dumps([json.loads(one.to_json()) for one in spans], sort_keys=True),
}


@pytest.mark.parametrize("form", EXPORTS)
def test_what_the_sdk_exports_reads_alike(tmp_path, finished, form):
    inner, outer = spans_in(tmp_path, EXPORTS[form](finished))
    context = finished[0].context
    assert inner[:12] == (
        *(f"{context.trace_id:032x}", f"{context.span_id:016x}", outer.span_id, "inner", START, START + 2000),
        *(ATTRIBUTES, {"service.name": "desk"}, [Event("retry", START + 1000, {"attempt": 2})], True, "declined", ""),
    )
    assert (outer.parent_span_id, outer.failed) == ("", False)
    assert (inner.links, outer.links) == ([{"queue": "jobs"}], ())
    assert outer.resource is inner.resource


@pytest.mark.parametrize("written", [TRACE.upper(), "0x" + TRACE, base64.b64encode(bytes.fromhex(TRACE)).decode()])
def test_ids_and_integers_in_each_spelling(tmp_path, written):
    attributes = [{"key": "a", "value": {"intValue": "25"}}, {"key": "b", "value": {"intValue": 25}}, {"key": "c"}]
    export = otlp({**span(traceId=written, parentSpanId="0" * 16), "attributes": attributes})
    [read] = spans_in(tmp_path, json.dumps(export))
    assert (read.trace_id, read.parent_span_id, read.attributes) == (TRACE, "", {"a": 25, "b": 25, "c": None})


def test_tempo_with_the_resource_last(tmp_path):
    batch = {"instrumentationLibrarySpans": [{"spans": [span()]}], "resource": {"attributes": pairs({"a": "b"})}}
    for export in ({"batches": [batch]}, {"trace": {"resourceSpans": [batch]}, "metrics": {}}):
        assert [read.resource for read in spans_in(tmp_path, json.dumps(export))] == [{"a": "b"}]


def test_jaeger(tmp_path):
    tags = {"otel.status_code": "ERROR", "otel.status_description": "declined", "w3c.tracestate": "a=1", "kept": "x"}
    written = {
        "traceID": "abc",
        "spanID": "1f",
        "operationName": "book",
        "startTime": 5,
        "duration": 2,
        "processID": "p",
        "references": [{"refType": "FOLLOWS_FROM", "spanID": "2"}, {"refType": "CHILD_OF", "spanID": "3"}],
        "tags": [{"key": name, "type": "string", "value": value} for name, value in tags.items()],
        "logs": [{"timestamp": 6, "fields": [{"key": "event", "value": "retry"}]}],
    }
    [read] = spans_in(
        tmp_path, json.dumps({"data": [{"spans": [written], "processes": {"p": {"serviceName": "desk"}}}]})
    )
    assert read[:12] == (
        *("abc".zfill(32), "1f".zfill(16), "3".zfill(16), "book", 5000, 7000, {"kept": "x"}, {"service.name": "desk"}),
        *([Event("retry", 6000, {})], True, "declined", "a=1"),
    )


def test_other_signals_are_passed_over_and_lines_are_kept(tmp_path):
    read = spans_in(tmp_path, json_lines(otlp(span(1)), {"resourceLogs": []}, "", otlp(span(2))))
    assert [(one.span_id, one.line) for one in read] == [(span_id(1), 1), (span_id(2), 4)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"traceId": "private", "id": "1"}]', "The formats read are OTLP .*Tempo and Jaeger .*console"),
        ("private,csv\n", "The formats read are"),
        (b"PK\x03\x04private\xff", "The formats read are"),
        (json_lines({"resourceMetrics": []}), "no traces"),
        (json_lines(otlp(span()), otlp(span(traceId="private"))), "line 2: an OTLP span has a missing or malformed id"),
        (json_lines(otlp(span(startTimeUnixNano="private"))), "malformed member"),
        (json.dumps(otlp(span(name="private")))[:-30], "cut short"),
        ('{"data": [' + "[" * 100_000, "nests too deeply"),
        (b"\n\x20\x12\x08private", "not OTLP trace protobuf"),
        (b"\n\xff\xff\xff\x7f\x0a\xff\xff\xff\x7f\x01", "limit of 64 MiB"),
        (b"\x28\xb5\x2f\xfdprivate", "zstd"),
    ],
    ids=range(11),
)
def test_a_refusal_names_the_cause_and_quotes_nothing(tmp_path, content, cause):
    with pytest.raises(CannotRun, match=cause) as refusal:
        spans_in(tmp_path, content)
    assert "private" not in str(refusal.value).replace(str(tmp_path), "")


@pytest.mark.parametrize("window", range(1, 24))
def test_the_cursor_reads_alike_wherever_its_window_ends(monkeypatch, window):
    monkeypatch.setattr(json_cursor, "_WINDOW", window)
    values = [12345.5e10, "a long string, with \U0001f600 in it", {"a": [True, None, float("-inf")]}, 123456789, False]
    cursor = json_cursor.JsonCursor(io.StringIO("[" + ",\n".join(map(json.dumps, values)) + "]").read, "file", 1000)
    read = [(cursor.line, cursor.value(), cursor.last_text) for _ in cursor.items()]
    assert read == [(line, value, json.dumps(value)) for line, value in enumerate(values, 1)]
