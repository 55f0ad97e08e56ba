"""The checks on tool calls: nothing runs out of order, against policy, or twice."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from aac_conformance.operate.gate.checking.pairing import CallState, Execution, ToolCall
from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import Attempt, ContractEvent, ExportSummary, Node, Task
from aac_conformance.operate.gate.vocabulary import COMPLETED

_VIOLATIONS = {
    CallState.BLOCKED: "a tool completed after its proposal was blocked",
    CallState.AWAITING: "a tool completed without the approval that policy required",
    CallState.DECLINED: "a tool completed after its approval was rejected or had expired",
}
# A decision or approval that came after the tool ran still says whether it should have run.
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
_FIELD_PURPOSES = {
    "tool_version": "which says which version of the tool's contract was in force",
    "target_scope": "which says how much it could change, such as one_order or all_accounts",
    "external_reference": "which is the other system's own id for what was done",
    "role": "which says who approved it",
}

_DUPLICATE = "a tool succeeded again with the same idempotency_key, and was not marked with replay = true"
_NEW_KEY = "a side effect was repeated in one task with the same argument_hash, under a new idempotency_key"
_NO_KEY = "a tool whose action_class is not read succeeded with no idempotency_key, so a repeat may be hidden"
_NO_REPLAY = "no call was replayed; retry one after its side effect, with the same key and replay = true"


@dataclass(slots=True)
class ControlCounts:
    """The counts over one task's tool calls."""

    violations: int = 0
    duplicates: int = 0
    blocked: int = 0
    retries_exhausted: int = 0


class ControlChecks:
    def __init__(self, summary: ExportSummary, findings: GateFindings, required_fields: Container[str]) -> None:
        self._summary, self._findings, self._required_fields = summary, findings, required_fields
        self._repeats = Repeats(summary.first_attempts, findings)
        self._executed = False

    def judge(self, calls: Sequence[ToolCall]) -> ControlCounts:
        counts = ControlCounts(duplicates=self._repeats.count_duplicates(calls))
        outcomes: dict[object, list[str]] = {}
        for call in calls:
            counts.blocked += call.state is CallState.BLOCKED and call.proposal is not None
            if call.executions:
                self._check_optional_fields(call)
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
        """Compares the framework's tool spans with the contract's events.

        A span whose call was stopped is marked as not run, and a span that ran with no completion event is reported as
        not shown.
        """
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

    def _check_optional_fields(self, call: ToolCall) -> None:
        """The guide asks for these beyond each event's minimum. Any of the call's events may hold them."""
        events = [*filter(None, [call.proposal]), *call.rulings, *(one.event for one in call.executions)]
        wanted = {"tool_version": "a tool call"}
        if call.proposal and call.proposal.action_class in ("destructive", "financial"):
            asked = {
                "target_scope": True,
                "external_reference": any(one.event.outcome == "success" for one in call.executions),
                "role": call.approved,
            }
            wanted |= {name: f"a {call.proposal.action_class} call" for name, applies in asked.items() if applies}
        for name, which in wanted.items():
            if not any(name in event.stated for event in events):
                report = self._findings.fail if name in self._required_fields else self._findings.warn
                report("contract", f"{which} has no {name}, {_FIELD_PURPOSES[name]}", events[-1])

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
    """The tool span that holds each event, directly or a few levels up."""
    for event in events:
        for node in islice(event.node.lineage(), _LEVELS_BELOW_A_TOOL_SPAN):
            if node.operation:
                if node.operation.kind == "tool":
                    yield node
                break


class Repeats:
    """Step 3: a retry is marked as a replay, and no side effect repeats. Idempotency keys hold across tasks."""

    def __init__(self, first_attempts: Mapping[tuple[str, str, str], Attempt], findings: GateFindings) -> None:
        self._first_attempts, self._findings = first_attempts, findings
        self._succeeded: set[tuple[str, str]] = set()
        self._is_shown = False

    def count_duplicates(self, calls: Iterable[ToolCall]) -> int:
        """Judge the calls of one task."""
        duplicates = 0
        first_keys: dict[tuple[str, str | None], str] = {}
        for call in calls:
            has_effect = not (call.proposal and call.proposal.action_class == "read")
            for execution in call.executions:
                event = execution.event
                if not event.outcome:
                    message = "a tool's status could not be read, so a repeat may be hidden"
                    self._findings.not_shown("replay", message, event)
                elif event.outcome == "replayed" and event.idempotency_key:
                    self._check_replay(event)
                elif event.outcome == "success" and event.idempotency_key:
                    duplicates += self._check_success(event)
                    first_key = first_keys.setdefault(call.action, event.idempotency_key)
                    if has_effect and "argument_hash" in call.ids and first_key != event.idempotency_key:
                        self._findings.warn("replay", _NEW_KEY, event)
                elif event.outcome == "success" and has_effect:
                    self._findings.not_shown("replay", _NO_KEY, event)
        return duplicates

    def is_true_replay(self, event: ContractEvent) -> bool:
        return event.outcome == "replayed" and self._first_time(event, "success") <= event.time_ns

    def finish(self) -> None:
        if not self._is_shown:
            self._findings.not_shown("replay", _NO_REPLAY)

    def _check_success(self, event: ContractEvent) -> bool:
        """Whether it repeats a side effect. Tasks come in any order, so the earlier call may not be judged yet."""
        key = event.subject, event.idempotency_key
        first = self._first_attempts[event.subject, event.idempotency_key, "success"]
        is_later = first.time_ns < event.time_ns and first.span_id != event.node.span_id
        if is_later or key in self._succeeded or self._first_time(event, "replayed") < event.time_ns:
            self._findings.fail("replay", _DUPLICATE, event)
            self._is_shown = True
            return True
        self._succeeded.add(key)
        return False

    def _check_replay(self, event: ContractEvent) -> None:
        first_try = min(self._first_time(event, "success"), self._first_time(event, "error"))
        if first_try <= event.time_ns:
            self._is_shown = True
        else:
            self._findings.warn(
                "replay", "a replay has an idempotency_key that no earlier call in the export has", event
            )

    def _first_time(self, event: ContractEvent, outcome: str) -> float:
        attempt = self._first_attempts.get((event.subject, event.idempotency_key, outcome))
        return attempt.time_ns if attempt else math.inf
