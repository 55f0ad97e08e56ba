"""One producer's Capsules and envelopes before one verifier, and whose fault each dispute is."""

import json
from collections import Counter
from hashlib import sha256
from typing import Any, NamedTuple

from aac_conformance.adapters.session import Session
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.verifier import verify
from aac_conformance.report.formatting import BLAME
from aac_conformance.report.model import Report
from aac_conformance.report.verdict import FAILING
from aac_conformance.run.loop import run_vectors
from aac_conformance.suite.examine import Result
from aac_conformance.suite.oracle import envelope_vector, verify_vector
from aac_conformance.suite.vectors import Vector

Crossing = dict[str, Any]  # An item of a report's `peers`.

_KEPT_OF_EACH_KIND = 3


class Exhibit(NamedTuple):
    origin: str  # The vector that the producer made it for.
    vector: Vector
    breach: Finding | None  # A must that the producer broke in it.


class Exhibits(NamedTuple):
    about: dict[str, Any]
    by_id: dict[str, Exhibit]


def capsules_digest(report: Report) -> str:
    return sha256(json.dumps(report["capsules"], sort_keys=True).encode()).hexdigest()


def exhibits_of(report: Report) -> Exhibits:
    """Each Capsule is judged once here, however many verifiers then see it."""
    exhibits = []
    for index, made in enumerate(report["capsules"]):
        result = verify(made["capsule"])
        breaches = (found for found in producer_findings(result) if REQUIREMENTS[found.requirement].producer == "must")
        vector = verify_vector(f"capsule/{index}", made["capsule"])
        exhibits.append(Exhibit(made["vector"], vector, next(breaches, None)))
        if result.capsule_id and "envelope" in made:
            vector = envelope_vector(f"envelope/{index}", result.capsule_id, made["envelope"])
            is_breach = not vector["expect"]["ok"] and vector["level"] == "must"
            breach = Finding(vector["requirement"], "", "has an unsound envelope") if is_breach else None
            exhibits.append(Exhibit(made["vector"], vector, breach))
    about = {
        "producer": {name: report["implementation"][name] for name in ("name", "version")},
        "capsules_digest": capsules_digest(report),
        "suite_digest": report["suite"]["digest"],
    }
    return Exhibits(about, {exhibit.vector["id"]: exhibit for exhibit in exhibits})


def cross(session: Session, exhibits: Exhibits) -> Crossing:
    # Crashes on one producer's Capsules must not cost another's their case.
    session.reset_restarts()
    vectors = [exhibit.vector | {"keep_reply": True} for exhibit in exhibits.by_id.values()]
    results = [result for result in run_vectors(session, vectors, seed=0) if result["outcome"] != "skip"]
    sent = Counter(result["op"] for result in results)
    judged = (_dispute(exhibits.by_id[result["vector"]], result) for result in results)
    disputes = sorted(
        filter(None, judged), key=lambda dispute: (list(BLAME).index(dispute["blame"]), dispute["vector"])
    )
    kinds: Counter[tuple[str, str]] = Counter()
    kept = []
    for dispute in disputes:
        kinds[dispute["blame"], dispute["requirement"]] += 1
        if kinds[dispute["blame"], dispute["requirement"]] <= _KEPT_OF_EACH_KIND:
            kept.append(dispute)
    return {
        **exhibits.about,
        "capsules": sent["verify"],
        "envelopes": sent["verify_envelope"],
        "blame": {party: sum(dispute["blame"] == party for dispute in disputes) for party in BLAME},
        "disputes": kept,
    }


def _dispute(exhibit: Exhibit, result: Result) -> dict[str, Any] | None:
    vector, reply = exhibit.vector, result["reply"]
    path = vector["path"]
    if result["outcome"] in FAILING:
        problem = result["problems"][0]
        blame, requirement = "verifier", problem["requirement"]
        why = f"{vector['shows']} Expected {problem['expected']}; got {problem['got']}."
    elif reply.get("ok") and reply.get("otel") != "refused":
        return None
    elif exhibit.breach:
        blame, (requirement, path, message) = "producer", exhibit.breach
        why = f"{path or 'The Capsule'} {message}."
    else:
        blame, requirement = "neither", vector["requirement"]
        why = f"{vector['shows']} The producer may write this, and the verifier may refuse it."
    evidence = {"path": path, "request": {"op": vector["op"], **vector["input"]}, "reply": reply}
    return {"vector": exhibit.origin, "blame": blame, "requirement": requirement, "why": why, **evidence}
