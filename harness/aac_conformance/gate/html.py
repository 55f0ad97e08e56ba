"""The gate's report as a page, with a timeline of each failing task."""

import heapq
from typing import Any, NamedTuple

from aac_conformance.gate import formatting
from aac_conformance.gate.checks import CHECKS
from aac_conformance.gate.metrics import Measured
from aac_conformance.gate.model import Node, Record, Task
from aac_conformance.gate.result import Report, Result
from aac_conformance.report.page import render_page

MAX_TIMELINES, MAX_ROWS = 200, 60

_IN_SEGMENTS = ("accepted_rate", "executed_policy_violations", "tool_errors", "interventions_per_accepted")
_SETBACKS = ("block", "error", "rejected", "expired", "empty")


class Row(NamedTuple):
    start_ns: int
    end_ns: int
    what: str
    detail: str
    tone: str
    faults: tuple[str, ...]
    is_span: bool = False

    @property
    def at_ns(self) -> int:
        """A span is listed where it starts, and an event where its operation ends."""
        return self.start_ns if self.is_span else self.end_ns


def render(result: Result, report: Report) -> str:
    failing = [one for one in result.population if not one.task.accepted or _has_faults(one.task)]
    worst = heapq.nsmallest(MAX_TIMELINES, failing, key=_urgency)
    columns = (*_IN_SEGMENTS, "task_p95_ms", "cost_per_accepted")
    return render_page(
        "gate/templates/gate.html",
        report=report,
        titles=CHECKS,
        formatting=formatting,
        columns=[metric for metric in formatting.HEADLINE if metric.name in columns],
        failing=len(failing),
        timelines=[_timeline(one, result) for one in worst],
    )


def _has_faults(task: Task) -> bool:
    return any(record.faults for record in task.records) or any(node.faults for node in task.nodes)


def _urgency(one: Measured) -> tuple[bool, bool]:
    return not (one.tally.violations or one.tally.duplicates), not _has_faults(one.task)


def _timeline(one: Measured, result: Result) -> dict[str, Any]:
    task = one.task
    spans = [node for node in task.nodes if node.stage or node.faults]
    everything: list[Node | Record] = [*spans, *task.records]
    # In a long task, the faults must be among the rows that are kept.
    kept = set(sorted(everything, key=lambda item: not item.faults)[:MAX_ROWS])
    rows = [_row(item, result) for item in everything if item in kept] or [_row(task.place, result)]
    rows.sort(key=lambda row: (row.at_ns, row.is_span))
    start = rows[0].at_ns
    return {
        "place": result.place(task.place),
        "failure": one.failure or ("accepted" if task.accepted else "not accepted"),
        "faulty": _has_faults(task),
        "rows": rows,
        "left_out": len(everything) - len(kept),
        "start_ns": start,
        "length_ns": max(max(row.end_ns for row in rows) - start, 1),
    }


def _row(item: Node | Record, result: Result) -> Row:
    if isinstance(item, Node):
        what = f"stage: {item.stage}" if item.stage else f"span {item.span_id}"
        return Row(item.start_ns, max(item.start_ns, item.end_ns), what, "", "skip", item.faults, is_span=True)
    detail = " · ".join(filter(None, (result.labels.shown(item.subject), item.outcome, item.failure)))
    tone = "fail" if item.faults else "warn" if item.outcome in _SETBACKS or item.failure else "pass"
    return Row(item.time_ns - int((item.milliseconds or 0) * 1e6), item.time_ns, item.kind, detail, tone, item.faults)
