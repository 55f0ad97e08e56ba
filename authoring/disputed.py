"""Released vectors whose Capsule has an inclusion_proof that a verifier may lawfully refuse (reading V28).

The proof is only filler in them, but a released vector keeps its input. So each tolerates a refusal, and a successor
without log_coordinates tests its real subject.
"""

import json
from collections.abc import Iterator
from typing import Any, cast

from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import requirements_of
from authoring.kit.capsules import sealed, text_of
from authoring.kit.vector import vector

REQUIREMENT = "BASE-PROOF-INDEX"
SUFFIX = "-without-coordinates"
_REFERENCES_TWIN = "class1/references/well-formed"
# The sound Capsules of the first are only twins. In the others a sealer's wrong id fails even so, and refusing is rare.
_WITHOUT_SUCCESSORS = ("combined/checks/", "seal/texts/", "seal/places/")
_WHY_TOLERATED = "Refusing it is lawful too, because its inclusion_proof does not name the leaf_index."


def with_successors(vectors: list[Vector]) -> Iterator[Vector]:
    disputed = {original["id"] for original in vectors if _is_accepted(original) and _has_disputed_proof(original)}
    succeeded = {original["id"] for original in vectors if original["id"] in disputed and _needs_successor(original)}
    for original in vectors:
        is_demoted = original["id"] in disputed and original["level"] == "must"
        yield _tolerating_refusal(original) if is_demoted else original
        # A refusal shows nothing of a verifier that also refuses its twin. Other groups repeat all refusals but these.
        is_lost_refusal = original.get("twin") == _REFERENCES_TWIN and "inclusion_proof" in original["canonical"]
        if original["id"] in succeeded or (is_lost_refusal and _needs_successor(original)):
            yield _successor(original, succeeded)


def _is_accepted(original: Vector) -> bool:
    return bool(original["expect"].get("ok") or (original["op"] == "seal" and original["expect"]["sealed"]))


def _has_disputed_proof(original: Vector) -> bool:
    if "inclusion_proof" not in original.get("canonical", ""):
        return False
    references = json.loads(original["canonical"])["references"]
    coordinates = [reference["log_coordinates"] for reference in references if "log_coordinates" in reference]
    return any(each["inclusion_proof"].get("leaf_index") != each["leaf_index"] for each in coordinates)


def _needs_successor(original: Vector) -> bool:
    if original["level"] != "must" or original["id"].startswith(_WITHOUT_SUCCESSORS):
        return False
    return "log_coordinates" not in original.get("path", "") + original["shows"]


def _tolerating_refusal(original: Vector) -> Vector:
    assert "under" not in original
    answer: dict[str, Any] = {
        "requirement": REQUIREMENT,
        "also": requirements_of(original),
        "level": "open",
        "shows": f"{original['shows']} {_WHY_TOLERATED}",
        "tolerate": {"sealed" if original["op"] == "seal" else "ok": False},
    }
    return vector(**cast(dict[str, Any], original) | answer)


def _successor(original: Vector, succeeded: set[str]) -> Vector:
    is_sealing = original["op"] == "seal"
    body = json.loads(original["input"]["body"] if is_sealing else original["input"]["capsule"])
    for reference in body["references"]:
        reference.pop("log_coordinates", None)
    capsule = sealed(body)
    members: dict[str, Any] = cast(dict[str, Any], original) | {
        "id": original["id"] + SUFFIX,
        "input": {"body": text_of(body)} if is_sealing else original["input"] | {"capsule": capsule.text},
        "canonical": capsule.preimage,
        # Any other values are found again in the new input.
        "fresh": {"preimages": original.get("fresh", {}).get("preimages", [])},
    }
    if "capsule_id" in original["expect"]:
        members["expect"] = original["expect"] | {"capsule_id": capsule.capsule_id}
    if original.get("twin") in succeeded:
        members["twin"] += SUFFIX
    return vector(**members)
