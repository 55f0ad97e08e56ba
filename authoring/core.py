"""Chooses the core: a few hundred small vectors that a person can review, and a team can vendor."""

import json
from pathlib import Path

from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import for_base, requirements_of
from aac_conformance.profile.requirements import requirements_for
from aac_conformance.profile.revisions import REVISIONS
from authoring.coverage import side_of

CHOSEN = Path(__file__).with_name("core.txt")


def core_of(vectors: list[Vector]) -> list[str]:
    """The ids in core.txt, the smallest vector for each side of a must that those leave untested, and all twins."""
    names = {line.partition("#")[0].strip() for line in CHOSEN.read_text("utf-8").splitlines()} - {""}
    twins = {vector["id"]: vector.get("twin", vector["id"]) for vector in vectors}
    names |= {twins[name] for name in names}
    smallest_first = sorted(vectors, key=lambda vector: len(json.dumps(vector)))
    for base in REVISIONS:
        musts = {row.id for row in requirements_for(base).values() if row.level == "must"}
        tested: set[tuple[str, str]] = set()
        candidates = for_base(smallest_first, base)
        for vector in sorted(candidates, key=lambda vector: (vector["level"] != "must", vector["id"] not in names)):
            sides = {(name, side_of(vector)) for name in requirements_of(vector) if name in musts}
            # A vector that can only warn is taken where no other names the must, as for a rule on producers alone.
            is_needed = sides - tested if vector["level"] == "must" else dict(sides).keys() - dict(tested).keys()
            if is_needed:
                tested |= sides
                names |= {vector["id"], twins[vector["id"]]}
    return sorted(names)
