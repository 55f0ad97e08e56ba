"""Whether each executed or blocked tool call has a valid Capsule of its own in the ledgers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from aac_conformance.audit.join import span_key
from aac_conformance.gate.calls import Call, Standing
from aac_conformance.gate.checks import Findings
from aac_conformance.gate.model import Node, Record
from aac_conformance.ledger.reading import Batch, read_ledger
from aac_conformance.ledger.records import BADLY_SIGNED, BLOCK_REFUSED, OK, check_batch
from aac_conformance.support.workers import Workers, default_jobs

_ADVICE = "seal one with its span's ids, or set aac.capsule_id on the span"


class Capsules:
    def __init__(self, ledgers: Sequence[Path]) -> None:
        self._unused: set[str] = set()
        self._by_span: defaultdict[str, list[str]] = defaultdict(list)
        batches = (batch for ledger in ledgers for batch in read_ledger(ledger))
        with Workers(default_jobs()) as workers:
            results = workers.map(partial(check_batch, joining=True), batches, Batch.size)
            for _, checked in results:
                for row, _, ids in checked.handles:
                    capsule_id, marks = checked.rows.ids[row], checked.rows.marks[row]
                    if capsule_id and marks & (OK | BADLY_SIGNED) == OK:
                        self._unused.add(capsule_id)
                        for trace_id, span_id in () if marks & BLOCK_REFUSED else ids:
                            self._by_span[span_key(trace_id, span_id)].append(capsule_id)

    def check(self, calls: list[Call], findings: Findings) -> None:
        """`calls` are those that `needs_capsule` picks."""
        if not calls:
            findings.not_shown("ledger", "no task has an executed or blocked tool call")
        # The surest matches go first, so that no call takes a Capsule that is plainly another's.
        calls = [call for call in calls if not any(self._take(record.node) for record in _endings(call))]
        calls = [call for call in calls if not any(map(self._take, _spans_around(call)))]
        for call in calls:
            claims = [holder.capsule_id for holders in (_records(call), _spans_around(call)) for holder in holders]
            if not any(map(self._use, claims)):
                kind = "an executed" if call.executions else "a blocked"
                findings.add("ledger", f"{kind} call has no valid Capsule in the ledger; {_ADVICE}", _endings(call)[0])

    def _take(self, node: Node) -> bool:
        candidates = self._by_span.get(span_key(node.trace_id, node.span_id))
        while candidates:
            if self._use(candidates.pop()):
                return True
        return False

    def _use(self, capsule_id: str) -> bool:
        found = capsule_id in self._unused
        self._unused.discard(capsule_id)
        return found


def needs_capsule(call: Call) -> bool:
    return bool(call.executions) or (call.standing is Standing.BLOCKED and call.proposal is not None)


def _endings(call: Call) -> list[Record]:
    """A failed attempt's Capsule does not stand for the attempt that took effect."""
    attempts = [execution.record for execution in call.executions]
    return [record for record in attempts if record.outcome == "success"] or attempts or call.rulings[-1:]


def _records(call: Call) -> list[Record]:
    return [*_endings(call), *call.rulings, *filter(None, [call.proposal])]


def _spans_around(call: Call) -> Iterator[Node]:
    records = _records(call)
    yield from (record.node for record in records)
    yield from (record.node.parent for record in records if record.is_span and record.node.parent)
