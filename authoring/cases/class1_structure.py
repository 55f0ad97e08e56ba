"""Check 1, and the field rules that the nine checks do not name."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import ABSENT, PLAIN, acting, chained
from authoring.kit.values import hex_value, mark, slug
from authoring.kit.verify import Changes, Passing

NO_STRING: dict[str, object] = {"missing": ABSENT, "null": None, "number": 7, "array": ["x"], "object": {}}


def required_members() -> Iterator[Vector]:
    """The required members are present and are strings, and other members are optional (check 1).

    Likely bug: a decoder fills in an empty string for a missing member, or presence is checked without the type.
    """
    body = acting(None) | {"com.example.batch": mark("batch")}
    twin = Passing("class1/required/decide", "BASE-VALID", "A decided action with every required member.", body)
    yield twin.vector()
    yield Passing("class1/required/fyi", "BASE-VALID", "An fyi Capsule needs no disposition or effect.", PLAIN).vector()
    for member in ("spec_version", "action_id", "action_type", "operator", "developer", "timestamp"):
        changes = tuple((f"{slug(member)}-{name}", f"/{member}", value) for name, value in NO_STRING.items())
        yield from twin.breaks_each("BASE-REQUIRED", changes)
    yield from twin.breaks_each(
        "BASE-REQUIRED",
        (("action-type-unknown", "/action_type", "act"), ("action-type-uppercase", "/action_type", "DECIDE")),
    )
    allowed: Changes = (
        ("epoch", "/epoch_id", "epoch-3"),
        ("non-ascii-operator", "/operator", "Société d'exemple 株式会社"),
        ("no-constraints", "/constraints", []),
        ("constraints", "/constraints", [{"id": "com.example.margin_floor", "result": "pass", "blocking": True}]),
        (
            "model",
            "/model_attestation",
            {"model_id": "model-small", "provider": "openai", "decoding": {"top_p": "0.9"}},
        ),
        ("provenance-rank", "/provenance", "gate"),
        ("namespaced-member", "/com.example.ticket", {"id": 7}),
    )
    yield from twin.allows_each("BASE-VALID", allowed)


def spec_version() -> Iterator[Vector]:
    """No value of spec_version fails a Capsule, or changes how it is checked.

    Likely bug: the verifier knows only the current revision's value.
    """
    twin = Passing("class1/spec-version/05", "BASE-SPEC-VERSION", "The current revision.", acting("planned"))
    yield twin.vector()
    stem = "draft-mih-scitt-agent-action-capsule"
    versions = {"04": f"{stem}-04", "06": f"{stem}-06", "02": f"{stem}-02", "unknown": "rfc99999"}
    yield from twin.allows_each(
        "BASE-SPEC-VERSION", tuple((name, "/spec_version", value) for name, value in versions.items())
    )
    for name in ("04", "unknown"):
        other = Passing(f"class1/spec-version/{name}", "", "", twin.body | {"spec_version": versions[name]})
        shows = f"spec_version {versions[name]} switches no check off."
        yield other.breaks(
            f"{name}-still-checked", "BASE-ATTESTATION", shows, "/effect/effect_attestation", "gate_executed"
        )


def timestamp() -> Iterator[Vector]:
    """timestamp is RFC 3339 in UTC. It may be any time, with any number of decimals.

    Likely bug: it is compared with the clock, or parsed by a function that takes at most six decimals.
    """
    twin = Passing(
        "class1/timestamp/leap-day", "BASE-VALID", "29 February 2024.", PLAIN | {"timestamp": "2024-02-29T23:59:59Z"}
    )
    yield twin.vector()
    valid = {
        "milliseconds": "2026-11-05T09:30:00.120Z",
        "nanoseconds": "2026-11-05T09:30:00.123456789Z",
        "far-future": "2199-01-01T00:00:00Z",
        "far-past": "1999-01-01T00:00:00Z",
    }
    yield from twin.allows_each("BASE-VALID", tuple((name, "/timestamp", time) for name, time in valid.items()))
    invalid = {
        "word": "banana",
        "offset": "2026-11-05T10:30:00+01:00",
        "no-zone": "2026-11-05T09:30:00",
        "date-only": "2026-11-05",
        "no-such-day": "2026-02-30T09:30:00Z",
    }
    yield from twin.breaks_each("BASE-TIMESTAMP", tuple((name, "/timestamp", time) for name, time in invalid.items()))


def disposition() -> Iterator[Vector]:
    """A disposition has a decision, a boolean human_disposed, and one of three approvers.

    Likely bug: `counterparty` is missing from the approvers, or human_disposed is checked for truth and not for type.
    """
    twin = Passing("class1/disposition/policy", "BASE-DISPOSITION", "A policy decided.", acting(None))
    yield twin.vector()
    human = {"decision": "accept", "approver": "human", "human_disposed": True}
    expiry = {"ttl_seconds": 3600, "on_expiry": "escalated"}
    allowed: Changes = (
        ("counterparty", "/disposition/approver", "counterparty"),
        ("human-not-yet", "/disposition/approver", "human"),
        ("human", "/disposition", human),
        ("reject", "/disposition/decision", "reject"),
        ("needs-input", "/disposition/decision", "needs_input"),
        (
            "deferred",
            "/disposition",
            human | {"decision": "deferred", "verdict_class": "deferred", "expiry_policy": expiry},
        ),
        ("authority", "/disposition/authority", "policy/refunds@7"),
        ("reason", "/disposition/reason_digest", hex_value("reason", 64)),
    )
    yield from twin.allows_each("BASE-DISPOSITION", allowed)
    broken: Changes = (
        *((f"decision-{name}", "/disposition/decision", value) for name, value in NO_STRING.items()),
        *((f"approver-{name}", "/disposition/approver", value) for name, value in NO_STRING.items()),
        ("approver-unknown", "/disposition/approver", "model"),
        ("approver-uppercase", "/disposition/approver", "Human"),
        ("approver-namespaced", "/disposition/approver", "com.example.committee"),
        ("human-disposed-missing", "/disposition/human_disposed", ABSENT),
        ("human-disposed-null", "/disposition/human_disposed", None),
        ("human-disposed-string", "/disposition/human_disposed", "false"),
        ("human-disposed-zero", "/disposition/human_disposed", 0),
        ("empty", "/disposition", {}),
        ("string", "/disposition", "accept"),
    )
    yield from twin.breaks_each("BASE-DISPOSITION", broken)
    for approver in ("policy", "counterparty"):
        shows = f"human_disposed is true, yet the {approver} decided; reporting it and staying ok is preferred."
        yield twin.allows(
            f"dishonest-{approver}", "BASE-HONEST-HUMAN", shows, "/disposition", human | {"approver": approver}
        )


def optional_blocks() -> Iterator[Vector]:
    """An optional block that is present has its type and its required members.

    Likely bug: a block of the wrong type is treated as absent.
    """
    body = chained(hex_value("parent capsule", 64), body=acting("planned"))
    twin = Passing("class1/blocks/well-formed", "BASE-BLOCK-SHAPE", "The optional blocks are well formed.", body)
    yield twin.vector()
    shapes: Changes = (
        ("effect-string", "/effect", "planned"),
        ("effect-array", "/effect", []),
        ("chain-string", "/chain", body["chain"]["parent_capsule_id"]),
        ("chain-no-parent", "/chain/parent_capsule_id", ABSENT),
        ("chain-parent-number", "/chain/parent_capsule_id", 7),
        ("chain-no-relation", "/chain/relation", ABSENT),
        ("chain-relation-array", "/chain/relation", ["follows"]),
    )
    yield from twin.breaks_each("BASE-BLOCK-SHAPE", shapes, checks=(5, 6, 7))
    mistyped: Changes = (
        ("epoch-id-array", "/epoch_id", ["epoch-3"]),
        ("effect-type-object", "/effect/type", {}),
        ("external-ref-number", "/effect/external_ref", 7),
        ("verdict-class-array", "/disposition/verdict_class", ["blocked"]),
        ("expiry-duration-string", "/disposition/expiry_policy", {"ttl_seconds": "1h", "on_expiry": "expired"}),
        ("irreversibility-number", "/effect/irreversibility_class", 2),
    )
    yield from twin.breaks_each("BASE-MEMBER-TYPE", mistyped, checks=(6, 7))
    forms: Changes = (
        ("reason-digest-prose", "/disposition/reason_digest", "over the limit"),
        ("epoch-id-null", "/epoch_id", None),
        ("authority-object", "/disposition/authority", {"policy": "refunds", "rule": 7}),
        ("expiry-no-action", "/disposition/expiry_policy", {"ttl_seconds": 60}),
        ("expiry-unknown-action", "/disposition/expiry_policy", {"ttl_seconds": 60, "on_expiry": "approved"}),
        ("constraints-object", "/constraints", {"id": "com.example.margin_floor", "result": "pass"}),
        ("chain-parent-short", "/chain/parent_capsule_id", "abc123"),
        ("model-attestation-string", "/model_attestation", "model-small"),
        ("compute-attestation-array", "/model_attestation/compute_attestation", []),
    )
    yield from twin.breaks_each("BASE-MEMBER-FORM", forms, checks=(6, 7))
