"""The matrix as data: four tables over the participants' reports. docs/interop.md describes matrix.json."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from aac_conformance.matrix.event import is_producer, is_verifier
from aac_conformance.matrix.participants import Event, Participant
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.report.consistency import objections
from aac_conformance.report.formatting import BLAME, name_of
from aac_conformance.report.records import CrossCheck, Report
from aac_conformance.run.cross_check import capsules_digest
from aac_conformance.suite.case import said
from aac_conformance.suite.records import Vector
from aac_conformance.suite.selection import load_vectors
from aac_conformance.suite.vectors import suite_digest

Matrix = dict[str, Any]

FORMAT = 1


def keyed(participants: list[Participant]) -> dict[str, Participant]:
    """Each under a key that is safe as a file name, and is its alone."""
    by_key: dict[str, Participant] = {}
    for participant in participants:
        stem = re.sub(r"[^a-z0-9]+", "-", participant.name.lower()).strip("-")[:60] or "unnamed"
        candidates = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(participants) + 2))
        by_key[next(key for key in candidates if key not in by_key)] = participant
    return by_key


def build_matrix(event: Event, participants: dict[str, Participant]) -> Matrix:
    vectors = load_vectors()
    reports = {key: participant.report for key, participant in participants.items() if participant.report}
    outcomes = {key: {r["id"]: r["outcome"] for r in report["requirements"]} for key, report in reports.items()}
    described = {r["id"]: r for report in reports.values() for r in report["requirements"] if r["outcome"] != "attest"}
    names = Counter(participant.name for participant in participants.values())
    return {
        "format": FORMAT,
        "title": event.title,
        "suite_digest": suite_digest(),
        "implementations": [_row(key, p, vectors, shares_name=names[p.name] > 1) for key, p in participants.items()],
        "requirements": [
            {
                **{member: requirement[member] for member in ("id", "level", "roles", "text")},
                "outcomes": {key: theirs[name] for key, theirs in outcomes.items() if name in theirs},
            }
            for name, requirement in described.items()
        ],
        "producers": [key for key, report in reports.items() if is_producer(report)],
        "verifiers": [key for key, report in reports.items() if is_verifier(report)],
        "crossings": list(_crossings(reports)),
        "disagreements": list(_disagreements(reports, vectors)),
    }


def has_failed(matrix: Matrix) -> bool:
    return any(
        row["error"] or row["objections"] or "fail" in row["claims"].values() for row in matrix["implementations"]
    ) or any(crossing["outcome"] in ("producer", "verifier") for crossing in matrix["crossings"])


def _row(key: str, participant: Participant, vectors: list[Vector], *, shares_name: bool) -> dict[str, Any]:
    row = {
        "key": key,
        "name": f"{participant.name} ({key})" if shares_name else participant.name,
        "error": participant.error,
    }
    report = participant.report
    if not report:
        return row | {
            "verdict": None,
            "claims": {},
            "claim_notes": {},
            "suite": None,
            "other_suite": False,
            "objections": [],
        }
    other_suite = report["suite"]["digest"] != suite_digest()
    # A partial run says so in its verdict, and another suite's cases are not ours to count.
    doubts = [] if other_suite or report["verdict"] == "incomplete" else list(objections(report))
    stated = {member: report[member] for member in ("verdict", "claims", "claim_notes", "suite")}
    return row | stated | {"other_suite": other_suite, "objections": doubts}


def _crossings(reports: dict[str, Report]) -> Iterator[dict[str, Any]]:
    producers = {key: report for key, report in reports.items() if is_producer(report)}
    digests = {key: capsules_digest(report["capsules"]) for key, report in producers.items()}
    names = Counter(name_of(report["implementation"]) for report in producers.values())
    for verifier, report in reports.items():
        by_digest: dict[str, CrossCheck] = {crossing["capsules_digest"]: crossing for crossing in report["peers"]}
        by_name: dict[str, CrossCheck] = {name_of(crossing["producer"]): crossing for crossing in report["peers"]}
        for producer, theirs in producers.items():
            name = name_of(theirs["implementation"])
            # At an event by file, what was verified came from the producer's earlier run.
            crossing = by_digest.get(digests[producer]) or (by_name.get(name) if names[name] == 1 else None)
            if crossing and crossing["capsules"] + crossing["envelopes"]:
                outcome = next((party for party in BLAME if crossing["blame"][party]), "pass")
                earlier = crossing["capsules_digest"] != digests[producer]
                yield {
                    **crossing,
                    "producer": producer,
                    "verifier": verifier,
                    "outcome": outcome,
                    "earlier_run": earlier,
                }


def _disagreements(reports: dict[str, Report], vectors: list[Vector]) -> Iterator[dict[str, Any]]:
    """Cases with two lawful answers on which both were given, by requirement."""
    results = {key: {result["vector"]: result for result in report["results"]} for key, report in reports.items()}
    split: dict[str, list[dict[str, Any]]] = {}
    for vector in vectors:
        if vector["level"] != "must":
            answers = {key: _answer(vector, theirs.get(vector["id"])) for key, theirs in results.items()}
            given = {key: answer for key, answer in answers.items() if answer}
            if len(set(given.values())) > 1:
                case = {
                    "vector": vector["id"],
                    "shows": vector["shows"],
                    "preferred": _preferred(vector),
                    "answers": given,
                }
                split.setdefault(vector["requirement"], []).append(case | {"level": vector["level"]})
    for name, cases in split.items():
        requirement = REQUIREMENTS[name]
        dissenters = [
            key
            for key in reports
            if any(case["answers"].get(key, case["preferred"]) != case["preferred"] for case in cases)
        ]
        yield {
            "requirement": name,
            "reading": requirement.reading,
            "text": requirement.text,
            "dissenters": dissenters,
            "cases": cases,
        }


def _answer(vector: Vector, result: dict[str, Any] | None) -> str | None:
    """None if the implementation took no position, as a verifier that does not know the block takes none on it."""
    if (
        not result
        or result["outcome"] not in ("pass", "warn")
        or vector["requirement"] not in result.get("checked", ())
    ):
        return None
    if not any(problem["requirement"] == vector["requirement"] for problem in result.get("problems", ())):
        return _preferred(vector)
    return next((said(member, value) for member, value in vector.get("tolerate", {}).items()), "does otherwise")


def _preferred(vector: Vector) -> str:
    return next((said(member, vector["expect"][member]) for member in vector.get("tolerate", ())), "as preferred")
