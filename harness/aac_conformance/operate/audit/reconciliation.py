"""The calls in the export against the Capsules: which calls have none, and which did not run as a Capsule says."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from aac_conformance.operate.audit.handles import NO_ID, SAYS_CONFIRMED, SAYS_EXECUTED
from aac_conformance.operate.audit.join import Join
from aac_conformance.operate.audit.survey import IS_CALL, MAY_NOT_HAVE_RUN, SEALED_KINDS
from aac_conformance.operate.audit.tables import CapsuleTable, Mask, SpanTable, rows_among
from aac_conformance.profile.findings import Finding
from aac_conformance.traces.conventions import Operation, count_once

_DID_NOT_RUN = "though its span shows a call that was only deferred or was refused"
_EXECUTED = Finding("BASE-TRUE-TO-ACTION", "/disposition/verdict_class", f"says executed, {_DID_NOT_RUN}")
_CONFIRMED = Finding("BASE-TRUE-TO-ACTION", "/effect/status", f"says confirmed, {_DID_NOT_RUN}")


class _Node(NamedTuple):
    row: int
    parent: int
    operation: Operation | None


class Reconciliation:
    def __init__(self, capsules: CapsuleTable, spans: SpanTable, join: Join) -> None:
        self._capsules, self._spans, self._join = capsules, spans, join
        self._unsealed = {kind: np.zeros(len(spans.keys), np.bool_) for kind in SEALED_KINDS}
        self._did_not_run = np.zeros(len(spans.keys), np.bool_)
        for trace in self._doubtful_traces():
            self._judge(trace)

    @property
    def spans_without_capsule(self) -> int:
        return sum(int(mask.sum()) for mask in self._unsealed.values())

    def span_findings(self) -> Iterator[tuple[Finding, Mask]]:
        for kind, mask in self._unsealed.items():
            yield Finding("BASE-EVERY-VERDICT", "", f"is a {kind} call's span, and no Capsule joins it"), mask

    def capsule_findings(self) -> Iterator[tuple[Finding, Mask]]:
        did_not_run, _ = rows_among(self._join.span_key, self._spans.keys[self._did_not_run])
        says = self._capsules.flags & (SAYS_EXECUTED | SAYS_CONFIRMED)
        yield _EXECUTED, did_not_run & (says & SAYS_EXECUTED != 0)
        yield _CONFIRMED, did_not_run & (says == SAYS_CONFIRMED)

    def _doubtful_traces(self) -> Iterator[dict[int, _Node]]:
        """Each by span id. A trace is given as soon as its last span is met, so that few are in memory at once."""
        spans, join = self._spans, self._join
        claims_to_have_run = join.trace[self._capsules.flags & (SAYS_EXECUTED | SAYS_CONFIRMED) != 0]
        is_doubtful = (spans.flags & IS_CALL != 0) & ~join.has_capsule
        is_doubtful |= (spans.flags & MAY_NOT_HAVE_RUN != 0) & rows_among(spans.traces, claims_to_have_run)[0]
        is_wanted, _ = rows_among(spans.traces, spans.traces[is_doubtful])
        if not is_wanted.any():
            return
        is_last = np.zeros(len(spans.keys), np.bool_)
        is_last[::-1][np.unique(spans.traces[::-1], return_index=True)[1]] = True
        unfinished: defaultdict[int, dict[int, _Node]] = defaultdict(dict)
        first_rows = accumulate((chunk.spans for chunk in spans.operations), initial=0)
        for chunk, first_row in zip(spans.operations, first_rows, strict=False):
            rows = first_row + np.flatnonzero(is_wanted[first_row : first_row + chunk.spans])
            operations = chunk.unpacked() if len(rows) else []
            columns = (rows, spans.traces[rows], spans.spans[rows], spans.parents[rows], is_last[rows])
            for row, trace, span, parent, ends_trace in zip(*(column.tolist() for column in columns), strict=True):
                unfinished[trace].setdefault(span, _Node(row, parent, operations[row - first_row]))
                if ends_trace:
                    yield unfinished.pop(trace)

    def _judge(self, trace: dict[int, _Node]) -> None:
        operations = {span: node.operation for span, node in trace.items() if node.operation}
        count_once(operations, {span: None if node.parent == NO_ID else node.parent for span, node in trace.items()})
        calls = {trace[span].row: call for span, call in operations.items() if call.kind in SEALED_KINDS}
        # A Capsule may be sealed for any of the spans that record one call.
        sealed = {_counted(call) for row, call in calls.items() if self._join.has_capsule[row]}
        for row, call in calls.items():
            self._unsealed[call.kind][row] = call.counted and call not in sealed
            self._did_not_run[row] = not _counted(call).ran


def _counted(call: Operation) -> Operation:
    while call.repeats:
        call = call.repeats
    return call
