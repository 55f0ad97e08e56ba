"""The gate from start to end: each task is judged, then what holds across tasks, and then the report is made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, cast

from aac_conformance import __version__
from aac_conformance.operate.findings import Finding, Group, Place
from aac_conformance.operate.gate import advice
from aac_conformance.operate.gate.checking.control import ControlChecks, ControlCounts
from aac_conformance.operate.gate.checking.failures import Failures
from aac_conformance.operate.gate.checking.names import NameCheck
from aac_conformance.operate.gate.checking.pairing import ToolCall, pair
from aac_conformance.operate.gate.checking.structure import Scenarios, Structure
from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.findings import CHECKS, CheckOutcome, GateFindings, is_loss, outcome_of
from aac_conformance.operate.gate.measuring import comparison, metrics
from aac_conformance.operate.gate.measuring.population import Population, Segment
from aac_conformance.operate.gate.measuring.sums import CallTable, added_up
from aac_conformance.operate.gate.model import ExportSummary, Node, Task
from aac_conformance.operate.gate.reading.export import Export
from aac_conformance.operate.gate.reading.tasks import gather
from aac_conformance.operate.gate.report import (
    FORMAT,
    GUIDANCE,
    Dimensions,
    GateReport,
    GateVerdict,
    Metrics,
    NextStep,
    ReportedGateFinding,
    ReportedPlace,
)
from aac_conformance.operate.gate.timelines import FailingTasks
from aac_conformance.operate.gate.vocabulary import CONTROLS, EVENTS, VALIDATED
from aac_conformance.support.progress import Progress
from aac_conformance.traces.conventions import Convention, built_in_conventions

if TYPE_CHECKING:
    from aac_conformance.operate.join import Join

_VERSIONS = ("workflow_version", "prompt_version", "model")


class GateResult(NamedTuple):
    """Every label in it is safe to show."""

    report: GateReport
    lets_through: bool
    failing: FailingTasks


def gate(
    export: Export, config: GateConfig, join: "Join | None" = None, baseline: comparison.Baseline | None = None
) -> GateResult:
    """`join` has the ledger's Capsules. Without it there is no ledger check."""
    judge = _Judge(export.summary, config, join, baseline)
    with Progress("spans judged") as progress, _gc_paused():
        for nodes in export.whole_groups():
            judge.add(nodes)
            progress.update(judge.spans)
    return judge.finish()


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Each task is freed as soon as it is judged, so looking for garbage would only take time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Judge:
    def __init__(
        self, summary: ExportSummary, config: GateConfig, join: "Join | None", baseline: comparison.Baseline | None
    ) -> None:
        self.spans = 0
        self._summary, self._config, self._baseline = summary, config, baseline
        self._findings = findings = GateFindings(config.waivers, summary.private_spellings)
        self._names = NameCheck(config.max_names, findings)
        self._structure = Structure(summary, findings)
        self._control = ControlChecks(summary, findings, config.required_fields)
        self._failures = Failures(config, findings)
        self._scenarios = Scenarios(findings)
        self._population = Population(summary, findings)
        self._failing = FailingTasks(summary, findings)
        self._capsules = None
        if join is not None:
            # For start-up time: the join loads the verifier.
            from aac_conformance.operate.gate.checking.capsules import Capsules

            self._capsules = Capsules(join, findings)
        unasked = {"ledger": join is None, "baseline": not config.fail_if_worse, "controls": config.attested is None}
        self._checks = [check for check in CHECKS if not unasked.get(check)]

    def add(self, nodes: list[Node]) -> None:
        """Some whole traces, which hold whole tasks."""
        spans, tasks, outside = gather(nodes, self._summary, self._findings)
        self.spans += len(spans)
        self._names.count(spans)
        self._structure.check_outside(outside)
        self._population.add_outside(outside)
        judged = [(task, *self._judge(task)) for task in tasks]
        if self._capsules:
            self._capsules.check([(outside, []), *((task, calls) for task, calls, _, _ in judged)])
        for task, _, counts, failure in judged:
            self._failing.consider(task, counts, failure)

    def _judge(self, task: Task) -> tuple[list[ToolCall], ControlCounts, str]:
        """The task's tool calls, their counts, and its first failure."""
        calls, counts, failure = [], ControlCounts(), ""
        if task.events:
            calls = pair(task.events)
            counts, failure = self._control.judge(calls), self._failures.classify(task)
            self._scenarios.check(task)
        if self._summary.has_tool_events:
            self._control.check_tool_spans(task, calls)
        self._structure.check(task)
        self._names.check_task(task)
        self._population.add(task, calls, counts, self._failures.origin_of(task, failure))
        return calls, counts, failure

    def finish(self) -> GateResult:
        summary, population, shown = self._summary, self._population, self._findings.shown
        for part in (self._structure, self._control, self._failures, self._scenarios, population):
            part.finish()
        coverage = self._capsules.finish() if self._capsules else None
        sums = added_up(population.segments.values())
        overall = metrics.dimensions(sums, summary)
        by = {split: metrics.split_by(split, population.segments, summary, shown) for split in Segment._fields}
        calls = CallTable()
        calls += sums.calls
        calls += population.outside
        groups = self._last_findings(overall)
        outcomes = {check: outcome_of(check, groups) for check in self._checks}
        stopping = [check for check in self._checks if self._stops_release(check, groups)]
        report: GateReport = {
            "format": FORMAT,
            "generator": f"aac-conformance {__version__}",
            "note": GUIDANCE,
            "verdict": _verdict(outcomes),
            "spans": self.spans,
            "tasks": sums.tasks,
            "accepted": sums.accepted if VALIDATED in summary.event_kinds else None,
            "executed_policy_violations": sums.violations if summary.has_tool_events else None,
            "duplicate_side_effects": sums.duplicates if summary.has_tool_events else None,
            "totals": metrics.totals(calls, summary),
            "unknown": metrics.why_unknown(calls),
            "conventions": [title for title, _ in summary.conventions.most_common()],
            "events": [kind for kind in EVENTS if kind in summary.event_kinds],
            "calls": {
                "by_model": metrics.calls_by_name("model", calls, shown),
                "by_tool": metrics.calls_by_name("tool", calls, shown),
                "model_calls_without_tokens": calls.total("model").without_tokens,
                "tool_calls_not_run": population.tool_calls_not_run,
                "tool_calls_resumed": population.tool_calls_resumed,
            },
            "ledger": coverage,
            "checks": outcomes,
            "excused": [check for check, outcome in outcomes.items() if outcome != "pass" and check not in stopping],
            "attested": {control: (self._config.attested or {}).get(control) or None for control in CONTROLS},
            "metrics": cast(Metrics, {**overall, "by": by}),
            "versions": {split: comparison.compare_versions(by[split]) for split in _VERSIONS},
            "failures": self._failures.counts(),
            "configurations": [one.reported() for one in comparison.as_shown(population.configurations, shown)],
            "baseline": self._baseline and comparison.compare(self._baseline, overall, by),
            "findings": [self._reported(group) for group in groups],
            "next": self._fix_for(groups, stopping, bool(sums.tasks))
            or advice.step_for_not_shown(self._wanted(outcomes), summary, calls.blind_spots()),
        }
        return GateResult(report, not stopping, self._failing)

    def _last_findings(self, overall: Dimensions) -> list[Group]:
        """Makes the checks on the export as a whole, and returns every finding."""
        findings, config = self._findings, self._config
        self._names.check_labels(self._summary.metric_labels)
        comparison.check_comparison(self._population.configurations, self._baseline, findings)
        if self._baseline and config.fail_if_worse:
            comparison.check_baseline(self._baseline, overall, config.fail_if_worse, findings)
        if missing := [control for control in CONTROLS if not (config.attested or {}).get(control)]:
            findings.not_shown("controls", f"[attested] says nothing of {', '.join(missing)}")
        if not self.spans:
            for check in ("names", "privacy"):
                findings.not_shown(check, "the export has no spans")
        for gap in self._summary.gaps:
            findings.count_gap(gap)
        return [group for group in findings.finish() if group.finding.check in self._checks]

    def _stops_release(self, check: str, groups: list[Group]) -> bool:
        if self._config.require and check not in self._config.require:
            return False
        unwaived = [group for group in groups if group.finding.check == check and not group.finding.waiver]
        # An export may lack a scenario for a good reason, but lost data is never excused.
        if any(is_loss(group.finding) for group in unwaived):
            return True
        outcome = outcome_of(check, unwaived)
        return outcome == "fail" or (outcome == "not-shown" and check not in self._config.may_be_not_shown)

    def _fix_for(self, groups: list[Group], stopping: list[str], has_tasks: bool) -> NextStep | None:
        """The step for one failing check: one that stops the release if any does, and a leak before the rest."""
        failing = [group.finding for group in groups if group.finding.outcome == "fail"]
        if not failing:
            return None
        check = min(failing, key=lambda finding: (finding.check not in stopping, finding.check != "privacy")).check
        frameworks = {one.title: one for one in (*built_in_conventions(), self._config.convention)}
        switches: dict[Finding, set[Convention | None]] = {}
        for finding, title in self._summary.switches:
            switches.setdefault(self._findings.as_reported(finding), set()).add(frameworks.get(title))
        of_check = [finding for finding in failing if finding.check == check]
        return advice.step_for_failure(of_check, switches, bool(self._summary.event_kinds), has_tasks)

    def _wanted(self, outcomes: dict[str, CheckOutcome]) -> list[str]:
        # A team that excuses every check (as for production traffic) should still be advised on all of them.
        excused = () if set(self._config.may_be_not_shown) == set(CHECKS) else self._config.may_be_not_shown
        return [check for check, outcome in outcomes.items() if outcome == "not-shown" and check not in excused]

    def _reported(self, group: Group) -> ReportedGateFinding:
        return {
            "check": group.finding.check,
            "level": group.finding.level,
            "message": group.finding.message,
            "attribute": group.finding.attribute or None,
            "count": group.count,
            "places": [self._place(place) for place in group.places],
            "waiver": group.finding.waiver or None,
        }

    def _place(self, at: Place) -> ReportedPlace:
        task = self._findings.shown(at.task_id) or None
        return {"file": at.file, "line": at.line, "trace_id": at.trace_id, "span_id": at.span_id, "task": task}


def _verdict(outcomes: dict[str, CheckOutcome]) -> GateVerdict:
    if "fail" in outcomes.values():
        return "fail"
    return "incomplete" if "not-shown" in outcomes.values() else "pass"
