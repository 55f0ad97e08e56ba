"""The gate from start to end: the export is read, then each task is judged, then what holds across tasks."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from aac_conformance.ledger.valid_capsule import ValidCapsule
from aac_conformance.operate.gate.checking.capsules import Capsules, ExpectedCapsule, expected_of
from aac_conformance.operate.gate.checking.control import ControlChecks, ControlCounts
from aac_conformance.operate.gate.checking.failures import Failures
from aac_conformance.operate.gate.checking.names import NameCheck
from aac_conformance.operate.gate.checking.pairing import pair
from aac_conformance.operate.gate.checking.scenarios import Scenarios
from aac_conformance.operate.gate.checking.structure import Structure
from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.findings import CHECKS, GateFindings
from aac_conformance.operate.gate.labels import Labels
from aac_conformance.operate.gate.measuring.comparison import Baseline, check_comparison
from aac_conformance.operate.gate.measuring.population import Population
from aac_conformance.operate.gate.model import Location, Node, Task
from aac_conformance.operate.gate.reading.export import Export
from aac_conformance.operate.gate.reading.gaps import findings_of_gap
from aac_conformance.operate.gate.reading.summary import ExportSummary
from aac_conformance.operate.gate.reading.tasks import gather
from aac_conformance.operate.gate.result import GateResult
from aac_conformance.operate.gate.timelines import FailingTasks
from aac_conformance.support.progress import Progress


def gate(
    export: Export,
    config: GateConfig,
    capsules: Iterable[ValidCapsule] | None = None,
    baseline: Baseline | None = None,
) -> GateResult:
    """With no `capsules`, there is no ledger check."""
    judge = _Judge(export.summary, config, capsules)
    with Progress("spans judged") as progress, _collector_paused():
        for nodes in export.whole_groups():
            judge.add(nodes)
            progress.update(judge.spans)
    return judge.finish(baseline)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Each task is freed as soon as it is judged, so looking for garbage would only take time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Judge:
    def __init__(self, summary: ExportSummary, config: GateConfig, capsules: Iterable[ValidCapsule] | None) -> None:
        self.spans = 0
        self._summary, self._config = summary, config
        self._labels = Labels(summary.telltales)
        self._findings = findings = GateFindings(config.waivers, self._labels.attribute)
        self._names = NameCheck(config.max_names, findings)
        self._structure = Structure(summary, findings)
        self._control = ControlChecks(summary, findings)
        self._failures = Failures(config, findings)
        self._scenarios = Scenarios(findings)
        self._population = Population(summary, findings)
        self._capsules = None if capsules is None else Capsules(capsules, findings)
        self._failing = FailingTasks(summary, findings, self._labels)

    def add(self, nodes: list[Node]) -> None:
        """Some whole traces, which hold whole tasks."""
        spans, tasks, outside = gather(nodes, self._summary, self._findings)
        self.spans += len(spans)
        self._names.count(spans)
        self._structure.check_outside(outside)
        self._population.add_outside(outside)
        expected: list[ExpectedCapsule] = expected_of(outside, []) if self._capsules else []
        judged = [(task, *self._judge(task, expected)) for task in tasks]
        if self._capsules:
            self._capsules.check(expected)
        for task, counts, failure in judged:
            self._failing.consider(task, counts, failure)

    def finish(self, baseline: Baseline | None) -> GateResult:
        for part in (self._structure, self._control, self._failures, self._scenarios, self._population):
            part.finish()
        if self._capsules:
            self._capsules.finish()
        check_comparison(self._population.configurations, baseline, self._labels, self._findings)
        if not self.spans:
            for check in ("names", "privacy"):
                self._findings.not_shown(check, "the export has no spans")
        for gap in self._summary.gaps:
            for finding in findings_of_gap(gap):
                self._findings.count(finding, [Location(gap.file, gap.line)])
        checks = [check for check in CHECKS if self._capsules or check != "ledger"]
        return GateResult(
            spans=self.spans,
            checks=checks,
            findings=[group for group in self._findings.finish() if group.kind.check in checks],
            summary=self._summary,
            population=self._population,
            failures=self._failures,
            failing=self._failing,
            config=self._config,
            baseline=baseline,
            labels=self._labels,
        )

    def _judge(self, task: Task, expected: list[ExpectedCapsule]) -> tuple[ControlCounts, str]:
        """What the task's calls came to, and its first failure. The calls that need a Capsule go into `expected`."""
        calls, counts, failure = [], ControlCounts(), ""
        if task.events:
            calls = pair(task.events)
            counts, failure = self._control.judge(calls), self._failures.classify(task)
            self._scenarios.check(task)
        if self._summary.has_tool_events:
            self._control.check_tool_spans(task, calls)
        self._structure.check(task)
        self._names.check_task(task)
        self._population.add(task, calls, counts)
        if self._capsules:
            expected += expected_of(task, calls)
        return counts, failure
