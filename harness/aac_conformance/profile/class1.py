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
# The effect mode that each of these other verdicts goes with.
_PAIRED_MODE = {"errored": "dispatched_unconfirmed", "epoch_boundary": "not_applicable"}


def check_semantics(capsule: JsonObject, parent: str | None) -> list[Finding]:
    """Every check that can fail a Capsule from its own bytes, in the draft's order. `parent` is its `chain_parent`."""
    effect, mode = part(capsule, "effect"), effect_mode(capsule)
    return [
        *_effect_status(effect, mode),
        *_verdict(part(capsule, "disposition"), mode),
        *_attestation(effect, mode),
        *(_repeated_parent(capsule, parent) if parent else ()),
        *_overclaims(capsule, mode, parent),
        *(_backfill_times(capsule) if "provenance_mode" in capsule else ()),
    ]


def _effect_status(effect: JsonObject, mode: str) -> Iterator[Finding]:
    """Check 3: a confirmed effect has a digest of its response. No effect has a digest of what has yet to happen."""
    status = effect.get("status")
    if status == "confirmed" and mode != "confirmed":
        yield Finding("BASE-CONFIRMED", "/effect/response_digest", "is missing or malformed on a confirmed effect")
    if status == "planned" and "request_digest" in effect:
        yield Finding("BASE-PLANNED-NO-REQUEST", "/effect/request_digest", "is present on a planned effect")
    if status in ("planned", "dispatched") and "response_digest" in effect:
        yield Finding("BASE-EFFECT-STATUS", "/effect/response_digest", f"is present on a {status} effect")


def _verdict(disposition: JsonObject, mode: str) -> Iterator[Finding]:
    """Check 4: the verdict agrees with the derived effect mode. The rule on `human_disposed` has no number."""
    verdict = disposition.get("verdict_class")
    if mode != "not_applicable" and verdict in NEVER_DISPATCH:
        yield Finding("BASE-NEVER-DISPATCH", "/disposition/verdict_class", "never dispatches, yet an effect was")
    if type(verdict) is str and _PAIRED_MODE.get(verdict, mode) != mode:
        yield Finding("BASE-VERDICT-PAIRING", "/disposition/verdict_class", f"does not go with the mode {mode}")
    if disposition.get("human_disposed") is True and disposition.get("approver") != "human":
        yield Finding("BASE-HONEST-HUMAN", "/disposition/human_disposed", "is true, yet the approver is not human")


def _attestation(effect: JsonObject, mode: str) -> Iterator[Finding]:
    """Check 5: there is an effect_attestation exactly when an effect was dispatched."""
    dispatched = mode != "not_applicable"
    if dispatched != (effect.get("effect_attestation") is not None):
        breach = "is missing on a dispatched effect" if dispatched else "is present though nothing was dispatched"
        yield Finding("BASE-ATTESTATION", "/effect/effect_attestation", breach)


def _repeated_parent(capsule: JsonObject, parent: str) -> Iterator[Finding]:
    """The part of check 6 that needs no store: no reference repeats the chain parent."""
    for index, reference in enumerate(references_of(capsule)):
        if type(reference) is dict and (reference.get("digest_alg"), reference.get("digest")) == ("SHA-256", parent):
            as_capsule = reference.get("type") == _CAPSULE_TYPE
            requirement = "BASE-REFERENCE-PARENT" if as_capsule else "BASE-REFERENCE-IDENTITY"
            yield Finding(requirement, f"/references/{index}", "repeats the chain parent")


def _overclaims(capsule: JsonObject, mode: str, parent: str | None) -> Iterator[Finding]:
    """Check 7: `assurance` claims no more than can be derived."""
    claimed = part(capsule, "assurance")
    if _is_above(claimed.get("effect_mode"), mode, EFFECT_MODES):
        yield Finding("BASE-EFFECT-OVERCLAIM", "/assurance/effect_mode", f"claims more than the derived {mode}")
    for name in ("attestation_mode", "ledger_mode"):
        if claimed.get(name) == "anchored":
            yield Finding("BASE-ANCHORED", f"/assurance/{name}", "claims anchored, which only a receipt can show")
    if not parent and claimed.get("ledger_mode") in ("chained", "anchored"):
        yield Finding("BASE-OVERCLAIM", "/assurance/ledger_mode", "claims a chain that the Capsule does not have")
    if "cross_party_rung" in claimed:
        rung = cross_party_rung(capsule)
        if _is_above(claimed["cross_party_rung"], rung, CROSS_PARTY_RUNGS):
            yield Finding("BASE-OVERCLAIM", "/assurance/cross_party_rung", f"claims more than the derived {rung}")


def _is_above(claimed: object, derived: str, lowest_first: tuple[str, ...]) -> bool:
    return claimed != derived and claimed in lowest_first[lowest_first.index(derived) :]


def unregistered_values(capsule: JsonObject) -> list[Finding]:
    """Check 8, which informs and never fails."""
    paths = []
    for block, registries in REGISTRIES.items():
        if type(holder := capsule.get(block)) is dict:
            for name, registered in registries.items():
                if name in holder and holder[name] not in registered:
                    paths.append(f"/{block}/{name}")
    for index, reference in enumerate(references_of(capsule)):
        has_purpose = type(reference) is dict and "citation_purpose" in reference
        if has_purpose and reference["citation_purpose"] not in CITATION_PURPOSES:
            paths.append(f"/references/{index}/citation_purpose")
    return [Finding("BASE-UNREGISTERED", path, "is not a registered value") for path in paths]


def unresolved_references(capsule: JsonObject) -> list[Finding]:
    """What -06 adds to check 8: references to anything but a Capsule, the only type that the base declares."""
    return [
        Finding("BASE-FINDINGS-UNRESOLVED", f"/references/{index}/type", "is not a declared artifact type")
        for index, reference in enumerate(references_of(capsule))
        if is_typed_digest(reference) and reference["type"] != _CAPSULE_TYPE
    ]


def _backfill_times(capsule: JsonObject) -> Iterator[Finding]:
    """Check 9: a backfill claims no witness that it lacks, and was not imported at the very time that it records."""
    if not is_backfilled(capsule):
        return
    provenance = capsule["provenance_mode"]
    if provenance.get("time_rung") == "witnessed" and time_rung(capsule) != "witnessed":
        yield Finding("BASE-WITNESSED", "/provenance_mode/time_rung", "is witnessed, but no reference corroborates it")
    if "imported_at" in provenance and provenance["imported_at"] == provenance.get("source_asserted_at"):
        yield Finding("BASE-LAUNDERING", "/provenance_mode/imported_at", "equals source_asserted_at")
