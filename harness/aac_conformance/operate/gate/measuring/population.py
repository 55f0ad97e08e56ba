"""Measures each task. Step 6 asks that all metrics come from this one population."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from aac_conformance.operate.findings import Finding, Place
from aac_conformance.operate.gate.checking.control import ControlCounts
from aac_conformance.operate.gate.checking.pairing import ToolCall
from aac_conformance.operate.gate.findings import PLACES_KEPT, GateFindings
from aac_conformance.operate.gate.measuring.sums import CallTable, TaskCalls, TaskSums, calls_of
from aac_conformance.operate.gate.model import ContractEvent, ExportSummary, Node, Task
from aac_conformance.operate.gate.report import ReportedVersionSet
from aac_conformance.operate.gate.vocabulary import APPROVAL, PROPOSED, VALIDATED
from aac_conformance.traces.conventions import CALL_KINDS, RUN_KINDS, BlindSpot, Operation
from aac_conformance.traces.conventions.counting import TOKENS_WITHOUT_CALLS

_UNRECORDED = {
    "model": BlindSpot(("model_calls", "input_tokens", "output_tokens"), "one service's agents record no model calls"),
    "tool": BlindSpot(
        ("tool_calls", "tool_errors"), "one service's models ask for tools, and it records no tool calls"
    ),
}
_MAY_REPEAT = BlindSpot(
    ("input_tokens", "output_tokens"),
    "a run with no model span in it reports tokens, which model spans elsewhere may repeat",
)
_NO_SPAN_AROUND = BlindSpot(("tasks",), "some calls have no span around them, so one request may make several traces")
_LACKS_COST = "a task used a model but has no cost, while others have one; cost would cover fewer tasks than the rest"


class Segment(NamedTuple):
    """The values by which figures are split. A task may have used several prompts or models, or state none."""

    workflow_version: tuple[str, ...]
    prompt_version: tuple[str, ...]
    model: tuple[str, ...]
    risk_class: tuple[str, ...]
    input_class: tuple[str, ...]


class VersionSet(NamedTuple):
    """The versions under which some tasks ran and were judged."""

    workflow_version: str
    acceptance_version: str
    prompt_versions: tuple[str, ...]
    models: tuple[str, ...]

    def reported(self) -> ReportedVersionSet:
        return {
            "workflow_version": self.workflow_version,
            "acceptance_version": self.acceptance_version,
            "prompt_versions": list(self.prompt_versions),
            "models": list(self.models),
        }


class _ServiceEvidence(NamedTuple):
    recorded: set[str]  # The kinds of call that its tasks record.
    implied: set[str]  # The kinds that they must have made.
    segments: set[Segment]


class Population:
    def __init__(self, summary: ExportSummary, findings: GateFindings) -> None:
        self._summary, self._findings = summary, findings
        self.segments: defaultdict[Segment, TaskSums] = defaultdict(TaskSums)
        self.outside = CallTable()  # The calls that belong to no task.
        self.configurations: set[VersionSet] = set()
        self.tool_calls_not_run = 0  # Proposed, and then blocked, refused, or paused for good.
        self.tool_calls_resumed = 0
        self._has_timed_acceptance = False
        self._services: defaultdict[str, _ServiceEvidence] = defaultdict(lambda: _ServiceEvidence(set(), set(), set()))
        self._lacking_cost: list[Place] = []

    def add(self, task: Task, tool_calls: Sequence[ToolCall], counts: ControlCounts, failure_origin: str) -> None:
        calls = calls_of(task)
        heads = [node for node in task.nodes if node.task_span is node]
        runs = [node.operation for node in task.nodes if node.operation and _is_run(node.operation)]
        workflow, risk = _workflow_and_risk(task, heads, runs)
        input_class = (task.received and task.received.input_class) or max([one.input_class for one in heads] or [""])
        segment = Segment(_stated(workflow), calls.prompt_versions, calls.models, _stated(risk), _stated(input_class))
        sums = self.segments[segment]
        sums.starts.append(task.events[0].time_ns if task.events else task.nodes[0].start_ns)
        sums.upstream_failures += failure_origin == "upstream"
        sums.orchestration_failures += failure_origin == "orchestration"
        self._note_evidence(task, calls, segment)
        calls.add_to(sums.calls)
        if not task.id and not runs and _is_one_call(task.nodes[0]):
            sums.calls.add_blind_spot(_NO_SPAN_AROUND)
        sums.tasks += 1
        sums.failed_runs += sum(run.outcome == "error" for run in runs)
        if (milliseconds := _time_of(task, heads)) is not None:
            sums.task_times.append(milliseconds)
        if (cost := _cost_of(task)) is not None:
            sums.costs.append(cost)
        elif any(not call.failed for call in calls.by_kind.get("model", ())):
            sums.lacking_cost += 1
            if len(self._lacking_cost) < PLACES_KEPT:
                self._lacking_cost.append(task.first.location)
        if task.events:
            self._add_events(task, counts, sums)
        if task.validated and calls.models:
            self.configurations.add(VersionSet(workflow, task.validated.version, calls.prompt_versions, calls.models))
        self._count_stopped(task, tool_calls)

    def add_outside(self, outside: Task) -> None:
        calls_of(outside).add_to(self.outside)
        self._count_stopped(outside, [])

    def finish(self) -> None:
        self._mark_calls_with_no_spans()
        self._mark_tokens_that_may_repeat()
        if not self._has_timed_acceptance:
            self._findings.not_shown("metrics", f"no task that was received has a {VALIDATED} with the result accepted")
        if not any(sums.costs for sums in self.segments.values()):
            message = "no task has a cost; set cost on its operations, or total_cost on the task"
            self._findings.not_shown("metrics", message)
        elif lacking := sum(sums.lacking_cost for sums in self.segments.values()):
            self._findings.count(Finding("metrics", _LACKS_COST), self._lacking_cost, lacking)

    def _note_evidence(self, task: Task, calls: TaskCalls, segment: Segment) -> None:
        service = self._services[task.nodes[0].deployment[0] if task.nodes else ""]
        service.recorded.update(calls.by_kind)
        service.segments.add(segment)
        for operation in filter(None, [node.operation for node in task.nodes]):
            if operation.kind == "agent":
                service.implied.add("model")
            elif operation.kind == "tool":
                service.recorded.add("tool")
            elif operation.ended_in == "tool request":
                service.implied.add("tool")

    def _mark_calls_with_no_spans(self) -> None:
        """Marks a total as unknown if one service must have made such calls and recorded none, since the other
        services' calls are then only part of it.
        """
        outside = {kind for kind, _ in self.outside}
        for service in self._services.values():
            for kind in service.implied - service.recorded - outside:
                if self._summary.shows(kind):
                    for segment in service.segments:
                        self.segments[segment].calls.add_blind_spot(_UNRECORDED[kind])

    def _mark_tokens_that_may_repeat(self) -> None:
        """When the context is not passed on, a run's model spans end up beside it, or in traces of their own."""
        tables = [self.outside, *(sums.calls for sums in self.segments.values())]
        if any(
            kind == "model" and one.calls > one.without_tokens for table in tables for (kind, _), one in table.items()
        ):
            for table in tables:
                if TOKENS_WITHOUT_CALLS in table.blind_spots():
                    table.add_blind_spot(_MAY_REPEAT)

    def _add_events(self, task: Task, counts: ControlCounts, sums: TaskSums) -> None:
        self._has_timed_acceptance |= task.accepted and task.received is not None
        sums.accepted += task.accepted
        sums.blocked += counts.blocked
        sums.violations += counts.violations
        sums.duplicates += counts.duplicates
        sums.retries_exhausted += counts.retries_exhausted
        for event in task.events:
            sums.corrections += event.corrections
            if event.kind == APPROVAL and event.outcome != "pending":
                sums.approvals += 1
                if event.milliseconds is not None:
                    sums.approval_waits.append(event.milliseconds)

    def _count_stopped(self, task: Task, tool_calls: Sequence[ToolCall]) -> None:
        if PROPOSED in self._summary.event_kinds:
            self.tool_calls_not_run += sum(1 for call in tool_calls if call.proposal and not call.executions)
            return
        for call in filter(None, [node.operation for node in task.calls("tool")]):
            # A paused call counts as not run until a later span resumes it. One with no call id is not counted, since
            # its resumption could not be recognised.
            self.tool_calls_not_run += call.outcome == "not_run" or (call.outcome == "paused" and bool(call.call_id))
            self.tool_calls_not_run -= call.resumes
            self.tool_calls_resumed += call.resumes and call.ran


def _is_run(operation: Operation) -> bool:
    return operation.counted and operation.kind in RUN_KINDS


def _is_one_call(node: Node) -> bool:
    return node.operation is not None and node.operation.kind in CALL_KINDS and not node.operation.blind_spots


def _stated(label: str) -> tuple[str, ...]:
    return (label,) if label else ()


def _workflow_and_risk(task: Task, heads: list[Node], runs: list[Operation]) -> tuple[str, str]:
    if task.received:
        return task.received.version, task.received.risk_class
    versions = [head.workflow_version for head in heads] + [run.version for run in runs]
    return next(filter(None, versions), ""), max([head.risk_class for head in heads], default="")


def _time_of(task: Task, heads: list[Node]) -> float | None:
    """From received to validated. Without those events, from the start of its first span to the end of its last."""
    if task.received:
        return max(task.validated.time_ns - task.received.time_ns, 0) / 1e6 if task.validated else None
    if not heads:
        return None
    return max(max(head.end_ns for head in heads) - min(head.start_ns for head in heads), 0) / 1e6


def _cost_of(task: Task) -> float | None:
    """A stated total, else the sum of the parts."""
    items: list[Node | ContractEvent] = [*task.nodes, *task.events]
    totals = [item.total_cost for item in items if item.total_cost is not None]
    parts = [item.cost for item in items if item.cost is not None]
    task_span = task.received.node.task_span if task.received else None
    if task_span and task_span.task is task and task_span.cost is not None:
        totals.append(task_span.cost)
    if totals:
        return max(totals)
    return math.fsum(parts) if parts else None
