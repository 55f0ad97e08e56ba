"""The reports compared requirement by requirement: their outcomes, and where their lawful answers differ."""

from collections import Counter, defaultdict

from aac_conformance.certify.matrix.records import Disagreement, DividedCase, RequirementRow
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import base_of
from aac_conformance.certify.run.twins import with_twin_considered
from aac_conformance.certify.suite.records import Problem, Result, Vector
from aac_conformance.certify.suite.vectors import bundled_vectors, for_base
from aac_conformance.pages.readings import reading_of


def requirement_rows(reports: dict[str, Report]) -> list[RequirementRow]:
    """Those that some run could test."""
    vectors = bundled_vectors()
    rows: dict[str, RequirementRow] = {}
    for key, report in reports.items():
        inconclusive = _inconclusive(report, vectors)
        attestation = report.get("attestation")
        answers = {given["requirement"]: given["answer"] for given in attestation["answers"]} if attestation else {}
        for stated in report["requirements"]:
            name, outcome = stated["id"], stated["outcome"]
            if name not in rows:
                level, roles, text = stated["level"], stated["roles"], stated["text"]
                rows[name] = RequirementRow(
                    id=name, level=level, roles=roles, text=text, outcomes={}, inconclusive={}, attested={}
                )
            row = rows[name]
            row["outcomes"][key] = "skip" if outcome == "pass" and inconclusive[name] else outcome
            if inconclusive[name]:
                row["inconclusive"][key] = inconclusive[name]
            if outcome == "attest" and name in answers:
                row["attested"][key] = answers[name]
    return [row for row in rows.values() if set(row["outcomes"].values()) != {"attest"}]


def disagreements(reports: dict[str, Report]) -> list[Disagreement]:
    """Every warning of every report, beside the answers of the others."""
    results = {key: {result["vector"]: result for result in report["results"]} for key, report in reports.items()}
    texts = {row["id"]: row["text"] for report in reports.values() for row in report["requirements"]}
    warnings: dict[str, dict[str, dict[str, Problem]]] = defaultdict(lambda: defaultdict(dict))
    for key, report in reports.items():
        for result in report["results"]:
            for problem in result.get("problems", ()):
                if problem["level"] != "must":
                    warnings[problem["requirement"]][result["vector"]].setdefault(key, problem)
    return [
        Disagreement(
            requirement=name,
            reading=reading_of(name),
            text=text,
            dissenters=[key for key in reports if any(key in warned for warned in warnings[name].values())],
            cases=[_divided_case(vector, warned, results) for vector, warned in warnings[name].items()],
        )
        for name, text in texts.items()
        if name in warnings
    ]


def _inconclusive(report: Report, vectors: list[Vector]) -> Counter[str]:
    """By requirement. It is worked out again, since a report of release 1.0 counts such a refusal as a pass."""
    asked = {vector["id"]: vector for vector in for_base(vectors, base_of(report["implementation"]))}
    results = {result["vector"]: result for result in report["results"]}
    counts: Counter[str] = Counter()
    for name, result in results.items():
        if name in asked and "checked" in result:
            result = with_twin_considered(result, asked[name], results.get(asked[name].get("twin", "")))
        counts[result["requirement"]] += result.get("skipped") == "inconclusive"
    return counts


def _divided_case(vector: str, warned: dict[str, Problem], results: dict[str, dict[str, Result]]) -> DividedCase:
    first = next(iter(warned.values()))
    answers = {}
    for key, theirs in results.items():
        if key in warned:
            answers[key] = warned[key]["got"]
        elif vector in theirs and _answered_as_preferred(theirs[vector], first["requirement"]):
            answers[key] = first["expected"]
    return DividedCase(
        vector=vector, level=first["level"], shows=first["message"], preferred=first["expected"], answers=answers
    )


def _answered_as_preferred(result: Result, requirement: str) -> bool:
    """Not if it took no position, as a verifier that does not know the block takes none on it."""
    return result["outcome"] in ("pass", "warn") and requirement in result.get("checked", ())
