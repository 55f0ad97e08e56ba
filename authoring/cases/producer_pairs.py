"""Poisoned spans that combine independent features, so that every pair of them comes together at least once."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from allpairspy import AllPairs

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import ABSENT
from authoring.kit.producers import produces
from authoring.kit.spans import POLICIES, Span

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
    # A driver cannot express all circumstances, so each span has only one.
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
