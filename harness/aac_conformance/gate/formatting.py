"""The words and number forms that the terminal and the page share."""

from typing import Any, NamedTuple

from aac_conformance.gate.result import Report
from aac_conformance.support.text import plural

MISSING = "-"


class Metric(NamedTuple):
    dimension: str
    name: str
    title: str
    better: int = -1  # The sign of a change for the better; 0 where neither is.


HEADLINE = (
    Metric("quality", "accepted_rate", "Accepted", 1),
    Metric("policy", "blocked_proposals", "Blocked proposals", 0),
    Metric("policy", "executed_policy_violations", "Executed violations"),
    Metric("reliability", "tool_errors", "Tool errors"),
    Metric("reliability", "retries_exhausted", "Retries exhausted"),
    Metric("reliability", "duplicate_side_effects", "Duplicate side effects"),
    Metric("intervention", "interventions_per_accepted", "Interventions per accepted"),
    Metric("latency", "task_p50_ms", "Task time, p50"),
    Metric("latency", "task_p95_ms", "Task time, p95"),
    Metric("latency", "approval_wait_p95_ms", "Approval wait, p95"),
    Metric("cost", "cost_per_accepted", "Cost per accepted"),
    Metric("cost", "tokens_per_accepted", "Tokens per accepted"),
)


def figure(name: str, value: float | None) -> str:
    if value is None:
        return MISSING
    if name.endswith("_rate"):
        return f"{value:.1%}"
    if name.endswith("_ms"):
        return duration(value)
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def duration(milliseconds: float) -> str:
    for unit, size, least in (("h", 3_600_000, 2), ("min", 60_000, 2), ("s", 1000, 1)):
        if milliseconds >= size * least:
            return f"{milliseconds / size:,.1f} {unit}"
    return f"{milliseconds:.0f} ms" if milliseconds >= 10 else f"{milliseconds:.2g} ms"


def trend(changes: dict[str, Any] | None, metric: Metric) -> tuple[str, str]:
    """How a figure stands to the baseline's, and the tone for that."""
    if not changes:
        return "", ""
    compared = changes[metric.name]
    if compared["change"] == 0:
        return "unchanged", "skip"
    was, direction = f"was {figure(metric.name, compared['before'])}", (compared["change"] or 0) * metric.better
    return (f"{was}, better", "pass") if direction > 0 else (f"{was}, worse", "fail") if direction else (was, "skip")


def sentence(finding: dict[str, Any]) -> str:
    return f"{finding['attribute']}: {finding['message']}" if finding["attribute"] else str(finding["message"])


def whereabouts(place: dict[str, Any]) -> str:
    return f"{place['file']}:{place['line']}, span {place['span_id']}" + (
        f", task {place['task']}" if place["task"] else ""
    )


def reason(report: Report) -> str:
    outcomes = list(report["checks"].values())
    counts = {
        "failed": outcomes.count("fail"),
        "not shown": outcomes.count("not-shown"),
        "passed": outcomes.count("pass"),
    }
    said = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    excused = f" ({len(report['excused'])} not required)" if report["excused"] else ""
    return f"of {plural(len(outcomes), 'check')}, {said}{excused}"
