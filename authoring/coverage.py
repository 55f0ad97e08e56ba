"""Which vectors test each requirement."""

from collections import defaultdict

from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import requirements_of


def sides(vectors: list[Vector]) -> dict[str, dict[str, set[str]]]:
    """For each requirement, the ids of the vectors that accept, that refuse, and that drive a producer.

    A vector and its twin stand on the two sides of one line, so each counts for the other's requirements.
    """
    by_id = {vector["id"]: vector for vector in vectors}
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: {"accept": set(), "refuse": set(), "produce": set()})
    for vector in vectors:
        pair = [vector, by_id[vector["twin"]]] if "twin" in vector else [vector]
        for requirement in {name for member in pair for name in requirements_of(member)}:
            for member in pair:
                found[requirement][side_of(member)].add(member["id"])
    return found


def side_of(vector: Vector) -> str:
    expect = vector["expect"]
    if vector["op"] in ("produce", "export"):
        return "produce"
    if vector["op"] == "digest":
        return "accept" if expect["digest"] else "refuse"
    if vector["op"] == "verify_ledger":
        return "accept" if all(expect["verdicts"]) else "refuse"
    return "accept" if expect.get("ok", expect.get("sealed")) and expect.get("otel") != "refused" else "refuse"
