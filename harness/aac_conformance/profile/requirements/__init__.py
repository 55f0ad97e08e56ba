"""The catalogue of normative statements, in our own words. Ids are stable.

Only a row's `bases` and `under` say how revisions of the base differ. The verifier makes every check, and keeps the
findings whose requirement the chosen revision states. Vectors take their levels from the same rows.
"""

from functools import cache

from aac_conformance.profile.requirements import base, extension, producing
from aac_conformance.profile.requirements.model import Level, Requirement
from aac_conformance.profile.revisions import Base

__all__ = ["REQUIREMENTS", "Level", "Requirement", "requirements_for"]

REQUIREMENTS: dict[str, Requirement] = {
    requirement.id: requirement for part in (base, extension, producing) for requirement in part.CATALOGUE
}


@cache
def requirements_for(base: Base) -> dict[str, Requirement]:
    """Those that this revision states, each with its levels and text under it."""
    return {row.id: row.amended_for(base) for row in REQUIREMENTS.values() if base in row.bases}
