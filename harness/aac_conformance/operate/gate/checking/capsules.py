"""Whether each executed or blocked tool call has a valid Capsule of its own, which says what happened to it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from aac_conformance.operate.gate.checking.pairing import CallState, ToolCall
from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import ContractEvent, Node, Task
from aac_conformance.operate.gate.report import LedgerCoverage
from aac_conformance.operate.join import Call, Join, Match, id_number, span_key
from aac_conformance.traces.conventions import Operation

_ADVICE = "seal one with its span's ids, or set aac.capsule_id on the span; `audit` says why one is not valid"
_BACKFILLED = "a call has only a backfilled Capsule, which was made later from its span and not when the call happened"


class _Expected(NamedTuple):
    call: Call
    at: Node | ContractEvent


class Capsules:
    def __init__(self, join: Join, findings: GateFindings) -> None:
        self._join, self._findings = join, findings
        self._counts: Counter[str] = Counter()

    def check(self, tasks: Sequence[tuple[Task, Sequence[ToolCall]]]) -> None:
        """Give all the tasks of a trace at once, so that no call takes a Capsule that fits another better."""
        expected = [one for task, calls in tasks for one in _expected_of(task, calls)]
        for (call, at), match in zip(expected, self._join.match([one.call for one in expected]), strict=True):
            self._counts[self._judge(call, at, match)] += 1

    def finish(self) -> LedgerCoverage:
        if not self._counts:
            self._findings.not_shown("ledger", "no task has an executed or blocked tool call")
        counts = self._counts
        return {
            "contemporaneous": counts["contemporaneous"],
            "backfilled": counts["backfilled"],
            "none": counts["none"],
        }

    def _judge(self, call: Call, at: Node | ContractEvent, match: Match | None) -> str:
        which = "an executed call" if call.ran else "a blocked call"
        if match is None:
            self._findings.fail("ledger", f"{which} has no valid Capsule in the ledger; {_ADVICE}", at)
            return "none"
        if not match.agrees:
            self._findings.fail("ledger", f"{which}'s Capsule says that it {'did not run' if call.ran else 'ran'}", at)
            return "none"
        if not call.ran and match.capsule.effect_status == "dispatched":
            self._findings.warn("ledger", f"{which}'s Capsule has no verdict, and an effect that says dispatched", at)
        if match.capsule.is_backfilled:
            self._findings.warn("ledger", _BACKFILLED, at)
            return "backfilled"
        return "contemporaneous"


def _expected_of(task: Task, calls: Sequence[ToolCall]) -> list[_Expected]:
    """The calls that should have a Capsule.

    They come from the contract's events and, if no event says that a tool ran, also from the framework's tool spans.
    """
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
            expected.append(_Expected(_call(True, spans, [], [span.capsule_id for span in spans]), spans[0]))
    return expected


def _expected_for(call: ToolCall) -> _Expected:
    attempts = [execution.event for execution in call.executions]
    # A failed attempt's Capsule does not stand for the attempt that took effect.
    endings = [event for event in attempts if event.outcome == "success"] or attempts or call.rulings[-1:]
    events = [*endings, *call.rulings, *filter(None, [call.proposal])]
    near = [event.node for event in events]
    near += [event.node.parent for event in events if event.is_span and event.node.parent]
    stated = [event.capsule_id for event in events] + [span.capsule_id for span in near]
    return _Expected(_call(bool(attempts), [event.node for event in endings], near, stated), endings[0])


def _call(ran: bool, own: list[Node], near: list[Node], capsule_ids: list[str]) -> Call:
    own_keys, near_keys = ([span_key(span.trace_id, span.span_id) for span in spans] for spans in (own, near))
    return Call(ran, own_keys, near_keys, [id_number(one) for one in capsule_ids if one])
