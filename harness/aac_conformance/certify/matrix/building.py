"""Builds the matrix from the participants' reports."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import cast

from aac_conformance.certify.matrix.lineup import Participant
from aac_conformance.certify.matrix.records import (
    FORMAT,
    NO_WARNING,
    Bug,
    Disagreement,
    DividedCase,
    Matrix,
    Pairing,
    RequirementRow,
    Row,
)
from aac_conformance.certify.report.attestation import about_in
from aac_conformance.certify.report.causes.presenting import shown_causes
from aac_conformance.certify.report.certificates import age_of_suite
from aac_conformance.certify.report.consistency import objections
from aac_conformance.certify.report.formatting import BLAME, attester, name_of
from aac_conformance.certify.report.records import CrossCheck, Report
from aac_conformance.certify.report.verdict import OPS_OF_CLAIM, base_of, count_refusals, ran_whole
from aac_conformance.certify.run.cross_check import capsules_digest
from aac_conformance.certify.run.loop import with_twin_considered
from aac_conformance.certify.suite.records import Problem, Result, Vector
from aac_conformance.certify.suite.vectors import bundled_vectors, for_base, suite_digest
from aac_conformance.pages.readings import reading_of

_REQUIREMENTS_OF_A_SWEEPING_BUG = 5


def build_matrix(title: str, participants: dict[str, Participant]) -> Matrix:
    reports = {key: participant.report for key, participant in participants.items() if participant.report}
    producers = {key: participant for key, participant in participants.items() if participant.capsules}
    rows = [_row(key, participant) for key, participant in participants.items()]
    names = Counter(row["name"] for row in rows)
    for row in rows:
        if names[row["name"]] > 1:
            row["name"] += f" ({row['key']})"
    return Matrix(
        format=FORMAT,
        title=title,
        suite_digest=suite_digest(),
        implementations=rows,
        requirements=_requirement_rows(reports),
        producers=list(producers),
        verifiers=[key for key, participant in participants.items() if participant.verifies],
        crossings=list(_pairings(producers, reports)),
        disagreements=_disagreements(reports),
    )


def has_failed(matrix: Matrix) -> bool:
    return any(
        row["error"] or row["objections"] or "fail" in row["claims"].values() for row in matrix["implementations"]
    ) or any(pairing["outcome"] in ("producer", "verifier") for pairing in matrix["crossings"])


def _row(key: str, participant: Participant) -> Row:
    report = participant.report
    other_suite = report is not None and report["suite"]["digest"] != suite_digest()
    return Row(
        key=key,
        name=participant.name,
        source=participant.source,
        about={**about_in(report.get("attestation", {}) if report else {}), **participant.about},
        error=participant.public_error,
        ledger_capsules=len(participant.ledger_capsules),
        verdict=report["verdict"] if report else None,
        claims=report["claims"] if report else {},
        claim_notes=report["claim_notes"] if report else {},
        bugs=_bugs(report) if report else [],
        base=base_of(report["implementation"]) if report else None,
        suite=report["suite"] if report else None,
        seed=report["seed"] if report else None,
        started=report["run"]["started"] if report else None,
        other_suite=other_suite,
        suite_age=age_of_suite(report) if report and other_suite else "",
        attested_by=attester(report) if report and "attestation" in report else "",
        # A partial run says so in its verdict, and earns no claim.
        objections=list(objections(report)) if report and ran_whole(report) else [],
    )


def _bugs(report: Report) -> list[Bug]:
    causes = shown_causes(report)
    broken = [_musts_broken(cause.results) for cause in causes]
    times_broken = Counter(requirement for requirements in broken for requirement in requirements)
    bugs = []
    for cause, requirements in zip(causes, broken, strict=True):
        own = sorted(requirement for requirement in requirements if times_broken[requirement] == 1)
        sweeps = own if len(own) >= _REQUIREMENTS_OF_A_SWEEPING_BUG else []
        failed, by_requirement = len(cause.results), cause.is_by_requirement
        bugs.append(Bug(title=cause.title, failed_vectors=failed, by_requirement=by_requirement, sweeps=sweeps))
    return bugs


def _musts_broken(results: list[Result]) -> set[str]:
    return {problem["requirement"] for one in results for problem in one["problems"] if problem["level"] == "must"}


def _pairings(producers: dict[str, Participant], reports: dict[str, Report]) -> Iterator[Pairing]:
    digests = {key: capsules_digest(producer.capsules) for key, producer in producers.items()}
    names = {key: name_of(reports[key]["implementation"]) for key in producers if key in reports}
    producers_per_name = Counter(names.values())
    for verifier, report in reports.items():
        by_digest = {check["capsules_digest"]: check for check in report["peers"]}
        by_name = {name_of(check["producer"]): check for check in report["peers"]}
        for producer, digest in digests.items():
            check = by_digest.get(digest)
            # When participants exchange report files, the verifier checked Capsules from an earlier run of the
            # producer. Their digest differs, so match by name if the name is unique.
            if not check and producer in names and producers_per_name[names[producer]] == 1:
                check = by_name.get(names[producer])
            if check and check["capsules"] + check["envelopes"]:
                yield _pairing(producer, verifier, check, earlier_run=check["capsules_digest"] != digest)


def _pairing(producer: str, verifier: str, check: CrossCheck, *, earlier_run: bool) -> Pairing:
    outcome = next((party for party in BLAME if check["blame"][party]), "pass")
    names = {"producer": producer, "verifier": verifier}
    return cast(Pairing, {**check, **names, "outcome": outcome, "earlier_run": earlier_run})


def _requirement_rows(reports: dict[str, Report]) -> list[RequirementRow]:
    """One row for each requirement that at least one run could test."""
    vectors = bundled_vectors()
    rows: dict[str, RequirementRow] = {}
    for key, report in reports.items():
        inconclusive, conclusive = _refusals(report, vectors)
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
            row["outcomes"][key] = outcome
            if inconclusive[name]:
                if outcome in ("pass", "skip"):
                    row["outcomes"][key] = "pass" if conclusive[name] else "skip"
                row["inconclusive"][key] = inconclusive[name]
            if outcome == "attest" and name in answers:
                row["attested"][key] = answers[name]
    return [row for row in rows.values() if set(row["outcomes"].values()) != {"attest"}]


def _disagreements(reports: dict[str, Report]) -> list[Disagreement]:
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


def _refusals(report: Report, vectors: list[Vector]) -> tuple[Counter[str], Counter[str]]:
    """Recounts inconclusive and conclusive refusals, since reports of release 1.0 list the former as passes."""
    asked = {vector["id"]: vector for vector in for_base(vectors, base_of(report["implementation"]))}
    results = {result["vector"]: result for result in report["results"]}
    considered = [
        with_twin_considered(result, asked[name], results.get(asked[name].get("twin", "")))
        if name in asked and "checked" in result
        else result
        for name, result in results.items()
    ]
    return count_refusals(considered, asked.values())


def _divided_case(vector: str, warned: dict[str, Problem], results: dict[str, dict[str, Result]]) -> DividedCase:
    first_key, first = next(iter(warned.items()))
    answers = {}
    for key, theirs in results.items():
        if key in warned:
            answers[key] = _answer_in(warned[key], theirs[vector])
        elif vector in theirs and _was_checked_against(theirs[vector], first["requirement"]):
            answers[key] = NO_WARNING
    shows = results[first_key][vector]["shows"]
    return DividedCase(vector=vector, level=first["level"], shows=shows, preferred=first["expected"], answers=answers)


def _answer_in(problem: Problem, result: Result) -> str:
    """A producer's `got` is one member's value, which means nothing without the message."""
    if result["op"] not in OPS_OF_CLAIM["otel-producer"]:
        return problem["got"]
    is_about_a_member = re.sub(r"^/capsules/\d+", "", problem["path"]) != ""
    return f"{problem['message']} Got {problem['got']}." if is_about_a_member else problem["message"]


def _was_checked_against(result: Result, requirement: str) -> bool:
    """Whether the reply was checked against this requirement and did not fail.

    A verifier that ignores the block, for example, is not checked against the block's requirements.
    """
    return result["outcome"] in ("pass", "warn") and requirement in result.get("checked", ())
