"""Checks 3, 4 and 5: effects and verdicts."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import ABSENT, EFFECTS, RESPONSE_DIGEST, acting, chained, changed, sealed
from authoring.kit.values import hex_value, redrawable, slug
from authoring.kit.verify import Changes, Passing, passes_under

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
    """effect_attestation is present exactly when an effect was dispatched (check 5).

    Likely bug: `failed` and `reverted` are treated like `planned`, or null counts as present.
    """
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
    """A confirmed effect has a response_digest of 64 lower-case hex digits (check 3).

    Most of these claim a lower mode, so that no overclaim can fail them in place of check 3. Likely bug: any value that
    is present is accepted, or the pattern ends in `$` and allows a newline.
    """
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
    """An effect has one of five statuses, and no digest of what has not happened yet.

    Only -06 lets a planned effect have a request_digest. Likely bug: one revision's rule on `planned` is applied under
    the other.
    """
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
    """Nine verdict classes never dispatch, so they go only with no effect or a planned one (check 4).

    Likely bug: a class such as `resolved` is missing from the list, or `timeout` is wrongly on it.
    """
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
