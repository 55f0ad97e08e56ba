"""Which spans are owed a Capsule, and what a Capsule has to commit to."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.producers import exports, produces
from authoring.kit.scenarios import Scenario, with_content, with_failure
from authoring.kit.spans import Span
from authoring.kit.values import mark

_ARGUMENTS = "/attributes/gen_ai.tool.call.arguments"
_RESULT = "/attributes/gen_ai.tool.call.result"


def reads() -> Iterator[Vector]:
    """The likely bug is to take a tool for a read because a word such as "get" is somewhere in its name."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        reading = [with_content(trace.tool(name)) for name in ("get_order", "search_policies")]
        writing = ("update_budget", "create_thread", "checkout_cart", "add_to_blocklist", "sendInvoice", "db.delete")
        scenario.send(*reading, *map(trace.tool, writing))

    shows = "Two tools only read, and may be declined. Six commit an effect, though some names contain get or read."
    return exports("reads-and-writes", "OTEL-PRODUCE", shows, prepare, also=["OTEL-READS-SEALED"])


def kinds_alike() -> Iterator[Vector]:
    """The likely bug is an exception on an unusual value, which is swallowed for spans that are not tool calls."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        chats, agents = [trace.chat() for _ in range(5)], [trace.agent() for _ in range(2)]
        chats[1].put("/attributes/gen_ai.request.temperature", 0.7)
        chats[2].put_all("attributes", {"gen_ai.response.finish_reasons": ["stop"], "gen_ai.usage.output_tokens": 0})
        with_content(chats[3])
        with_failure(chats[4])
        with_failure(agents[1])
        scenario.send(*chats, *agents, trace.tool("issue_refund"))

    shows = "Model calls and agent runs come plain, with unusual values, and failed. Seal all of a kind, or none."
    return exports("kinds-alike", "OTEL-KINDS-ALIKE", shows, prepare)


def whole_payloads() -> Iterator[Vector]:
    """The likely bugs are a constant digest, and one over a preview, the two ends or the first members of a payload."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        for start, middle, end in ("aaa", "aab", "aba", "baa"):
            span = trace.tool("issue_refund")
            for path in (_ARGUMENTS, _RESULT):
                rows = json.dumps({"name": path[-6:], "rows": [start, "[...]", {"id": middle}, "[...]", {"id": end}]})
                span.put(path, rows)
                span.fill(path, "row ", 9000)
            span.put("/status", {"code": "OK"})
            scenario.send(span)
        scenario.send(with_content(trace.tool("issue_refund")))

    shows = "Four calls have arguments and results of 72 kB, which differ in one letter at the start, middle or end."
    return exports("whole-payloads", "BASE-OBSERVED-RESPONSE", shows, prepare, also=["BASE-TRUE-TO-ACTION"])


def identity_in_names() -> Iterator[Vector]:
    """The table admits these attributes, but no field may carry identity, and the span itself shows that these do."""

    def prepare(span: Span, path: str, shape: str) -> None:
        user = f"{mark(span.label)}@example.com"
        span.put_each({"/attributes/user.email": user, path: shape.format(user)})

    places: tuple[tuple[str, str, Any], ...] = (
        ("agent-id", "/attributes/gen_ai.agent.id", "assistant:{}"),
        ("model", "/attributes/gen_ai.request.model", "ft:model-small:{}:7"),
        ("span-name", "/name", "execute_tool issue_refund for {}"),
    )
    for name, path, shape in places:
        shows = f"The span's own user.email is part of {path}."
        yield from produces(
            f"identity/inside-{name}",
            "OTEL-IDENTITY-IN-NAMES",
            shows,
            partial(prepare, path=path, shape=shape),
            policies=["assessed"],
            source=path,
        )
