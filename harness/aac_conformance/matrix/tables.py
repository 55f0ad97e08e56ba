"""The matrix in words: for the terminal, for Markdown, and for the cells of the site."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aac_conformance.matrix.matrix import Matrix
from aac_conformance.report import formatting
from aac_conformance.report.markdown import escaped, table
from aac_conformance.report.verdict import CLAIMS
from aac_conformance.support.text import as_text, plural


def summary(matrix: Matrix, out: Path) -> str:
    lines = [f"{row['name']:<40} {_standing(row)}" for row in matrix["implementations"]]
    disputed = sum(crossing["outcome"] != "pass" for crossing in matrix["crossings"])
    pairs, readings = plural(len(matrix["crossings"]), "pair"), plural(len(matrix["disagreements"]), "requirement")
    return as_text(
        [
            *lines,
            "",
            f"{pairs} crossed, {disputed} with disputes. Lawful answers differ on {readings}.",
            f"Open {out / 'index.html'}",
        ]
    )


def _standing(row: dict[str, Any]) -> str:
    suite = f"another suite, {formatting.suite_of(row['suite'])}" if row["other_suite"] else ""
    doubt = f"not borne out: {row['objections'][0]}" if row["objections"] else ""
    return "; ".join(filter(None, (row["verdict"] or "broken", suite, doubt, " ".join(row["error"].split()))))


def _cell(crossing: dict[str, Any] | None) -> str:
    if not crossing:
        return "not run"
    return formatting.disputes_of(crossing) or f"all {crossing['capsules'] + crossing['envelopes']:,} accepted"


def lookups(matrix: Matrix) -> dict[str, Any]:
    return {
        "matrix": matrix,
        "rows": {row["key"]: row for row in matrix["implementations"]},
        "reporting": [row for row in matrix["implementations"] if row["verdict"]],
        "crossings": {(crossing["producer"], crossing["verifier"]): crossing for crossing in matrix["crossings"]},
        "differing": [r for r in matrix["requirements"] if set(r["outcomes"].values()) - {"pass", "skip"}],
        "claims": CLAIMS,
        "formatting": formatting,
        "cell": _cell,
    }


def markdown(matrix: Matrix) -> Iterator[str]:
    context = lookups(matrix)
    rows, reporting = context["rows"], context["reporting"]
    yield from (f"# {escaped(matrix['title'])}", "", "## Claims", "")
    claims = ([row["name"], _standing(row), *(_claim(row, claim) for claim in CLAIMS)] for row in rows.values())
    yield from table(["Implementation", "Verdict", *CLAIMS], claims)
    yield from ("## Producers by verifiers", "")
    yield from table(
        ["Producer", *(rows[verifier]["name"] for verifier in matrix["verifiers"])],
        (
            [rows[producer]["name"], *(_cell(context["crossings"].get((producer, v))) for v in matrix["verifiers"])]
            for producer in matrix["producers"]
        ),
    )
    yield from ("## Where lawful answers differ", "")
    yield from table(
        ["Reading", "Requirement", "Cases", "Not the preferred answer"],
        (
            [r["reading"], r["requirement"], len(r["cases"]), ", ".join(rows[key]["name"] for key in r["dissenters"])]
            for r in matrix["disagreements"]
        ),
    )
    yield from ("## Requirements that someone missed", "")
    yield from table(
        ["Requirement", "Level", *(row["name"] for row in reporting)],
        (
            [r["id"], formatting.level_of(r), *(r["outcomes"].get(row["key"], "") for row in reporting)]
            for r in context["differing"]
        ),
    )
    yield f"Each row is a report of its own. {formatting.SELF_CERTIFICATION}"


def _claim(row: dict[str, Any], claim: str) -> str:
    outcome, note = row["claims"].get(claim, ""), row["claim_notes"].get(claim)
    return f"{outcome} ({note})" if note and outcome != "not-claimed" else outcome
