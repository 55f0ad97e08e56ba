"""Members that resemble evidence or a fault and are neither, and other values for every member."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.binding import binds
from authoring.kit.blocks import HEX_FIELDS, IDS, PATHS
from authoring.kit.capsules import BACKFILL, BLOCK, DATA, PLAIN, SOURCE, Body, acting, changed, reference, with_changes
from authoring.kit.members import FULL, HOLDERS, WITNESS
from authoring.kit.values import hex_value, slug
from authoring.kit.verify import Passing, described

# For each member, two values that other vectors do not give it.
OTHER_VALUES: dict[str, tuple[Any, Any]] = {
    "/domain": ("action", "memory"),
    "/provenance": ("runtime", "gate"),
    "/self_reported_reasoning": ({"digest": hex_value("thought", 64)}, {"digest": hex_value("afterthought", 64)}),
    "/effect/type": ("inference_completion", "write_order"),
    "/effect/effect_attestation": ("host_served_observed", "gate_executed"),
    "/effect/irreversibility_class": ("two_way", "one_way_terminal"),
    "/disposition/approver": ("human", "human"),
    "/disposition/human_disposed": (True, False),
    "/model_attestation/provider": ("example.ai", "self-hosted"),
    "/references/0/type": ("com.example.permit", "urn:example:mandate"),
    "/references/0/digest_alg": ("SHA-384", "SHA-512"),
    "/references/0/digest": (hex_value("permit", 96), hex_value("mandate", 128)),
    "/references/0/log_coordinates/inclusion_proof": ({"leaf_index": 41, "siblings": []}, {}),
    "/references/0/retention/retained_until": ("2027-01-01T00:00:00Z", "2021-01-01T00:00:00Z"),
    "/references/0/retention/not_retained_after": ("2099-12-31T23:59:59Z", "2022-01-01T00:00:00Z"),
    "/provenance_mode/source_ref": (
        reference("imported capsule"),
        reference("", type="log-line", digest_alg="SHA-512", digest=hex_value("line", 128)),
    ),
    "/provenance_mode/source_asserted_at": ("2009-02-13T23:31:30Z", "2025-12-31T23:59:59.999Z"),
    "/provenance_mode/imported_at": ("2026-01-15T00:00:00+01:00", "2026-01-01T00:00:00Z"),
    **{
        path: (hex_value(f"one {path}", 64), hex_value(f"another {path}", 64))
        for path in (
            "/effect/request_digest",
            "/effect/response_digest",
            "/cross_party/initiator_ref",
            "/cross_party/counterparty_ref",
        )
    },
    **{
        f"/{BLOCK}/{name}": (hex_value(f"one {name}", len(value)), hex_value(f"another {name}", len(value)))
        for name, value in HEX_FIELDS.items()
        if name != "trace_flags"
    },
    f"/{BLOCK}/trace_flags": ("00", "02"),
    f"/{BLOCK}/span_name": ("chat", "invoke_agent triage"),
    f"/{BLOCK}/resource": ({"service.namespace": "shop"}, {"deployment.environment.name": "production"}),
    f"/{BLOCK}/semconv/source": (SOURCE, SOURCE.replace("8c1b98a", "v1.45.0")),
}


def other_values() -> Iterator[Vector]:
    """No member is tied to its usual value. The likely bug is a constant, or a list of the values in the examples."""
    for column in (0, 1):
        body = with_changes(FULL, {path: values[column] for path, values in OTHER_VALUES.items()})
        shows = "Every member has another value than usual."
        yield from binds(Passing(f"edges/claims/other-values-{column + 1}", "BASE-VALID", shows, body, otel="accepted"))
    changes = {"/disposition/expiry_policy/on_expiry": "escalated", "/disposition/reason_digest": hex_value("why", 64)}
    body = with_changes(HOLDERS["disposition"], changes)
    yield from binds(Passing("edges/claims/escalating", "BASE-VALID", "A deferral may escalate when it expires.", body))
    receipt: Body = {"/cross_party/substantive": False, "/assurance/cross_party_rung": "acknowledged_receipt"}
    body = with_changes(FULL, receipt | {"/provenance_mode/time_rung": "witnessed", "/references": [WITNESS]})
    yield from binds(Passing("edges/claims/other-rungs", "BASE-VALID", "Each rung follows its own evidence.", body))


def nothing_else_anchors() -> Iterator[Vector]:
    """Only a verified receipt derives anchored. The likely bug is to take the look of one for the proof."""
    claims = {"/assurance/attestation_mode": "anchored", "/assurance/ledger_mode": "anchored"}
    derived = {"attestation_mode": "self_attested", "ledger_mode": "chained"}
    changes: Any
    for name, changes in {
        "coordinates": {"/references/0/citation_purpose": "counterparty_inclusion"},
        "witness": {"/provenance_mode/time_rung": "witnessed", "/references": [WITNESS]},
        "receipt": {"/receipt": {"log_id": "log.example", "verified": True}, "/signature": "d284", "/key_id": "00"},
    }.items():
        shows = f"anchored is claimed beside unverified evidence ({name}); staying ok is preferred."
        body = with_changes(FULL, claims | changes)
        yield Passing(f"edges/claims/anchored-by-{name}", "BASE-ANCHORED", shows, body, derived).vector()


def malformed_counterparty() -> Iterator[Vector]:
    """A malformed counterparty_ref derives the lowest rung. The likely bug is a looser test than for other digests."""
    twin = Passing("edges/claims/bilateral", "BASE-DERIVED", "Both halves are bound.", HOLDERS["cross_party"])
    yield twin.vector()
    good, path = twin.body["cross_party"]["counterparty_ref"], "/cross_party/counterparty_ref"
    for name, value in {
        "upper-case": good.upper(),
        "short": good[:62],
        "not-hex": "z" * 64,
        "newline": good + "\n",
    }.items():
        shows, derived = f"counterparty_ref is malformed ({name}).", {"cross_party_rung": "unilateral_fallback"}
        yield twin.breaks(f"counterparty-{name}", "BASE-MEMBER-FORM", shows, path, value, checks=[7], derived=derived)


def attested_by_nothing() -> Iterator[Vector]:
    """A planned effect has no effect_attestation at all. The likely bug is a test of truth for one of presence."""
    twin = Passing("edges/claims/planned", "BASE-ATTESTATION", "A plan was blocked.", acting("planned", "blocked"))
    yield twin.vector()
    values: dict[str, Any] = {"empty": "", "false": False, "none": "none", "not-applicable": "not_applicable"}
    for name, value in values.items():
        shows = f"A planned effect has the attestation {described(value)}."
        yield twin.breaks(f"planned-{name}", "BASE-ATTESTATION", shows, "/effect/effect_attestation", value, checks=[1])


def words_in_other_members() -> Iterator[Vector]:
    """Each check reads its own member. The likely bug is to read a neighbour with a similar name or value."""
    parent = FULL["chain"]["parent_capsule_id"]
    look_alikes = {"effect": {"status": "confirmed"}, "chain": {}, "format_version": "2", "provenance_mode": 1}
    for name, around, path, value in (
        ("deferred-decision", acting("dispatched"), "/disposition/decision", "deferred"),
        ("blocked-decision", acting("confirmed"), "/disposition/decision", "blocked"),
        ("backfilled-rank", PLAIN, "/provenance", "backfilled"),
        ("source-is-the-parent", FULL, "/provenance_mode/source_ref", reference("", digest=parent)),
        ("half-is-the-parent", FULL, "/cross_party/initiator_ref", parent),
        ("inner-members", PLAIN, DATA, look_alikes),
        ("sealed-before-the-source", BACKFILL, "/timestamp", "2001-01-01T00:00:00Z"),
    ):
        shows = f"{path} is {described(value)[:80]}, which no check fails."
        yield Passing(f"edges/claims/{name}", "BASE-VALID", shows, changed(around, path, value)).vector()


def any_spec_version() -> Iterator[Vector]:
    """spec_version selects no algorithm. The likely bug is an earlier rule for an earlier draft, or to parse it."""
    stem = "draft-mih-scitt-agent-action-capsule"
    body = changed(PLAIN, DATA, {"null": None, "empty": [], "\u00e9": {}}) | {"references": []}
    for version in (f"{stem}-00", f"{stem}-03", f"{stem}-04", f"{stem}-100", f"{stem}-latest", "5"):
        shows = f"Under spec_version {version}, the id still covers null and empty members."
        name = f"edges/claims/version-{slug(version.removeprefix(stem))}"
        yield Passing(name, "BASE-SPEC-VERSION", shows, body | {"spec_version": version}).vector()


def on_the_way_to_the_block() -> Iterator[Vector]:
    """A verifier never throws. The likely bug is to look for the block in something that is no object."""
    twin = Passing(
        "edges/claims/block-at-the-top",
        "OTEL-ACCEPT",
        "The block is at the top.",
        acting("planned") | {BLOCK: IDS},
        otel="accepted",
    )
    yield twin.vector()
    inner = PATHS["-nested"].rpartition("/")[0]
    for path, name in ((inner, BLOCK), ("/model_attestation", "compute_attestation")):
        for kind, value in {"null": None, "text": name, "list": [name], "number": 7}.items():
            shows = f"{path} is {described(value)}."
            yield twin.breaks(f"{slug(path.rpartition('/')[2])}-{kind}", "BASE-MEMBER-FORM", shows, path, value)
