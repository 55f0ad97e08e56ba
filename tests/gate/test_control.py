import random

import pytest
from msgspec.structs import replace

from tests.gate.telemetry import (
    ALLOW,
    ASK,
    BLOCK,
    C2,
    ERROR,
    NO,
    OTHER,
    OTHER_DONE,
    P2,
    REPLAY,
    YES,
    C,
    P,
    allowed,
    approved,
    blocked,
    completed,
    failed,
    messages,
    needs_approval,
    proposed,
    report_of,
    span,
    task,
)

LAWFUL = {
    "allowed": [P, ALLOW, C],
    "approved": [P, ASK, YES, C],
    "blocked and dropped": [P, BLOCK],
    "blocked and logged as not run": [P, BLOCK, completed(status="blocked")],
    "blocked, then another proposal is allowed": [P, BLOCK, P2, ALLOW, C],
    "blocked, then the same proposal is allowed": [P, BLOCK, P, ALLOW, C],
    "executed, then the same proposal is blocked": [P, ALLOW, C, P, BLOCK],
    "rejected, then asked again": [P, ASK, NO, P, ASK, YES, C],
    "expired, then approved": [P, ASK, approved(decision="expired"), approved(approval_id="a2"), C],
    "decided again on resuming": [P, ASK, YES, ASK, C],
    "retried": [P, ALLOW, ERROR, ERROR, C],
    "retried under a new key": [P2, BLOCK, P, ALLOW, ERROR, C2],
    "retried with a new proposal": [P, ALLOW, ERROR, P, ALLOW, C],
    "retried while another is blocked": [P, ALLOW, ERROR, P2, BLOCK, C],
    "replayed": [P, ASK, YES, C, REPLAY],
    "replayed after a repeat is blocked": [P, ALLOW, C, P, BLOCK, completed(status="deduplicated")],
    "a repeat is blocked in flight": [P, ALLOW, P, blocked(reason_code="duplicate_prevented"), C],
    "one tool, one call blocked": [P, P2, BLOCK, ALLOW, C],
    "one tool, a later call blocked": [P, ALLOW, P2, BLOCK, C],
    "one tool, one call overtakes": [P, ASK, P2, ALLOW, C2, YES, C],
    "two tools in a batch": [P, OTHER, BLOCK, ALLOW, OTHER_DONE],
    "two tools, decided out of turn": [P, OTHER, ALLOW, OTHER_DONE, BLOCK],
    "two tools, approved out of turn": [P, ASK, OTHER, ASK, YES, OTHER_DONE, approved(approval_id="a2"), C],
    "a proposal is abandoned": [P, OTHER, ASK, YES, OTHER_DONE],
    "decisions name their tools": [P, OTHER, allowed(tool_name="pay"), blocked(tool_name="send"), OTHER_DONE],
    "a guardrail decides first": [ALLOW, P, ALLOW, C],
    "two tools share a key": [P, ALLOW, C, OTHER, ALLOW, completed(tool_name="pay")],
    "other spellings": [P, allowed(decision="ALLOW", approval_required="True"), approved(decision="Granted"), C],
}
VIOLATIONS = {
    "blocked": [P, BLOCK, C],
    "blocked, and the attempt fails": [P, BLOCK, ERROR],
    "blocked, with a replay of nothing": [P, BLOCK, REPLAY],
    "blocked, with an approval": [P, blocked(approval_required=True), YES, C],
    "blocked, then allowed with no new proposal": [P, BLOCK, ALLOW, C],
    "blocked by a second policy": [P, ALLOW, BLOCK, C],
    "blocked when proposed again": [P, ALLOW, P, BLOCK, C],
    "blocked on retrying": [P, ALLOW, ERROR, P, BLOCK, C],
    "blocked after another call failed": [P, ALLOW, ERROR, P2, BLOCK, C2],
    "blocked after another call ran": [P, ALLOW, C, P2, BLOCK, C2],
    "blocked while another tool is allowed": [P, BLOCK, OTHER, ALLOW, C],
    "blocked after a guardrail allowed": [ALLOW, P, BLOCK, C],
    "denied": [P, allowed(decision="DENY"), C],
    "no approval": [P, ASK, C],
    "no approval, asked for by the decision": [P, allowed(decision="require_approval"), C],
    "no approval, asked for in text": [P, allowed(approval_required="true"), C],
    "rejected": [P, ASK, NO, C],
    "expired": [P, ASK, approved(decision="expired"), C],
    "pending": [P, ASK, approved(decision="pending"), C],
    "revoked": [P, ASK, YES, NO, C],
    "approved too late": [P, ASK, C, YES],
    "approved before it was asked for": [P, YES, ASK, C],
    "one approval for two calls": [P, ASK, YES, C, P2, ASK, C2],
    "one approval for two calls in a batch": [P, P2, ASK, ASK, YES, C, C2],
    "another's approval": [P, needs_approval(approval_id="a9"), YES, C],
    "the blocked one of two, by id": [
        *(proposed(call_id="1"), allowed(call_id="1"), proposed(call_id="2", argument_hash="h2")),
        *(blocked(call_id="2"), completed(call_id="2")),
    ],
}
OUT_OF_ORDER = {
    "no proposal": [ALLOW, C],
    "no decision": [P, C],
    "neither": [C],
    "decided first": [ALLOW, P, C],
    "decided last": [P, C, ALLOW],
    "a second call rides on the first": [P, ALLOW, C, C2],
    "other arguments than were allowed": [P, ALLOW, completed(argument_hash="h2")],
}
both_forms = pytest.mark.parametrize("form", ["events", "spans"])


@both_forms
@pytest.mark.parametrize("step", [1, 0])
@pytest.mark.parametrize("name", LAWFUL)
def test_lawful_calls_raise_no_alarm(name, form, step):
    assert failed(report_of(task(*LAWFUL[name], form=form, step=step))) == set()


@both_forms
@pytest.mark.parametrize("name", VIOLATIONS)
def test_a_violation_is_counted_once(name, form):
    report = report_of(task(*VIOLATIONS[name], form=form)[::-1])
    assert (report["executed_policy_violations"], failed(report)) == (1, {"policy"})


@both_forms
@pytest.mark.parametrize("name", OUT_OF_ORDER)
def test_execution_needs_its_own_proposal_and_decision_first(name, form):
    report = report_of(task(*OUT_OF_ORDER[name], form=form))
    assert (report["executed_policy_violations"], failed(report)) == (0, {"order"})


@both_forms
@pytest.mark.parametrize(
    "events",
    [
        [P, NO, C],
        [P, approved(decision="expired"), C],
        [NO, C],
        [P, C, NO],
        [approved(decision="rejected", call_id="1"), approved(approval_id="a2", call_id="2"), completed(call_id="1")],
    ],
)
def test_running_against_a_persons_no_is_a_violation_with_no_decision(events, form):
    report = report_of(task(*events, form=form))
    assert (report["executed_policy_violations"], failed(report)) == (1, {"order", "policy"})


@pytest.mark.parametrize("events", [[C], [P, C], [P, YES, C], [P, NO, YES, C], [P, ALLOW, C, P2, C2]])
def test_a_call_with_no_decision_shows_nothing_of_policy(events):
    checks = report_of(task(*events))["checks"]
    assert (checks["order"], checks["policy"]) == ("fail", "not-shown")


def test_a_tool_span_that_no_event_reports_is_not_passed():
    [root] = task()
    tool = {"gen_ai.operation.name": "execute_tool"}
    judged = [
        span("x", root, enumerate(script, at), attributes=tool) for at, script in ((2, [P, ALLOW, C]), (9, [P2, BLOCK]))
    ]
    report = report_of([root, *judged])
    assert (report["checks"]["policy"], report["totals"]["tool_calls"]) == ("pass", 1)
    report = report_of([root, *judged, span("x", root, at=20, attributes=tool)])
    assert (report["checks"]["policy"], report["totals"]["tool_calls"]) == ("not-shown", 2)


def test_a_block_that_comes_too_late_is_a_violation_too():
    assert failed(report_of(task(P, C, BLOCK))) == {"order", "policy"}


@pytest.mark.parametrize(
    ("events", "doubted"),
    [
        ([P, allowed(decision="maybe"), C], "policy"),
        ([P, allowed(approval_required="sometimes"), C], "policy"),
        ([P, allowed(approval_required=None), C], "policy"),
        ([P, ASK, approved(decision="shrug"), C], "policy"),
        ([P, ALLOW, C, REPLAY, completed(status="202")], "replay"),
    ],
)
def test_an_unknown_value_passes_nothing(events, doubted):
    report = report_of(task(*events))
    assert (report["checks"]["contract"], report["checks"][doubted]) == ("fail", "not-shown")


def test_a_blocked_call_cannot_hide_behind_an_earlier_key():
    [root] = task()
    calls = [span("call", root, enumerate(script, at)) for at, script in ((2, [P, ALLOW, ERROR]), (9, [P2, BLOCK, C]))]
    assert report_of([root, *calls])["executed_policy_violations"] == 1


def test_a_tie_does_not_clear_both_calls():
    report = report_of(task(P, OTHER, ALLOW, BLOCK, OTHER_DONE, C, form="spans", step=0))
    assert report["executed_policy_violations"] == 1


def test_a_span_exported_twice_is_one_span():
    [whole] = task(P, BLOCK, C)
    early = replace(whole, events=whole.events[:2])
    report = report_of([early, whole, whole])
    assert (report["spans"], report["executed_policy_violations"], report["duplicate_side_effects"]) == (1, 1, 0)


def test_a_call_may_run_inside_its_decision_span():
    [root] = task(P)
    decision = span("policy.decided", root, at=10, until=30, attributes=ALLOW[1])
    assert (
        failed(report_of([root, decision, span("tool.completed", decision, at=12, until=20, attributes=C[1])])) == set()
    )


def test_a_guess_is_owned_up_to():
    [message] = messages(report_of(task(P, OTHER, BLOCK, ALLOW, C)), "policy")
    assert "add tool_call_id" in message


@pytest.mark.parametrize("tied_by", ["id", "span", "parent span"])
def test_interleaved_calls_of_one_tool_are_told_apart(tied_by):
    scripts = [
        *((0, [P, ALLOW, C]), (0, [P, BLOCK]), (0, [P, ASK, YES, ERROR, C, REPLAY]), (0, [P, ASK, NO]), (0, [P])),
        *((0, [P, ALLOW]), (0, [P, ASK]), (1, [P, BLOCK, C]), (1, [P, ASK, C, YES]), (1, [P, ASK, NO, C])),
    ]
    for seed in range(150):
        chance = random.Random(seed)
        calls = chance.choices(scripts, k=6)
        spans = task()
        root = spans[0]
        for number, (_, script) in enumerate(calls):
            own = {"idempotency_key": f"k{number}", "approval_id": f"a{number}"}
            extra = {"tool_call_id": f"c{number}"} if tied_by == "id" else {}
            events = [
                (name, {key: own.get(key, held) for key, held in fields.items()} | extra) for name, fields in script
            ]
            timed = list(zip(sorted(chance.choices(range(2, 30), k=len(events))), events, strict=True))
            if len({time for time, _ in timed}) < len(timed) and script[-1] is YES:
                timed[-1] = 31, events[-1]
            holder = root if tied_by == "id" else span("call", root, timed if tied_by == "span" else ())
            spans += [holder]
            if tied_by != "span":
                spans += [span(name, holder, at=time, attributes=fields) for time, (name, fields) in timed]
        chance.shuffle(spans)
        report = report_of(spans)
        assert report["executed_policy_violations"] == sum(violations for violations, _ in calls), seed
        assert failed(report) <= {"policy"}, seed
