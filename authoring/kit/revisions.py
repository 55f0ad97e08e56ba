"""A vector's levels under each revision of the base, which follow from its requirement."""

from typing import Any, Literal

from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.revisions import REVISIONS, Base
from authoring.kit.vector import vector

Role = Literal["verifier", "producer"]


def answer(
    base: Base, requirement: str, shows: str, expect: dict[str, Any], tolerate: Any = None, role: Role = "verifier"
) -> dict[str, Any]:
    """What a vector asks for under `base`. `tolerate` is left out where the requirement is a must."""
    level = getattr(REQUIREMENTS[requirement].amended_for(base), role)
    other_answer = {"tolerate": tolerate} if tolerate and level != "must" else {}
    return {"requirement": requirement, "level": level, "shows": shows, "expect": expect, **other_answer}


def revised_vector(
    role: Role, *, requirement: str, shows: str, expect: dict[str, Any], tolerate: Any = None, **members: Any
) -> Vector:
    """A vector for the revisions that state its requirement, or for those of them in `bases`.

    Give `under` only for a revision in which the right answer itself is another.
    """
    stated, wanted = REQUIREMENTS[requirement].bases, members.pop("bases", REVISIONS)
    answers = {base: answer(base, requirement, shows, expect, tolerate, role) for base in stated if base in wanted}
    answers |= members.pop("under", {})
    bases = [base for base in REVISIONS if base in answers]
    first = answers[bases[0]]
    under = {base: answers[base] for base in bases if answers[base] != first}
    return vector(**first, **members, under=under, bases=bases if len(bases) < len(REVISIONS) else None)
