"""Chooses the core: a few hundred small vectors that a person can review, and a team can vendor."""

import json

from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import for_base, requirements_of
from aac_conformance.profile.revisions import REVISIONS
from authoring.coverage import side_of


def core_of(vectors: list[Vector]) -> list[str]:
    """The ids of the smallest vector on each side of each must, and of their twins."""
    smallest_first = sorted(vectors, key=lambda vector: len(json.dumps(vector)))
    chosen: dict[tuple[str, ...], Vector] = {}
    for base in REVISIONS:
        for vector in for_base(smallest_first, base):
            if vector["level"] == "must":
                for requirement in requirements_of(vector):
                    chosen.setdefault((base, requirement, vector["op"], side_of(vector)), vector)
    return sorted({name for vector in chosen.values() for name in (vector["id"], vector.get("twin")) if name})
