"""The ops through which a vector can be put to an implementation, and the claims that each op serves."""

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.adapters.limits import unsendable
from aac_conformance.certify.adapters.protocol import Op
from aac_conformance.certify.suite.records import Vector

CLAIMS_OF_OP: dict[Op, list[str]] = {
    "verify": ["base-verifier", "otel-verifier"],
    "verify_block": ["otel-consumer"],
    "verify_ledger": ["base-verifier", "otel-verifier"],
    "seal": ["binding"],
    "digest": ["binding"],
    "produce": ["otel-producer"],
    "export": ["otel-producer"],
    "verify_envelope": ["envelope-verifier"],
}

VERIFYING_OPS = ("verify", "verify_block", "verify_envelope")

# Not a feature that is declared, but one that the feature assessed_only takes away.
_CAUTIOUS = "cautious"


def is_verifier(implementation: Implementation) -> bool:
    return any(op in implementation["ops"] for op in VERIFYING_OPS)


def ops_for(vector: Vector) -> list[Op]:
    """Its own op first."""
    if "via" in vector:
        return vector["via"]
    op = vector["op"]
    if op == "produce":
        return ["produce", "export"]
    if op == "export":
        return ["export", "produce"]
    if op == "verify" and _is_about_a_block(vector):
        return ["verify", "verify_block"]
    return [op]


def features_for(vector: Vector) -> list[str]:
    """What the vector declares that it relies on, and what its input plainly does."""
    request = vector["input"]
    features = list(vector.get("requires", ()))
    if "store" in request:
        features.append("store")
    if "backfill" in request or any("backfill" in batch for batch in request.get("batches", ())):
        features.append("backfill")
    if request.get("policy") == "cautious":
        features.append(_CAUTIOUS)
    return features


def undeclared(ops: list[Op], features: list[str], implementation: Implementation) -> str | None:
    """What the implementation lacks of a vector's needs, which are any one of `ops` and all of `features`."""
    declared = implementation["features"]
    if not any(op in implementation["ops"] for op in ops):
        return f"the op {' or '.join(ops)}"
    for feature in features:
        if feature == _CAUTIOUS:
            if "assessed_only" in declared:
                return "the policy cautious"
        elif feature not in declared:
            return f"the feature {feature}"
    return None


def limit_met(vector: Vector, implementation: Implementation) -> str | None:
    """A name in the implementation's `cannot_send` that the vector needs, if there is one."""
    if not (cannot_send := implementation.get("cannot_send")):
        return None
    return unsendable(vector["input"], cannot_send) or unsendable(vector.get("before", {}), cannot_send)


def _is_about_a_block(vector: Vector) -> bool:
    """A consumer of the block alone is shown only Capsules that are surely sound."""
    expect = vector["expect"]
    is_sound = expect.get("ok") is True and "ok" not in vector.get("tolerate", {})
    return vector["requirement"].startswith("OTEL-") and is_sound and "otel" in expect
