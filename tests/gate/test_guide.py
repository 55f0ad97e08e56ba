"""What the guide asks for beyond the eight events: metric labels, a call's further fields, segments and controls."""

import json

import pytest

from aac_conformance.traces import records_in
from tests.gate.telemetry import (
    allowed,
    completed,
    configured,
    messages,
    proposed,
    received,
    rejected,
    report_of,
    task,
    validated,
)
from tests.traces.exports import pairs


@pytest.mark.parametrize(
    ("label", "values", "failing"),
    [
        ("user.email", ["ada@example.com"], ["privacy"]),
        ("task_id", ["t1"], ["names"]),
        ("shelf", [f"s{number}" for number in range(201)], ["names"]),
        ("gen_ai.request.model", ["small-2024-07-18", "large-20250514"], []),
    ],
)
def test_a_metric_label_is_neither_private_nor_unbounded(tmp_path, label, values, failing):
    metric = {"name": "calls", "sum": {"dataPoints": [{"attributes": pairs({label: value})} for value in values]}}
    (tmp_path / "metrics").write_text(json.dumps({"resourceMetrics": [{"scopeMetrics": [{"metrics": [metric]}]}]}))
    report = report_of([*task(), *records_in([tmp_path / "metrics"], with_metrics=True)], chunk_size=50)
    found = [(one["check"], one["attribute"]) for one in report["findings"] if one["level"] == "fail"]
    assert found == [(check, label) for check in failing]


@pytest.mark.parametrize(
    ("action", "stated", "missing"),
    [
        ("write", {}, ["tool_version"]),
        ("write", {"tool_version": "2"}, []),
        ("refund", {"tool_version": "2"}, ["external_reference", "target_scope"]),
        ("delete", {"tool_version": "2", "target_scope": "one_order", "transaction_id": "x9"}, []),
    ],
)
def test_a_calls_further_fields_warn_until_they_are_required(action, stated, missing):
    spans = task(proposed(action_class=action), allowed(), completed(**stated), validated())
    strict = configured('gate.required_fields = ["tool_version", "target_scope", "external_reference"]')
    for report, level in ((report_of(spans), "warn"), (report_of(spans, strict), "fail")):
        assert [text.split(" has no ")[1].split(",")[0] for text in messages(report, "contract", level)] == missing


def test_tasks_are_split_by_input_class_and_failures_by_origin():
    spans = task(received(input_class="scan"), rejected(failure_class="tool_unavailable"))
    spans += task(received(input_class="text"), rejected(failure_class="budget_exceeded"), id="t2")
    spans += task(received(input_class="text"), rejected(failure_class="user_rejected"), id="t3")
    origins = {
        label: (figures["reliability"]["upstream_failures"], figures["reliability"]["orchestration_failures"])
        for label, figures in report_of(spans)["metrics"]["by"]["input_class"].items()
    }
    assert origins == {"scan": (1, 0), "text": (0, 1)}


def test_controls_pass_only_when_each_is_attested():
    some = '[attested]\naccess = "On-call only"\nretention = "30 days"\n'
    assert "controls" not in report_of(task())["checks"]
    assert messages(report_of(task(), configured(some)), "controls", "not-shown") == [
        "[attested] says nothing of classification, deletion"
    ]
    report = report_of(task(), configured(some + 'classification = "In the wiki"\ndeletion = "In March"'))
    assert (report["checks"]["controls"], report["attested"]["retention"]) == ("pass", "30 days")


def test_an_empty_field_may_come_as_a_value_of_no_type():
    name, fields = completed()
    spans = task(proposed(action_class="read"), allowed(), (name, fields | {"idempotency_key": None}))
    assert report_of(spans)["checks"]["contract"] == "pass"
