"""A breach of a requirement, and the exception that carries such breaches."""

from collections.abc import Iterable
from typing import NamedTuple

from aac_conformance.profile.requirements import REQUIREMENTS, requirements_for
from aac_conformance.profile.revisions import REVISIONS, Base

_TOLERATED = frozenset(requirement.id for requirement in REQUIREMENTS.values() if requirement.tolerated)


class Finding(NamedTuple):
    """A breach of a requirement. The message never quotes the Capsule; the path may hold its keys."""

    requirement: str
    path: str
    message: str


UNKNOWN_BASE = Finding("BASE-VALID", "", f"cannot be verified: base is not one of {', '.join(map(repr, REVISIONS))}")


def decisive(findings: Iterable[Finding]) -> list[Finding]:
    """The findings that fail a Capsule or refuse a block, as opposed to those that are only reported."""
    return [finding for finding in findings if finding.requirement not in _TOLERATED]


def check_of(finding: Finding) -> int:
    """The number of the Class 1 check that reports the finding."""
    return REQUIREMENTS[finding.requirement].check or 1


def stated_by(base: Base, findings: Iterable[Finding]) -> list[Finding]:
    """The findings that are breaches under this revision of the base."""
    stated = requirements_for(base)
    return [finding for finding in findings if finding.requirement in stated]


class Refused(ValueError):
    """The input cannot be made into a result that the drafts allow. `findings` says why."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)

    def __str__(self) -> str:
        return "; ".join(f"{path or 'the text'} {message}" for _, path, message in self.findings)

    def __reduce__(self) -> tuple[type["Refused"], tuple[tuple[Finding, ...]]]:
        return Refused, (self.findings,)
