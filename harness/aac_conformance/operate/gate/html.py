"""The gate's report as a page, in which a finding leads to the timeline of its task."""

from functools import partial

from aac_conformance.operate import rendering
from aac_conformance.operate.findings import Place
from aac_conformance.operate.gate import formatting
from aac_conformance.operate.gate.findings import CHECKS
from aac_conformance.operate.gate.measuring.comparison import ENOUGH_TO_TELL
from aac_conformance.operate.gate.run import GateResult
from aac_conformance.operate.gate.timelines import Timeline
from aac_conformance.operate.gate.vocabulary import CONTROLS
from aac_conformance.pages.rendering import render_page


def render(result: GateResult) -> str:
    return render_page(
        "operate/gate/templates/gate.html",
        report=result.report,
        titles=CHECKS,
        controls=CONTROLS,
        enough_to_tell=ENOUGH_TO_TELL,
        formatting=formatting,
        rendering=rendering,
        failing=result.failing,
        link_of=partial(_link_to_timeline, result.failing.timelines),
    )


def _link_to_timeline(timelines: list[Timeline], place: Place) -> tuple[str, str] | None:
    """None if it is not drawn. A task may span several traces, and a trace may hold several tasks."""
    numbered = list(enumerate(timelines, 1))
    in_trace = {number for number, timeline in numbered if timeline.place.trace_id == place.trace_id}
    if place.task_id:
        of_task = {number for number, timeline in numbered if timeline.place.task_id == place.task_id}
        number = min(of_task & in_trace or of_task, default=None)
    else:
        number = min(in_trace) if len(in_trace) == 1 else None
    return (f"#task-{number}", "timeline") if number else None
