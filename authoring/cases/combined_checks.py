"""A Capsule's independent features in pairs, and each failed check beside each of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds
from authoring.kit.blocks import ATTRIBUTES, PATHS, WITH_ATTRIBUTES
from authoring.kit.capsules import (
    ABSENT,
    BACKFILL,
    DISPOSITION,
    EFFECTS,
    PLAIN,
    Body,
    acting,
    chained,
    changed,
    reference,
    sealed,
    tampered,
)
from authoring.kit.combinations import SPELLINGS, Choice, described_choice, every_option, every_pair, spelled
from authoring.kit.members import BILATERAL, CITATION, CONSTRAINT, WITNESS
from authoring.kit.values import hex_value, mark
from authoring.kit.verify import Passing

PARENT, STRANGER = (sealed(PLAIN | {"action_id": f"act-{mark(name)}"}) for name in ("earlier", "stranger"))
DISPATCHED = ("dispatched", "confirmed", "failed", "reverted")

_DISPOSITIONS: dict[str, Body] = {
    "policy": DISPOSITION,
    "human": {"decision": "accept", "approver": "human", "human_disposed": True},
    "counterparty": {"decision": "reject", "approver": "counterparty", "human_disposed": False},
    "timeout": DISPOSITION | {"decision": "needs_input", "verdict_class": "timeout"},
    "unregistered": DISPOSITION | {"decision": "com.example.waived", "verdict_class": "com.example.throttled"},
}
_PROVENANCE: dict[str, Body] = {
    "contemporaneous": {"mode": "contemporaneous"},
    "backfilled": BACKFILL["provenance_mode"],
    "witnessed": BACKFILL["provenance_mode"] | {"time_rung": "witnessed"},
}
_REFERENCES: dict[str, list[Body]] = {
    "empty": [],
    "one": [CITATION],
    "several": [CITATION, reference("second"), reference("third", citation_purpose="com.example.inspired_by")],
}
_CROSS_PARTY: dict[str, Body] = {
    "unilateral_fallback": {"initiator_ref": BILATERAL["initiator_ref"]},
    "full_bilateral": BILATERAL,
}
_BLOCKS: dict[str, Body] = {
    "sound": ATTRIBUTES,
    "malformed": ATTRIBUTES | {"span_id": "none"},
    "leaking": changed(ATTRIBUTES, "/semconv/user.id", "u-1042"),
}
_EXTRAS: dict[str, Body] = {
    "envelope": {"signature": hex_value("no envelope", 128), "key_id": hex_value("no key", 64)},
    "epoch": {"epoch_id": "epoch-9"},
    "constraints": {"constraints": [CONSTRAINT]},
    "provenance-rank": {"provenance": "collector"},
}
FEATURES: dict[str, Sequence[str]] = {
    "block": ("none", *(f"{kind}{suffix}" for kind in _BLOCKS for suffix in PATHS)),
    "effect": ("none", *EFFECTS),
    "disposition": ("none", *_DISPOSITIONS),
    "chain": ("none", "follows", "confirms", "supersedes", "com.example.amends"),
    "spelling": tuple(SPELLINGS),
    "extra": ("none", *_EXTRAS),
    "provenance": ("none", *_PROVENANCE),
    "references": ("none", *_REFERENCES),
    "cross_party": ("none", *_CROSS_PARTY),
    "revision": ("05", "04", "99"),
    "action_type": ("fyi", "decide"),
    "store": ("none", "given"),
}


Needs = dict[str, Sequence[str]]


class Fault(NamedTuple):
    name: str
    requirement: str
    path: str
    value: Any
    needs: Needs  # The options that it can be made from.


_DECIDED: Needs = {"disposition": tuple(_DISPOSITIONS)}
_DISPATCHED: Needs = {"effect": DISPATCHED}
_CHAINED: Needs = {"chain": FEATURES["chain"][1:]}
_CITING: Needs = {"references": ("one", "several")}
_IMPORTED: Needs = {"provenance": ("backfilled", "witnessed")}
_SOURCE_TIME = BACKFILL["provenance_mode"]["source_asserted_at"]
_ATTESTATION = "/effect/effect_attestation"
FAULTS = (
    Fault("changed", "BASE-ID", "/developer", "other-agent@2", {}),
    Fault("format", "BASE-FORMAT", "/format_version", "3", {}),
    Fault("canonicalization", "BASE-CANONICALIZATION", "/canonicalization_id", ABSENT, {}),
    Fault("float", "BASE-NO-FLOATS", "/com.example.amount", 0.5, {}),
    Fault("no-action-id", "BASE-REQUIRED", "/action_id", ABSENT, {}),
    Fault("approver", "BASE-DISPOSITION", "/disposition/approver", "agent", _DECIDED),
    Fault("no-relation", "BASE-BLOCK-SHAPE", "/chain/relation", ABSENT, _CHAINED),
    Fault("no-digest", "BASE-REFERENCE", "/references/0/digest", ABSENT, _CITING),
    Fault("no-bound", "BASE-RETENTION", "/references/0/retention", {"declarant": "archive.example"}, _CITING),
    Fault("unconfirmed", "BASE-CONFIRMED", "/effect/response_digest", ABSENT, {"effect": ("confirmed",)}),
    Fault("denied", "BASE-NEVER-DISPATCH", "/disposition/verdict_class", "denied", _DECIDED | _DISPATCHED),
    Fault("unattested", "BASE-ATTESTATION", _ATTESTATION, ABSENT, _DISPATCHED),
    Fault("attested-plan", "BASE-ATTESTATION", _ATTESTATION, "runtime_claimed", {"effect": ("planned",)}),
    Fault(
        "orphan",
        "BASE-CHAIN-PARENT",
        "/chain/parent_capsule_id",
        hex_value("lost parent", 64),
        {"chain": ("follows", "confirms", "com.example.amends"), "store": ("given",)},
    ),
    Fault("cites-parent", "BASE-REFERENCE-PARENT", "/references/0/digest", PARENT.capsule_id, _CHAINED | _CITING),
    Fault("mode", "BASE-PROVENANCE-MODE", "/provenance_mode/mode", "imported", {"provenance": tuple(_PROVENANCE)}),
    Fault("no-batch", "BASE-BACKFILL", "/provenance_mode/import_batch", ABSENT, _IMPORTED),
    Fault("laundered", "BASE-LAUNDERING", "/provenance_mode/imported_at", _SOURCE_TIME, _IMPORTED),
    Fault("unwitnessed", "BASE-WITNESSED", "/provenance_mode/time_rung", "witnessed", {"provenance": ("backfilled",)}),
)


def valid_pairs() -> Iterator[Vector]:
    """No two valid features fail a Capsule together. The likely bug is a rule that the draft does not have."""
    for number, choice in enumerate(every_pair(FEATURES), 1):
        twin = _passing(f"combined/pairs/{number}", choice)
        # A sealer is free to refuse another revision, and a block that would be refused.
        if choice["revision"] == "05" and twin.otel != "refused":
            yield from binds(twin, spelled(twin.sealed, choice["spelling"]))
        else:
            yield _vector(twin, choice)


def faults_in_any_company() -> Iterator[Vector]:
    """A failed check fails the Capsule whatever else it holds. The likely bug is an early return, or an `elif`."""
    for fault in FAULTS:
        # Most rows have no store, so that they also reach a verifier that takes none.
        choices = list(every_option({**FEATURES, "store": ("none",), **fault.needs}, fault.name))
        if "store" not in fault.needs:
            choices.append(choices[0] | {"store": "given"})
        for number, choice in enumerate(choices, 1):
            twin = _passing(f"combined/checks/{fault.name}-{number}-sound", choice)
            yield _vector(twin, choice)
            yield _failing(twin, fault, choice["spelling"])


def faults_beside_findings() -> Iterator[Vector]:
    """An overclaim or a dishonest flag is only reported. The likely bug is that reporting it ends the checks."""
    for fault in FAULTS:
        choice = {name: options[0] for name, options in (FEATURES | _DECIDED | fault.needs).items()}
        honest = _passing(f"combined/findings/{fault.name}-sound", choice)
        body = changed(
            changed(honest.body, "/assurance/attestation_mode", "anchored"), "/disposition/human_disposed", True
        )
        shows = "anchored and human_disposed are claimed without ground; staying ok is preferred."
        derived = {"attestation_mode": "self_attested"}
        twin = replace(
            honest, requirement="BASE-ANCHORED", shows=shows, body=body | {"epoch_id": fault.name}, derived=derived
        )
        yield twin.vector()
        yield _failing(twin, fault, "compact")


def _vector(twin: Passing, choice: Choice) -> Vector:
    capsule = spelled(twin.sealed, choice["spelling"])
    if twin.otel == "refused":
        return twin.vector(capsule, twin=WITH_ATTRIBUTES.name, also=["OTEL-VERDICT"])
    return twin.vector(capsule)


def _failing(twin: Passing, fault: Fault, spelling: str) -> Vector:
    if fault.requirement == "BASE-ID":
        capsule = tampered(twin.sealed, fault.path, fault.value)
    elif fault.requirement == "BASE-NO-FLOATS":
        capsule = sealed(changed(twin.body, fault.path, "a number")).respelled('"a number"', "0.5", "0.5")
    else:
        capsule = sealed(changed(twin.body, fault.path, fault.value))
    shows = f"{fault.path} fails the Capsule, whatever else it holds."
    name = twin.name.removesuffix("-sound")
    return twin.fails(name, fault.requirement, shows, spelled(capsule, spelling), checks=(1, 2, 7), path=fault.path)


def _passing(name: str, choice: Choice) -> Passing:
    kind = choice["block"].removesuffix("-nested")
    otel = {"none": "absent", "sound": "accepted"}.get(kind, "refused")
    return Passing(
        name,
        {"malformed": "OTEL-HEX-DIGITS", "leaking": "OTEL-NO-IDENTITY"}.get(kind, "BASE-VALID"),
        f"These go together: {described_choice(choice)}.",
        _body(choice),
        store=[STRANGER, PARENT] if choice["store"] == "given" else None,
        earlier=[PARENT] if choice["chain"] != "none" else [],
        otel=otel,
    )


def _body(choice: Choice) -> Body:
    body: Body = changed(acting(None if choice["effect"] == "none" else choice["effect"]), "/disposition", ABSENT)
    body["spec_version"] = f"draft-mih-scitt-agent-action-capsule-{choice['revision']}"
    # The draft does not say whether `decide` may lack a disposition.
    body["action_type"] = "fyi" if choice["disposition"] == "none" else choice["action_type"]
    body["action_id"] = f"act-{mark('combined')}"
    body |= _EXTRAS.get(choice["extra"], {})
    if choice["disposition"] != "none":
        body["disposition"] = _DISPOSITIONS[choice["disposition"]]
    if choice["chain"] != "none":
        body = chained(PARENT.capsule_id, choice["chain"], body)
    if choice["references"] != "none":
        body["references"] = _REFERENCES[choice["references"]]
    if choice["provenance"] != "none":
        body["provenance_mode"] = _PROVENANCE[choice["provenance"]]
    if choice["provenance"] == "witnessed":
        body["references"] = [*body.get("references", ()), WITNESS]
    if choice["cross_party"] != "none":
        body["cross_party"] = _CROSS_PARTY[choice["cross_party"]]
        body = changed(body, "/assurance/cross_party_rung", choice["cross_party"])
    if choice["block"] != "none":
        kind, dash, place = choice["block"].partition("-")
        body = changed(body, PATHS[dash + place], _BLOCKS[kind])
    return body
