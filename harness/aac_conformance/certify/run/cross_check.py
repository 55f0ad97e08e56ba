"""Gives one producer's Capsules and envelopes to one verifier, and decides whose fault each dispute is."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from aac_conformance.certify.adapters.session import Session
from aac_conformance.certify.report.formatting import BLAME
from aac_conformance.certify.report.records import CrossCheck, Dispute, Named, Party, Report
from aac_conformance.certify.report.verdict import FAILING, base_of
from aac_conformance.certify.run.loop import converse
from aac_conformance.certify.suite.examine import Examiner
from aac_conformance.certify.suite.oracle import envelope_vector, verify_vector
from aac_conformance.certify.suite.records import MadeCapsule, Result, Vector
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.requirements import requirements_for
from aac_conformance.profile.revisions import DEFAULT_BASE, Base
from aac_conformance.profile.verifier import verify

_KEPT_OF_EACH_KIND = 3


class PeerCapsule(NamedTuple):
    origin: str  # The vector that the producer made it for.
    vector: Vector  # Asks a verifier about the Capsule, or about its envelope.
    breach: Finding | None  # A must that the producer broke in it.


@dataclass
class Peer:
    """A producer's Capsules, each judged once for a revision, however many verifiers then see it."""

    producer: Named
    capsules_digest: str
    suite_digest: str
    capsules: list[MadeCapsule]
    _judged: dict[Base, list[PeerCapsule]] = field(default_factory=dict)

    def judged_under(self, base: Base) -> list[PeerCapsule]:
        if base not in self._judged:
            numbered = enumerate(self.capsules)
            self._judged[base] = [question for index, made in numbered for question in _questions(index, made, base)]
        return self._judged[base]


def capsules_digest(capsules: list[MadeCapsule]) -> str:
    return sha256(json.dumps(capsules, sort_keys=True).encode()).hexdigest()


def peer_of(report: Report) -> Peer:
    producer = Named(name=report["implementation"]["name"], version=report["implementation"]["version"])
    return peer_with(producer, report["capsules"], report["suite"]["digest"])


def peer_with(producer: Named, capsules: list[MadeCapsule], suite_digest: str) -> Peer:
    peer = Peer(producer, capsules_digest(capsules), suite_digest, capsules)
    # Judge now, so that the cached result is copied to each verifier's worker process.
    peer.judged_under(DEFAULT_BASE)
    return peer


def cross_check(session: Session, peer: Peer) -> CrossCheck:
    # Crashes on one producer's Capsules must not keep another's from being sent.
    session.reset_restarts()
    by_id = {capsule.vector["id"]: capsule for capsule in peer.judged_under(base_of(session.implementation))}
    examiner = Examiner(session.implementation, seed=0, keep_replies=True)
    dialogues = (examiner.examine(capsule.vector) for capsule in by_id.values())
    results = [result for result in converse(session, dialogues) if result["outcome"] != "skip"]
    sent = Counter(result["op"] for result in results)
    disputes = [dispute for result in results if (dispute := _dispute(by_id[result["vector"]], result))]
    disputes.sort(key=lambda dispute: (list(BLAME).index(dispute["blame"]), dispute["vector"]))
    return {
        "producer": peer.producer,
        "capsules_digest": peer.capsules_digest,
        "suite_digest": peer.suite_digest,
        "capsules": sent["verify"],
        "envelopes": sent["verify_envelope"],
        "blame": {party: sum(dispute["blame"] == party for dispute in disputes) for party in BLAME},
        "disputes": list(_first_of_each_kind(disputes)),
    }


def _questions(index: int, made: MadeCapsule, base: Base) -> Iterator[PeerCapsule]:
    result = verify(made["capsule"], base=base)
    breaches = (
        found for found in producer_findings(result) if requirements_for(base)[found.requirement].producer == "must"
    )
    yield PeerCapsule(
        made["vector"], verify_vector(f"capsule/{index}", made["capsule"], base=base), next(breaches, None)
    )
    if result.capsule_id and "envelope" in made:
        vector = envelope_vector(f"envelope/{index}", result.capsule_id, made["envelope"], base)
        is_breach = not vector["expect"]["ok"] and vector["level"] == "must"
        breach = Finding(vector["requirement"], "", "has an unsound envelope") if is_breach else None
        yield PeerCapsule(made["vector"], vector, breach)


def _first_of_each_kind(disputes: list[Dispute]) -> Iterator[Dispute]:
    seen: Counter[tuple[Party, str]] = Counter()
    for dispute in disputes:
        kind = dispute["blame"], dispute["requirement"]
        seen[kind] += 1
        if seen[kind] <= _KEPT_OF_EACH_KIND:
            yield dispute


def _dispute(capsule: PeerCapsule, result: Result) -> Dispute | None:
    vector, reply = capsule.vector, result["reply"]
    path = vector["path"]
    blame: Party
    if result["outcome"] in FAILING:
        problem = result["problems"][0]
        blame, requirement = "verifier", problem["requirement"]
        why = f"{vector['shows']} Expected {problem['expected']}; got {problem['got']}."
    elif reply.get("ok", True) and reply.get("otel") != "refused":
        return None
    elif capsule.breach:
        blame = "producer"
        requirement, path, message = capsule.breach
        why = f"{path or 'The Capsule'} {message}."
    else:
        blame, requirement = "neither", vector["requirement"]
        why = f"{vector['shows']} The producer may write this, and the verifier may refuse it."
    return Dispute(
        vector=capsule.origin,
        blame=blame,
        requirement=requirement,
        why=why,
        path=path,
        request={"op": vector["op"], **vector["input"]},
        reply=reply,
    )
