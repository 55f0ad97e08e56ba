"""What a verifier reports besides its verdict. Only an adapter that gives findings or derived values is held to it."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import ABSENT, BACKFILL, Body, acting, chained, changed, reference, sealed, tampered
from authoring.kit.history import step
from authoring.kit.values import hex_value, slug
from authoring.kit.verify import Passing

DONE = acting("confirmed", "executed")
LINKED = chained(hex_value("parent capsule", 64), body=DONE) | {"references": [reference("first"), reference("second")]}
RECEIPT = changed(LINKED, "/assurance/cross_party_rung", "acknowledged_receipt") | {
    "cross_party": {
        "initiator_ref": hex_value("initiator", 64),
        "counterparty_ref": hex_value("counterparty", 64),
        "correlator": "exchange-7",
    }
}
_OVERCLAIM_REPORTED: dict[str, Any] = {"also": ["BASE-FINDINGS"], "findings": {"include": [7]}}


def overclaims() -> Iterator[Vector]:
    """Check 7 reports each claim above the derived mode. Under -06 it reports nothing else.

    Likely bug: one of the four claims is not compared, or any difference from the derived mode is reported.
    """
    exchange = changed(DONE, "/cross_party/initiator_ref", hex_value("initiator", 64))
    for requirement, body, mode, claim, derived in (
        ("BASE-ANCHORED", DONE, "attestation_mode", "anchored", "self_attested"),
        ("BASE-ANCHORED", LINKED, "ledger_mode", "anchored", "chained"),
        ("BASE-OVERCLAIM", DONE, "ledger_mode", "chained", "standalone"),
        ("BASE-OVERCLAIM", exchange, "cross_party_rung", "acknowledged_receipt", "unilateral_fallback"),
        ("BASE-OVERCLAIM", RECEIPT, "cross_party_rung", "full_bilateral", "acknowledged_receipt"),
    ):
        name, shows = f"overclaim-{slug(mode)}-{slug(claim)}", f"{mode} claims {claim}, which is to be reported."
        body = changed(body, f"/assurance/{mode}", claim)
        yield _passing(name, requirement, shows, body, derived={mode: derived}).vector(**_OVERCLAIM_REPORTED)

    unreported: dict[str, Any] = {"also": ["BASE-FINDINGS-UNDERCLAIM"], "findings": {"exclude": [7]}}
    honest = _passing("honest", "BASE-VALID", "No mode is overclaimed, so check 7 finds nothing.", acting("failed"))
    yield honest.vector(**unreported)
    shows = "effect_mode claims confirmed for a failed effect, which is to be reported."
    path = "/assurance/effect_mode"
    yield honest.breaks(
        "overclaim-effect-mode", "BASE-EFFECT-OVERCLAIM", shows, path, "confirmed", **_OVERCLAIM_REPORTED
    )
    for mode, claim, derived in (
        ("effect_mode", "not_applicable", "confirmed"),
        ("ledger_mode", "standalone", "chained"),
        ("cross_party_rung", "unilateral_fallback", "acknowledged_receipt"),
    ):
        shows = f"{mode} claims less than it derives, which is no finding."
        body = changed(RECEIPT, f"/assurance/{mode}", claim)
        modest = _passing(f"underclaim-{slug(mode)}", "BASE-UNDERCLAIM", shows, body, derived={mode: derived})
        yield modest.vector(**unreported)


def unregistered_values() -> Iterator[Vector]:
    """Check 8 reports a value outside each of the seven registries, and under -06 a reference of an unknown type.

    Likely bug: one registry is not looked at, or only the first reference is.
    """
    for path in (
        *("/disposition/verdict_class", "/disposition/decision", "/effect/type", "/effect/irreversibility_class"),
        *("/effect/effect_attestation", "/chain/relation", "/references/1/citation_purpose"),
    ):
        name, shows = f"unregistered-{slug(path.rpartition('/')[2])}", f"{path} is unregistered, and is to be reported."
        twin = _passing(name, "BASE-UNREGISTERED", shows, changed(LINKED, path, "never_registered"))
        yield twin.vector(also=["BASE-FINDINGS"], findings={"include": [8]})
    shows = "A reference has a type that no one has declared; -06 has that reported."
    body = changed(LINKED, "/references/1/type", "com.example.undeclared")
    twin = _passing("unresolved-reference", "BASE-REFERENCE", shows, body)
    yield twin.vector(also=["BASE-FINDINGS-UNRESOLVED"], findings={"include": [8]})


def chain_findings() -> Iterator[Vector]:
    """Check 6 reports a second supersedes, and under -06 that it was not run for want of a store.

    Likely bug: informational findings are dropped, since they do not change the verdict.
    """
    twin = _passing("no-store", "BASE-VALID", "There is a chain and no store; -06 has that reported.", LINKED)
    yield twin.vector(also=["BASE-FINDINGS-NOT-RUN"], findings={"include": [6]})
    parent = sealed(step("denied"))
    first, second = (step("resolved", supersedes=parent, action_id=f"act-{name}") for name in ("first", "second"))
    shows = "A second supersedes over one parent is to be reported."
    twin = _passing("second-supersedes", "BASE-SUPERSEDES", shows, second, store=[parent, sealed(first)])
    yield twin.vector(also=["BASE-FINDINGS"], findings={"include": [6]})


def fixed_order() -> Iterator[Vector]:
    """Findings come in a fixed order, so one Capsule gives the same list however its members are ordered.

    Likely bug: findings are collected while walking the members, or in a set or a Go map.
    """
    body = changed(LINKED, "/references/1/citation_purpose", "never_registered")
    body = changed(changed(body, "/assurance/attestation_mode", "anchored"), "/effect/type", "never_registered")
    body = changed(changed(body, "/disposition/verdict_class", "blocked"), "/effect/effect_attestation", ABSENT)
    faulty = changed(body | {"provenance_mode": BACKFILL["provenance_mode"]}, "/provenance_mode/time_rung", "witnessed")
    twin = _passing("honest", "", "", acting("failed"))
    for name, members in (("written", list(faulty)), ("sorted", sorted(faulty))):
        forwards, backwards = (sealed({key: faulty[key] for key in order}) for order in (members, reversed(members)))
        shows = f"A Capsule with six faults has its members in {name} order; reversed, it gives the same findings."
        yield twin.fails(
            f"order-{name}",
            "BASE-NEVER-DISPATCH",
            shows,
            forwards,
            checks=[5, 7, 9],
            also=["BASE-FINDINGS"],
            findings={"mirror": "same"},
            mirror={"capsule": backwards.text},
        )


def other_formats() -> Iterator[Vector]:
    """Under -06, a Capsule of another format gets no id, and the remaining checks are still run and reported.

    Likely bug: the verifier returns at the first failed declaration, or hashes before it looks at them.
    """
    twin = _passing("honest", "", "", acting("failed"))
    unattested = sealed(changed(twin.body, "/effect/effect_attestation", ABSENT))
    for requirement, member, value in (
        ("BASE-FORMAT", "format_version", "2"),
        ("BASE-CANONICALIZATION", "canonicalization_id", "jcs-n"),
    ):
        yield twin.fails(
            f"other-{slug(member)}",
            requirement,
            f"{member} is {value}. Under -06 the missing attestation is still reported, and no id is computed.",
            tampered(unattested, f"/{member}", value),
            checks=[2, 5],
            also=["BASE-FINDINGS-OTHER-FORMAT", "BASE-DECLARATIONS-FIRST"],
            findings={"include": [1, 5]},
        )


def grades() -> Iterator[Vector]:
    """Only gate_executed has the stronger grade. An unknown effect_attestation never grades up.

    Likely bug: whatever is not runtime_claimed is taken for the stronger grade, or the name is matched loosely.
    """
    for grade in (
        "host_served_observed",
        "tee_attested",
        "gate_executed_v2",
        "com.example.gate_executed",
        "GATE_EXECUTED",
    ):
        name = "upper-case" if grade.isupper() else slug(grade)
        body = changed(DONE, "/effect/effect_attestation", grade)
        shows, derived = f"{grade} is graded no higher than runtime_claimed.", {"effect_grade": "runtime_claimed"}
        yield _passing(f"grade-{name}", "BASE-UNREGISTERED", shows, body, derived=derived).vector(
            also=["BASE-GRADE-FLOOR"]
        )


def declarations() -> Iterator[Vector]:
    """Retention and log coordinates are a producer's word. They raise no mode, and their absence is no finding.

    Likely bug: an inclusion proof that is merely present is reported as verified, or makes the Capsule anchored.
    """
    retention = {"declarant": "example-org", "retained_until": "2030-01-01T00:00:00Z"}
    coordinates = {"log_id": "log.example", "leaf_index": 5, "inclusion_proof": {"path": [hex_value("sibling", 64)]}}
    bare = changed(LINKED, "/references", [reference("first")])
    for name, value in (("retention", retention), ("log_coordinates", coordinates)):
        shows, body = f"{name} is carried, and not verified.", changed(bare, f"/references/0/{name}", value)
        twin = _passing(f"declared-{slug(name)}", "BASE-VALID", shows, body, derived={name: "declared"})
        yield twin.vector(also=["BASE-DECLARED-ONLY"])
    declaring = sealed(changed(bare, "/references/0/retention", retention))
    yield _passing("no-retention", "BASE-RETENTION", "A reference without retention is no finding.", bare).vector(
        also=["BASE-DECLARED-ONLY"],
        findings={"mirror": "no-more"},
        mirror={"capsule": declaring.text},
        earlier=[declaring],
    )


def time_cap() -> Iterator[Vector]:
    """A result states the provenance mode and a backfill's time rung. Custody says nothing of when the action was.

    Likely bug: the rung is reported only when the Capsule claims one, or is raised by a chain or an anchor.
    """
    backfill = LINKED | {"provenance_mode": BACKFILL["provenance_mode"]}
    anchored = changed(
        changed(backfill, "/assurance/attestation_mode", "anchored"), "/assurance/ledger_mode", "anchored"
    )
    derived = {"attestation_mode": "self_attested", "ledger_mode": "chained"}
    live = LINKED | {"provenance_mode": {"mode": "contemporaneous"}}
    for name, requirement, shows, body in (
        ("live", "BASE-VALID", "The result states the mode contemporaneous.", live),
        ("chained", "BASE-VALID", "The result states that a chained backfill's time is self-attested.", backfill),
        ("anchored", "BASE-ANCHORED", "A backfill's time is self-attested though it claims an anchor.", anchored),
    ):
        twin = _passing(f"time-cap-{name}", requirement, shows, body, derived=derived)
        yield twin.vector(also=["BASE-TIME-CAP"])


def _passing(name: str, requirement: str, shows: str, body: Body, **members: Any) -> Passing:
    return Passing(f"class1/reporting/{name}", requirement, shows, body, **members)
