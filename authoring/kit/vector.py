"""Builds a vector: its members in order, its recipe for fresh values, and its level under each revision."""

import json
from collections.abc import Iterable
from typing import Any, Literal, cast

from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.revisions import REVISIONS, Base
from authoring.kit.values import draws_in, redrawable_in

# A larger request has no fresh form, which would double its cost. The smaller ones already defeat remembered answers.
MAX_REDRAWN_BYTES = 2**16
# The vectors of other ops pin digests and signatures over their times and names.
_OPS_WITH_DRAWS = ("verify", "verify_block", "seal", "produce", "export")
_ORDER = (
    *("id", "requirement", "also", "level", "shows", "requires", "bases", "twin", "path", "source", "backfilled", "op"),
    *("via", "before", "input", "grow", "mirror", "expect", "tolerate", "under", "canonical", "canaries", "fresh"),
)

Role = Literal["verifier", "producer"]


def vector(*, also: Iterable[str] = (), fresh: dict[str, Any] | None = None, **members: Any) -> Vector:
    members["also"] = sorted(set(also) - {members["requirement"]})
    if len(json.dumps(members["input"])) <= MAX_REDRAWN_BYTES:
        members["fresh"] = {name: part for name, part in (_recipe(members) | (fresh or {})).items() if part}
    return cast(Vector, {name: members[name] for name in sorted(members, key=_ORDER.index) if members[name]})


def _recipe(members: dict[str, Any]) -> dict[str, Any]:
    sent = [members.get(name) for name in ("before", "input", "canaries")]
    if members["op"] not in _OPS_WITH_DRAWS:
        return {"values": redrawable_in(sent)}
    return {"values": redrawable_in(sent), "draws": draws_in([*sent, members["expect"]])}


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
