"""The ops through which a vector can be put to an implementation, and the claims that each op serves."""

import copy

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.adapters.limits import spans_in, unsendable
from aac_conformance.certify.adapters.protocol import Op
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import grown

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

# The `cannot_send` limits that only remove one place where canaries can go, each with the pointer fragment of that
# place.
_CARRIERS = {"baggage": "/baggage/", "scope_attributes": "/scope/attributes/"}
_BAGGAGE_RULES = ("OTEL-NO-BAGGAGE", "OTEL-BAGGAGE-OUTSIDE")

_SET_UP = ("policy", "operator", "developer")

# A pseudo-feature: every adapter has it unless it declares assessed_only.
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
    request, before = grown(vector, with_copies=False)["input"], vector.get("before", {})
    if "second_operator" in cannot_send and any(before.get(name) not in (None, request.get(name)) for name in _SET_UP):
        return "second_operator"
    return unsendable(request, cannot_send) or unsendable(before, cannot_send)


def _without_carrier(vector: Vector, limit: str) -> Vector | None:
    """The vector without its baggage or its scopes' attributes, if that leaves it canaries in other places.

    Some vectors poison every part of a span at once, and skipping them would leave far more untested.
    """
    if limit not in _CARRIERS:
        return None
    canaries = [canary for canary in vector.get("canaries", ()) if _CARRIERS[limit] not in canary["source"]]
    own_rules = _BAGGAGE_RULES if limit == "baggage" else ()
    if vector["requirement"] in own_rules or all(canary["kind"] == "id" for canary in canaries):
        return None
    lighter = copy.deepcopy(vector)
    lighter["canaries"], lighter["also"] = canaries, [name for name in vector.get("also", ()) if name not in own_rules]
    for span in (*spans_in(lighter["input"]), *spans_in(lighter.get("before", {}))):
        if limit == "baggage":
            span.pop("baggage", None)
        elif "scope" in span:
            span["scope"].pop("attributes", None)
    return lighter


def sendable_form(vector: Vector, implementation: Implementation) -> tuple[Vector | None, list[str]]:
    """What can be sent of a vector, if anything, and the names in `cannot_send` that stood in the way."""
    limits: list[str] = []
    while limit := limit_met(vector, implementation):
        if not (lighter := _without_carrier(vector, limit)):
            return None, [limit]
        vector, limits = lighter, [*limits, limit]
    return vector, limits


def _is_about_a_block(vector: Vector) -> bool:
    """A consumer that checks only the block is sent only Capsules that every verifier must accept."""
    expect = vector["expect"]
    is_sound = expect.get("ok") is True and "ok" not in vector.get("tolerate", {})
    return vector["requirement"].startswith("OTEL-") and is_sound and "otel" in expect
