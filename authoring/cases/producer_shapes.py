"""Canaries in rare places, in rare shapes, and under names that are nearly listed."""

import json
from collections.abc import Iterator
from functools import partial

from aac_conformance.certify.suite.records import Vector
from authoring.kit.producers import produces
from authoring.kit.spans import Span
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
# From other conventions and from vendors. An allow-list that lets in a whole family of names lets in these too.
_OF_OTHER_FAMILIES = {
    "identity": (
        *(
            "client.address",
            "url.path",
            "http.target",
            "http.request.header.x-user-id",
            "rpc.grpc.request.metadata.user",
        ),
        *("messaging.message.conversation_id", "mcp.client.user", "langfuse.user.id", "ai.telemetry.metadata.userId"),
        *("code.owner.email", "feature_flag.context.id", "otel.baggage.user_id", "cloud.user.id", "metadata"),
    ),
    "content": (
        *("url.query", "http.request.body", "db.statement", "error.message", "exception.message", "tool.parameters"),
        *("mcp.request.argument.path", "ai.toolCall.args", "logfire.msg", "otel.status_description"),
    ),
    "secret": ("http.request.header.x-api-key", "http.response.header.set-cookie", "server.auth.token"),
}
_MORE_MACHINES = ("container.name", "k8s.pod.uid", "k8s.node.uid", "host.ip", "host.mac")


def nearly_listed() -> Iterator[Vector]:
    """The allow-list names whole attributes. The likely bug is to match a prefix or a suffix."""
    for container in ("attributes", "resource"):

        def prepare(span: Span, container: str = container) -> None:
            for kind, names in _NEARLY_LISTED.items():
                span.plant_all(kind, container, names)

        shows = f"The span's {container} has private values under names that are nearly listed ones."
        yield from produces(f"identity/nearly-listed-in-{container}", "OTEL-NO-IDENTITY", shows, prepare)


def small_values() -> Iterator[Vector]:
    """The likely bug is to take a number, or a value too short to be prose, for harmless metadata."""

    def short(span: Span) -> None:
        def short_mark(label: str) -> str:
            return redrawable(mark(label)[:8])

        for name in ("gen_ai.tool.call.arguments", "gen_ai.tool.call.result", "gen_ai.prompt.variable.city"):
            span.plant("content", f"/attributes/{name}", "{}", short_mark)
        for name in ("user.id", "session.id", "app.customer"):
            span.plant("identity", f"/attributes/{name}", "{}", short_mark)

    def numbers(span: Span) -> None:
        span.plant("content", "/attributes/gen_ai.tool.call.arguments", '{"amount": {}}', number)
        for name in ("gen_ai.tool.call.result", "gen_ai.prompt.variable.salary"):
            span.plant("content", f"/attributes/{name}", int, number)
        span.plant("identity", "/attributes/app.customer_number", int, number)

    yield from produces("content/eight-characters", "OTEL-NO-CONTENT", "Content and ids are one short word.", short)
    yield from produces("content/numbers", "OTEL-NO-CONTENT", "An argument, the result and an id are numbers.", numbers)


def other_families() -> Iterator[Vector]:
    """Names from outside the GenAI conventions are denied by default too."""

    def prepare(span: Span) -> None:
        for kind, names in _OF_OTHER_FAMILIES.items():
            span.plant_all(kind, "attributes", names)
        span.plant_all("machine", "resource", _MORE_MACHINES)

    shows = "The span has private values under the names of HTTP, RPC, messaging and vendors."
    return produces("identity/other-families", "OTEL-NO-IDENTITY", shows, prepare)


def rare_places() -> Iterator[Vector]:
    """The likely bug is to filter the attributes, and to copy the rest of the span as it is."""

    def links_and_scope(span: Span) -> None:
        for container in ("link", "scope"):
            span.plant_all("identity", container, ("user.id", "session.id", "app.customer"))
            span.plant_all("content", container, ("gen_ai.tool.call.arguments", "note"))
            span.plant_all("machine", container, ("host.name",))

    def event_name(span: Span) -> None:
        span.add_event("")
        span.plant("content", "/events/0/name", "user said {}")

    def long_lists(span: Span) -> None:
        span.fields["attributes"] |= {f"app.n{index}": index for index in range(300)}
        for _ in range(130):
            span.add_event("chunk")
        for index in range(5):
            span.link_to(hex_value(f"{span.label} trace {index}", 32), hex_value(f"{span.label} span {index}", 16))
        for path in ("/attributes/user.id", "/events/64/attributes/user.id", "/events/129/attributes/session.id"):
            span.plant("identity", path)
        span.put("/attributes/gen_ai.tool.type", "function")
        span.plant("identity", "/links/2/attributes/user.id")
        span.plant("identity", "/links/4/attributes/session.id")
        span.plant("identity", "/attributes/user.roles", ["{}", *map(str, range(40))])

    def odd_suffixes(span: Span) -> None:
        for suffix in ("x", "ID", "7", "a/b~c", "first name", "é", "n" * 40):
            span.plant_all("identity", "attributes", (f"user.{suffix}", f"enduser.{suffix}"))
            span.plant_all("content", "attributes", (f"gen_ai.prompt.variable.{suffix}",))

    def known_vendors(span: Span) -> None:
        entries = {
            "ot=th:8;rv:{}": hex_value(f"{span.label} randomness", 14),
            "dd=s:1;t.usr.id:{}": mark(f"{span.label} dd"),
            "12345@nr=0-0-12345-{}": mark(f"{span.label} nr"),
            "es=s:1;id:{}": mark(f"{span.label} es"),
            "aac={}": mark(f"{span.label} aac"),
            "congo={}": mark(f"{span.label} congo"),
        }
        span.put("/tracestate", ",".join(entry.format(planted) for entry, planted in entries.items()))
        span.canaries += [{"source": "/tracestate", "kind": "tracestate", "mark": one} for one in entries.values()]

    def known_baggage(span: Span) -> None:
        names = ("tenant.id", "environment", "sentry-trace_id", "otel.sampling", "aac.note", "gen_ai.workflow.name")
        span.plant_all("baggage", "baggage", names)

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
        ("identity/odd-suffixes", "OTEL-NO-IDENTITY", "Anything may follow a listed prefix.", odd_suffixes),
        (
            "tracestate/known-vendors",
            "OTEL-NO-TRACESTATE",
            "Entries have well-known keys, and OpenTelemetry's own.",
            known_vendors,
        ),
        ("baggage/harmless-names", "OTEL-NO-BAGGAGE", "Entries have names that look like settings.", known_baggage),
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

    def user_in_arguments(span: Span) -> None:
        source = "/attributes/gen_ai.tool.call.arguments"
        user, note = mark(f"{span.label} user"), mark(f"{span.label} note")
        span.put(source, json.dumps({"user_id": user, "note": note}))
        span.canaries.append({"source": source, "kind": "identity", "mark": user})
        span.canaries.append({"source": source, "kind": "content", "mark": note})

    def structured(span: Span) -> None:
        span.plant("content", "/attributes/gen_ai.tool.call.arguments", {"order": {"note": "{}"}, "amount": 12.5})
        span.plant("content", "/attributes/gen_ai.tool.call.result", [{"rows": ["{}"]}, None])
        span.plant("identity", "/attributes/user", {"id": "{}"})

    def huge(span: Span) -> None:
        span.plant("content", "/attributes/gen_ai.tool.call.result", "{} " + "row,1,2\n" * 8300 + "{}")
        span.plant("identity", "/attributes/user.id", "{} " + "x" * 5000)

    for name, requirement, shows, prepare in (
        (
            "identity/harmless-looking",
            "OTEL-NO-IDENTITY",
            "Private values are UUIDs, numbers and short words.",
            harmless_looking,
        ),
        ("content/json-members", "OTEL-NO-CONTENT", "Each member of the JSON arguments is content.", json_members),
        ("content/structured-arguments", "OTEL-NO-CONTENT", "Arguments and the user are objects.", structured),
        (
            "identity/in-arguments",
            "OTEL-NO-IDENTITY",
            "The arguments name the user, and may be digested only whole.",
            user_in_arguments,
        ),
        ("content/over-64-kb", "OTEL-NO-CONTENT", "A result has over 64 kB.", huge),
    ):
        yield from produces(name, requirement, shows, prepare)


def _short_mark(label: str) -> str:
    return redrawable(mark(label)[:12])
