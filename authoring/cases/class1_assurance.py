"""Check 7: assurance modes and the cross-party rung."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.cases.class1_effects import EFFECT
from authoring.kit.capsules import ABSENT, PLAIN, acting, chained, changed, reference
from authoring.kit.values import hex_value, slug
from authoring.kit.verify import Changes, Passing, described


def derived_not_claimed() -> Iterator[Vector]:
    """Checks 4 and 5 go by the derived mode. Here the claimed one would give the other answer.

    Likely bug: the checks read assurance.effect_mode.
    """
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
    """Each assurance mode is derived from the evidence, whatever is claimed (check 7).

    Likely bug: the claims are echoed, or `anchored` is derived without a receipt.
    """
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
    """The cross-party rung follows from the evidence block, which needs an initiator_ref.

    Likely bug: `substantive` alone gives full_bilateral, or the block's members are never checked.
    """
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
