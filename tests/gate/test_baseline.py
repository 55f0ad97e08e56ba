"""Comparisons with an earlier report and between versions. Traffic by itself is never better or worse."""

import json

import pytest

from aac_conformance.operate.gate import terminal
from aac_conformance.operate.gate.measuring.comparison import load_baseline
from tests.gate.telemetry import (
    allowed,
    completed,
    configured,
    messages,
    model,
    proposed,
    rejected,
    report_of,
    task,
    validated,
    write,
)

STRICT = configured("gate.fail_if_worse = true")


def traffic(accepted, failed, prompt="p1"):
    def one(number, status, ending):
        name = f"{prompt}-{number}"
        call = proposed(), allowed(), completed(status=status, idempotency_key=name)
        return task(model(prompt_version=prompt), *call, ending, id=name)[0]

    spans = [one(number, "ok", validated()) for number in range(accepted)]
    return spans + [one(accepted + n, "error", rejected(failure_class="tool_unavailable")) for n in range(failed)]


def against(tmp_path, before, now, config=STRICT):
    (tmp_path / "before.json").write_text(json.dumps(report_of(before, chunk_size=500)))
    return report_of(now, config, baseline=load_baseline(tmp_path / "before.json"), chunk_size=500)


def test_the_same_behaviour_at_twice_the_traffic_is_unchanged(tmp_path):
    report = against(tmp_path, traffic(30, 10), traffic(60, 20))
    assert {trend["verdict"] for trend in report["baseline"]["trends"].values()} == {"unchanged"}
    assert report["checks"]["baseline"] == "pass"


@pytest.mark.parametrize(
    ("before", "now", "verdict", "outcome"),
    [
        ((38, 2), (20, 20), "worse", "fail"),
        ((20, 20), (38, 2), "better", "pass"),
        ((30, 10), (29, 11), "no clear change", "pass"),
        ((3, 0), (2, 1), "too few to tell", "not-shown"),
    ],
)
def test_a_rate_must_differ_by_more_than_chance(tmp_path, before, now, verdict, outcome):
    report = against(tmp_path, traffic(*before), traffic(*now))
    assert (report["baseline"]["trends"]["accepted_rate"]["verdict"], report["checks"]["baseline"]) == (
        verdict,
        outcome,
    )


def test_a_figure_that_became_unknown_does_not_pass(tmp_path):
    report = against(tmp_path, traffic(3, 0), task(validated()))
    assert "tool_errors is in the baseline, and unknown from this export" in messages(report, "baseline", "not-shown")


def test_a_worse_figure_stops_a_release_only_when_asked(cli, tmp_path):
    (tmp_path / "before.json").write_text(json.dumps(report_of(traffic(38, 2), chunk_size=500)))
    arguments = "gate", write(tmp_path / "now.jsonl", traffic(20, 20)), "--allow-not-shown", "--baseline", "before.json"
    assert [cli(*arguments, *more).returncode for more in ([], ["--fail-if-worse"])] == [0, 1]


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [((38, 2), (20, 20), "worse"), ((20, 20), (38, 2), "better"), ((1, 0), (1, 0), "too few to tell")],
)
def test_two_prompts_get_a_verdict(first, second, verdict):
    report = report_of(traffic(*first, "p1") + traffic(*second, "p2"), chunk_size=500)
    assert f"p2 against p1: {verdict}" in terminal.render(report)
