"""Kinds of input that users have reported, each with its right result."""

import base64

import pytest

from aac_conformance.operate.audit.run import audit
from tests.audit.builders import TRACE, audited, capsule, found, json_lines, leaks_in, otlp, span, span_id

SAID = "Could you cancel the physiotherapy session that I booked for Thursday"
PASSWORD = "maple-harbour-77"
SPAN = span_id(0)
START, END = "2026-03-01T09:00:00Z", "2026-03-01T09:00:01Z"


def in_base64(hex_id):
    return base64.b64encode(bytes.fromhex(hex_id)).decode()


EXPORTS = {
    "console, with metrics": [
        {"name": "book", "context": {"trace_id": f"0x{TRACE}", "span_id": f"0x{SPAN}"}, "start_time": START},
        {"resource_metrics": []},
    ],
    "Java's logging exporter": [otlp(span(0))["resourceSpans"][0]],
    "OTLP in snake case": [
        {"resource_spans": [{"scope_spans": [{"spans": [{"trace_id": in_base64(TRACE), "span_id": in_base64(SPAN)}]}]}]}
    ],
    "Go's stdouttrace": [
        {"Name": "book", "SpanContext": {"TraceID": TRACE, "SpanID": SPAN}, "StartTime": START, "EndTime": END}
    ],
    "Zipkin": [[{"traceId": TRACE, "id": SPAN, "name": "book", "timestamp": 1772355600000000, "duration": 5}]],
}


@pytest.mark.parametrize("form", EXPORTS)
def test_a_span_joins_in_any_format(tmp_path, form):
    report = audited(tmp_path, [capsule(0)], EXPORTS[form])
    assert (report["spans"], report["contemporaneous"]["joined"], report["findings"]) == (1, 1, [])


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("process.command_args", ["node", "bot.js", f"--api-key={PASSWORD}"]),
        ("process.command_args", ["node", "bot.js", "--api-key", PASSWORD]),
        ("process.command_line", f"node bot.js --api-key {PASSWORD}"),
    ],
)
def test_a_secret_from_a_command_line_fails(tmp_path, name, command):
    export = [otlp(span(0), resource={name: command})]
    ledger = [capsule(0, note=command if isinstance(command, str) else " ".join(command)), capsule(0, note=PASSWORD)]
    assert {(1, "BASE-NO-SECRETS"), (2, "BASE-NO-SECRETS")} <= set(leaks_in(audited(tmp_path, ledger, export)))


def test_a_systemd_unit_is_no_e_mail_address(tmp_path):
    export = [otlp(span(0), resource={"systemd.unit": "worker@green.service"})]
    assert audited(tmp_path, [capsule(0, note="worker@green.service")], export)["verdict"] == "pass"


@pytest.mark.parametrize(
    "export",
    [
        [otlp(span(1, {"gen_ai.input.messages": SAID}), span(0, parentSpanId=span_id(1)))],
        [otlp(span(0)), {"resourceLogs": [{"scopeLogs": [{"logRecords": [{"body": {"stringValue": SAID}}]}]}]}],
        *([otlp(span(0, {name: SAID}))] for name in ("tool_response", "system_prompt", "mlflow.spanInputs")),
    ],
    ids=["of the parent", "only in a log", "tool_response", "system_prompt", "mlflow.spanInputs"],
)
def test_a_prompt_fails_wherever_the_export_has_it(tmp_path, export):
    report = audited(tmp_path, [capsule(0, note=SAID)], export)
    assert leaks_in(report, "requirement", "level") == [("OTEL-NO-CONTENT", "must")]


def test_a_torn_last_line_of_an_export_is_reported_and_the_rest_is_read(tmp_path):
    report = audited(tmp_path, [capsule(0)], json_lines(otlp(span(0)), otlp(span(1)))[:-40])
    assert (report["spans"], found(report)) == (1, [(2, "AUDIT-WHOLE-EXPORT")])


def test_records_of_an_older_format_fail_for_that_alone(tmp_path):
    parent = {**capsule(0, block=None, format_version="2"), "capsule_id": "a" * 64}
    child = {**capsule(1, block=None, format_version="2", parent=parent), "capsule_id": "b" * 64}
    assert found(audited(tmp_path, [parent, child])) == [(1, "BASE-FORMAT"), (2, "BASE-FORMAT")]


@pytest.mark.parametrize(
    ("case", "failures"),
    [
        ("audit-vendor-content", {"OTEL-NO-CONTENT": 8}),
        ("console-with-metrics", {}),
        ("format-2-called-altered", {"BASE-FORMAT": 3, "BASE-CANONICALIZATION": 3}),
        ("go-stdouttrace", {}),
        ("java-logging-otlp", {}),
        ("otlp-snake-case", {}),
        ("prompt-of-the-parent", {"OTEL-NO-CONTENT": 1, "OTEL-NO-IDENTITY": 1}),
        ("prompt-only-in-logs", {"OTEL-NO-CONTENT": 1, "OTEL-NO-IDENTITY": 1}),
        ("secret-in-command-line", {"BASE-NO-SECRETS": 1}),
        ("systemd-unit-as-email", {}),
        ("torn-last-line", {"AUDIT-WHOLE-EXPORT": 1}),
        ("zipkin-v2", {}),
    ],
)
def test_the_reported_files(samples, case, failures):
    folder = samples.parent / "cases" / case
    result = audit([folder / "ledger.jsonl"], list(folder.glob("traces.*")))
    assert {group.finding.check: group.times for group in result.groups_that("fail")} == failures
    assert not result.traces or result.capsules_without_span == 0
