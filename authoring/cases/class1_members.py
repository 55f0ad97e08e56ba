"""Optional members: their JSON types, those that no rule forbids, constraint records and selective disclosure."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import ABSENT, BACKFILL, PLAIN, Body, acting, changed, reference, tampered
from authoring.kit.values import hex_value, slug
from authoring.kit.verify import Changes, Passing


def json_types() -> Iterator[Vector]:
    """Under -06, check 1 fails any member whose JSON type is not the one that the draft gives it.

    Likely bug: only required members are type-checked, or a mistyped value is taken for an unregistered one.
    """
    twin = Passing("class1/types/right", "BASE-VALID", "Each optional member has its type.", _with_optional_members())
    yield twin.vector()
    wrong: dict[str, Any] = {
        "/epoch_id": 3,
        "/effect/status": ["failed"],
        "/effect/type": 7,
        "/effect/external_ref": {"id": "refund-1042"},
        "/effect/irreversibility_class": ["two_way"],
        "/effect/effect_attestation": {"by": "runtime_claimed"},
        "/effect/request_digest": 7,
        "/effect/response_digest": False,
        "/assurance/attestation_mode": ["self_attested"],
        "/assurance/effect_mode": {},
        "/assurance/ledger_mode": 0,
        "/assurance/cross_party_rung": True,
        "/disposition/verdict_class": 0,
        "/disposition/reason_digest": {"limit": 100},
        "/cross_party/counterparty_ref": 7,
        "/cross_party/substantive": 1,
        "/references/0/citation_purpose": ["acted_on"],
        "/references/0/retention/retained_until": 1893456000,
        "/references/0/retention/not_retained_after": [],
        "/provenance_mode/time_rung": ["self_attested"],
    }
    changes = tuple((slug(path), path, value) for path, value in wrong.items())
    yield from twin.breaks_each("BASE-MEMBER-TYPE", changes, checks=(3, 5, 7, 9))
    at = "/disposition/expiry_policy"
    deferral = changed(acting(None, "deferred"), "/disposition/decision", "deferred")
    deferral = changed(deferral, at, {"ttl_seconds": 3600, "on_expiry": "expired"})
    twin = Passing("class1/types/expiry", "BASE-VALID", "A deferral expires after an hour.", deferral)
    yield twin.vector()
    mistyped: Changes = (
        ("expiry-string", at, "PT1H"),
        ("expiry-seconds-boolean", f"{at}/ttl_seconds", True),
        ("expiry-action-array", f"{at}/on_expiry", ["expired"]),
    )
    yield from twin.breaks_each("BASE-MEMBER-TYPE", mistyped)


def odd_members() -> Iterator[Vector]:
    """No rule forbids these, but they make no sense, and the base profile's own implementation fails them.

    Likely cause of a warning: backfill members are read only when the mode is backfilled.
    """
    body = PLAIN | {
        "provenance_mode": {"mode": "contemporaneous"},
        "references": [reference("first", citation_purpose="acted_on")],
        "self_reported_reasoning": {"digest": hex_value("reasoning", 64)},
    }
    twin = Passing("class1/odd/none", "BASE-VALID", "A live Capsule with a citation and a reasoning object.", body)
    yield twin.vector()
    backfill = changed(BACKFILL["provenance_mode"], "/mode", ABSENT)
    changes: Changes = (
        *((f"live-with-{slug(name)}", f"/provenance_mode/{name}", value) for name, value in backfill.items()),
        ("purpose-empty", "/references/0/citation_purpose", ""),
        ("reasoning-string", "/self_reported_reasoning", "it seemed right"),
    )
    yield from twin.breaks_each("BASE-ODD-MEMBER", changes, checks=[9])


def constraint_records() -> Iterator[Vector]:
    """The form of a constraint record binds producers. To a verifier, a name without a namespace is informational.

    Likely bug: the producer's rule on namespaces, or a record's `result`, is made part of the verdict.
    """
    record = {
        "id": "com.example.margin_floor",
        "check_type": "com.example.threshold",
        "result": "pass",
        "severity": "high",
        "blocking": False,
        "evidence_digest": hex_value("evidence", 64),
    }
    body = acting("confirmed", "executed") | {"constraints": [record | {"id": "value_grounded"}, record]}
    twin = Passing("class1/constraints/well-formed", "BASE-VALID", "Two constraint records.", body)
    yield twin.vector()
    second = "/constraints/1"
    results: Changes = (("failed", f"{second}/result", "fail"), ("not-applicable", f"{second}/result", "n/a"))
    yield from twin.allows_each("BASE-VALID", results)
    for name, path, value in (
        ("bare-id", f"{second}/id", "margin_floor"),
        ("bare-check-type", f"{second}/check_type", "threshold"),
        ("bare-framework-tag", "/compliance/framework_tags", ["sox"]),
        ("bare-source-kind", "/assurance/sources", [{"kind": "gateway"}]),
    ):
        shows = f"{path} has a name without a namespace, which is the producer's fault and never fails a Capsule."
        yield twin.allows(name, "BASE-NAMESPACING", shows, path, value)
    for name, fault, member, value in (
        ("no-id", "has no id", "id", ABSENT),
        ("result-unknown", "has an unknown result", "result", "skipped"),
        ("id-in-camel-case", "has an id that is not in snake case", "id", "com.example.marginFloor"),
        ("evidence-in-clear", "has evidence in place of its digest", "evidence_digest", "margin 12 below 15"),
    ):
        shows = f"A constraint record {fault}, which Class 1 does not check; staying ok is preferred."
        yield twin.allows(name, "BASE-CONSTRAINT", shows, f"{second}/{member}", value)


def selective_disclosure() -> Iterator[Vector]:
    """Without the companion draft, `_sd` is a member like any other: the id covers it, and it conceals nothing.

    Likely bug: an SD-JWT library strips `_sd` before hashing, or a missing member is assumed to be concealed.
    """
    body = acting(None) | {"_sd_alg": "sha-256", "_sd": [hex_value("concealed", 64)]}
    shows = "The Capsule has selective-disclosure members, and every required one; staying ok is preferred."
    twin = Passing("class1/disclosure/carried", "BASE-ODD-MEMBER", shows, body)
    yield twin.vector()
    for member in ("operator", "developer"):
        shows = f"{member} is missing, and _sd does not stand in for it."
        yield twin.breaks(f"{member}-concealed", "BASE-SELECTIVE-DISCLOSURE", shows, f"/{member}", ABSENT)
    plain = Passing("class1/required/decide", "", "", acting(None))
    added = tampered(plain.sealed, "/_sd", body["_sd"])
    yield plain.fails(
        "class1/disclosure/added", "BASE-ID-SCOPE", "_sd was added after sealing.", added, checks=[1], path="/_sd"
    )


def _with_optional_members() -> Body:
    retention = {
        "declarant": "example-org",
        "retained_until": "2030-01-01T00:00:00Z",
        "not_retained_after": "2031-01-01T00:00:00Z",
    }
    body: Body = acting("failed", "timeout") | {
        "epoch_id": "epoch-3",
        "references": [reference("first", citation_purpose="acted_on", retention=retention)],
        "provenance_mode": BACKFILL["provenance_mode"] | {"time_rung": "self_attested"},
        "cross_party": {
            "initiator_ref": hex_value("initiator", 64),
            "counterparty_ref": hex_value("counterparty", 64),
            "correlator": "exchange-7",
            "substantive": False,
        },
    }
    return body | {"assurance": body["assurance"] | {"cross_party_rung": "acknowledged_receipt"}}
