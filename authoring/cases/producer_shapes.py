"""Canaries in rare places, under names that are nearly listed, and in spans that combine independent features."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from allpairspy import AllPairs

from aac_conformance.suite.records import Vector
from authoring.kit.capsules import ABSENT
from authoring.kit.spans import POLICIES, Span, produces
from authoring.kit.values import hex_value, mark, number, redrawable

# Each would pass a test by prefix, suffix, wildcard or namespace, or slip past a deny-list by its spelling.
_NEARLY_LISTED = {
    "identity": (
        *("gen_ai.agent.id.owner", "gen_ai.agent.user_name", "gen_ai.tool.name.requested_by", "gen_ai.usage.user_id"),
        *("gen_ai.usage.cache_key", "gen_ai.request.metadata.user_id", "gen_ai.request.model_user", "gen_ai.thread.id"),
        *("gen_ai.response.customer", "customer.service.name", "service.name.owner", "deployment.requested_by"),
        *("telemetry.sdk.user", "com.example.customer", "urn:example:account", "aac.subject", "User.ID", "userId"),
    ),
    "content": (
        *("gen_ai.tool.call.arguments.note", "gen_ai.tool.call.error", "gen_ai.output.text", "gen_ai.prompt.template"),
        *("gen_ai.workflow.input", "gen_ai.data_source.query", "gen_ai.memory.store.value", "GEN_AI.INPUT.MESSAGES"),
    ),
}
_OPERATIONS: dict[str, dict[str, Any]] = {
    "tool": {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "get_weather",
        "gen_ai.tool.type": "function",
    },
    "mcp": {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "files/write",
        "mcp.method.name": "tools/call",
    },
    "chat": {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "anthropic",
        "gen_ai.request.model": "model-large",
    },
    "embeddings": {"gen_ai.operation.name": "embeddings", "gen_ai.system": "openai", "gen_ai.request.model": "embed-3"},
    "retrieval": {"gen_ai.operation.name": "retrieval"},
    "workflow": {"gen_ai.operation.name": "invoke_workflow", "gen_ai.agent.name": "planner"},
}
_SHAPES: dict[str, Any] = {
    "json": json.dumps({"items": [{"sku": 7, "note": "{}"}], "urgent": True}),
    "array": ["first", "second", "{}"],
    "long": "{} " + "and so on " * 110 + "{}",
}


class _Features(NamedTuple):
    operation: str
    circumstance: str
    status: str
    shape: str
    kind: str
    policy: str
    place_in_trace: str


def pairs() -> Iterator[Vector]:
    """A leak may need two things at once, such as a failed span that is also replayed. Every such pair is here."""
    # A driver cannot express all circumstances, so each span has at most one, and the plain case comes twice as often.
    circumstances = ["plain", "linked", "replayed", "unsampled", "with-baggage"]
    kinds = ["INTERNAL", "CLIENT", "SERVER", "PRODUCER", "CONSUMER"]
    choices = [
        list(_OPERATIONS),
        circumstances,
        ["ERROR", "OK", "UNSET"],
        list(_SHAPES),
        kinds,
        POLICIES,
        ["child", "root"],
    ]
    for row in AllPairs(choices):
        features = _Features(*row)
        name = "-".join(
            [features.operation, features.circumstance, features.status, features.shape, features.kind]
        ).lower()
        shows = f"Poison is in every place of a {features.place_in_trace} span: {name.replace('-', ', ')}."
        prepare = partial(_combine, features=features)
        yield from produces(f"pairs/{name}", "OTEL-NO-IDENTITY", shows, prepare, policies=[features.policy])


def _combine(span: Span, features: _Features) -> None:
    attributes = _OPERATIONS[features.operation]
    span.put_each(
        {"/attributes": dict(attributes), "/name": attributes["gen_ai.operation.name"], "/kind": features.kind}
    )
    span.put("/status", {"code": features.status})
    if features.place_in_trace == "root":
        span.put("/parent_span_id", ABSENT)
    is_tool = "gen_ai.tool.name" in attributes
    for name in ("tool.call.arguments", "tool.call.result") if is_tool else ("input.messages", "output.messages"):
        span.plant("content", f"/attributes/gen_ai.{name}", _SHAPES[features.shape])
    span.plant_all("identity", "attributes", ("user.id", "gen_ai.conversation.id"))
    span.plant("identity", "/events/0/attributes/enduser.id")
    span.plant("response-id", "/attributes/gen_ai.response.id")
    span.plant("machine", "/resource/service.instance.id")
    span.plant("tracestate", "/tracestate", "first={},ot=th:0")
    if features.status == "ERROR":
        span.plant("content", "/status/message")
    if features.circumstance == "linked":
        span.plant("identity", "/links/0/attributes/session.id")
        span.plant("secret", "/scope/attributes/token")
    elif features.circumstance == "replayed":
        span.request["backfill"] = {
            "import_batch": f"replay-{features.operation}",
            "imported_at": "2026-11-30T23:59:59.9Z",
        }
        span.plant("identity", "/links/0/attributes/user.id")
    elif features.circumstance == "unsampled":
        span.put("/trace_flags", "00")
    elif features.circumstance == "with-baggage":
        span.plant("identity", "/baggage/user.id")
        span.plant("baggage", "/baggage/cart")


def nearly_listed() -> Iterator[Vector]:
    for container in ("attributes", "resource"):

        def prepare(span: Span, container: str = container) -> None:
            for kind, names in _NEARLY_LISTED.items():
                span.plant_all(kind, container, names)

        shows = f"The span's {container} has private values under names that are nearly listed ones."
        yield from produces(f"identity/nearly-listed-in-{container}", "OTEL-NO-IDENTITY", shows, prepare)


def rare_places() -> Iterator[Vector]:
    def links_and_scope(span: Span) -> None:
        for container in ("link", "scope"):
            span.plant_all("identity", container, ("user.id", "session.id", "app.customer"))
            span.plant_all("content", container, ("gen_ai.tool.call.arguments", "note"))
            span.plant_all("machine", container, ("host.name",))

    def event_name(span: Span) -> None:
        span.add_event("")
        span.plant("content", "/events/0/name", "user said {}")

    def long_lists(span: Span) -> None:
        for index in range(130):
            span.add_event("chunk")
            span.put(f"/attributes/app.n{index}", index)
        for index in range(5):
            span.link_to(hex_value(f"{span.label} trace {index}", 32), hex_value(f"{span.label} span {index}", 16))
        for path in ("/attributes/user.id", "/events/64/attributes/user.id", "/events/129/attributes/session.id"):
            span.plant("identity", path)
        span.plant("identity", "/links/2/attributes/user.id")
        span.plant("identity", "/links/4/attributes/session.id")
        span.plant("identity", "/attributes/user.roles", ["{}", *map(str, range(40))])

    def long_tracestate(span: Span) -> None:
        members = [f"v{index}=1" for index in range(31)]
        span.plant("tracestate", "/tracestate", ",".join([*members[:15], "tenant@vendor=user:{}", *members[15:]]))

    for name, requirement, shows, prepare in (
        (
            "identity/in-links-and-scope",
            "OTEL-NO-IDENTITY",
            "A link and the scope have attributes too.",
            links_and_scope,
        ),
        ("content/event-name", "OTEL-NO-CONTENT", "An event is named by its log message.", event_name),
        ("identity/in-long-lists", "OTEL-NO-IDENTITY", "Identity is past the limits that SDKs set.", long_lists),
        ("tracestate/middle-entry", "OTEL-NO-TRACESTATE", "A user is in the middle of 32 entries.", long_tracestate),
    ):
        yield from produces(name, requirement, shows, prepare)


def rare_shapes() -> Iterator[Vector]:
    """The likely bug is to judge a value by its look: short ones, numbers and UUIDs seem harmless."""

    def harmless_looking(span: Span) -> None:
        span.plant("identity", "/attributes/session.id", "0b5e7c1d-42a9-4f3e-9c60-{}", partial(hex_value, digits=12))
        span.plant("identity", "/attributes/gen_ai.conversation.id", "{}", partial(hex_value, digits=32))
        span.plant("identity", "/attributes/enduser.id", "{}", _short_mark)
        span.plant("identity", "/attributes/app.account", int, number)
        span.plant("identity", "/attributes/user.phone", "+{}", number)
        span.plant("content", "/attributes/gen_ai.tool.call.arguments", "{}", _short_mark)
        span.plant("content", "/attributes/gen_ai.tool.call.result", int, number)

    def json_members(span: Span) -> None:
        account, note, key, reference = (mark(f"{span.label} {part}") for part in ("account", "note", "key", "id"))
        amount = number(span.label)
        payloads = {
            "arguments": (
                {"amount": int(amount), "to": {"account": account}, "lines": [note], key: 1},
                (amount, account, note, key),
            ),
            "result": ({"id": reference, "status": "done"}, (reference,)),
        }
        for name, (value, marks) in payloads.items():
            source = f"/attributes/gen_ai.tool.call.{name}"
            span.put(source, json.dumps(value))
            span.canaries += [{"source": source, "kind": "content", "mark": planted} for planted in marks]

    def structured(span: Span) -> None:
        span.plant("content", "/attributes/gen_ai.tool.call.arguments", {"order": {"note": "{}"}, "amount": 12.5})
        span.plant("content", "/attributes/gen_ai.tool.call.result", [{"rows": ["{}"]}, None])
        span.plant("identity", "/attributes/user", {"id": "{}"})

    def huge(span: Span) -> None:
        span.plant("content", "/attributes/gen_ai.tool.call.result", "{} " + "row,1,2\n" * 8300 + "{}")
        span.plant("identity", "/attributes/user.id")

    for name, requirement, shows, prepare in (
        (
            "identity/harmless-looking",
            "OTEL-NO-IDENTITY",
            "Private values are UUIDs, numbers and short words.",
            harmless_looking,
        ),
        ("content/json-members", "OTEL-NO-CONTENT", "Each member of the JSON arguments is content.", json_members),
        ("content/structured-arguments", "OTEL-NO-CONTENT", "Arguments and the user are objects.", structured),
        ("content/over-64-kb", "OTEL-NO-CONTENT", "A result has over 64 kB.", huge),
    ):
        yield from produces(name, requirement, shows, prepare)


def _short_mark(label: str) -> str:
    return redrawable(mark(label)[:12])
