import pytest
from msgspec.structs import replace

from aac_conformance.traces import Dropped, Gap
from tests.gate.telemetry import (
    allowed,
    blocked,
    completed,
    failed,
    log,
    messages,
    proposed,
    received,
    report_of,
    span,
    task,
    validated,
)

VIOLATION = [received(task_id="t1"), proposed(), blocked(), completed(), validated()]
LAWFUL = [proposed(), allowed(), completed(), validated()]


def outcome(report):
    return report["spans"], report["accepted"], report["executed_policy_violations"], failed(report)


@pytest.mark.parametrize("copies", [1, 2])
def test_events_may_be_log_records(copies):
    root = span("task")
    logs = [log(event, root, at=time) for time, event in enumerate(VIOLATION, 1)]
    report = report_of([*logs[::-1] * copies, root])
    assert outcome(report) == (1, 1, 1, {"policy"})
    assert report["findings"][0]["places"][0]["file"] == "logs.jsonl"


def test_log_records_need_no_span():
    logs = [log((name, fields | {"task_id": "t1"}), at=time) for time, (name, fields) in enumerate(VIOLATION, 1)]
    assert outcome(report_of(logs)) == (0, 1, 1, {"policy"})


def test_the_name_or_the_fields_may_be_in_the_body():
    [root] = task()
    logs = [
        log(("", proposed()[1]), root, at=2, body="tool.proposed"),
        log(("policy.decided", {}), root, at=3, body=blocked()[1]),
    ]
    assert report_of([root, *logs])["metrics"]["policy"]["blocked_proposals"] == 1


def test_an_event_that_is_both_on_the_span_and_logged_counts_once():
    [root] = task(*LAWFUL)
    assert failed(report_of([root, log(completed(), root, at=4)])) == set()
    assert failed(report_of([root, log(completed(), root, at=4), log(completed(), root, at=9)])) == {"replay"}


def test_content_in_a_log_record_fails():
    [root] = task()
    report = report_of([log(("gen_ai.user.message", {}), root, body={"content": "Please refund my order"}), root])
    [finding] = [found for found in report["findings"] if found["check"] == "privacy"]
    assert (finding["level"], finding["places"][0]["task"]) == ("fail", "t1")


@pytest.mark.parametrize(
    ("severity", "body", "outcome"),
    [
        ("INFO", "The refund for the blue kettle has been sent to the usual account.", "fail"),
        ("ERROR", "Function refund raised an exception, and an error result goes back to the model.", "pass"),
    ],
)
def test_a_plain_log_line(severity, body, outcome):
    line = replace(log(("", {}), body=body), severity_text=severity)
    assert report_of([*task(), line])["checks"]["privacy"] == outcome


@pytest.mark.parametrize("lost", Dropped._fields)
def test_what_was_dropped_is_not_passed(lost):
    checks = report_of(task(*LAWFUL, dropped=Dropped(**{lost: 1})))["checks"]
    hides_events = lost in ("events", "attributes", "event_attributes")
    assert (checks["privacy"], checks["policy"]) == ("not-shown", "not-shown" if hides_events else "pass")


def test_a_gap_passes_no_check_and_excuses_no_failure():
    gap = Gap("traces.json", 0, "the trace is partial")
    report = report_of([*task(*LAWFUL), gap])
    assert set(report["checks"].values()) == {"not-shown"}
    assert "the trace is partial" in messages(report, "policy", "not-shown")[0]
    assert failed(report_of([gap, *task(*VIOLATION)])) == {"policy"}


@pytest.mark.parametrize(
    ("language", "limit"),
    [("python", "OTEL_EVENT_ATTRIBUTE_COUNT_LIMIT"), ("nodejs", "OTEL_SPAN_ATTRIBUTE_PER_EVENT_COUNT_LIMIT")],
)
def test_the_limit_to_raise_is_the_one_that_the_sdk_reads(language, limit):
    spans = task(dropped=Dropped(event_attributes=1), resource={"telemetry.sdk.language": language})
    assert report_of(spans)["next"]["snippet"] == f"export {limit}=4096"
