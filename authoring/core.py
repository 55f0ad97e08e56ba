"""Chooses the core: a few hundred small vectors that a person can review, and a team can vendor."""

import json
from pathlib import Path

from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import for_base, requirements_of
from aac_conformance.profile.revisions import REVISIONS
from authoring.coverage import side_of

CHOSEN = Path(__file__).with_name("core.txt")


def core_of(vectors: list[Vector]) -> list[str]:
    """The ids in core.txt, the smallest vector for each side of a must that those leave untested, and all twins."""
    names = {line.partition("#")[0].strip() for line in CHOSEN.read_text("utf-8").splitlines()} - {""}
    twins = {vector["id"]: vector.get("twin", vector["id"]) for vector in vectors}
    names |= {twins[name] for name in names}
    chosen_first = sorted(vectors, key=lambda vector: (vector["id"] not in names, len(json.dumps(vector))))
    for base in REVISIONS:
        tested: set[tuple[str, str]] = set()
        musts = [vector for vector in for_base(chosen_first, base) if vector["level"] == "must"]
        for vector in sorted(musts, key=lambda vector: vector["id"] not in names):
            sides = {(requirement, side_of(vector)) for requirement in requirements_of(vector)}
            if not sides <= tested:
                tested |= sides
                names |= {vector["id"], twins[vector["id"]]}
    return sorted(names)
