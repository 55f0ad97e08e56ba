"""The matrix as a static site, with its JSON and Markdown."""

import json
from pathlib import Path

from aac_conformance.matrix.event import hold
from aac_conformance.matrix.matrix import Matrix, build_matrix, keyed
from aac_conformance.matrix.participants import Event
from aac_conformance.matrix.tables import lookups, markdown
from aac_conformance.report import html
from aac_conformance.report.excerpts import excerpts
from aac_conformance.report.formats import write_report
from aac_conformance.report.page import render_page
from aac_conformance.suite.selection import load_vectors
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_writable, write_atomically


def build_site(event: Event, seed: int, out: Path) -> Matrix:
    check_writable(out / "index.html")
    hold(event.participants, seed)
    if not any(participant.report for participant in event.participants):
        reasons = "".join(f"\n{participant.name}: {participant.error}" for participant in event.participants)
        raise CannotRun(f"no participant gave a report:{reasons}")
    participants = keyed(event.participants)
    matrix = build_matrix(event, participants)
    for key, participant in participants.items():
        if participant.report:
            # The prefix keeps a participant from taking a name that Windows reserves.
            write_report(participant.report, {"json": out / "reports" / f"report-{key}.json"})
            write_atomically(
                out / "reports" / f"report-{key}.html", html.render(participant.report, back="../index.html")
            )
    context = lookups(matrix)
    for verifier in matrix["verifiers"]:
        page = render_page("matrix/templates/crossings.html", verifier=verifier, excerpts=excerpts, **context)
        write_atomically(out / f"verifier-{verifier}.html", page)
    disputed = {case["vector"] for reading in matrix["disagreements"] for case in reading["cases"]}
    vectors = {vector["id"]: vector for vector in load_vectors() if vector["id"] in disputed}
    page = render_page("matrix/templates/readings.html", vectors=vectors, excerpts=excerpts, **context)
    write_atomically(out / "readings.html", page)
    write_atomically(out / "matrix.json", json.dumps(matrix) + "\n")
    write_atomically(out / "matrix.md", "\n".join(markdown(matrix)) + "\n")
    write_atomically(out / "index.html", render_page("matrix/templates/index.html", **context))
    return matrix
