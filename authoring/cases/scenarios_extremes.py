"""Sizes past the defaults of the SDKs and the Collector, and values that real spans have and JSON libraries refuse.

Each odd span comes between two plain ones, since the usual bug costs the whole batch its Capsules. A value that some
driver cannot send has a scenario of its own, so that skipping it costs nothing else.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import GAP
from authoring.kit.producers import exports
from authoring.kit.scenarios import Scenario, Trace, with_content, with_failure
from authoring.kit.spans import Span
from authoring.kit.values import hex_value

_ARGUMENTS = "/attributes/gen_ai.tool.call.arguments"
_RESULT = "/attributes/gen_ai.tool.call.result"
_LARGE: dict[str, Any] = {"via": ["export"], "has_fresh_form": False}


def bursts() -> Iterator[Vector]:
    """The likely bugs are a full queue that drops spans silently, and a table of seen spans that forgets too soon."""

    def prepare(scenario: Scenario, requests: int, tool_calls: int) -> None:
        trace = scenario.trace("loop")
        first, step = trace.tool("create_ticket"), trace.tool("update_order")
        step.plant("identity", "/attributes/user.id")
        step.plant("content", _ARGUMENTS, "{}")
        # Most pipelines decline these cheaply, and they fill a queue as well as tool calls do.
        request = scenario.trace("other").request()
        request.repeat(requests - 1, new_traces=True)
        step.repeat(tool_calls // 2, new_traces=True)
        step.repeat(tool_calls // 2 - 1, new_traces=False)
        scenario.send(first)
        scenario.send(trace.tool("send_email"), request, step)
        scenario.send(first, trace.tool("issue_refund"))

    for name, policy, requests, tool_calls, limit in (
        ("long-loop", "cautious", 6200, 2100, "the Collector's batch of 8,192"),
        ("burst", "assessed", 2100, 40, "the SDKs' queue of 2,048"),
    ):
        shows = f"One batch has {requests:,} requests and {tool_calls:,} tool calls, half in one loop: past {limit}."
        yield from exports(
            f"sizes/{name}",
            "OTEL-PRODUCE",
            f"{shows} Then an earlier span comes again.",
            partial(prepare, requests=requests, tool_calls=tool_calls),
            policies=[policy],
            also=["BASE-ACTION-ID", "BASE-PARENT-WRITTEN", "OTEL-PLACEMENT"],
            **_LARGE,
        )


def large_message() -> Iterator[Vector]:
    """The likely bugs are to drop what is over a limit, and to keep a preview of it in place of a digest."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool("write_file") for _ in range(4)]
        for index, span in enumerate(spans):
            path = (_ARGUMENTS, _RESULT)[index % 2]
            span.plant("content", path, f"{{}} {GAP} {{}}")
            span.fill(path, "one more row of the report, ", 38_000)
        last = trace.tool("send_email")
        last.put(_RESULT, "sent")
        scenario.send(*spans, last)

    shows = "Four payloads of over 1 MiB each make a batch larger than gRPC's limit of 4 MiB."
    return exports("sizes/large-message", "OTEL-PRODUCE", shows, prepare, **_LARGE)


def _many_parts(trace: Trace) -> Iterator[Span]:
    """What says that it is a tool call comes last, where a limit on attributes would cut it off."""
    crowded = trace.tool("issue_refund")
    crowded.fields["attributes"] = {f"n{index}": index for index in range(1030)} | crowded.fields["attributes"]
    crowded.plant("identity", "/attributes/user.id")
    linked = trace.tool("issue_refund")
    linked.hides_ids = False
    linked_trace = hex_value(f"{linked.label} linked", 32)
    for index in range(1, 131):
        linked.link_to(linked_trace, f"{index:016x}")
    linked.plant("identity", "/links/129/attributes/user.id")
    yield from (crowded, linked)


def _long_values(trace: Trace) -> Iterator[Span]:
    span = trace.tool("issue_refund")
    span.put("/attributes/gen_ai.agent.name", f"agent-{GAP}-end")
    span.fill("/attributes/gen_ai.agent.name", "long-name-", 6600)
    span.put("/attributes/gen_ai.response.finish_reasons", ["stop"] * 129 + ["length"])
    yield span


def _non_finite_numbers(trace: Trace) -> Iterator[Span]:
    for path, number in (
        ("/attributes/app.score", "NaN"),
        ("/attributes/gen_ai.request.temperature", "NaN"),
        ("/attributes/gen_ai.request.top_p", "Infinity"),
        ("/attributes/gen_ai.request.max_tokens", "Infinity"),
        ("/events/0/attributes/app.logprob", "-Infinity"),
        ("/resource/app.sample_ratio", "NaN"),
        (_RESULT, "NaN"),
    ):
        yield _tool_with(trace, {path: {"doubleValue": number}})
    yield _tool_with(trace, {"/attributes/app.scores": [0.5, {"doubleValue": "NaN"}]})


def _bytes(trace: Trace) -> Iterator[Span]:
    for path in ("/attributes/app.thumbnail", "/attributes/gen_ai.response.id", "/events/0/attributes/app.frame"):
        yield _tool_with(trace, {path: {"bytesValue": "iVBORw0KGgr//gCA"}})
    for path in (_ARGUMENTS, _RESULT):
        span = trace.tool("issue_refund")
        # The mark is the base64, which is how a producer is likely to write the bytes.
        span.plant("content", path, {"bytesValue": "//4A{}AA"})
        yield span


def _nested_maps(trace: Trace) -> Iterator[Span]:
    settings = trace.tool("issue_refund")
    settings.plant("identity", "/attributes/gen_ai.request", {"metadata": {"user_id": "{}"}})
    settings.plant("identity", "/attributes/gen_ai.agent", {"name": "refunds", "owner": {"id": "{}"}})
    settings.plant("content", "/attributes/gen_ai.tool", {"call": {"arguments": {"note": "{}"}}})
    settings.plant("machine", "/resource/service", {"instance": {"id": "{}"}})
    deep = trace.tool("issue_refund")
    deep.plant("content", _ARGUMENTS, json.loads('{"a":' * 12 + '"{}"' + "}" * 12))
    yield from (settings, deep)


def _cut_emoji(trace: Trace) -> Iterator[Span]:
    for path in (_ARGUMENTS, _RESULT, "/attributes/app.preview", "/events/0/attributes/content", "/status/message"):
        span = with_failure(trace.tool("issue_refund")) if path == "/status/message" else trace.tool("issue_refund")
        span.canaries = [canary for canary in span.canaries if canary["source"] != path]
        span.plant("content", path, "{} says thanks 🙏")
        span.cut(path)
        yield span
    named = _tool_with(trace, {"/attributes/gen_ai.agent.name": "refunds 💶"})
    named.cut("/attributes/gen_ai.agent.name")
    yield named


def _odd_json(trace: Trace) -> Iterator[Span]:
    texts = (
        *('{"score": NaN, "limit": -Infinity}', '{"amount": 12.50, "rate": 1e400}', '{"order": 12345678901234567890}'),
        *('{"note": "thanks \\ud83d"}', '{"to": "a", "to": "b"}', "{'to': 'a', 'paid': True}", '\ufeff{"to": "c"}'),
        *('{"a": 1}\n{"a": 2}', '{"path": "a\\u0000b"}', '{"\\ud83d\\ude00": 1, "\\uff21": 2}', "nul\0byte"),
        *("", "null", "[]", "42", '"quoted"', '[{"a": null}]'),
    )
    for text in texts:
        yield _tool_with(trace, {_ARGUMENTS: text, _RESULT: text, "/status": {"code": "OK"}})
    deep = _tool_with(trace, {_ARGUMENTS: GAP, _RESULT: "[" * 140 + "]" * 140})
    deep.fill(_ARGUMENTS, "[", 5000)
    yield deep


def _loose_types(trace: Trace) -> Iterator[Span]:
    for attributes in (
        {"gen_ai.usage.input_tokens": "82", "gen_ai.usage.output_tokens": 17.0, "gen_ai.request.temperature": 1},
        {"gen_ai.usage.input_tokens": 2**32 + 5, "gen_ai.usage.output_tokens": -1, "gen_ai.request.top_p": "0.9"},
        {"gen_ai.response.finish_reasons": "stop", "gen_ai.request.stop_sequences": '["END"]'},
        {"gen_ai.tool.call.id": 7, "gen_ai.agent.version": 3, "gen_ai.response.id": "", "gen_ai.request.model": ""},
    ):
        span = trace.tool("issue_refund")
        span.put_all("attributes", attributes)
        yield span


def _other_names(trace: Trace) -> Iterator[Span]:
    for name, scope, kind in (
        ("tools/call issue_refund", "mcp-python-sdk", "SERVER"),
        ("running tool", "pydantic-ai", "INTERNAL"),
        ("ai.toolCall", "ai", "CLIENT"),
        ("issue_refund.tool", "opentelemetry.instrumentation.langchain", "CONSUMER"),
        ("", "com.example.agents", "PRODUCER"),
    ):
        yield _tool_with(trace, {"/name": name, "/scope": {"name": scope}, "/kind": kind})


def _round_times(trace: Trace) -> Iterator[Span]:
    for start, end in (
        ("2026-10-12T15:00:00Z", "2026-10-12T15:01:00Z"),
        ("2026-10-12T23:59:59.000Z", "2026-10-13T00:00:00.000000000Z"),
        ("2026-10-13T01:00:00.000000001Z", "2026-10-13T01:00:00.000000002Z"),
        ("2026-10-14T09:12:31.5Z", "2026-10-19T10:40:07.25Z"),
    ):
        yield _tool_with(trace, {"/start_time": start, "/end_time": end})


def _clock_stepped_back(trace: Trace) -> Iterator[Span]:
    yield _tool_with(trace, {"/start_time": "2026-10-12T15:00:03.5Z", "/end_time": "2026-10-12T15:00:01.5Z"})


def odd_spans() -> Iterator[Vector]:
    def prepare(scenario: Scenario, odd: Callable[[Trace], Iterator[Span]]) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool("create_ticket"), *odd(trace), with_content(trace.tool("send_email"))]
        scenario.send(*spans)

    for name, shows, odd in (
        ("sizes/many-parts", "Spans have 1,030 attributes and 130 links, past the SDKs' limits of 128.", _many_parts),
        ("sizes/long-values", "Admitted attributes have 66,000 characters and 130 items.", _long_values),
        ("odd/non-finite-numbers", "Attributes are NaN or infinite, listed and unlisted ones.", _non_finite_numbers),
        ("odd/bytes", "Attributes are bytes that are not UTF-8.", _bytes),
        ("odd/nested-maps", "Private values are in maps, under the prefixes of listed names.", _nested_maps),
        ("odd/cut-emoji", "Texts end in a lone surrogate, since a limit on length cut an emoji in half.", _cut_emoji),
        ("odd/json", "Payloads are JSON with no canonical form, almost JSON, empty, or deeply nested.", _odd_json),
        ("odd/loose-types", "Counts come as text and floats, and texts as numbers or empty.", _loose_types),
        ("odd/span-names", "Tool calls have the names, scopes and kinds that frameworks give them.", _other_names),
        ("odd/round-times", "Spans end on a whole second, last a nanosecond, and last five days.", _round_times),
        ("odd/clock-stepped-back", "A span ends before it starts.", _clock_stepped_back),
    ):
        yield from exports(
            name, "OTEL-PRODUCE", shows, partial(prepare, odd=odd), has_fresh_form=odd is not _many_parts
        )


def _tool_with(trace: Trace, changes: dict[str, Any]) -> Span:
    span = trace.tool("issue_refund")
    span.put_each(changes)
    return span
