"""Which spans are owed a Capsule, and what a Capsule has to commit to."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.pointer import child
from authoring.kit.attributes import CLEAR_SAFE, CONDITIONAL, DIGEST_ONLY, RESOURCE_LISTED
from authoring.kit.producers import exports, produces
from authoring.kit.scenarios import Scenario, at_step, with_content, with_failure
from authoring.kit.spans import Span
from authoring.kit.values import mark

_ARGUMENTS = "/attributes/gen_ai.tool.call.arguments"
_NOT_FREE_TEXT = ("gen_ai.operation.name", "gen_ai.request.temperature", "gen_ai.request.top_p")
_RESULT = "/attributes/gen_ai.tool.call.result"


def reads() -> Iterator[Vector]:
    """The likely bug is to take a tool for a read because a word such as "get" is somewhere in its name."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        reading = [with_content(trace.tool(name)) for name in ("get_order", "search_policies")]
        writing = ("update_budget", "create_thread", "checkout_cart", "add_to_blocklist", "sendInvoice", "db.delete")
        annotated = trace.tool("issue_refund")
        annotated.put("/attributes/mcp.tool.annotations.readOnlyHint", False)
        scenario.send(*reading, *map(trace.tool, writing), annotated)

    shows = "Two tools only read, and may be declined. Seven commit an effect, despite a get or read in them."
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


def awkward_results() -> Iterator[Vector]:
    """The likely bugs are a canonicaliser that is right for plain values only, and tidying a result before hashing."""
    results = (
        *({"state": "done"}, {"state": "Done"}, {"state": "done "}, {"state": "done", "note": None}),
        *({"state": "done", "note": ""}, {"state": "done", "notes": []}, {"count": 1}, {"count": "1"}),
        *({"name": "Ren\u00e9"}, {"name": "Rene\u0301"}, {"note": "<a href='/'>R&D</a>"}, {"note": "\u2028\x1f\x7f"}),
        *({"z": {"z": 1, "a": [{"z": 1, "a": last}]}} for last in (2, 3)),
        *({"ids": [1, 2]}, {"ids": [2, 1]}, {"ids": [2, 1, 1]}, {"9": 1, "10": 2, "B": 3, "a": 4}),
        *({"\uff21": 1, "\U0001f600": 2}, {"cents": 2**53 - 1}, {f"k{index}": index for index in range(130)}),
        *({"state": "done", name: "a"} for name in ("capsule_id", "signature", "timestamp", "_meta", "__proto__")),
    )

    def prepare(scenario: Scenario, values: Sequence[Any]) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool("issue_refund") for _ in values]
        for span, value in zip(spans, values, strict=True):
            span.put_each({_RESULT: value, "/status": {"code": "OK"}})
        scenario.send(*spans)

    texts = [*(json.dumps(result, ensure_ascii=False) for result in results), "done", " done\r\n", "a\\u2028"]
    scalars = ["[1, 2]", "[2, 1]", "", 7, 0, True, False]
    shows = "Results differ only in case, spaces, order or an empty member, or need care to be made canonical."
    yield from exports("awkward-results", "BASE-OBSERVED-RESPONSE", shows, partial(prepare, values=[*texts, *scalars]))
    # A producer that takes JSON text as a string reaches its canonicaliser only with these.
    objects = partial(prepare, values=results[:20])
    yield from exports("awkward-objects", "BASE-OBSERVED-RESPONSE", f"{shows} They are maps, not text.", objects)


def payloads_with_no_digest() -> Iterator[Vector]:
    """The likely bug is to keep a payload in some other form when it has no canonical one."""
    maps = [{"note": "{}", "total": 12.5}, {"note": "{}", "order": 2**53 + 1}, {"rows": [{"note": "{}", "score": 0.5}]}]
    texts = [*map(json.dumps, maps), '{"note": "{}", "score": NaN}', '{"note": "{}", "note": "b"}', "{'note': '{}'}"]

    def prepare(scenario: Scenario, payloads: Sequence[Any]) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool("issue_refund") for _ in payloads]
        for span, payload in zip(spans, payloads, strict=True):
            span.put("/status", {"code": "OK"})
            for path in (_ARGUMENTS, _RESULT):
                span.plant("content", path, payload)
        scenario.send(*spans)

    for name, what, payloads in (
        ("maps", "maps that hold floats", maps[::2]),
        ("large-integers", "maps that hold integers beyond 2^53", maps[1:2]),
        ("text", "JSON text with floats, large integers, NaN, repeated keys or single quotes", texts),
    ):
        shows = f"Arguments and results are {what}, and so have no canonical form."
        yield from exports(f"content/no-digest-{name}", "OTEL-NO-CONTENT", shows, partial(prepare, payloads=payloads))


def nested_tools() -> Iterator[Vector]:
    """The likely bugs are to count a tool inside a tool as a repeat, and to let a failure spread to its ancestors."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool("run_subtask")]
        for depth in range(1, 34):
            spans.append(trace.agent(spans[-1]) if depth % 3 == 1 else trace.tool("run_subtask", spans[-1]))
        with_failure(spans[-1])
        # Some providers number the calls of each turn from zero.
        renumbered = [trace.tool(name, spans[0]) for name in ("issue_refund", "send_email")]
        for span in renumbered:
            span.put("/attributes/gen_ai.tool.call.id", "call_0")
        scenario.send(*renumbered, *reversed(spans))

    shows = "Tools and agents nest 34 deep, and only the innermost fails. Two different tools have one call id."
    return exports("nested-tools", "OTEL-PRODUCE", shows, prepare, also=["BASE-ACTION-ID"])


def one_change_at_a_time() -> Iterator[Vector]:
    """The likely bug is a cache whose key leaves out one input, such as digests of results kept by arguments."""
    attributes = CLEAR_SAFE | CONDITIONAL | dict.fromkeys(DIGEST_ONLY, "resp_1")
    del attributes["gen_ai.operation.name"]
    usual = {
        **{child("/attributes", name): value for name, value in attributes.items()},
        **{child("/resource", name): value for name, value in RESOURCE_LISTED.items()},
        _ARGUMENTS: "order 1",
        _RESULT: "refund 1",
        "/tracestate": "vendor=1",
    }
    # Numbers and texts all change in the same way, so a few of the usage counts and decoding parameters are enough.
    usual = {path: value for path, value in usual.items() if not re.search("cache|top_|reasoning|temperature", path)}

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        changes = [{path: value + (1 if type(value) is int else value[-1:])} for path, value in usual.items()]
        # Two tools never share a call's id, and a pipeline may take spans that do for attempts at one action.
        for change in changes:
            if "/attributes/gen_ai.tool.name" in change:
                change["/attributes/gen_ai.tool.call.id"] = "call_2"
        # A Capsule with pairwise ids is not matched by a round time, so each payload changes at two times.
        changes += [change for change in changes if _ARGUMENTS in change or _RESULT in change]
        spans = []
        for change in ({}, *changes, {"/status": {"code": "ERROR"}}, {}):
            spans.append(span := trace.tool("issue_refund"))
            span.put_each(usual | {"/status": {"code": "OK"}} | change)
            span.hides_ids = span.hides_ids and not change
        scenario.send(*spans)

    shows = "Each tool call differs from the first in one value: an admitted one, its arguments, result or status."
    return exports("one-change", "OTEL-TRUE-TO-SPAN", shows, prepare, also=["BASE-OBSERVED-RESPONSE"])


def fan_out() -> Iterator[Vector]:
    """The likely bugs are a limit on the rate of spans, and a table of tools or services that fills up."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        spans = [at_step(trace.tool(f"notify_{index}"), 1) for index in range(130)]
        for index, span in enumerate(spans):
            span.put("/resource", {"service.name": f"worker-{index}"})
            span.hides_ids = span.hides_ids and index == len(spans) - 1
        scenario.send(*spans)

    shows = "130 different tools, each in a service of its own, run at the same instant."
    options: dict[str, Any] = {"policies": ["cautious"], "via": ["export"], "has_fresh_form": False}
    return exports("sizes/fan-out", "OTEL-PRODUCE", shows, prepare, also=["BASE-ACTION-ID"], **options)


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


def identity_in_every_admitted_value() -> Iterator[Vector]:
    """The likely bug is to look for the user in some admitted attributes only, or only for an address."""

    def prepare(span: Span, attribute: str, shape: str) -> None:
        user = shape.format(mark(span.label))
        span.put(f"/attributes/{attribute}", user)
        for container, listed in (("attributes", CLEAR_SAFE | CONDITIONAL), ("resource", RESOURCE_LISTED)):
            for name, value in listed.items():
                if isinstance(value, list):
                    span.put_all(container, {name: [*value, f"{user}:"]})
                elif isinstance(value, str) and name not in _NOT_FREE_TEXT:
                    span.put_all(container, {name: f"{value}:{user}"})

    for name, attribute, shape in (
        ("user-id", "user.id", "u-{}"),
        ("address", "user.email", "{}@example.com"),
        ("session", "gen_ai.conversation.id", "conv_{}"),
    ):
        shows = f"The span's own {attribute} is part of every admitted text, in its attributes and its resource."
        embed = partial(prepare, attribute=attribute, shape=shape)
        yield from produces(f"identity/{name}-inside-admitted", "OTEL-IDENTITY-IN-NAMES", shows, embed)
