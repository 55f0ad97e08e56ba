"""The timelines of the tasks that most need a look. Every label in them is safe to show."""

from bisect import insort
from collections import Counter
from collections.abc import Container
from operator import itemgetter
from typing import NamedTuple

from aac_conformance.operate.findings import Place
from aac_conformance.operate.gate.checking.control import ControlCounts
from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import ContractEvent, ExportSummary, Node, Task
from aac_conformance.operate.gate.vocabulary import VALIDATED

MAX_TIMELINES, MAX_ROWS = 200, 60

_SETBACKS = ("block", "rejected", "expired", "empty", "paused", "not_run")


class Row(NamedTuple):
    start_ns: int
    end_ns: int
    what: str
    detail: str
    tone: str
    faults: list[str]
    is_span: bool = False

    @property
    def at_ns(self) -> int:
        """A span is listed where it starts, and an event where its operation ends."""
        return self.start_ns if self.is_span else self.end_ns


class Timeline(NamedTuple):
    place: Place
    outcome: str
    faulty: bool
    rows: list[Row]
    common_faults: dict[str, int]  # Shown once above the rows, each with the number of rows that have it.
    left_out: int

    @property
    def start_ns(self) -> int:
        return self.rows[0].at_ns

    @property
    def length_ns(self) -> int:
        return max(max(row.end_ns for row in self.rows) - self.start_ns, 1)


class FailingTasks:
    """Tasks that have a fault, were not accepted or, where acceptance is unknown, had an error."""

    def __init__(self, summary: ExportSummary, findings: GateFindings) -> None:
        self.count = 0
        self._findings = findings
        self._shows_acceptance = VALIDATED in summary.event_kinds
        self._gravest: list[tuple[tuple[bool, ...], Timeline]] = []

    @property
    def timelines(self) -> list[Timeline]:
        return [timeline for _, timeline in self._gravest]

    def consider(self, task: Task, counts: ControlCounts, failure: str) -> None:
        has_error = any(map(_is_failed, task.nodes))
        went_wrong = not task.accepted if self._shows_acceptance else has_error
        faulty = any(map(_has_fault, task.events)) or any(map(_has_fault, task.nodes))
        if not went_wrong and not faulty:
            return
        self.count += 1
        rank = not (counts.violations or counts.duplicates), not (faulty and went_wrong), not faulty
        if len(self._gravest) < MAX_TIMELINES or rank < self._gravest[-1][0]:
            outcome = failure or self._outcome(task, has_error)
            insort(self._gravest, (rank, self._timeline(task, outcome, faulty)), key=itemgetter(0))
            del self._gravest[MAX_TIMELINES:]

    def _outcome(self, task: Task, has_error: bool) -> str:
        if self._shows_acceptance:
            return "accepted" if task.accepted else "not accepted"
        return "error" if has_error else "no error"

    def _timeline(self, task: Task, outcome: str, faulty: bool) -> Timeline:
        spans = [node for node in task.nodes if node.stage or _has_fault(node) or _is_counted(node)]
        items: list[Node | ContractEvent] = [*spans, *task.events] or [task.first]
        # In a long task, the failed calls and the faults must be among the rows that are kept.
        kept = set(sorted(items, key=lambda item: (not _is_failed(item), not _has_fault(item)))[:MAX_ROWS])
        rows = sorted((self._row(item) for item in items if item in kept), key=lambda row: (row.at_ns, row.is_span))
        times = Counter(fault for row in rows for fault in row.faults)
        common = {fault: count for fault, count in times.items() if count > 1}
        rows = [_without(row, common) for row in rows]
        place = task.first.location._replace(task_id=self._findings.shown(task.id))
        return Timeline(place, outcome, faulty, rows, common, len(items) - len(kept))

    def _row(self, item: Node | ContractEvent) -> Row:
        reported = [self._findings.as_reported(finding) for finding in item.findings if finding.level == "fail"]
        faults = list(dict.fromkeys(finding.message for finding in reported if not finding.waiver))
        if isinstance(item, ContractEvent):
            detail = self._detail(item.subject, item.outcome, item.failure)
            tone = _tone(item.outcome, item.failure)
            return Row(
                item.time_ns - int((item.milliseconds or 0) * 1e6), item.time_ns, item.kind, detail, tone, faults
            )
        what, detail, tone = f"stage: {item.stage}" if item.stage else f"span {item.span_id}", "", "skip"
        if item.operation and item.operation.counted:
            what, detail = item.operation.kind, self._detail(item.operation.name, item.operation.outcome)
            tone = _tone(item.operation.outcome)
        return Row(item.start_ns, max(item.start_ns, item.end_ns), what, detail, tone, faults, is_span=True)

    def _detail(self, name: str, *words: str) -> str:
        return " · ".join(filter(None, (self._findings.shown(name), *words)))


def _has_fault(item: Node | ContractEvent) -> bool:
    return bool(item.findings) and any(finding.level == "fail" for finding in item.findings)


def _is_failed(item: Node | ContractEvent) -> bool:
    call = item if isinstance(item, ContractEvent) else item.operation
    return call is not None and call.outcome == "error"


def _is_counted(node: Node) -> bool:
    return node.operation is not None and node.operation.counted


def _tone(outcome: str, failure: str = "") -> str:
    if outcome == "error":
        return "fail"
    return "warn" if failure or outcome in _SETBACKS else "pass"


def _without(row: Row, common_faults: Container[str]) -> Row:
    own = [fault for fault in row.faults if fault not in common_faults]
    return row._replace(faults=own, tone="fail" if own else row.tone)
