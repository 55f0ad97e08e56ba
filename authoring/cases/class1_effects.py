"""Checks 3, 4, 5 and 7: effects, verdicts and assurance."""

from collections.abc import Iterator

from aac_conformance.suite.records import Vector
from authoring.kit.capsules import ABSENT, EFFECTS, PLAIN, RESPONSE_DIGEST, acting, chained, changed, reference, sealed
from authoring.kit.values import hex_value, redrawable, slug
from authoring.kit.verify import Changes, Passing, described, passes_under

NEVER_DISPATCH = (
    *("blocked", "hitl_dispatched", "denied", "engine_failure", "deferred"),
    *("needs_decision", "expired", "escalated", "resolved"),
)
DISPATCHED = ("dispatched", "confirmed", "failed", "reverted")
EFFECT = {
    status: Passing(f"class1/effect/{status}", "BASE-ATTESTATION", f"A {status} effect derives {mode}.", acting(status))
    for status, (_, mode) in EFFECTS.items()
}


def attestation_matrix() -> Iterator[Vector]:
    path = "/effect/effect_attestation"
    for status, twin in EFFECT.items():
        yield twin.vector()
        if status == "planned":
            continue
        for name, value in (("missing", ABSENT), ("null", None)):
            shows = f"A {status} effect needs an attestation, and it is {name}."
            yield twin.breaks(f"{status}-attestation-{name}", "BASE-ATTESTATION", shows, path, value, checks=[1])
    for grade in ("gate_executed", "runtime_claimed", "host_served_observed", "something_new"):
        shows = f"A planned effect has nothing to attest, yet says {grade}."
        yield EFFECT["planned"].breaks(f"planned-{slug(grade)}", "BASE-ATTESTATION", shows, path, grade)
    for status in ("dispatched", "planned"):
        shows = f"A {status} effect on an fyi Capsule with no disposition."
        twin = Passing(
            f"class1/effect/fyi-{status}",
            "BASE-ATTESTATION",
            shows,
            changed(acting(status) | {"action_type": "fyi"}, "/disposition", ABSENT),
        )
        yield twin.vector()
        value = "gate_executed" if status == "planned" else ABSENT
        yield twin.breaks(
            f"fyi-{status}-wrong", "BASE-ATTESTATION", "Check 5 holds without a disposition.", path, value
        )


def confirmed_binding() -> Iterator[Vector]:
    """A claim of `confirmed` would be an overclaim too, so most of these claim less, and only check 3 can fail them."""
    unconfirmed = {"effect_mode": "dispatched_unconfirmed"}
    shows = "The effect says confirmed and has no response_digest."
    yield EFFECT["dispatched"].breaks(
        "class1/confirmed/no-digest", "BASE-CONFIRMED", shows, "/effect/status", "confirmed", derived=unconfirmed
    )
    yield EFFECT["confirmed"].breaks(
        "class1/confirmed/no-digest-claimed",
        "BASE-CONFIRMED",
        shows,
        "/effect/response_digest",
        ABSENT,
        checks=[7],
        derived=unconfirmed,
    )
    twin = Passing(
        "class1/confirmed/modest",
        "BASE-UNDERCLAIM",
        "A confirmed effect that claims less still derives confirmed.",
        changed(acting("confirmed"), "/assurance/effect_mode", "dispatched_unconfirmed"),
        derived={"effect_mode": "confirmed"},
    )
    yield twin.vector()
    for name, value in (
        ("empty", ""),
        ("null", None),
        ("true", True),
        ("array", [RESPONSE_DIGEST]),
        ("uppercase", redrawable(RESPONSE_DIGEST.upper())),
        ("short", redrawable(RESPONSE_DIGEST[:63])),
        ("long", RESPONSE_DIGEST + "a"),
        ("not-hex", redrawable(RESPONSE_DIGEST[:63] + "g")),
        ("prefixed", f"sha256:{RESPONSE_DIGEST}"),
        ("trailing-newline", RESPONSE_DIGEST + "\n"),
    ):
        shows = f"The response_digest of a confirmed effect is malformed ({name})."
        yield twin.breaks(
            f"digest-{name}", "BASE-CONFIRMED", shows, "/effect/response_digest", value, checks=[1], derived=unconfirmed
        )
    for status in ("failed", "reverted"):
        shows = f"A {status} effect with a response_digest is still unconfirmed."
        yield EFFECT[status].allows(
            f"class1/confirmed/{status}-with-digest",
            "BASE-CONFIRMED",
            shows,
            "/effect/response_digest",
            RESPONSE_DIGEST,
        )


def effect_status() -> Iterator[Vector]:
    planned, path, request = EFFECT["planned"], "/effect/request_digest", hex_value("request", 64)
    shows = "A planned effect has a request_digest, which -05 forbids and -06 allows."
    allowed = passes_under("06", "BASE-PLANNED-REQUEST", shows, sealed(changed(planned.body, path, request)))
    yield planned.breaks(
        "planned-with-request", "BASE-PLANNED-NO-REQUEST", shows, path, request, checks=[3], under=allowed
    )
    shows = "A planned effect that commits to its request still derives not_applicable."
    asking = Passing(
        "class1/effect/asking", "BASE-PLANNED-REQUEST", shows, changed(acting("planned", "deferred"), path, request)
    )
    yield asking.vector()
    shows = "A planned effect that commits to its request still has nothing to attest."
    path = "/effect/effect_attestation"
    yield asking.breaks("asking-attested", "BASE-ATTESTATION", shows, path, "gate_executed", bases=["06"])
    early: Changes = (("planned-with-response", "/effect/response_digest", RESPONSE_DIGEST),)
    yield from EFFECT["planned"].breaks_each("BASE-EFFECT-STATUS", early, checks=[3])
    wrong: Changes = (
        ("dispatched-with-response", "/effect/response_digest", RESPONSE_DIGEST),
        ("status-unknown", "/effect/status", "done"),
        ("status-missing", "/effect/status", ABSENT),
    )
    yield from EFFECT["dispatched"].breaks_each("BASE-EFFECT-STATUS", wrong, checks=[3, 5])
    forms: Changes = (
        ("request-digest-short", "/effect/request_digest", "abc123"),
        ("failure-digest-short", "/effect/response_digest", "abc123"),
    )
    mistyped: Changes = (("attestation-true", "/effect/effect_attestation", True),)
    yield from EFFECT["failed"].breaks_each("BASE-MEMBER-TYPE", mistyped, checks=[3, 5])
    yield from EFFECT["failed"].breaks_each("BASE-MEMBER-FORM", forms, checks=[3, 5])
    shows = "A request_digest is recommended on a dispatched effect, not required."
    yield EFFECT["dispatched"].allows(
        "dispatched-without-request", "BASE-VALID", shows, "/effect/request_digest", ABSENT
    )


def verdicts() -> Iterator[Vector]:
    path = "/disposition/verdict_class"
    idle = Passing("class1/verdict/none", "BASE-NEVER-DISPATCH", "No verdict class and no effect.", acting(None))
    yield idle.vector()
    for verdict in (*NEVER_DISPATCH, "executed", "timeout"):
        name = f"class1/verdict/{slug(verdict)}"
        yield idle.allows(f"{name}-no-effect", "BASE-NEVER-DISPATCH", f"{verdict} goes with no effect.", path, verdict)
        shows = f"{verdict} goes with an effect that was only planned."
        yield EFFECT["planned"].allows(f"{name}-planned", "BASE-NEVER-DISPATCH", shows, path, verdict)
        for status in DISPATCHED:
            if verdict in NEVER_DISPATCH:
                shows = f"{verdict} never dispatches, yet the effect is {status}."
                yield EFFECT[status].breaks(f"{name}-{status}", "BASE-NEVER-DISPATCH", shows, path, verdict)
            else:
                shows = f"{verdict} goes with a {status} effect."
                yield EFFECT[status].allows(f"{name}-{status}", "BASE-NEVER-DISPATCH", shows, path, verdict)
    for status in ("dispatched", "failed"):
        shows = f"errored goes with a {status} effect."
        yield EFFECT[status].allows(f"class1/verdict/errored-{status}", "BASE-VALID", shows, path, "errored")
    yield idle.breaks(
        "errored-no-effect", "BASE-VERDICT-PAIRING", "errored, yet nothing was dispatched.", path, "errored"
    )
    shows = "errored leaves the outcome unknown, yet the effect is confirmed."
    yield EFFECT["confirmed"].breaks("class1/verdict/errored-confirmed", "BASE-VERDICT-PAIRING", shows, path, "errored")
    shows = "An epoch boundary is administrative, yet dispatches."
    yield EFFECT["dispatched"].breaks(
        "class1/verdict/epoch-boundary-dispatched", "BASE-VERDICT-PAIRING", shows, path, "epoch_boundary"
    )
    boundary = chained(hex_value("parent capsule", 64), "epoch_opens", acting(None, "epoch_boundary"))
    shows = "An epoch boundary opens its epoch."
    yield Passing(
        "class1/verdict/epoch-boundary", "BASE-VALID", shows, boundary | {"action_type": "fyi", "epoch_id": "e-4"}
    ).vector()


def derived_not_claimed() -> Iterator[Vector]:
    """Checks 4 and 5 go by the derived mode. Here the claimed one would give the other answer."""
    twin = Passing(
        "class1/assurance/understated",
        "BASE-UNDERCLAIM",
        "A dispatched effect derives dispatched_unconfirmed, whatever is claimed.",
        changed(acting("dispatched"), "/assurance/effect_mode", "not_applicable"),
        derived={"effect_mode": "dispatched_unconfirmed"},
    )
    yield twin.vector()
    shows = "The Capsule claims not_applicable, but a blocked action has a dispatched effect."
    yield twin.breaks(
        "understated-blocked", "BASE-NEVER-DISPATCH", shows, "/disposition/verdict_class", "blocked", checks=[7]
    )
    shows = "The Capsule claims not_applicable, but its dispatched effect has no attestation."
    yield twin.breaks(
        "understated-unattested", "BASE-ATTESTATION", shows, "/effect/effect_attestation", ABSENT, checks=[7]
    )


def assurance() -> Iterator[Vector]:
    twin = Passing(
        "class1/assurance/honest", "BASE-DERIVED", "Each claim equals what is derived.", acting("dispatched")
    )
    yield twin.vector()
    invalid: Changes = (
        ("missing", "/assurance", ABSENT),
        *((f"no-{slug(mode)}", f"/assurance/{mode}", ABSENT) for mode in PLAIN["assurance"]),
        *((f"{slug(mode)}-unknown", f"/assurance/{mode}", "verified") for mode in PLAIN["assurance"]),
    )
    yield from twin.breaks_each("BASE-ASSURANCE", invalid, checks=[7])
    yield from twin.breaks_each("BASE-MEMBER-TYPE", (("string", "/assurance", "self_attested"),), checks=[7])
    shows = "confirmed is claimed for an effect that was only dispatched."
    yield twin.breaks("effect-overclaim", "BASE-EFFECT-OVERCLAIM", shows, "/assurance/effect_mode", "confirmed")
    shows = "A dispatch is claimed for an effect that was only planned."
    yield EFFECT["planned"].breaks(
        "class1/assurance/planned-overclaim",
        "BASE-EFFECT-OVERCLAIM",
        shows,
        "/assurance/effect_mode",
        "dispatched_unconfirmed",
    )
    linked = Passing(
        "class1/assurance/chained",
        "BASE-DERIVED",
        "A chain block derives chained.",
        chained(hex_value("parent capsule", 64)),
    )
    yield linked.vector()
    for holder, name, requirement, mode, claim, derived in (
        (twin, "anchored", "BASE-ANCHORED", "attestation_mode", "anchored", "self_attested"),
        (linked, "ledger-anchored", "BASE-ANCHORED", "ledger_mode", "anchored", "chained"),
        (twin, "chained-without-chain", "BASE-OVERCLAIM", "ledger_mode", "chained", "standalone"),
        (linked, "standalone-with-chain", "BASE-UNDERCLAIM", "ledger_mode", "standalone", "chained"),
    ):
        shows = f"{mode} claims {claim} and derives {derived}, which does not fail the Capsule."
        yield holder.allows(name, requirement, shows, f"/assurance/{mode}", claim, **{mode: derived})
    shows = "A reference is no chain, so the Capsule stays standalone."
    yield twin.allows("reference-is-no-chain", "BASE-DERIVED", shows, "/references", [reference("first")])


def cross_party() -> Iterator[Vector]:
    initiator = {"initiator_ref": hex_value("initiator", 64)}
    receipt = initiator | {"counterparty_ref": hex_value("counterparty", 64), "correlator": "exchange-7"}
    rungs = ("unilateral_fallback", "acknowledged_receipt", "full_bilateral")
    for name, evidence, rung in (
        ("alone", initiator, 0),
        ("alone-but-substantive", initiator | {"substantive": True}, 0),
        ("receipt", receipt, 1),
        ("receipt-not-substantive", receipt | {"substantive": False}, 1),
        ("bilateral", receipt | {"substantive": True}, 2),
    ):
        body = changed(PLAIN | {"cross_party": evidence}, "/assurance/cross_party_rung", rungs[rung])
        twin = Passing(f"class1/cross-party/{name}", "BASE-DERIVED", f"This evidence derives {rungs[rung]}.", body)
        yield twin.vector()
        if name == "bilateral":
            shows, path = "A rung below the derived one is claimed.", "/assurance/cross_party_rung"
            yield twin.allows("claims-less", "BASE-UNDERCLAIM", shows, path, rungs[0], cross_party_rung=rungs[rung])
        for claim in rungs[rung + 1 :]:
            shows = f"{claim} is claimed and {rungs[rung]} derived; reporting it and staying ok is preferred."
            path = "/assurance/cross_party_rung"
            yield twin.allows(
                f"{name}-claims-{slug(claim)}", "BASE-OVERCLAIM", shows, path, claim, cross_party_rung=rungs[rung]
            )
    yield twin.breaks(
        "no-rung",
        "BASE-ASSURANCE",
        "The evidence comes with no rung.",
        "/assurance/cross_party_rung",
        ABSENT,
        checks=[7],
    )
    yield from twin.breaks_each("BASE-BLOCK-SHAPE", (("string", "/cross_party", "bilateral"),), checks=[7])
    yield from twin.breaks_each(
        "BASE-ASSURANCE", (("rung-unknown", "/assurance/cross_party_rung", "mutual"),), checks=[7]
    )
    for name, requirement, member, value, derived in (
        ("no-initiator", "BASE-BLOCK-SHAPE", "initiator_ref", ABSENT, None),
        ("initiator-null", "BASE-BLOCK-SHAPE", "initiator_ref", None, None),
        ("initiator-number", "BASE-BLOCK-SHAPE", "initiator_ref", 7, None),
        ("malformed-initiator", "BASE-MEMBER-FORM", "initiator_ref", "ours", None),
        ("correlator-number", "BASE-MEMBER-TYPE", "correlator", 7, None),
        ("no-correlator", "BASE-MEMBER-FORM", "correlator", ABSENT, {"cross_party_rung": rungs[0]}),
        ("malformed-counterparty", "BASE-MEMBER-FORM", "counterparty_ref", "pending", {"cross_party_rung": rungs[0]}),
        ("substantive-string", "BASE-MEMBER-TYPE", "substantive", "true", None),
    ):
        shows, path = f"cross_party.{member} is {described(value)}.", f"/cross_party/{member}"
        yield twin.breaks(name, requirement, shows, path, value, checks=[7], derived=derived)
