"""The catalogue of normative statements, in our own words. Ids are stable."""

from aac_conformance.profile.requirements import attested, base, extension, producing
from aac_conformance.profile.requirements.model import Level, Requirement

__all__ = ["REQUIREMENTS", "Level", "Requirement"]

REQUIREMENTS: dict[str, Requirement] = {
    requirement.id: requirement for part in (base, extension, producing, attested) for requirement in part.CATALOGUE
}
