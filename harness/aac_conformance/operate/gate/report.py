"""The members of the JSON report. schemas/gate-report.schema.json says what each means."""

from typing import Literal, TypedDict

from aac_conformance.operate.gate.findings import CheckOutcome
from aac_conformance.operate.gate.model import Severity

FORMAT = 1
GUIDANCE = "The gate is guidance on telemetry. It is no part of the draft, and touches no conformance claim."

Figures = dict[str, float | None]
Dimensions = dict[str, Figures]
GateVerdict = Literal["pass", "fail", "incomplete"]


class Totals(TypedDict):
    model_calls: int | None
    tool_calls: int | None
    tool_errors: int | None
    input_tokens: int | None
    output_tokens: int | None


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


class ReportedVersionSet(TypedDict):
    workflow_version: str
    acceptance_version: str
    prompt_versions: list[str]
    models: list[str]


class Change(TypedDict):
    before: float | None
    now: float | None
    change: float | None


class BaselineChanges(TypedDict):
    file: str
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
    level: Severity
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
    totals: Totals
    conventions: list[str]
    events: list[str]
    calls: Calls
    checks: dict[str, CheckOutcome]
    excused: list[str]
    metrics: Metrics
    failures: dict[str, FailureCount]
    configurations: list[ReportedVersionSet]
    baseline: BaselineChanges | None
    findings: list[ReportedGateFinding]
    next: NextStep | None
