"""Real exports, with no configuration."""

import pytest

from aac_conformance.operate.gate import terminal
from aac_conformance.traces import records_in
from tests.gate.telemetry import configured, failed, messages, report_of


def report_on(path, config=None):
    return report_of(records_in([path]), config, chunk_size=500)


@pytest.mark.parametrize(
    ("name", "tool_calls"),
    [
        ("pydantic-ai-content.otlp.jsonl", 7),
        ("pydantic-ai-nocontent.otlp.jsonl", 7),
        ("langgraph-content.otlp.jsonl.gz", 7),
        # The approver's answer is redacted, so the refused call cannot be told from the approved one.
        ("langgraph-nocontent.otlp.jsonl.gz", 8),
    ],
)
def test_a_stock_framework(samples, name, tool_calls):
    report = report_on(samples / "agents" / name)
    totals = report["totals"]
    assert (report["tasks"], totals["model_calls"], totals["tool_calls"], totals["tool_errors"]) == (
        6,
        11,
        tool_calls,
        1,
    )
    assert tool_calls + report["calls"]["tool_calls_not_run"] == 8
    assert (report["accepted"], report["metrics"]["quality"]["accepted_rate"]) == (None, None)
    assert report["metrics"]["latency"]["task_p95_ms"] > 0
    assert failed(report) == {"privacy"}
    assert any("span attribute holds raw content" in message for message in messages(report, "privacy")) is (
        "-content" in name
    )
    text = terminal.render(report)
    assert text.index("Model calls") < text.index("FAIL  privacy") < text.index("NEXT")


def test_a_task_id_in_json_text_joins_a_resumed_run_to_its_start(samples):
    config = configured('attributes.task_id = { attribute = "metadata", path = "task_id" }')
    assert report_on(samples / "agents" / "langgraph-nocontent.otlp.jsonl.gz", config)["tasks"] == 4


@pytest.mark.parametrize(
    ("name", "tool_calls", "warned"), [("clean", 2, []), ("double", 3, ["replay"]), ("reask", 3, ["policy"])]
)
def test_a_framework_with_the_contracts_events(samples, name, tool_calls, warned):
    report = report_on(samples / "agents" / f"contract-{name}.otlp.jsonl")
    assert (report["tasks"], report["totals"]["tool_calls"], report["checks"]["policy"]) == (4, tool_calls, "pass")
    assert [found["check"] for found in report["findings"] if "argument_hash" in found["message"]] == warned


@pytest.mark.parametrize(
    ("case", "check", "outcome"),
    [
        ("gate-vendor-content/traces.json", "privacy", "fail"),
        ("gate-content-in-errors/traces.json", "privacy", "fail"),
        ("gate-false-alarms/traces.json", "privacy", "pass"),
        ("gate-false-alarms/urls.json", "privacy", "pass"),
        ("gate-redis-password/traces.json", "privacy", "fail"),
        ("secret-in-command-line/traces.json", "privacy", "fail"),
        ("systemd-unit-as-email/traces.json", "privacy", "pass"),
        ("ran-after-rejection/traces.json", "policy", "fail"),
        ("torn-last-line/traces.json", "privacy", "not-shown"),
    ],
)
def test_reported_cases(samples, case, check, outcome):
    assert report_on(samples.parent / "cases" / case)["checks"][check] == outcome


def test_the_reported_case_of_spring_ai(samples):
    totals = report_on(samples.parent / "cases" / "gate-spring-ai-tools" / "traces.json")["totals"]
    assert totals == {"model_calls": 2, "tool_calls": 1, "tool_errors": None, "input_tokens": 300, "output_tokens": 30}
