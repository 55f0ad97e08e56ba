"""Class 1 checks 3 to 9. Check 1 is the Capsule schema, check 2 is in `verifier`, and `chains` has the rest of 6."""

from collections.abc import Iterator

from aac_conformance.profile.assurance import (
    CROSS_PARTY_RUNGS,
    EFFECT_MODES,
    cross_party_rung,
    effect_mode,
    is_backfilled,
    is_typed_digest,
    part,
    references_of,
    time_rung,
)
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding

# Tuples, since the values looked up in them may be unhashable.
NEVER_DISPATCH = (
    *("blocked", "hitl_dispatched", "denied", "engine_failure", "deferred"),
    *("needs_decision", "expired", "escalated", "resolved"),
)
REGISTRIES: dict[str, dict[str, tuple[str, ...]]] = {
    "disposition": {
        "verdict_class": ("executed", "timeout", "errored", "epoch_boundary", *NEVER_DISPATCH),
        "decision": ("accept", "reject", "needs_input", "deferred"),
    },
    "effect": {
        "type": ("write_order", "send_payment", "inference_completion"),
        "irreversibility_class": ("two_way", "one_way_recoverable", "one_way_consequential", "one_way_terminal"),
        "effect_attestation": ("gate_executed", "runtime_claimed", "host_served_observed"),
    },
    "chain": {"relation": ("follows", "confirms", "supersedes", "epoch_opens", "duplicates")},
}
CITATION_PURPOSES = (
    *("acted_on", "responds_to", "ran_under"),
    *("corroborates_source_time", "counterparty_half", "counterparty_inclusion"),
)
_CAPSULE_TYPE = "agent-action-capsule"
_REGISTRY_ROWS = [(block, list(registries.items())) for block, registries in REGISTRIES.items()]
_MODES_ABOVE = {mode: EFFECT_MODES[rank + 1 :] for rank, mode in enumerate(EFFECT_MODES)}
_PAIRED_MODE = {
    "errored": "dispatched_unconfirmed",
    **dict.fromkeys(("epoch_boundary", *NEVER_DISPATCH), "not_applicable"),
}

_UNCONFIRMED = Finding("BASE-CONFIRMED", "/effect/response_digest", "is missing or malformed on a confirmed effect")
_PLANNED_REQUEST = Finding("BASE-PLANNED-NO-REQUEST", "/effect/request_digest", "is present on a planned effect")
_NEVER_DISPATCHES = Finding("BASE-NEVER-DISPATCH", "/disposition/verdict_class", "never dispatches, yet an effect was")
_DISHONEST_HUMAN = Finding("BASE-HONEST-HUMAN", "/disposition/human_disposed", "is true, yet the approver is not human")
_NO_CHAIN = Finding("BASE-OVERCLAIM", "/assurance/ledger_mode", "claims a chain that the Capsule does not have")


def check_semantics(capsule: JsonObject, parent: str | None) -> list[Finding]:
    """Every check that can fail a Capsule from its own bytes, in the draft's order. `parent` is its `chain_parent`."""
    mode = effect_mode(capsule)
    found = _check_effect(part(capsule, "effect"), part(capsule, "disposition"), mode)
    if parent and "references" in capsule:
        found += _repeated_parent(capsule, parent)
    found += _overclaims(capsule, mode, parent)
    if "provenance_mode" in capsule and is_backfilled(capsule):
        found += _backfill_times(capsule)
    return found


def unregistered_values(capsule: JsonObject) -> list[Finding]:
    """Check 8, which informs and never fails."""
    found = []
    for block, registries in _REGISTRY_ROWS:
        holder = capsule.get(block)
        if type(holder) is dict:
            for name, registered in registries:
                if name in holder and holder[name] not in registered:
                    found.append(_unregistered(f"/{block}/{name}"))
    if "references" in capsule:
        for index, reference in enumerate(references_of(capsule)):
            has_purpose = type(reference) is dict and "citation_purpose" in reference
            if has_purpose and reference["citation_purpose"] not in CITATION_PURPOSES:
                found.append(_unregistered(f"/references/{index}/citation_purpose"))
    return found


def unresolved_references(capsule: JsonObject) -> list[Finding]:
    """References of any type but a Capsule, which is the only type that the base profile declares."""
    return [
        Finding("BASE-FINDINGS-UNRESOLVED", f"/references/{index}/type", "is not a declared artifact type")
        for index, reference in enumerate(references_of(capsule))
        if is_typed_digest(reference) and reference["type"] != _CAPSULE_TYPE
    ]


def _check_effect(effect: JsonObject, disposition: JsonObject, mode: str) -> list[Finding]:
    """Checks that the effect's status, the verdict and the attestation each agree with the derived effect mode."""
    found = []
    status = effect.get("status")
    if status == "confirmed":
        if mode != "confirmed":
            found.append(_UNCONFIRMED)
    elif status in ("planned", "dispatched"):
        if status == "planned" and "request_digest" in effect:
            found.append(_PLANNED_REQUEST)
        if "response_digest" in effect:
            found.append(Finding("BASE-EFFECT-STATUS", "/effect/response_digest", f"is present on a {status} effect"))

    verdict = disposition.get("verdict_class")
    dispatched = mode != "not_applicable"
    if type(verdict) is str and _PAIRED_MODE.get(verdict, mode) != mode:
        found.append(_NEVER_DISPATCHES if verdict in NEVER_DISPATCH else _unpaired(mode))
    if disposition.get("human_disposed") is True and disposition.get("approver") != "human":
        found.append(_DISHONEST_HUMAN)

    if dispatched != (effect.get("effect_attestation") is not None):
        breach = "is missing on a dispatched effect" if dispatched else "is present though nothing was dispatched"
        found.append(Finding("BASE-ATTESTATION", "/effect/effect_attestation", breach))
    return found


def _repeated_parent(capsule: JsonObject, parent: str) -> Iterator[Finding]:
    for index, reference in enumerate(references_of(capsule)):
        if type(reference) is dict and (reference.get("digest_alg"), reference.get("digest")) == ("SHA-256", parent):
            as_capsule = reference.get("type") == _CAPSULE_TYPE
            requirement = "BASE-REFERENCE-PARENT" if as_capsule else "BASE-REFERENCE-IDENTITY"
            yield Finding(requirement, f"/references/{index}", "repeats the chain parent")


def _overclaims(capsule: JsonObject, mode: str, parent: str | None) -> list[Finding]:
    found = []
    claimed = part(capsule, "assurance")
    ledger_mode = claimed.get("ledger_mode")
    if claimed.get("effect_mode") in _MODES_ABOVE[mode]:
        found.append(_overclaim("BASE-EFFECT-OVERCLAIM", "effect_mode", mode))
    if claimed.get("attestation_mode") == "anchored":
        found.append(_anchored("attestation_mode"))
    if ledger_mode == "anchored":
        found.append(_anchored("ledger_mode"))
    if not parent and ledger_mode in ("chained", "anchored"):
        found.append(_NO_CHAIN)
    if "cross_party_rung" in claimed:
        rung = cross_party_rung(capsule)
        if claimed["cross_party_rung"] in CROSS_PARTY_RUNGS[CROSS_PARTY_RUNGS.index(rung) + 1 :]:
            found.append(_overclaim("BASE-OVERCLAIM", "cross_party_rung", rung))
    return found


def _unpaired(mode: str) -> Finding:
    return Finding("BASE-VERDICT-PAIRING", "/disposition/verdict_class", f"does not go with the mode {mode}")


def _overclaim(requirement: str, name: str, derived: str) -> Finding:
    return Finding(requirement, f"/assurance/{name}", f"claims more than the derived {derived}")


def _unregistered(path: str) -> Finding:
    return Finding("BASE-UNREGISTERED", path, "is not a registered value")


def _anchored(name: str) -> Finding:
    return Finding("BASE-ANCHORED", f"/assurance/{name}", "claims anchored, which only a receipt can show")


def _backfill_times(capsule: JsonObject) -> Iterator[Finding]:
    provenance = capsule["provenance_mode"]
    if provenance.get("time_rung") == "witnessed" and time_rung(capsule) != "witnessed":
        yield Finding("BASE-WITNESSED", "/provenance_mode/time_rung", "is witnessed, but no reference corroborates it")
    if "imported_at" in provenance and provenance["imported_at"] == provenance.get("source_asserted_at"):
        yield Finding("BASE-LAUNDERING", "/provenance_mode/imported_at", "equals source_asserted_at")
