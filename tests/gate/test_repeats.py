import pytest

from tests.gate.telemetry import (
    ALLOW,
    ASK,
    BLOCK,
    C2,
    ERROR,
    NO,
    P2,
    READ,
    REPLAY,
    YES,
    C,
    P,
    completed,
    failed,
    messages,
    proposed,
    report_of,
    task,
)


@pytest.mark.parametrize(
    ("second", "duplicates", "outcome"),
    [
        (C, 1, "fail"),
        (completed(replay="false"), 1, "fail"),
        (completed(is_replay="TRUE"), 0, "pass"),
        (completed(status="replayed"), 0, "pass"),
        (completed(replay_of="t1"), 0, "pass"),
        (ERROR, 0, "not-shown"),
        (C2, 0, "not-shown"),
        (completed(idempotency_key="k2", replay=True), 0, "not-shown"),
    ],
)
def test_keys_hold_across_tasks(second, duplicates, outcome):
    report = report_of(task(P, ALLOW, second, id="t2", start=100) + task(P, ALLOW, C))
    assert (report["duplicate_side_effects"], report["checks"]["replay"]) == (duplicates, outcome)


@pytest.mark.parametrize(("action_class", "outcome"), [("read", "pass"), ("write", "not-shown")])
def test_only_a_read_may_go_without_a_key(action_class, outcome):
    keyless = [proposed(action_class=action_class), ALLOW, completed(idempotency_key="")]
    assert report_of(task(*keyless, *keyless, P, ALLOW, C, REPLAY))["checks"]["replay"] == outcome


def test_a_replay_in_another_task_needs_no_decision():
    assert failed(report_of(task(P, ALLOW, C) + task(P, BLOCK, REPLAY, id="t2", start=100))) == set()


@pytest.mark.parametrize(
    ("events", "check", "warns"),
    [
        ([P, ALLOW, C, P, ALLOW, C2], "replay", True),
        ([P, ALLOW, C, P2, ALLOW, C2], "replay", False),
        ([P, ALLOW, ERROR, P, ALLOW, C2], "replay", False),
        ([*(READ, ALLOW, C), *(READ, ALLOW, C2)], "replay", False),
        ([P, ASK, NO, P, ALLOW, C], "policy", True),
        ([P, ASK, NO, P2, ALLOW, C], "policy", False),
        ([P, ASK, NO, P, ASK, YES, C], "policy", False),
        ([P, ASK, NO, P, ALLOW], "policy", False),
    ],
)
def test_a_repeated_argument_hash_is_warned_of(events, check, warns):
    report = report_of(task(*events))
    assert failed(report) == set()
    assert any("same argument_hash" in message for message in messages(report, check, "warn")) is warns


def test_the_same_arguments_in_another_task_are_no_repeat():
    assert not messages(report_of(task(P, ALLOW, C) + task(P, ALLOW, C2, id="t2", start=100)), "replay", "warn")


def test_the_later_of_two_effects_is_the_duplicate_whatever_the_order_of_the_export():
    report = report_of(task(P, ALLOW, C, id="later", start=100) + task(P, ALLOW, C), chunk_size=1)
    [finding] = [found for found in report["findings"] if found["level"] == "fail"]
    assert [place["task"] for place in finding["places"]] == ["later"]
