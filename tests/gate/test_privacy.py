import json

import pytest
from msgspec.structs import replace

from aac_conformance.operate.gate import html, terminal
from aac_conformance.traces import Link
from tests.gate.telemetry import (
    allowed,
    blocked,
    completed,
    configured,
    messages,
    model,
    proposed,
    received,
    rejected,
    report_of,
    result_of,
    span,
    task,
    validated,
)

ADDRESS = "wren.quill@example.org"
KEY = "sk-" + "Ab3d" * 8


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("gen_ai.input.messages", "[{}, 1]", "raw content"),
        ("gen_ai.prompt.0.content", "hello", "raw content"),
        ("llm.input_messages.0.message.content", "hello", "raw content"),
        ("traceloop.entity.input", "hello", "raw content"),
        ("gen_ai.task.input", "hello", "raw content"),
        ("db.query.result.document", "hello", "raw content"),
        ("gen_ai.tool.call.arguments.city", "Lisbon", "raw content"),
        ("tool.args.amount", 400, "raw content"),
        ("mcp.request.argument.city", "Lisbon", "raw content"),
        ("tool_arguments", '{"to": 1}', "raw content"),
        ("prompt", "Please refund me", "raw content"),
        ("document.title", "Plans for spring", "raw content"),
        ("user.id", 8841, "personal data"),
        ("reviewer", ADDRESS, "personal data"),
        ("notes", ["fine", {"cc": ADDRESS}], "personal data"),
        ("note", "call +44 20 7946 0958", "personal data"),
        ("note", "card 4111 1111 1111 1111", "personal data"),
        ("http.request.header.authorization", ["anything"], "a secret"),
        ("exception.message", f"bad key {KEY}", "a secret"),
        ("db", "postgres://app:hunter2@db.example.org/x", "a secret"),
        ("url.full", "https://example.org/find?q=shoes", "a URL with a query string"),
        ("http.target", "/find?q=shoes", "a URL with a query string"),
        ("url.query", "q=shoes", "a URL with a query string"),
    ],
)
@pytest.mark.parametrize("holder", ["span", "event", "resource", "link"])
def test_what_should_not_be_exported_is_found(holder, name, value, kind):
    held = {name: value}
    options = {"span": {"attributes": held}, "event": {"events": [(1, ("log", held))]}, "resource": {"resource": held}}
    one = span("work", links=[Link("", "", held)]) if holder == "link" else span("work", **options[holder])
    [message] = messages(report_of([one]), "privacy")
    assert f"{holder} attribute holds {kind};" in message


def test_lawful_values_raise_no_alarm():
    attributes = {
        "gen_ai.input.messages": "[REDACTED]",
        "input.value": "__REDACTED__",
        "gen_ai.usage.prompt_tokens": 12,
        "usage.prompt": 12,
        "prompt": "refund-v3",
        "prompt_version": "refund@v2.beta",
        "model": "claude-3-5-sonnet@20240620",
        "url.full": "https://REDACTED:REDACTED@example.org/find?sig=REDACTED",
        "db.query.text": "SELECT a/b FROM t WHERE c = ?",
        "argument_hash": "4111111111111111",
        "started": "2026-03-02 09:00:00.123 +0100",
        "build": "1.2.3+20260302090000",
        "target_class": "email",
        "reason_code": "risk-assessment-needs-2-reviewers",
        "process.command_args": ["node", "agent.js"],
        "output.value": "sha256:" + "0f" * 32,
        "has_email": True,
        "tool.arguments.hash": "0f0f",
        "tool.result.status": "ok",
        "tool.arguments.bytes": 512,
        "team.session_id": "s-1",
    }
    report = report_of([span("work", attributes=attributes)], configured("gate.harmless_attributes = 'team.*'"))
    assert report["checks"]["privacy"] == "pass"


def test_a_second_copy_of_a_span_is_inspected_too():
    clean = span("work")
    assert report_of([clean, replace(clean, status_message=ADDRESS)])["checks"]["privacy"] == "fail"


@pytest.mark.parametrize("value", [ADDRESS, "Wren Quill", "wren_quill-4", "+442079460958", "2079460958", KEY])
def test_no_output_repeats_a_value(value):
    events = [
        received(workflow_version=value, risk_class=value),
        model(model=value, prompt_version=value),
        *(proposed(tool_name=value), blocked(reason_code=value), completed(tool_name=value, status=value)),
        *(allowed(decision=value), (value, {}), validated(result=value, acceptance_version=value)),
        rejected(failure_class=value, owner=value),
    ]
    [root] = task(*events, id=value, attributes={"user.id": "WrenQuill", f"user.{value}.email": "x"})
    child = replace(span(value, root, attributes={"stage": value, value: KEY}), status_message=value)
    result = result_of([root, child])
    report = result.report
    assert report["executed_policy_violations"] == 1
    written = (json.dumps(report) + terminal.render(report) + html.render(result)).lower()
    assert not [part for part in ("wren", "quill", "2079460958", "ab3d") if part in written]


def test_a_personal_value_in_a_list_is_not_shown_as_a_task_id():
    report = report_of(task(id="wren-quill", attributes={"http.request.header.x-user-id": ["wren-quill"]}))
    assert report["checks"]["privacy"] == "fail"
    assert "wren" not in json.dumps(report)
