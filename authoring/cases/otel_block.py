"""The block as a whole: where it is, its shape, and its members."""

from collections.abc import Iterator
from dataclasses import replace

from aac_conformance.suite.records import Vector
from aac_conformance.support.pointer import child
from authoring.kit.attributes import CLEAR_SAFE, CONDITIONAL, DIGEST_ONLY, RESOURCE_LISTED
from authoring.kit.blocks import ATTRIBUTES, EVERY_HEX_FIELD, HEX_FIELDS, IDS, MINIMAL, PATHS, WITH_ATTRIBUTES, Accepted
from authoring.kit.capsules import ABSENT, BACKFILL, BLOCK, PLAIN, SOURCE, Body, acting, changed, sealed, tampered
from authoring.kit.values import digest, hex_value, redrawable
from authoring.kit.verify import Passing, described, verify_vector

TOP, NESTED = PATHS.values()
W3C_EXAMPLE = {
    "trace_id": redrawable("4bf92f3577b34da6a3ce929d0e0e4736"),
    "span_id": redrawable("00f067aa0ba902b7"),
    "trace_flags": "01",
    "resource": {"service.name": "refund-agent"},
    "semconv": {"source": SOURCE, "gen_ai.provider.name": "openai", "gen_ai.operation.name": "chat"},
}
FULL = HEX_FIELDS | {
    "span_name": "execute_tool issue_refund",
    "resource": RESOURCE_LISTED,
    "semconv": {"source": SOURCE, **CLEAR_SAFE, **CONDITIONAL, **{name: digest(name) for name in DIGEST_ONLY}},
}
CLEAR_USER = changed(ATTRIBUTES, "/semconv/user.id", "u-1042")


def accepted() -> Iterator[Vector]:
    for twin in (MINIMAL, EVERY_HEX_FIELD, WITH_ATTRIBUTES):
        yield from twin.vectors()
    for name, shows, block, around in (
        ("w3c-example", "The draft's positive example, as a whole Capsule with its id.", W3C_EXAMPLE, None),
        ("everything", "Every field and every admitted attribute at once.", FULL, acting("confirmed", "executed")),
        ("blocked-action", "A Capsule for an action that never ran has a block too.", IDS, acting(None, "blocked")),
        ("backfilled", "A backfilled Capsule's block is read like any other.", ATTRIBUTES, BACKFILL),
        ("earlier-revision", "The block does not depend on spec_version.", IDS, _of_revision_04()),
    ):
        yield from Accepted(f"otel/accept/{name}", "OTEL-ACCEPT", shows, block, around).vectors()
    for name, shows, path, value in (
        ("span-name", "span_name may be in clear.", "/span_name", "execute_tool issue_refund"),
        ("span-name-non-ascii", "span_name is any string.", "/span_name", "rückerstattung 返金 💶"),
        ("empty-resource", "resource may be empty.", "/resource", {}),
        ("source-alone", "semconv may hold its source and nothing else.", "/semconv", {"source": SOURCE}),
        ("forbidden-name-as-value", "Only names are forbidden, not words in values.", "/span_name", "clear baggage"),
    ):
        yield from MINIMAL.allows(f"otel/accept/{name}", "OTEL-ACCEPT", shows, path, value)


def shape() -> Iterator[Vector]:
    traceparent = f"00-{IDS['trace_id']}-{IDS['span_id']}-01"
    wrong: Body = {"null": None, "string": traceparent, "array": [IDS], "number": 1, "false": False, "empty": {}}
    for name, value in wrong.items():
        shows = f"The block is {'an empty object' if value == {} else 'no object'}; it must be refused, not missed."
        yield from MINIMAL.breaks(f"otel/shape/block-{name}", "OTEL-SHAPE", shows, "", value)
    for field in IDS:
        name, shows = f"otel/shape/no-{field.replace('_', '-')}", f"{field} is missing; the block must be refused."
        yield from MINIMAL.breaks(name, "OTEL-SHAPE", shows, f"/{field}", ABSENT)
        yield from EVERY_HEX_FIELD.breaks(f"{name}-among-others", "OTEL-SHAPE", shows, f"/{field}", ABSENT)
    for name, path, member in (
        ("span-name-number", "/span_name", 7),
        ("span-name-object", "/span_name", {"text": "refund"}),
        ("resource-array", "/resource", [{"key": "service.name", "value": "refund-agent"}]),
        ("resource-string", "/resource", "service.name=refund-agent"),
        ("semconv-array", "/semconv", [SOURCE]),
        ("semconv-null", "/semconv", None),
        ("resource-not-flat", "/resource/service", {"version": "1.4.2"}),
        ("semconv-not-flat", "/semconv/gen_ai", {"input": {"messages": "refund my order"}}),
        ("attribute-array-of-objects", "/semconv/gen_ai.response.finish_reasons", [{"user.id": "u-1042"}]),
        ("attribute-object", "/semconv/gen_ai.tool.name", {"user.id": "u-1042"}),
    ):
        shows = f"{path} is {described(member)}, which is not its shape."
        yield from WITH_ATTRIBUTES.breaks(f"otel/shape/{name}", "OTEL-MEMBER-TYPES", shows, path, member)


def unknown_members() -> Iterator[Vector]:
    value: object
    for name, member, value in (
        ("reverse-dns", "com.example.queue", "refunds"),
        ("reverse-dns-hyphen", "io.example-corp.retry_count", 2),
        ("https-uri", "https://example.com/ns/otel#queue", "refunds"),
        ("urn", "urn:example:queue", "refunds"),
        ("object", "com.example.links", {"trace_id": "NOT-HEX", "items": [1, None, {}]}),
        ("null", "com.example.queue", None),
        ("named-like-a-field", "com.example.trace_id", "NOT-HEX"),
        ("contains-user", "com.superuser.mode", "off"),
        ("contains-tracestate", "com.example.tracestate_parser", "v2"),
    ):
        shows = f"{member} is namespaced, so a verifier must ignore it."
        yield from MINIMAL.allows(f"otel/members/{name}", "OTEL-NAMESPACED", shows, child("", member), value)
    shows = "The block has a namespaced member."
    twin = Accepted("otel/members/namespaced", "OTEL-NAMESPACED", shows, IDS | {"com.example.attempt": 1})
    yield from twin.vectors()
    shows = "Ignoring a namespaced member does not end the checks: span_id is too short."
    yield from twin.breaks("otel/members/namespaced-and-malformed", "OTEL-HEX-LENGTH", shows, "/span_id", "abc")
    for name, member, value in (
        ("bare", "queue", "refunds"),
        ("bare-camel-case", "traceId", IDS["trace_id"]),
        ("bare-traceparent", "traceparent", f"00-{IDS['trace_id']}-{IDS['span_id']}-01"),
        ("bare-id-digest", "trace_id_digest", digest("trace")),
        ("bare-attributes", "attributes", {"gen_ai.operation.name": "chat"}),
        ("bare-constructor", "constructor", "x"),
    ):
        shows = f"{member} is neither defined nor namespaced; refusing the block is preferred to ignoring it."
        yield from MINIMAL.breaks(f"otel/members/{name}", "OTEL-BARE-MEMBER", shows, child("", member), value)


def placement() -> Iterator[Vector]:
    bare = Passing("otel/placement/no-block", "OTEL-PLACEMENT", "A Capsule needs no block.", PLAIN)
    yield bare.vector()
    for name, path in (
        ("in-model-attestation", f"/model_attestation/{BLOCK}"),
        ("in-top-level-compute-attestation", f"/compute_attestation/{BLOCK}"),
        ("one-level-too-deep", f"/model_attestation/compute_attestation/com.example.inner/{BLOCK}"),
        ("in-another-extension", f"/com.example.inner/{BLOCK}"),
        ("name-split-at-dots", "/org/agentactioncapsule/otel"),
        ("short-name", "/model_attestation/compute_attestation/otel"),
        ("name-in-other-case", "/org.AgentActionCapsule.otel"),
        ("name-with-suffix", f"/{BLOCK}.v2"),
    ):
        shows = f"What is at {path} is not the block, which is absent."
        yield bare.allows(name, "OTEL-PLACEMENT", shows, path, IDS)
    yield bare.allows("name-as-value", "OTEL-PLACEMENT", "The name as a value is no block.", "/com.example.uses", BLOCK)

    model = {"model_id": "model-small", "compute_attestation": {"agent_input_digest": hex_value("input", 64)}}
    for name, shows, block, around in (
        (
            "beside-other-attestations",
            "Other members of compute_attestation hide nothing.",
            IDS,
            {"model_attestation": model},
        ),
        (
            "beside-a-decoy",
            "A malformed look-alike at another path is not the block.",
            IDS,
            {"com.example.inner": {BLOCK: {}}},
        ),
    ):
        yield from Accepted(f"otel/placement/{name}", "OTEL-PLACEMENT", shows, block, PLAIN | around).vectors()


def both_paths() -> Iterator[Vector]:
    upper_case = changed(IDS, "/trace_id", redrawable(IDS["trace_id"].upper()))
    for name, shows, top, nested, otel in (
        ("identical", "The same block is at both paths.", IDS, IDS, "accepted"),
        ("different", "The two paths name different spans.", IDS, IDS | {"span_id": hex_value("other", 16)}, "refused"),
        ("top-malformed", "Only the block at the top is malformed.", upper_case, IDS, "refused"),
        ("nested-malformed", "Only the nested block is malformed.", IDS, upper_case, "refused"),
        (
            "nested-leaks",
            "A clean block at the top stands in front of one that leaks.",
            ATTRIBUTES,
            CLEAR_USER,
            "refused",
        ),
        ("top-leaks", "A clean nested block stands beside one that leaks.", CLEAR_USER, ATTRIBUTES, "refused"),
    ):
        tolerate = {"otel": "accepted" if otel == "refused" else "refused"}
        yield _twice(name, "OTEL-BOTH-PATHS", shows, top, nested, otel, tolerate)
    yield _twice(
        "both-malformed", "OTEL-HEX-CASE", "Both blocks are malformed.", upper_case, upper_case, "refused", None
    )
    yield _twice("both-leak", "OTEL-NO-IDENTITY", "Both blocks carry user.id.", CLEAR_USER, CLEAR_USER, "refused", None)


def bound_by_the_id() -> Iterator[Vector]:
    for suffix, root in PATHS.items():
        body = changed(PLAIN, root, ATTRIBUTES)
        twin = Passing(f"otel/bound/intact{suffix}", "OTEL-BOUND", "The id covers the block.", body, otel="accepted")
        yield twin.vector()
        for name, shows, path, value in (
            ("span-id-changed", "span_id was changed", f"{root}/span_id", hex_value("other", 16)),
            ("attribute-changed", "An attribute was changed", f"{root}/semconv/gen_ai.operation.name", "chat"),
            ("member-added", "A namespaced member was added", f"{root}/com.example.queue", "refunds"),
            ("leak-added", "user.id was added", f"{root}/semconv/user.id", "u-1042"),
            ("made-malformed", "trace_id was spoiled", f"{root}/trace_id", "none"),
            ("block-removed", "The block was removed", root, ABSENT),
        ):
            capsule = tampered(twin.sealed, path, value)
            yield twin.fails(name + suffix, "OTEL-BOUND", f"{shows} after sealing.", capsule, path=path)
        added = tampered(sealed(changed(body, root, ABSENT)), root, ATTRIBUTES)
        yield twin.fails(f"block-added{suffix}", "OTEL-BOUND", "The block was added after sealing.", added, path=root)
        shows = "A sound block does not save a Capsule that lacks its operator."
        yield twin.breaks(f"base-failure{suffix}", "BASE-REQUIRED", shows, "/operator", ABSENT, also=["OTEL-VERDICT"])
        refused = Passing(
            f"otel/bound/refused{suffix}",
            "OTEL-NO-IDENTITY",
            "The block is refused for user.id, and the id still covers all of it.",
            changed(PLAIN, root, CLEAR_USER),
            otel="refused",
        )
        yield refused.vector(twin=twin.name, also=["OTEL-VERDICT"])
        shows = "A sound block with the same ids was just accepted; this one carries user.id."
        again = replace(refused, name=f"otel/bound/refused-after-its-twin{suffix}", shows=shows, earlier=[twin.sealed])
        yield again.vector(twin=twin.name, before={"capsule": twin.sealed.text})
        shows = "A refused block does not end the checks: this Capsule also lacks its operator."
        yield refused.breaks(f"refused-and-base-failure{suffix}", "BASE-REQUIRED", shows, "/operator", ABSENT)


def _twice(
    name: str, requirement: str, shows: str, top: Body, nested: Body, otel: str, tolerate: Body | None
) -> Vector:
    capsule = sealed(changed(changed(PLAIN, TOP, top), NESTED, nested))
    return verify_vector(
        f"otel/both-paths/{name}",
        requirement,
        shows,
        capsule,
        {"ok": True, "otel": otel},
        tolerate=tolerate,
        twin=name != "identical" and "otel/both-paths/identical",
        also=["OTEL-VERDICT"],
    )


def _of_revision_04() -> Body:
    return PLAIN | {"spec_version": "draft-mih-scitt-agent-action-capsule-04"}
