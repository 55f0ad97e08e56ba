"""The matrix as a static site, with its JSON and Markdown."""

import json
from functools import partial
from pathlib import Path

from aac_conformance.certify.matrix import wording
from aac_conformance.certify.matrix.building import build_matrix
from aac_conformance.certify.matrix.lineup import Lineup, Participant, keyed
from aac_conformance.certify.matrix.records import NO_WARNING, Matrix
from aac_conformance.certify.matrix.running import run_participants
from aac_conformance.certify.matrix.texts import markdown
from aac_conformance.certify.matrix.working_group import draft_issues, implementation_status
from aac_conformance.certify.report import formatting, html
from aac_conformance.certify.report import json as report_json
from aac_conformance.certify.report.excerpts import Excerpt, Place, excerpt_of
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import CLAIMS
from aac_conformance.pages.readings import shown_readings
from aac_conformance.pages.rendering import render_page
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.output_folder import check_folder, write_folder

STATUS_FILE, ISSUES_FILE = "implementation-status.md", "draft-issues.md"


def build_site(lineup: Lineup, seed: int, out: Path) -> Matrix:
    check_folder(out, ("index.html", "readings.html", "matrix.json", "matrix.md", STATUS_FILE, ISSUES_FILE))
    run_participants(lineup.participants, seed)
    if not any(participant.report for participant in lineup.participants):
        reasons = "".join(f"\n{one.name}: {one.error or 'it brings only a ledger'}" for one in lineup.participants)
        raise CannotRun(f"no participant gave a report:{reasons}")
    participants = keyed(lineup.participants)
    matrix = build_matrix(lineup.title, participants)
    write_folder(out, site_files(matrix, participants))
    return matrix


def site_files(matrix: Matrix, participants: dict[str, Participant]) -> dict[str, str]:
    view = wording.MatrixView(matrix)
    reports = {key: participant.report for key, participant in participants.items() if participant.report}
    files = {"matrix.json": json.dumps(matrix) + "\n", "matrix.md": markdown(matrix)}
    files[STATUS_FILE], files[ISSUES_FILE] = implementation_status(view), draft_issues(view, reports)
    for key, report in reports.items():
        row = view.rows[key]
        place = html.InMatrix(row["name"], matrix["title"], "../index.html", row["objections"])
        # The prefix keeps a participant from taking a name that Windows reserves.
        files[f"reports/report-{key}.json"] = report_json.render(report)
        files[f"reports/report-{key}.html"] = html.render(report, place)
    render = partial(
        render_page,
        matrix=matrix,
        view=view,
        rows=view.rows,
        wording=wording,
        formatting=formatting,
        excerpt_of=excerpt_of,
        Place=Place,
        NO_WARNING=NO_WARNING,
    )
    for verifier in matrix["verifiers"]:
        files[f"verifier-{verifier}.html"] = render("certify/matrix/templates/verifier.html", verifier=verifier)
    readings = shown_readings()
    files["readings.html"] = render(
        "certify/matrix/templates/readings.html", readings=readings, inputs=_warned_inputs(reports)
    )
    files["index.html"] = render("certify/matrix/templates/index.html", readings=readings, meanings=CLAIMS)
    return files


def _warned_inputs(reports: dict[str, Report]) -> dict[tuple[str, str], Excerpt]:
    """For each vector and requirement that drew a warning, the first warned participant's request and reply."""
    inputs = {}
    for report in reports.values():
        for result in report["results"]:
            for problem in result.get("problems", ()):
                case = result["vector"], problem["requirement"]
                if problem["level"] != "must" and case not in inputs:
                    place = Place(problem["path"], problem["source"], problem["expected"])
                    inputs[case] = excerpt_of(result["request"], result["reply"], [place])
    return inputs
