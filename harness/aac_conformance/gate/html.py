"""The gate's report as a page, with a timeline of each failing task."""

from aac_conformance.gate import formatting
from aac_conformance.gate.findings import CHECKS
from aac_conformance.gate.problems import problems_in
from aac_conformance.gate.report import GateReport
from aac_conformance.gate.result import GateResult
from aac_conformance.report.page import render_page


def render(result: GateResult, report: GateReport) -> str:
    return render_page(
        "gate/templates/gate.html",
        report=report,
        titles=CHECKS,
        formatting=formatting,
        problems=problems_in(report),
        failing=result.failing.count,
        timelines=result.failing.timelines,
    )
