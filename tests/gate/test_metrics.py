import json
from pathlib import Path

import pytest

from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.measuring.comparison import load_baseline
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.schemas import violation
from tests.gate.telemetry import (
    allowed,
    approved,
    blocked,
    completed,
    model,
    needs_approval,
    proposed,
    rejected,
    report_of,
    retrieved,
    span,
    task,
    validated,
)


def population():
    """Twenty tasks of six steps each. Task n takes 60n ms and costs n; prompt p1 serves 1 to 10, and p2 the rest."""
    spans = []
    for n in range(1, 21):
        key = {"idempotency_key": f"k{n}"}
        if n % 5 == 0:  # 5, 10, 15, 20
            rest = [allowed(), completed(status="error", **key), completed(status="error", **key)]
            rest.append(rejected(failure_class="tool_unavailable"))
        elif n % 4 == 0:  # 4, 8, 12, 16
            rest = [needs_approval(), approved(wait_ms=100 * n), completed(**key), validated(manual_corrections=2)]
        elif n == 1:
            rest = [blocked(), retrieved(), completed(**key), rejected(failure_class="policy_blocked")]
        else:
            rest = [allowed(), completed(**key), completed(replay=n != 19, **key), validated()]
        asked = model(prompt_version="p1" if n <= 10 else "p2", cost=n, latency=n)
        spans += task(asked, proposed(), *rest, id=f"t{n}", start=10_000 * n, step=10 * n)
    return spans


def test_metrics_equal_those_worked_out_on_paper():
    report = report_of(population())
    by = report["metrics"].pop("by")
    assert report["metrics"] == {
        "quality": {"tasks": 20, "accepted": 15, "accepted_rate": 0.75},
        "policy": {"blocked_proposals": 1, "executed_policy_violations": 1},
        "reliability": {
            "failed_runs": None,
            "upstream_failures": 4,
            "orchestration_failures": 0,
            "model_calls": 20,
            "model_errors": 0,
            "tool_completions": 35,
            "tool_errors": 8,
            "retries_exhausted": 4,
            "duplicate_side_effects": 1,
        },
        "intervention": {"approvals": 4, "manual_corrections": 8, "interventions_per_accepted": 0.8},
        "latency": {
            "task_p50_ms": 600,
            "task_p95_ms": 1140,
            "approval_wait_p50_ms": 800,
            "approval_wait_p95_ms": 1600,
            "model_p50_ms": 10,
            "model_p95_ms": 19,
            "retrieval_p50_ms": 5,
            "retrieval_p95_ms": 5,
            "tool_p50_ms": 10,
            "tool_p95_ms": 10,
        },
        "cost": {
            "tasks_with_cost": 20,
            "total_cost": 210,
            "cost_per_accepted": 14,
            "input_tokens": None,
            "output_tokens": None,
            "tokens_per_task": 100,
            "tokens_per_accepted": 2000 / 15,
        },
    }
    prompts = {
        name: (one["quality"]["accepted"], one["cost"]["total_cost"]) for name, one in by["prompt_version"].items()
    }
    assert prompts == {"p1": (7, 55), "p2": (8, 155)}
    assert by["model"]["m1"] == by["workflow_version"]["w1"] == report["metrics"]
    assert {code: one["tasks"] for code, one in report["failures"].items()} == {
        "tool_unavailable": 4,
        "policy_blocked": 1,
    }
    assert violation(json.loads(json.dumps(report)), "gate-report") is None


@pytest.mark.parametrize(
    ("events", "on_task", "cost"),
    [
        ([model(), validated()], {}, None),
        ([model(cost_usd="0.25"), validated(cost=0.5)], {}, 0.75),
        ([model(cost=0.25), validated(total_cost=2)], {}, 2),
        ([model(cost=0.25), validated()], {"cost": 3}, 3),
    ],
)
def test_cost_is_given_only_where_it_is_held_and_is_counted_once(events, on_task, cost):
    report = report_of(task(*events, attributes=on_task))
    assert report["metrics"]["cost"]["cost_per_accepted"] == cost
    assert report["checks"]["metrics"] == ("pass" if cost else "not-shown")


@pytest.mark.parametrize("cost", [float("nan"), "$0.25", -1])
def test_a_cost_that_cannot_be_read_is_not_dropped_in_silence(cost):
    assert report_of(task(model(cost=1), model(cost=cost), validated()))["checks"]["metrics"] == "fail"


def test_the_last_validation_decides_and_only_accepted_is_accepted():
    spans = task(validated(), rejected(failure_class="user_rejected")) + task(id="t2")
    spans += task(validated(result="partial", failure_class="none"), id="t3")
    spans += task(rejected(failure_class="validation_failed"), validated(), id="t4")
    report = report_of(spans)
    assert (report["tasks"], report["accepted"]) == (4, 1)


@pytest.mark.parametrize(
    ("events", "stated", "first"),
    [
        ([retrieved(result_count=0), model(status="refused")], "validation_failed", "evidence_missing"),
        (
            [retrieved(failure_class="retrieval irrelevant"), model(status="timeout")],
            "budget_exceeded",
            "retrieval_irrelevant",
        ),
        ([proposed(), allowed(), completed(status="error")], "tool_rejected_input", "tool_rejected_input"),
        ([proposed(), allowed(), completed(status="error"), completed()], "validation_failed", "validation_failed"),
        ([proposed(), blocked()], "wrong_tool_proposed", "wrong_tool_proposed"),
        ([], "fraud_suspected", "fraud_suspected"),
        ([], "gremlins", "unclassified"),
    ],
)
def test_a_task_counts_once_under_its_first_failure(events, stated, first):
    report = report_of(task(*events, rejected(failure_class=stated)), GateConfig(owners={"fraud_suspected": "risk"}))
    assert {code: one["tasks"] for code, one in report["failures"].items() if one["tasks"]} == {first: 1}


@pytest.mark.parametrize(("owners", "outcome"), [("aa", "pass"), ("ab", "fail"), ([None, None], "not-shown")])
def test_an_owner_must_be_known_and_stable(owners, outcome):
    tasks = [
        task(rejected(failure_class="input_invalid", owner=owner), id=f"t{n}")[0] for n, owner in enumerate(owners)
    ]
    assert report_of(tasks, GateConfig(major_failures=("input_invalid",)))["checks"]["failure-classes"] == outcome


@pytest.mark.parametrize(
    ("resource", "attributes", "outcome"),
    [
        ({"service.version": "2"}, {"workflow_version": "w1", "policy_version": "v1"}, "pass"),
        ({"service.version": "1"}, {"workflow_version": "w1", "policy_version": "v1", "resumed": "true"}, "pass"),
        ({"service.version": "2"}, {"workflow_version": "w1"}, "fail"),
        ({"service.version": "1"}, {}, "not-shown"),
        ({"service.version": "1"}, {"deployment.id": "d1"}, "not-shown"),
        ({"service.version": "2", "service.name": "approvals"}, {}, "not-shown"),
    ],
)
def test_resuming_after_a_deployment(resource, attributes, outcome):
    before = task(proposed(), needs_approval(), resource={"service.version": "1"})
    after = span("resume", None, [(50, approved())], attributes={"task_id": "t1", **attributes}, resource=resource)
    assert report_of([after, *before])["checks"]["resume"] == outcome


def test_versions_that_cannot_be_shown_are_still_told_apart():
    spans = [task(model(prompt_version=f"prompt no. {n}"), validated(), id=f"t{n}")[0] for n in range(52)]
    report = report_of(spans)
    sizes = [segment["quality"]["tasks"] for segment in report["metrics"]["by"]["prompt_version"].values()]
    assert (report["checks"]["comparison"], sorted(sizes)) == ("pass", [1] * 50 + [2])


def test_a_report_of_format_1_is_a_baseline():
    baseline = load_baseline(Path(__file__).with_name("report-format-1.json"))
    changed = task(model(model="m2"), validated())
    assert report_of(changed)["checks"]["comparison"] == "not-shown"
    report = report_of(changed, baseline=baseline)
    assert report["checks"]["comparison"] == "pass"
    assert report["baseline"]["changes"]["accepted_rate"] == {"before": 0.5, "now": 1, "change": 0.5}
    assert report["baseline"]["changes"]["total_cost"] == {"before": 2, "now": None, "change": None}
    assert report["baseline"]["by"]["prompt_version"]["p1"]["accepted_rate"]["change"] == 0.5
    assert report["baseline"]["by"]["model"] == {}
    assert report_of(task(model(), validated()), baseline=baseline)["checks"]["comparison"] == "not-shown"


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 2}', "newer"), ("[]", "not a gate report"), ("{", "not JSON")]
)
def test_a_bad_baseline_names_its_cause(tmp_path, text, cause):
    (tmp_path / "old.json").write_text(text)
    with pytest.raises(CannotRun, match=cause):
        load_baseline(tmp_path / "old.json")
