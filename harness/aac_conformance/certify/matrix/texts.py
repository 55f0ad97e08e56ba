"""The matrix for a terminal, and as Markdown."""

from collections.abc import Iterator
from pathlib import Path

from aac_conformance.certify.matrix.lineup import Participant
from aac_conformance.certify.matrix.records import Matrix, Pairing, Row
from aac_conformance.certify.matrix.wording import (
    MatrixView,
    claim_outcome,
    remarks,
    standing,
)
from aac_conformance.certify.report.formatting import faults_in, what_was_sent, why_neither_is_at_fault
from aac_conformance.certify.report.markdown import escaped, table
from aac_conformance.support.text import as_text, plural


def summary(matrix: Matrix, participants: list[Participant], out: Path) -> str:
    """The matrix for the terminal. Unlike the published files, it gives each participant's error in full."""
    view = MatrixView(matrix)
    lines = []
    for row, participant in zip(matrix["implementations"], participants, strict=True):
        lines.append(f"{row['name']:<40} {_standing(row)}")
        earned = [claim for claim in view.claims if claim_outcome(row, claim) == "pass"]
        lines += [f"    {claim}: {_claim(row, claim)}" for claim in earned if claim in row["claim_notes"]]
        if participant.error != row["error"]:
            lines += [f"    {line}" for line in participant.error.splitlines()]
    disputed = sum(pairing["outcome"] != "pass" for pairing in matrix["crossings"])
    pairs, divided = plural(len(matrix["crossings"]), "pair"), plural(len(matrix["disagreements"]), "requirement")
    lines += ["", f"{pairs} cross-checked, {disputed} with disputes. Lawful answers differ on {divided}."]
    return as_text([*lines, *view.closing_lines(), f"Open {out / 'index.html'}"])


def markdown(matrix: Matrix) -> str:
    view = MatrixView(matrix)
    lines = [
        *(f"# {escaped(matrix['title'])}", "", *map(escaped, view.what_was_tested()), ""),
        *("## Claims", "", *_claims(view)),
        *("## Producers by verifiers", "", *_pairings(view)),
        *("## Where lawful answers differ", "", *_disagreements(view)),
        *("## Requirements that someone missed", "", *_missed(view)),
        *map(escaped, view.closing_lines()),
    ]
    return "\n".join(lines) + "\n"


def _standing(row: Row) -> str:
    return "; ".join([standing(row), *remarks(row)])


def _claim(row: Row, claim: str) -> str:
    outcome, note = claim_outcome(row, claim), row["claim_notes"].get(claim)
    return f"{outcome} (scope of the test: {note})" if note and outcome != "not-claimed" else outcome


def _claims(view: MatrixView) -> Iterator[str]:
    rows = (
        [row["name"], _standing(row), *(_claim(row, claim) for claim in view.claims), row["source"]]
        for row in view.rows.values()
    )
    return table(["Implementation", "Verdict", *view.claims, "Source"], rows)


def _pairings(view: MatrixView) -> Iterator[str]:
    verifiers = view.matrix["verifiers"]
    rows = (
        [view.rows[producer]["name"], *(_pairing(view.pairings.get((producer, verifier))) for verifier in verifiers)]
        for producer in view.matrix["producers"]
    )
    yield from table(["Producer", *(view.rows[verifier]["name"] for verifier in verifiers)], rows)
    for requirement in view.open_disputes:
        yield from (escaped(f"Neither's fault: {why_neither_is_at_fault(requirement)}"), "")


def _pairing(pairing: Pairing | None) -> str:
    if not pairing:
        return "not checked"
    return f"{', '.join(faults_in(pairing).values()) or 'all accepted'} ({what_was_sent(pairing)})"


def _disagreements(view: MatrixView) -> Iterator[str]:
    rows = []
    for divided in view.matrix["disagreements"]:
        dissenters = ", ".join(view.rows[key]["name"] for key in divided["dissenters"])
        rows.append([divided["reading"], divided["requirement"], len(divided["cases"]), dissenters])
    return table(["Reading", "Requirement", "Cases", "Warned"], rows)


def _missed(view: MatrixView) -> Iterator[str]:
    for _, _, line in view.sweeping_bugs():
        yield from (escaped(line), "")
    rows = (
        [requirement["id"], requirement["level"], *(view.outcome(row, requirement) for row in view.reporting)]
        for requirement in view.missed
    )
    yield from table(["Requirement", "Level", *(row["name"] for row in view.reporting)], rows)
