"""Holding what a producer made to the profile."""

from aac_conformance.adapters.protocol import Reply
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.suite.case import Case
from aac_conformance.suite.vectors import requirements_of


def report(case: Case, finding: Finding, got: str, expected: str = "", source: str = "") -> None:
    """A breach of a must counts wherever it shows. A lesser one warns only in the vectors that are about it."""
    requirement = REQUIREMENTS[finding.requirement]
    level = requirement.producer
    if level == "must" or (level and requirement.id in requirements_of(case.vector)):
        message = f"{finding.path or 'The Capsule'} {finding.message}."
        case.add_problem(
            requirement.id, level, message, expected or requirement.text, got, path=finding.path, source=source
        )


def check_envelope(case: Case, capsule_id: str, reply: Reply) -> None:
    if reply.get("envelope"):
        from aac_conformance.profile.envelope import verify_envelope

        for finding in verify_envelope(capsule_id, bytes.fromhex(reply["envelope"])).findings:
            report(
                case, finding._replace(path="", message=f"has an envelope that {finding.message}"), reply["envelope"]
            )
