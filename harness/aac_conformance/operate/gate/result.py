"""What the gate found, and its JSON report. Nothing in the report quotes the export but through `Labels`."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

from aac_conformance import __version__
from aac_conformance.operate.gate.advice import next_step
from aac_conformance.operate.gate.checking.failures import Failures
from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.findings import CHECKS, CheckOutcome, FindingGroup, outcome_of
from aac_conformance.operate.gate.labels import Labels
from aac_conformance.operate.gate.measuring import metrics
from aac_conformance.operate.gate.measuring.comparison import Baseline, as_shown, compare
from aac_conformance.operate.gate.measuring.population import Population, Segment
from aac_conformance.operate.gate.measuring.sums import CallTable, added_up
from aac_conformance.operate.gate.model import Location
from aac_conformance.operate.gate.reading.gaps import is_loss
from aac_conformance.operate.gate.reading.summary import ExportSummary
from aac_conformance.operate.gate.report import (
    FORMAT,
    GUIDANCE,
    Calls,
    Dimensions,
    FailureCount,
    GateReport,
    GateVerdict,
    Metrics,
    ReportedGateFinding,
    ReportedPlace,
)
from aac_conformance.operate.gate.timelines import FailingTasks
from aac_conformance.operate.gate.vocabulary import EVENTS, VALIDATED


@dataclass
class GateResult:
    spans: int
    checks: list[str]
    findings: list[FindingGroup]
    summary: ExportSummary
    population: Population
    failures: Failures
    failing: FailingTasks
    config: GateConfig
    baseline: Baseline | None
    labels: Labels

    @cached_property
    def outcomes(self) -> dict[str, CheckOutcome]:
        return {check: outcome_of(check, self.findings) for check in self.checks}

    @property
    def verdict(self) -> GateVerdict:
        """No configuration changes it."""
        if "fail" in self.outcomes.values():
            return "fail"
        return "incomplete" if "not-shown" in self.outcomes.values() else "pass"

    @property
    def lets_through(self) -> bool:
        return not any(map(self._stops_release, self.checks))

    def report(self) -> GateReport:
        sums = added_up(self.population.segments.values())
        overall, by = metrics.dimensions(sums, self.summary), self._segments()
        every_call = CallTable()
        every_call += sums.calls
        every_call += self.population.outside
        shows_control = self.summary.has_tool_events
        return {
            "format": FORMAT,
            "generator": f"aac-conformance {__version__}",
            "note": GUIDANCE,
            "verdict": self.verdict,
            "spans": self.spans,
            "tasks": sums.tasks,
            "accepted": sums.accepted if VALIDATED in self.summary.event_kinds else None,
            "executed_policy_violations": sums.violations if shows_control else None,
            "duplicate_side_effects": sums.duplicates if shows_control else None,
            "totals": metrics.totals(every_call, self.summary),
            "conventions": [title for title, _ in self.summary.conventions.most_common()],
            "events": [kind for kind in EVENTS if kind in self.summary.event_kinds],
            "calls": self._calls(every_call),
            "checks": self.outcomes,
            "excused": [check for check in self.checks if self._is_excused(check)],
            "metrics": cast(Metrics, {**overall, "by": by}),
            "failures": self._failures(),
            "configurations": [one.reported() for one in as_shown(self.population.configurations, self.labels)],
            "baseline": self.baseline and compare(self.baseline, overall, by),
            "findings": [self._finding(group) for group in self.findings],
            "next": next_step(self.summary, bool(sums.tasks), self._checks_to_unlock()),
        }

    def _stops_release(self, check: str) -> bool:
        if self.config.require and check not in self.config.require:
            return False
        unwaived = [group for group in self.findings if group.kind.check == check and not group.kind.waiver]
        # A scenario may be missing from an export. Data that was lost on the way is another matter.
        if any(is_loss(group.kind) for group in unwaived):
            return True
        outcome = outcome_of(check, unwaived)
        return outcome == "fail" or (outcome == "not-shown" and check not in self.config.may_be_not_shown)

    def _is_excused(self, check: str) -> bool:
        return self.outcomes[check] != "pass" and not self._stops_release(check)

    def _checks_to_unlock(self) -> list[str]:
        # Excusing them all is for production traffic, and does not say that none is wanted.
        excused = () if set(self.config.may_be_not_shown) == set(CHECKS) else self.config.may_be_not_shown
        return [check for check, outcome in self.outcomes.items() if outcome == "not-shown" and check not in excused]

    def _segments(self) -> dict[str, dict[str, Dimensions]]:
        by = {}
        for split in Segment._fields:
            parts = metrics.split_by(split, self.population.segments, self.labels.shown)
            by[split] = {label: metrics.dimensions(sums, self.summary) for label, sums in parts.items()}
        return by

    def _calls(self, calls: CallTable) -> Calls:
        return {
            "by_model": metrics.calls_by_name("model", calls, self.labels.shown),
            "by_tool": metrics.calls_by_name("tool", calls, self.labels.shown),
            "model_calls_without_tokens": calls.total("model").without_tokens,
            "tool_calls_not_run": self.population.tool_calls_not_run,
            "tool_calls_resumed": self.population.tool_calls_resumed,
        }

    def _finding(self, group: FindingGroup) -> ReportedGateFinding:
        return {
            "check": group.kind.check,
            "level": group.kind.severity,
            "message": group.kind.message,
            "attribute": group.kind.attribute or None,
            "count": group.count,
            "places": [self._place(place) for place in group.places],
            "waiver": group.kind.waiver or None,
        }

    def _place(self, at: Location) -> ReportedPlace:
        task = self.labels.shown(at.task_id) or None
        return {"file": at.file, "line": at.line, "trace_id": at.trace_id, "span_id": at.span_id, "task": task}

    def _failures(self) -> dict[str, FailureCount]:
        first, later = self.failures.first, self.failures.later
        return {
            code: {
                "tasks": first[code],
                "also_in": later[code],
                "owner": self.config.owners.get(code) or self.labels.shown(self.failures.owner_of(code)) or None,
            }
            for code in sorted({*first, *later}, key=lambda code: (-first[code], code))
        }
