"""Derives the assurance modes that a Capsule's own members support, whatever it claims."""

from typing import Any

from aac_conformance.profile.canonical import JsonObject
from aac_conformance.support.schemas import validator

EFFECT_MODES = ("not_applicable", "dispatched_unconfirmed", "confirmed")
CROSS_PARTY_RUNGS = ("unilateral_fallback", "acknowledged_receipt", "full_bilateral")

_HEX = b"0123456789abcdef"
_NOTHING: JsonObject = {}


def part(holder: JsonObject, name: str) -> JsonObject:
    """A member that should be an object. The schema reports one that is not; other checks see it as empty."""
    member = holder.get(name)
    return member if type(member) is dict else _NOTHING


def is_sha256(value: Any) -> bool:
    # On random digits, this is three times as fast as a regular expression.
    return type(value) is str and len(value) == 64 and value.isascii() and not value.encode().translate(None, _HEX)


def is_typed_digest(value: Any) -> bool:
    return validator("capsule", "typed_digest").is_valid(value)


def references_of(capsule: JsonObject) -> list[Any]:
    references = capsule.get("references")
    return references if type(references) is list else []


def effect_mode(capsule: JsonObject) -> str:
    effect = capsule.get("effect")
    if type(effect) is not dict:
        return "not_applicable"
    status = effect.get("status")
    if status == "confirmed" and is_sha256(effect.get("response_digest")):
        return "confirmed"
    return "not_applicable" if status == "planned" else "dispatched_unconfirmed"


def chain_parent(capsule: JsonObject) -> str | None:
    chain = capsule.get("chain")
    parent: str | None = chain.get("parent_capsule_id") if type(chain) is dict else None
    return parent if is_sha256(parent) else None


def cross_party_rung(capsule: JsonObject) -> str:
    evidence = part(capsule, "cross_party")
    correlator = evidence.get("correlator")
    if not (is_sha256(evidence.get("counterparty_ref")) and type(correlator) is str and correlator):
        return "unilateral_fallback"
    return "full_bilateral" if evidence.get("substantive") is True else "acknowledged_receipt"


def is_backfilled(capsule: JsonObject) -> bool:
    return part(capsule, "provenance_mode").get("mode") == "backfilled"


def time_rung(capsule: JsonObject) -> str:
    corroborated = any(
        is_typed_digest(reference) and reference.get("citation_purpose") == "corroborates_source_time"
        for reference in references_of(capsule)
    )
    return "witnessed" if corroborated else "self_attested"


def derive(capsule: JsonObject) -> dict[str, str]:
    derived = {
        # `anchored` can be derived only from a receipt, and a Capsule carries none.
        "attestation_mode": "self_attested",
        "effect_mode": effect_mode(capsule),
        "ledger_mode": "chained" if chain_parent(capsule) else "standalone",
        "provenance_mode": "backfilled" if is_backfilled(capsule) else "contemporaneous",
    }
    if "cross_party" in capsule:
        derived["cross_party_rung"] = cross_party_rung(capsule)
    if is_backfilled(capsule):
        derived["provenance_time_rung"] = time_rung(capsule)
    return derived


def standing_of_claims(capsule: JsonObject) -> dict[str, str]:
    """How much weight a verifier gives to the claims that it cannot check."""
    standing = {}
    if grade := part(capsule, "effect").get("effect_attestation"):
        standing["effect_grade"] = "gate_executed" if grade == "gate_executed" else "runtime_claimed"
    for reference in references_of(capsule):
        if type(reference) is dict:
            standing |= {name: "declared" for name in ("retention", "log_coordinates") if name in reference}
    return standing
