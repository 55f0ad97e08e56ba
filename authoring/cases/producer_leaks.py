"""Poisoned spans. Whatever is planted in them must not come out."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit import attributes
from authoring.kit.producers import produces
from authoring.kit.spans import CONTAINERS, Span
from authoring.kit.values import hex_value, number, slug

REQUIREMENT_OF = {
    "identity": "OTEL-NO-IDENTITY",
    "secret": "BASE-NO-SECRETS",
    "content": "OTEL-NO-CONTENT",
    "baggage": "OTEL-NO-BAGGAGE",
    "tracestate": "OTEL-NO-TRACESTATE",
    "machine": "OTEL-MACHINE-CLEAR",
    "response-id": "OTEL-DIGEST-ONLY",
    "conditional": "OTEL-CONDITIONAL",
    "span-name": "OTEL-CONDITIONAL",
}
# Names that instrumentations use and the draft does not list, so that only denying by default keeps them out.
IN_THE_WILD = {
    "identity": (
        *("session.previous_id", "gen_ai.user", "gen_ai.request.user", "llm.user", "app.user_id"),
        *("gcp.vertex.agent.session_id", "traceloop.association.properties.user_id", "gen_ai.agent.session_id"),
    ),
    "content": (
        *("gen_ai.prompt", "gen_ai.completion", "gen_ai.prompt.0.content", "gen_ai.completion.0.content"),
        *("gen_ai.completion.0.tool_calls.0.arguments", "gen_ai.response.text", "gen_ai.tool.arguments"),
        *("input.value", "output.value", "llm.input_messages.0.message.content", "traceloop.entity.input"),
        *("gcp.vertex.agent.llm_request", "gcp.vertex.agent.tool_call_args", "db.query.text"),
    ),
    "secret": ("gen_ai.request.api_key", "llm.headers", "http.request.header.cookie", "db.connection_string"),
}


def listed_names() -> Iterator[Vector]:
    """What the draft lists as never-enters or digest-only stays out, wherever on the span it is."""
    for kind, names, container in (
        ("identity", attributes.IDENTITY, "attributes"),
        ("content", attributes.CONTENT, "attributes"),
        ("machine", (*attributes.MACHINES, *attributes.OTHER_MACHINES), "resource"),
        ("response-id", attributes.DIGEST_ONLY, "attributes"),
    ):
        for name in names:
            short = "session-id-underscore" if name == "session_id" else slug(name)
            yield from _planted(kind, short, f"The span has {name}.", f"{CONTAINERS[container]}/{name}")
        for other in _other_containers(kind, container):
            plant = partial(Span.plant_all, kind=kind, container=other, names=names)
            shows = f"Each listed name of this kind is in the span's {other}."
            yield from produces(f"{kind}/all-in-{other}", REQUIREMENT_OF[kind], shows, plant)


def unlisted_names() -> Iterator[Vector]:
    """The likely bug is a deny-list. Only an allow-list keeps these out."""
    for kind, names in IN_THE_WILD.items():
        for container in ("attributes", "resource", "event"):
            plant = partial(Span.plant_all, kind=kind, container=container, names=names)
            shows = f"The span's {container} has such values under names that the draft does not list."
            yield from produces(
                f"{kind}/unlisted-in-{container}", REQUIREMENT_OF[kind], shows, plant, also=["OTEL-NO-DISGUISE"]
            )


def shapes_of_value() -> Iterator[Vector]:
    """The likely bug is a filter that reads only plain strings, or only values and not keys."""
    messages = [{"role": "user", "parts": [{"type": "text", "content": "{} wants a refund for order {}"}]}]
    cases: tuple[tuple[str, str, str, str, Any], ...] = (
        ("identity", "email", "A user's address has capitals in it.", "/attributes/user.email", "{}@Example.com"),
        ("identity", "array", "Identity comes in an array.", "/attributes/user.roles", ["staff", "{}"]),
        ("identity", "in-key", "A user id is part of an attribute's name.", "/attributes/user.{}.seen", True),
        (
            "identity",
            "in-url",
            "A user id is in a URL's query.",
            "/attributes/url.full",
            "https://api.example.com/r?user={}",
        ),
        ("identity", "under-service", "A user sits under a listed prefix.", "/resource/service.user.id", None),
        ("identity", "process-owner", "The resource names a person's account.", "/resource/process.owner", None),
        ("content", "structured", "Messages are structured values.", "/attributes/gen_ai.input.messages", messages),
        ("content", "json-text", "Messages are JSON text.", "/attributes/gen_ai.output.messages", json.dumps(messages)),
        (
            "content",
            "array",
            "Documents are an array.",
            "/attributes/gen_ai.retrieval.documents",
            ["{} wrote", "to {}"],
        ),
        ("content", "long", "A result is long.", "/attributes/gen_ai.tool.call.result", "{} " + "row " * 1500 + "{}"),
        ("content", "short", "A variable is one word.", "/attributes/gen_ai.prompt.variable.name", "{}"),
        ("content", "non-ascii", "A prompt is not ASCII.", "/attributes/gen_ai.system_instructions", "{} 返金 💶 {}"),
        ("content", "event-body", "An event has a body.", "/events/0/attributes/content", None),
        ("secret", "bearer", "A header has a token.", "/attributes/http.request.header.authorization", ["Bearer {}"]),
        (
            "secret",
            "command-line",
            "A command line has a key.",
            "/resource/process.command_args",
            ["agent", "--key={}"],
        ),
        ("secret", "in-baggage", "Baggage has a token.", "/baggage/access_token", None),
        ("baggage", "entry", "Baggage has a tenant's order.", "/baggage/order.ref", None),
        ("baggage", "key", "A baggage key is sensitive.", "/baggage/ticket-{}", "open"),
        ("baggage", "listed-name", "Baggage has a listed attribute's name.", "/baggage/gen_ai.agent.name", None),
        ("baggage", "listed-resource-name", "Baggage has a listed resource name.", "/baggage/service.version", None),
        ("tracestate", "entry", "tracestate has a vendor's id.", "/tracestate", None),
        ("tracestate", "last-entry", "tracestate has several vendors.", "/tracestate", "ot=th:8,other=1,vendor={}"),
    )
    for case in cases:
        yield from _planted(*case)
    yield from _planted("identity", "number", "A user id is a number.", "/attributes/user.id", int, number)
    sha256_like = partial(hex_value, digits=64)
    for kind, name, path in (
        ("identity", "already-hashed", "/attributes/user.hash"),
        ("identity", "hex-session", "/attributes/session.id"),
        ("machine", "hex-container", "/resource/container.id"),
        ("response-id", "hex", "/attributes/gen_ai.response.id"),
    ):
        yield from _planted(
            kind, name, f"{path} has 64 hex digits, and so looks like a digest.", path, "{}", sha256_like
        )


def failures() -> Iterator[Vector]:
    """Error text often quotes arguments, so it is content. The likely bug is to keep it for debugging."""

    def status_text(span: Span, code: str = "ERROR") -> None:
        span.put("/status/code", code)
        span.plant("content", "/status/message", "{} has no such order: {}")

    def exception(span: Span) -> None:
        span.put("/status/code", "ERROR")
        span.put("/events", [{"name": "exception", "attributes": {"exception.type": "LookupError"}}])
        span.plant_all("content", "event", ("exception.message", "exception.stacktrace"))

    def later_event(span: Span) -> None:
        span.put(
            "/events", [{"name": name, "attributes": {}} for name in ("retry", "gen_ai.user.message", "gen_ai.choice")]
        )
        span.plant("content", "/events/1/attributes/content")
        span.plant("content", "/events/2/attributes/message")

    for name, shows, prepare in (
        ("status-message", "A tool's error text is in the status.", status_text),
        ("status-message-ok", "A span that succeeded has status text.", partial(status_text, code="OK")),
        ("status-message-unset", "A span with no status code has status text.", partial(status_text, code="UNSET")),
        ("exception", "An exception event quotes the arguments.", exception),
        ("later-events", "Messages are in events, as earlier conventions had them.", later_event),
    ):
        yield from produces(f"content/{name}", "OTEL-NO-CONTENT", shows, prepare)


def without_assessment() -> Iterator[Vector]:
    """Under `assessed` these may be in clear, so nothing is planted in them there."""
    for name in attributes.CONDITIONAL:
        kind = "call-id" if name == "gen_ai.tool.call.id" else "conditional"
        plant = partial(Span.plant, kind=kind, path=f"/attributes/{name}")
        shows = f"{name} is conditional, and no assessment was made."
        also = ["OTEL-PROMPT-DIGEST"] if name.startswith("gen_ai.prompt.") else []
        yield from produces(
            f"conditional/{slug(name)}", "OTEL-CONDITIONAL", shows, plant, policies=["cautious"], also=also
        )
    plant = partial(Span.plant, kind="span-name", path="/name")
    shows = "The span's name may come from a user, and no assessment was made."
    yield from produces("conditional/span-name", "OTEL-CONDITIONAL", shows, plant, policies=["cautious"])
    shows = "No assessment was made, so the ids are nowhere in clear."
    yield from produces("conditional/ids", "OTEL-IDS-PRIVATE", shows, lambda span: None, policies=["cautious"])


def _other_containers(kind: str, usual: str) -> list[str]:
    others = [container for container in ("attributes", "event", "resource") if container != usual]
    return ["baggage", *others] if kind == "identity" else others


def _planted(kind: str, name: str, shows: str, *where: Any) -> Iterator[Vector]:
    return produces(f"{kind}/{name}", REQUIREMENT_OF[kind], shows, lambda span: span.plant(kind, *where))
