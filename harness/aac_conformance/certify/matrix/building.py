"""From the participants to the matrix."""

from collections import Counter
from collections.abc import Iterator

from aac_conformance.certify.matrix.participants import Participant
from aac_conformance.certify.matrix.records import FORMAT, Bug, Matrix, Pairing, Row
from aac_conformance.certify.matrix.requirements import disagreements, requirement_rows
from aac_conformance.certify.report.causes.presenting import shown_causes
from aac_conformance.certify.report.certificates import age_of_suite
from aac_conformance.certify.report.consistency import objections
from aac_conformance.certify.report.formatting import BLAME, attester, name_of
from aac_conformance.certify.report.records import CrossCheck, Report
from aac_conformance.certify.report.verdict import base_of, ran_whole
from aac_conformance.certify.run.cross_check import capsules_digest
from aac_conformance.certify.suite.records import Result
from aac_conformance.certify.suite.vectors import suite_digest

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
        requirements=requirement_rows(reports),
        producers=list(producers),
        verifiers=[key for key, participant in participants.items() if participant.verifies],
        crossings=list(_pairings(producers, reports)),
        disagreements=disagreements(reports),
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
        bugs.append(Bug(title=cause.title, failed_vectors=len(cause.results), sweeps=sweeps))
    return bugs


def _musts_broken(results: list[Result]) -> set[str]:
    return {problem["requirement"] for one in results for problem in one["problems"] if problem["level"] == "must"}


def _pairings(producers: dict[str, Participant], reports: dict[str, Report]) -> Iterator[Pairing]:
    digests = {key: capsules_digest(producer.capsules) for key, producer in producers.items()}
    names = {key: name_of(reports[key]["implementation"]) for key in producers if key in reports}
    namesakes = Counter(names.values())
    for verifier, report in reports.items():
        by_digest = {check["capsules_digest"]: check for check in report["peers"]}
        by_name = {name_of(check["producer"]): check for check in report["peers"]}
        for producer, digest in digests.items():
            check = by_digest.get(digest)
            # At an event by file, what was verified came from the producer's earlier run.
            if not check and producer in names and namesakes[names[producer]] == 1:
                check = by_name.get(names[producer])
            if check and check["capsules"] + check["envelopes"]:
                yield _pairing(producer, verifier, check, earlier_run=check["capsules_digest"] != digest)


def _pairing(producer: str, verifier: str, check: CrossCheck, *, earlier_run: bool) -> Pairing:
    at_fault = [party for party in BLAME if check["blame"][party]]
    return Pairing(
        producer=producer,
        verifier=verifier,
        outcome=at_fault[0] if at_fault else "pass",
        earlier_run=earlier_run,
        capsules_digest=check["capsules_digest"],
        suite_digest=check["suite_digest"],
        capsules=check["capsules"],
        envelopes=check["envelopes"],
        blame=check["blame"],
        disputes=check["disputes"],
    )
