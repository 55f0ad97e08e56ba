"""The gate's report as a page, in which a finding leads to the timeline of its task."""

from functools import partial

from aac_conformance.operate.gate import formatting
from aac_conformance.operate.gate.findings import CHECKS
from aac_conformance.operate.gate.problems import problems_in
from aac_conformance.operate.gate.report import GateReport, ReportedPlace
from aac_conformance.operate.gate.result import GateResult
from aac_conformance.operate.gate.timelines import Timeline
from aac_conformance.pages.rendering import render_page


def render(result: GateResult, report: GateReport) -> str:
    return render_page(
        "operate/gate/templates/gate.html",
        report=report,
        titles=CHECKS,
        formatting=formatting,
        problems=problems_in(report),
        troubled=result.failing.count,
        timelines=result.failing.timelines,
        timeline_of=partial(_timeline_of, result.failing.timelines),
    )


def _timeline_of(timelines: list[Timeline], place: ReportedPlace) -> int | None:
    """Its number on the page, if it is drawn. A task may span several traces, and a trace hold several tasks."""
    numbered = list(enumerate(timelines, 1))
    in_trace = {number for number, timeline in numbered if timeline.place.trace_id == place["trace_id"]}
    if not place["task"]:
        return min(in_trace) if len(in_trace) == 1 else None
    of_task = {number for number, timeline in numbered if timeline.place.task_id == place["task"]}
    return min(of_task & in_trace or of_task, default=None)
