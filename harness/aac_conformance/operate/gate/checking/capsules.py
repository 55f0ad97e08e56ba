"""Whether each executed or blocked tool call has a valid Capsule of its own, which says what happened to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from aac_conformance.ledger.span_ids import span_key
from aac_conformance.ledger.valid_capsule import ValidCapsule
from aac_conformance.operate.gate.checking.calls import CallState, ToolCall
from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import ContractEvent, Node, Task
from aac_conformance.profile.class1 import NEVER_DISPATCH
from aac_conformance.traces.conventions import Operation

_ADVICE = "seal one with its span's ids, or set aac.capsule_id on the span; `audit` says why one is not valid"
_VERDICTS_OF_RUNNING = ("executed", "errored", "timeout")


class ExpectedCapsule(NamedTuple):
    """A call that must have a Capsule, and the places where one may be tied to it."""

    ran: bool
    at: Node | ContractEvent
    own_spans: list[Node]
    near_spans: list[Node]
    capsule_ids: list[str]


class Capsules:
    def __init__(self, capsules: Iterable[ValidCapsule], findings: GateFindings) -> None:
        self._findings = findings
        self._unused = {capsule.capsule_id: capsule for capsule in capsules}
        # The ids of each span's Capsules, under whether they can stand for a call that ran or for one that did not.
        self._by_span: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
        for capsule in sorted(self._unused.values(), key=lambda capsule: bool(capsule.verdict_class)):
            for ran in (True, False):
                if _agrees(capsule, ran):
                    for key in capsule.span_keys:
                        self._by_span[key, ran].append(capsule.capsule_id)
        self._any_expected = False

    def check(self, expected: Sequence[ExpectedCapsule]) -> None:
        self._any_expected |= bool(expected)
        # The surest matches go first, so that no call takes a Capsule that is plainly another's.
        expected = [call for call in expected if not self._take(call, self._ids_on(call.own_spans, call.ran))]
        expected = [call for call in expected if not self._take(call, self._ids_on(call.near_spans, call.ran))]
        for call in expected:
            if not self._take(call, call.capsule_ids):
                self._findings.fail("ledger", self._what_is_wrong(call), call.at)

    def finish(self) -> None:
        if not self._any_expected:
            self._findings.not_shown("ledger", "no task has an executed or blocked tool call")

    def _ids_on(self, spans: Iterable[Node], ran: bool) -> Iterator[str]:
        """Each id that it gives is taken out of the index, so that a span's many calls take linear time."""
        for span in spans:
            ids = self._by_span.get((span_key(span.trace_id, span.span_id), ran))
            while ids:
                yield ids.pop()

    def _take(self, call: ExpectedCapsule, capsule_ids: Iterable[str]) -> bool:
        for capsule_id in capsule_ids:
            capsule = self._unused.get(capsule_id)
            if capsule and _agrees(capsule, call.ran):
                del self._unused[capsule_id]
                if not call.ran and capsule.effect_status == "dispatched":
                    message = "a blocked call's Capsule has no verdict, and an effect that says dispatched"
                    self._findings.warn("ledger", message, call.at)
                return True
        return False

    def _what_is_wrong(self, call: ExpectedCapsule) -> str:
        others = chain(call.capsule_ids, self._ids_on([*call.own_spans, *call.near_spans], not call.ran))
        if any(capsule_id in self._unused for capsule_id in others):
            if call.ran:
                return "an executed call's Capsule says that it did not run"
            return "a blocked call's Capsule says that it ran"
        return f"{'an executed' if call.ran else 'a blocked'} call has no valid Capsule in the ledger; {_ADVICE}"


def expected_of(task: Task, calls: Sequence[ToolCall]) -> list[ExpectedCapsule]:
    """Going by the contract's events or, where none says that a tool ran, by the framework's tool spans."""
    expected = [
        _expected_for(call) for call in calls if call.executions or (call.state is CallState.BLOCKED and call.proposal)
    ]
    if any(call.executions for call in calls):
        return expected
    spans_of: defaultdict[Operation, list[Node]] = defaultdict(list)
    for node in task.nodes:
        if node.operation and node.operation.kind == "tool":
            spans_of[node.operation.repeats or node.operation].append(node)
    for operation, spans in spans_of.items():
        if operation.counted and operation.ran:
            expected.append(ExpectedCapsule(True, spans[0], spans, [], [span.capsule_id for span in spans]))
    return expected


def _expected_for(call: ToolCall) -> ExpectedCapsule:
    attempts = [execution.event for execution in call.executions]
    # A failed attempt's Capsule does not stand for the attempt that took effect.
    endings = [event for event in attempts if event.outcome == "success"] or attempts or call.rulings[-1:]
    events = [*endings, *call.rulings, *filter(None, [call.proposal])]
    near = [event.node for event in events]
    near += [event.node.parent for event in events if event.is_span and event.node.parent]
    stated = [event.capsule_id for event in events] + [span.capsule_id for span in near]
    return ExpectedCapsule(bool(attempts), endings[0], [event.node for event in endings], near, stated)


def _agrees(capsule: ValidCapsule, ran: bool) -> bool:
    if ran:
        return capsule.verdict_class not in (*NEVER_DISPATCH, "epoch_control") and capsule.effect_status != "planned"
    return capsule.verdict_class not in _VERDICTS_OF_RUNNING and capsule.effect_status in ("", "planned", "dispatched")
