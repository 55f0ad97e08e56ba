"""Holding what a sealer or producer made to the profile."""

from aac_conformance.certify.adapters.protocol import Reply
from aac_conformance.certify.suite.case import Case
from aac_conformance.certify.suite.vectors import requirements_of
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.requirements import Level, requirements_for
from aac_conformance.profile.revisions import Base


def level_in(case: Case, name: str, *, is_certain: bool = True) -> Level | None:
    """The level at which a producer's breach counts in this case, if it does.

    A breach of a must counts wherever it shows. A lesser or uncertain one warns, in the vectors that are about it.
    """
    requirement = requirements_for(case.base).get(name)
    if requirement is None or requirement.producer is None or requirement.waived_by in case.features:
        return None
    if requirement.producer == "must" and is_certain:
        return "must"
    if name not in requirements_of(case.vector):
        return None
    return "should" if requirement.producer == "must" else requirement.producer


def report(case: Case, finding: Finding, got: str, expected: str = "") -> None:
    if level := level_in(case, finding.requirement):
        requirement = requirements_for(case.base)[finding.requirement]
        message = f"{finding.path or 'The Capsule'} {finding.message}."
        case.add_problem(requirement.id, level, message, expected or requirement.text, got, path=finding.path)


def envelope_findings(capsule_id: str, envelope: str, base: Base) -> list[Finding]:
    # On demand, for start-up time: it loads the libraries for CBOR and signatures.
    from aac_conformance.profile.envelope import verify_envelope

    findings = verify_envelope(capsule_id, bytes.fromhex(envelope), base=base).findings
    return [finding._replace(path="", message=f"has an envelope that {finding.message}") for finding in findings]


def check_envelope(case: Case, capsule_id: str, reply: Reply) -> None:
    if envelope := reply.get("envelope"):
        for finding in envelope_findings(capsule_id, envelope, case.base):
            report(case, finding, envelope)
