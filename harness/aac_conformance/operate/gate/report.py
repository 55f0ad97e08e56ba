"""The members of the JSON report. schemas/gate-report.schema.json says what each means."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from aac_conformance.operate.findings import Level
from aac_conformance.operate.gate.findings import CheckOutcome

FORMAT = 1
GUIDANCE = "The gate is guidance on telemetry. It is no part of the draft, and touches no conformance claim."

DIMENSIONS = ("quality", "policy", "reliability", "intervention", "latency", "cost")
NOT_STATED, THE_REST = "(none)", "(others)"  # Labels of segments.

# Counts grow with the traffic, so each is compared as a share: the count, and what it is a share of.
SHARES = {
    "accepted_rate": ("accepted", "tasks"),
    "tool_errors": ("tool_errors", "tool_completions"),
    "model_errors": ("model_errors", "model_calls"),
    **{
        name: (name, "tasks")
        for name in (
            *("failed_runs", "upstream_failures", "orchestration_failures"),
            *("executed_policy_violations", "retries_exhausted", "duplicate_side_effects"),
        )
    },
}
# A report has no variance for these figures, so no significance test is possible. A change counts if it exceeds this
# fraction of the earlier value.
MARGINS = {
    **dict.fromkeys(("task_p50_ms", "task_p95_ms"), 0.2),
    **dict.fromkeys(("tokens_per_task", "tokens_per_accepted", "cost_per_accepted", "interventions_per_accepted"), 0.1),
}
COMPARED = (*SHARES, *MARGINS)

Figures = dict[str, float | None]
Dimensions = dict[str, Figures]
GateVerdict = Literal["pass", "fail", "incomplete"]
TrendVerdict = Literal["better", "worse", "unchanged", "no clear change", "too few to tell"]


def flattened(dimensions: Mapping[str, Any]) -> Figures:
    return {name: value for dimension in DIMENSIONS for name, value in dimensions[dimension].items()}


class Calls(TypedDict):
    by_model: dict[str, Figures]
    by_tool: dict[str, Figures]
    model_calls_without_tokens: int
    tool_calls_not_run: int
    tool_calls_resumed: int


class Metrics(TypedDict):
    quality: Figures
    policy: Figures
    reliability: Figures
    intervention: Figures
    latency: Figures
    cost: Figures
    by: dict[str, dict[str, Dimensions]]


class FailureCount(TypedDict):
    tasks: int
    also_in: int
    owner: str | None
    origin: str | None


class ReportedVersionSet(TypedDict):
    workflow_version: str
    acceptance_version: str
    prompt_versions: list[str]
    models: list[str]


class Change(TypedDict):
    before: float | None
    now: float | None
    change: float | None


class Trend(TypedDict):
    before: float
    now: float
    verdict: TrendVerdict


class VersionComparison(TypedDict):
    against: str
    trends: dict[str, Trend]


class LedgerCoverage(TypedDict):
    contemporaneous: int
    backfilled: int
    none: int


class BaselineChanges(TypedDict):
    file: str
    trends: dict[str, Trend]
    changes: dict[str, Change]
    by: dict[str, dict[str, dict[str, Change]]]


class ReportedPlace(TypedDict):
    file: str
    line: int
    trace_id: str
    span_id: str
    task: str | None


class ReportedGateFinding(TypedDict):
    check: str
    level: Level
    message: str
    attribute: str | None
    count: int
    places: list[ReportedPlace]
    waiver: str | None


class NextStep(TypedDict):
    title: str
    language: str
    snippet: str
    unlocks: list[str]


class GateReport(TypedDict):
    format: int
    generator: str
    note: str
    verdict: GateVerdict
    spans: int
    tasks: int
    accepted: int | None
    executed_policy_violations: int | None
    duplicate_side_effects: int | None
    totals: Figures
    unknown: dict[str, str]
    conventions: list[str]
    events: list[str]
    calls: Calls
    ledger: LedgerCoverage | None
    checks: dict[str, CheckOutcome]
    excused: list[str]
    attested: dict[str, str | None]
    metrics: Metrics
    versions: dict[str, dict[str, VersionComparison]]
    failures: dict[str, FailureCount]
    configurations: list[ReportedVersionSet]
    baseline: BaselineChanges | None
    findings: list[ReportedGateFinding]
    next: NextStep | None
