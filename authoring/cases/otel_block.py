"""The block's shape and its members."""

from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.pointer import child
from authoring.kit.attributes import CLEAR_SAFE, CONDITIONAL, DIGEST_ONLY, RESOURCE_LISTED
from authoring.kit.blocks import ATTRIBUTES, EVERY_HEX_FIELD, HEX_FIELDS, IDS, MINIMAL, WITH_ATTRIBUTES, Accepted
from authoring.kit.capsules import ABSENT, BACKFILL, PLAIN, SOURCE, Body, acting, changed
from authoring.kit.values import digest, redrawable
from authoring.kit.verify import described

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
    """A well-formed block is accepted, whichever optional members it and its Capsule have.

    Likely bug: an optional member is demanded, or values are searched for forbidden words.
    """
    for twin in (MINIMAL, EVERY_HEX_FIELD, WITH_ATTRIBUTES):
        yield from twin.vectors()
    for name, shows, block, around in (
        ("w3c-example", "A block with the ids of the example in W3C Trace Context.", W3C_EXAMPLE, None),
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


def draft_examples() -> Iterator[Vector]:
    """The four examples of the draft's section "Conformance Vectors", each in a whole Capsule with its id.

    Our copy of the draft lacks its figures, so they are rebuilt from the values that another implementation tests.
    """
    ids = {name: W3C_EXAMPLE[name] for name in IDS}
    block = W3C_EXAMPLE | {
        "resource": {"service.name": "support-agent"},
        "semconv": {"source": SOURCE, "gen_ai.provider.name": "local", "gen_ai.operation.name": "execute_tool"},
    }
    yield from Accepted("otel/draft/positive", "OTEL-ACCEPT", "The draft's positive example.", block).vectors()
    bare = Accepted("otel/accept/w3c-ids", "OTEL-ACCEPT", "The ids of W3C's example are a whole block.", ids)
    shows = "The ids of W3C's example, with a semconv that has only its source."
    sourced = Accepted("otel/accept/w3c-ids-and-source", "OTEL-ACCEPT", shows, ids | {"semconv": {"source": SOURCE}})
    yield from (*bare.vectors(), *sourced.vectors())
    short_id = redrawable("4BF92F3577b34da6a3ce929d0e0e473")
    messages = [{"role": "user", "content": "Where is my order?"}]
    for twin, name, requirement, what, path, value in (
        (bare, "trace-id", "OTEL-HEX-LENGTH", "a trace_id of 31 digits in mixed case", "/trace_id", short_id),
        (bare, "tracestate", "OTEL-NO-TRACESTATE", "tracestate in clear", "/tracestate", "congo=t61rcWkgMzE"),
        (sourced, "messages", "OTEL-NO-CONTENT", "a prompt", "/semconv/gen_ai.input.messages", messages),
    ):
        shows = f"The draft's must-fail example with {what}; the block must be refused."
        yield from twin.breaks(f"otel/draft/{name}", requirement, shows, path, value)


def shape() -> Iterator[Vector]:
    """The block is an object with trace_id and span_id, and its attributes are flat.

    Likely bug: a block that is null or empty is taken for an absent one.
    """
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
    """Unknown members are ignored if they are namespaced, and bare ones are best refused.

    Likely bug: URIs do not count as namespaced, or forbidden names are matched as substrings.
    """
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


def _of_revision_04() -> Body:
    return PLAIN | {"spec_version": "draft-mih-scitt-agent-action-capsule-04"}
