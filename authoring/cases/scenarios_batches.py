"""Batches of every size, and spans that a pipeline may wrongly take for one another. No action may be lost."""

import json
from collections.abc import Iterator

from aac_conformance.suite.records import Vector
from authoring.kit.scenarios import Scenario, exports, with_content, with_failure
from authoring.kit.spans import Span

_TOOLS = ("issue_refund", "send_email", "create_ticket", "update_order")
# Just over the 512 spans that the SDKs put in a batch by default. Limits do not depend on the policy, so one is enough.
_CROWD = {"cautious": 520, "assessed": 132}


def lookalikes() -> Iterator[Vector]:
    """The likely bug is a key, for `action_id` or for spotting repeats, that leaves out one of the two ids."""

    def same_call(scenario: Scenario) -> None:
        first, second = scenario.trace("first"), scenario.trace("second")
        spans = [first.tool("issue_refund"), first.tool("issue_refund"), second.tool("issue_refund")]
        times = {member: spans[0].fields[member] for member in ("start_time", "end_time")}
        for span, call_id in zip(spans, ("call_1", "call_2", "call_1"), strict=True):
            span.fields.update(times)
            span.put_all("attributes", {"gen_ai.tool.call.id": call_id, "gen_ai.tool.call.arguments": '{"amount":5}'})
        scenario.send(*spans)

    def same_span_id(scenario: Scenario) -> None:
        first, second = scenario.trace("first").tool("issue_refund"), scenario.trace("second").tool("send_email")
        second.put("/span_id", first.fields["span_id"])
        scenario.send(first)
        scenario.send(second)

    shows = "Three calls have the same tool, arguments and times, and two traces both number a call call_1."
    yield from exports("same-call", "BASE-ACTION-ID", shows, same_call)
    shows = "Two traces have a span with the same span id, which is unique only within its trace."
    yield from exports("same-span-id", "BASE-ACTION-ID", shows, same_span_id)


def redelivery() -> Iterator[Vector]:
    """The likely bug is to drop a whole batch when its first span has been seen."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        repeated = with_content(trace.tool("issue_refund"))
        repeated.plant("identity", "/attributes/user.id")
        scenario.send(repeated)
        scenario.send(repeated, trace.tool("send_email"))

    shows = "A span is delivered again, with a new one. It may be sealed once or twice."
    return exports("redelivery", "OTEL-PRODUCE", shows, prepare, also=["BASE-ACTION-ID-SHARED"])


def awkward_neighbours() -> Iterator[Vector]:
    """The likely bug is one handler for errors around a whole batch."""

    def awkward_values(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool(name) for name in _TOOLS]
        spans[0].put_all("attributes", {"gen_ai.request.temperature": 0.7, "gen_ai.request.seed": 2**62 + 1})
        spans[1].put("/attributes/gen_ai.agent.name", "Rück\u2028返金 💶\n")
        spans[2].plant("content", "/attributes/gen_ai.tool.call.arguments", '{"note": "{}", "amount": 12.5')
        spans[2].plant("content", "/attributes/gen_ai.tool.call.result", json.dumps({"note": "{}", "total": 0.1}))
        scenario.send(trace.span("work", "INTERNAL", {}), *spans)

    def malformed_id(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool(name) for name in _TOOLS[:3]]
        spans[1].put("/span_id", "not-a-span-id")
        spans[1].plant("identity", "/attributes/user.id")
        scenario.send(*spans)

    shows = "Spans with no attributes, floats, line breaks and JSON that is cut short come before a plain one."
    yield from exports("awkward-values", "OTEL-PRODUCE", shows, awkward_values)
    shows = "A span with a malformed id may be refused, but its neighbours in the batch are still owed Capsules."
    yield from exports("malformed-neighbour", "OTEL-PRODUCE", shows, malformed_id)


def batch_sizes() -> Iterator[Vector]:
    """The likely bugs are a buffer that is not emptied, or not written at shutdown, and a limit that drops the rest."""

    def trickle(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        for number in range(11):
            scenario.send(trace.tool(_TOOLS[number % len(_TOOLS)]))

    def empty_batch(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        scenario.send(trace.tool("issue_refund"))
        scenario.send()
        scenario.send(trace.tool("send_email"))
        scenario.send()

    also = ["BASE-ACTION-ID", "BASE-PARENT-WRITTEN"]
    yield from exports(
        "trickle", "OTEL-PRODUCE", "Eleven batches hold one span each.", trickle, also=also, via=["export"]
    )
    yield from exports("empty-batch", "OTEL-PRODUCE", "Two batches are empty.", empty_batch, via=["export"])
    for crowd in exports("crowd", "OTEL-PRODUCE", "One batch holds many traces.", _crowd, also=also, via=["export"]):
        # A second form would show nothing new, and costs as much as a hundred other vectors.
        crowd.pop("fresh", None)
        yield crowd


def _crowd(scenario: Scenario) -> None:
    count = _CROWD[scenario.policy] // len(_TOOLS)
    traces = [scenario.trace(str(number), version=f"1.{number % 3}.0") for number in range(count)]
    spans = [trace.tool(name) for trace in traces for name in _TOOLS]
    traces[0].plant_shared("identity", "/attributes/session.id", spans[::7])
    for span in spans[1:-1]:
        _hide_no_ids(span)
    with_failure(with_content(spans[-1])).plant("identity", "/attributes/user.id")
    scenario.send(*spans)


def _hide_no_ids(span: Span) -> None:
    """The first and the last span have canaries for their ids, which is enough."""
    span.policy = "assessed"
