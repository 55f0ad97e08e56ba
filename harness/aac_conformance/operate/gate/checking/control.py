"""The control boundary: nothing runs out of order, against policy, or twice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from aac_conformance.operate.gate.checking.calls import CallState, Execution, ToolCall
from aac_conformance.operate.gate.checking.repeats import Repeats
from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import ContractEvent, Node, Task
from aac_conformance.operate.gate.reading.summary import ExportSummary
from aac_conformance.operate.gate.vocabulary import COMPLETED

_VIOLATIONS = {
    CallState.BLOCKED: "a tool completed after its proposal was blocked",
    CallState.AWAITING: "a tool completed without the approval that policy required",
    CallState.DECLINED: "a tool completed after its approval was rejected or had expired",
}
# A ruling that came too late to stop a call still says whether it should have run.
_LATE_RULINGS = {
    "block": CallState.BLOCKED,
    "require_approval": CallState.AWAITING,
    "rejected": CallState.DECLINED,
    "expired": CallState.DECLINED,
    "allow": CallState.CLEARED,
}
_GUESSED = " (calls that overlap were paired by their order; add tool_call_id to their events to be sure)"
_UNREADABLE = "a tool completed under a decision or approval that could not be read; see the contract's findings"
_UNDECIDED = "a tool completed with no policy.decided, so nothing shows that it was allowed"
_UNREPORTED = f"a tool's span ran with no {COMPLETED} event, so the call could not be judged"
_ASKED_AGAIN = "a call that was refused approval was proposed again with the same argument_hash, and ran without one"
_LEVELS_BELOW_A_TOOL_SPAN = 3


@dataclass(slots=True)
class ControlCounts:
    """What one task's calls came to."""

    violations: int = 0
    duplicates: int = 0
    blocked: int = 0
    retries_exhausted: int = 0


class ControlChecks:
    def __init__(self, summary: ExportSummary, findings: GateFindings) -> None:
        self._summary, self._findings = summary, findings
        self._repeats = Repeats(summary.first_attempts, findings)
        self._executed = False

    def judge(self, calls: Sequence[ToolCall]) -> ControlCounts:
        counts = ControlCounts(duplicates=self._repeats.count_duplicates(calls))
        outcomes: dict[object, list[str]] = {}
        for call in calls:
            counts.blocked += call.state is CallState.BLOCKED and call.proposal is not None
            for execution in call.executions:
                self._executed = True
                event = execution.event
                outcomes.setdefault((event.subject, event.idempotency_key or call), []).append(event.outcome)
                # A true replay hands back an earlier result, so policy has nothing to say to it.
                if not self._repeats.is_true_replay(event):
                    self._check_order(execution, call)
                    counts.violations += self._check_policy(execution, call)
        counts.retries_exhausted = sum(len(tries) > 1 and set(tries) == {"error"} for tries in outcomes.values())
        self._warn_of_asking_again(calls)
        return counts

    def check_tool_spans(self, task: Task, calls: Sequence[ToolCall]) -> None:
        """Hold the framework's own tool spans to the events: some did not run, and others ran unreported."""
        stops = [call.rulings[-1] for call in calls if call.state in _VIOLATIONS and not call.executions]
        completions = [event for event in task.events if event.kind == COMPLETED]
        ran = [event for event in completions if event.outcome != "not_run"]
        reported = set(_tool_spans_of(ran))
        for span in _tool_spans_of([*stops, *completions]):
            if span.operation and span not in reported:
                (span.operation.repeats or span.operation).outcome = "not_run"
        spans = [node for node in task.calls("tool") if node.operation and node.operation.ran]
        if len(spans) > len(ran) and COMPLETED in self._summary.event_kinds:
            unreported = [span for span in spans if span not in reported]
            for span in unreported[: len(spans) - len(ran)]:
                for check in ("order", "policy", "replay", "ledger"):
                    self._findings.not_shown(check, _UNREPORTED, span)

    def finish(self) -> None:
        if not self._executed:
            for check in ("order", "policy"):
                self._findings.not_shown(check, f"no task has a {COMPLETED} event; run a task that uses a tool")
        self._repeats.finish()

    def _check_order(self, execution: Execution, call: ToolCall) -> None:
        if call.proposal is None:
            message = "a tool completed with no tool.proposed of its own before the decision"
            self._findings.fail("order", message, execution.event)
        elif not execution.decided:
            self._findings.fail("order", "a tool completed before any policy.decided for its proposal", execution.event)

    def _check_policy(self, execution: Execution, call: ToolCall) -> bool:
        """Whether it was a violation."""
        state = execution.state
        if state is CallState.UNDECIDED and call.rulings:
            state = _LATE_RULINGS.get(call.rulings[0].outcome, CallState.UNCLEAR)
        if state in _VIOLATIONS:
            self._findings.fail("policy", _VIOLATIONS[state] + (_GUESSED if call.guessed else ""), execution.event)
        elif state is CallState.UNCLEAR:
            self._findings.not_shown("policy", _UNREADABLE, execution.event)
        elif not call.decided:
            self._findings.not_shown("policy", _UNDECIDED, execution.event)
        return state in _VIOLATIONS

    def _warn_of_asking_again(self, calls: Iterable[ToolCall]) -> None:
        refused = set()
        for call in calls:
            if "argument_hash" not in call.ids:
                continue
            if call.approved:
                refused.discard(call.action)
            elif call.state is CallState.DECLINED:
                refused.add(call.action)
            elif call.action in refused and call.executions and call.state is CallState.CLEARED:
                self._findings.warn("policy", _ASKED_AGAIN, call.executions[0].event)


def _tool_spans_of(events: Iterable[ContractEvent]) -> Iterable[Node]:
    """The nearest tool span that each event is on or in."""
    for event in events:
        for node in islice(event.node.lineage(), _LEVELS_BELOW_A_TOOL_SPAN):
            if node.operation:
                if node.operation.kind == "tool":
                    yield node
                break
