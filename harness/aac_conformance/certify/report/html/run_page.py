from collections.abc import Sequence
from typing import NamedTuple

from aac_conformance.certify.report import formatting
from aac_conformance.certify.report.causes.presenting import headline, shown_causes
from aac_conformance.certify.report.excerpts.panes import Place, excerpt_of
from aac_conformance.certify.report.html.cases import case_groups, evidence_of
from aac_conformance.certify.report.html.requirements import requirement_groups
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import CLAIMS
from aac_conformance.pages.readings import reading_of, shown_readings
from aac_conformance.pages.rendering import render_page


class InMatrix(NamedTuple):
    """What a matrix adds to the page of one of its participants."""

    name: str
    title: str
    address: str
    objections: Sequence[str]


def render(report: Report, matrix: InMatrix | None = None) -> str:
    causes = shown_causes(report)
    groups = case_groups(report, causes)
    return render_page(
        "certify/report/templates/run.html",
        report=report,
        matrix=matrix,
        name=matrix.name if matrix else formatting.name_of(report["implementation"]),
        causes=causes,
        headline=headline(causes),
        bugs_costing={claim: [n for n, cause in enumerate(causes, 1) if claim in cause.claims] for claim in CLAIMS},
        case_groups=groups,
        requirement_groups=requirement_groups(report, groups),
        readings=shown_readings(),
        meanings=CLAIMS,
        formatting=formatting,
        evidence_of=evidence_of,
        excerpt_of=excerpt_of,
        reading_of=reading_of,
        Place=Place,
    )
