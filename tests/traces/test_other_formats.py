"""Jaeger, Zipkin, Go's stdout exporters and Python's console log records."""

import json

import pytest
from msgspec.structs import replace

from aac_conformance.traces import Dropped, Event, Link, LogRecord, Scope, Span, records_in
from tests.traces.exports import TRACE, read, span_id

NOON = 1_793_880_000 * 10**9  # 2026-11-05T12:00:00Z


def only(folder, content):
    [record] = read(folder, content)
    return replace(record, file="", line=0)


def test_jaeger(tmp_path):
    tags = {"otel.status_code": "ERROR", "otel.status_description": "declined", "w3c.tracestate": "a=1", "kept": "x"}
    tags |= {"error": True, "span.kind": "client", "otel.scope.name": "lib", "otel.dropped_events_count": 4}
    fields = [{"key": "event", "value": "retry"}, {"key": "n", "type": "int64", "value": str(2**53 + 1)}]
    written = {
        "traceID": "abc",
        "spanID": "1f",
        "operationName": "book",
        "startTime": 5,
        "duration": 2,
        "processID": "p",
        "references": [{"refType": "FOLLOWS_FROM", "spanID": "2"}, {"refType": "CHILD_OF", "spanID": "3"}],
        "tags": [{"key": name, "value": value} for name, value in tags.items()],
        "logs": [{"timestamp": 6, "fields": fields}],
        "warnings": ["clock skew adjustment disabled"],
    }
    export = {"data": [{"spans": [written], "processes": {"p": {"serviceName": "desk"}}}], "errors": None}
    assert only(tmp_path, export) == Span(
        *("abc".zfill(32), span_id(0x1F), span_id(3), "book", 5000, 7000, {"kept": "x"}, {"service.name": "desk"}),
        *([Event("retry", 6000, {"n": 2**53 + 1})], "error", "declined", "a=1"),
        links=[Link("abc".zfill(32), span_id(2), {})],
        kind="client",
        scope=Scope("lib", "", {}),
        dropped=Dropped(events=4),
    )


def test_zipkin_as_its_api_gives_a_list_of_traces(tmp_path):
    written = {
        "traceId": TRACE[16:],
        "id": span_id(2),
        "parentId": span_id(1),
        "name": "book",
        "kind": "SERVER",
        "timestamp": 5.2,
        "duration": 2,
        "localEndpoint": {"serviceName": "desk"},
        "remoteEndpoint": {"ipv4": "192.0.2.1", "port": 80},
        "tags": {"error": "declined", "otel.library.name": "lib", "otel.dropped_attributes_count": "3", "n": "1"},
    }
    assert only(tmp_path, [[written]]) == Span(
        *(TRACE[16:].zfill(32), span_id(2), span_id(1), "book", 5000, 7000),
        *({"network.peer.address": "192.0.2.1", "n": "1"}, {"service.name": "desk"}, [], "error", "declined"),
        kind="server",
        scope=Scope("lib", "", {}),
        dropped=Dropped(attributes=3),
    )


@pytest.mark.parametrize(
    ("annotation", "event"),
    [
        ('{"retry": {"n": 2}}', Event("retry", 1000, {"n": 2})),
        ('"retry":{"n":2}', Event("retry", 1000, {"n": 2})),
        ('retry: {"n":2}', Event("retry", 1000, {"n": 2})),
        ('retry|{"n":2}|3', Event("retry", 1000, {"n": 2}, 3)),
        ("retry", Event("retry", 1000, {})),
        ('"retry":{"n":"a"b"}', Event('"retry":{"n":"a"b"}', 1000, {})),
    ],
)
def test_zipkin_annotations_unpack_into_events(tmp_path, annotation, event):
    written = {"traceId": TRACE, "id": "1", "annotations": [{"timestamp": 1, "value": annotation}]}
    assert only(tmp_path, [written]).events == [event]


def go_pair(key, kind, value):
    return {"Key": key, "Value": {"Type": kind, "Value": value}}


def test_go_stdouttrace(tmp_path):
    written = {
        "Name": "book",
        "SpanContext": {"TraceID": TRACE, "SpanID": span_id(2), "TraceState": "a=1"},
        "Parent": {"TraceID": "0" * 32, "SpanID": "0" * 16},
        "SpanKind": 3,
        "StartTime": "2026-11-05T13:00:00.000000001+01:00",
        "EndTime": "2026-11-05T12:00:00.5Z",
        "Attributes": [go_pair("tags", "STRINGSLICE", ["a"])],
        "Events": [{"Name": "retry", "Attributes": None, "DroppedAttributeCount": 4, "Time": "0001-01-01T00:00:00Z"}],
        "Links": [{"SpanContext": {"TraceID": TRACE, "SpanID": span_id(7)}, "Attributes": [go_pair("n", "INT64", 1)]}],
        "Status": {"Code": "Error", "Description": "declined"},
        "DroppedAttributes": 1,
        "DroppedEvents": 2,
        "DroppedLinks": 3,
        "Resource": [go_pair("service.name", "STRING", "desk")],
        "InstrumentationScope": {"Name": "lib", "Version": "1.2", "Attributes": [go_pair("on", "BOOL", True)]},
    }
    metrics = {"Resource": [], "ScopeMetrics": []}
    assert only(tmp_path, json.dumps(written, indent="\t") + "\n" + json.dumps(metrics)) == Span(
        *(TRACE, span_id(2), "", "book", NOON + 1, NOON + 5 * 10**8, {"tags": ["a"]}, {"service.name": "desk"}),
        *([Event("retry", 0, {}, 4)], "error", "declined", "a=1"),
        links=[Link(TRACE, span_id(7), {"n": 1})],
        kind="client",
        scope=Scope("lib", "1.2", {"on": True}),
        dropped=Dropped(1, 2, 3, 4),
    )


GO_LOG = {
    "Timestamp": "0001-01-01T00:00:00Z",
    "ObservedTimestamp": "2026-11-05T12:00:00Z",
    "EventName": "gen_ai.choice",
    "Severity": 9,
    "SeverityText": "INFO",
    "Body": {"Type": "Map", "Value": [go_pair("parts", "Slice", [{"Type": "String", "Value": "hi"}])]},
    "Attributes": [go_pair("n", "Int64", 1)],
    "TraceID": TRACE,
    "SpanID": span_id(1),
    "Resource": [go_pair("service.name", "STRING", "desk")],
    "Scope": {"Name": "lib", "Version": "", "Attributes": {}},
    "DroppedAttributes": 2,
}
PLAIN_GO_LOG = GO_LOG | {"Body": {"parts": ["hi"]}, "Attributes": [{"n": 1}], "Resource": {"service.name": "desk"}}
PYTHON_LOG = {
    "body": {"parts": ["hi"]},
    "severity_number": 9,
    "severity_text": "INFO",
    "attributes": {"n": 1},
    "dropped_attributes": 2,
    "timestamp": None,
    "observed_timestamp": "2026-11-05T12:00:00.000000Z",
    "trace_id": "0x" + TRACE,
    "span_id": "0x" + span_id(1),
    "resource": {"attributes": {"service.name": "desk"}, "schema_url": ""},
    "instrumentation_scope": {"name": "lib", "version": None, "schema_url": "", "attributes": None},
    "event_name": "gen_ai.choice",
}


@pytest.mark.parametrize("written", [GO_LOG, PLAIN_GO_LOG, PYTHON_LOG], ids=["Go", "plain Go", "Python"])
def test_console_log_records(tmp_path, written):
    assert only(tmp_path, written) == LogRecord(
        *(TRACE, span_id(1), NOON, "gen_ai.choice", {"parts": ["hi"]}, {"n": 1}, {"service.name": "desk"}),
        *(Scope("lib", "", {}), "INFO"),
        dropped=Dropped(attributes=2),
    )


@pytest.mark.parametrize(
    ("name", "spans"),
    [
        ("kagent-jaeger-helm_2.json", 72),
        ("kagent-tempo-batches.json", 86),
        ("opentelemetry-proto-trace.json", 1),
        ("otel-openai-v2.console.txt", 4),
        ("otel-openai-v2.otlp.jsonl", 4),
    ],
)
def test_real_exports_are_read_whole(samples, name, spans):
    assert [type(record) for record in records_in([samples / "traces" / name])] == [Span] * spans
