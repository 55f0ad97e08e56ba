"""The catalogue of normative statements, in our own words. Ids are stable."""

from aac_conformance.profile.requirements import attested, base, extension, producing
from aac_conformance.profile.requirements.model import Level, Requirement
from aac_conformance.profile.revisions import Base

__all__ = ["REQUIREMENTS", "Level", "Requirement", "requirements_for"]

REQUIREMENTS: dict[str, Requirement] = {
    requirement.id: requirement for part in (base, extension, producing, attested) for requirement in part.CATALOGUE
}


def requirements_for(base: Base) -> dict[str, Requirement]:
    return {name: requirement for name, requirement in REQUIREMENTS.items() if base in requirement.bases}
