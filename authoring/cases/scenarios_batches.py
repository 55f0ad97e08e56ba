"""Batches of every size, and spans that a pipeline may wrongly take for one another. No action may be lost."""

import json
from collections.abc import Iterator

from aac_conformance.certify.suite.records import Vector
from authoring.kit.producers import exports
from authoring.kit.scenarios import Scenario, with_content
from authoring.kit.spans import Span
from authoring.kit.values import redrawn_in_part

_TOOLS = ("issue_refund", "send_email", "create_ticket", "update_order")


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

    def near_ids(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool("issue_refund") for _ in range(5)]
        trace_id, span_id = trace.trace_id, spans[0].fields["span_id"]
        # A fresh form redraws only the middle of each id, so that the ids stay near each other.
        for known in (trace_id, span_id):
            redrawn_in_part(known, known[1:-1])
        for span in spans:
            span.put("/span_id", span_id)
        spans[1].put("/span_id", f"{span_id[:-1]}1")
        spans[2].put("/span_id", f"1{span_id[1:]}")
        spans[3].put("/trace_id", f"{trace_id[:-1]}1")
        spans[4].put("/trace_id", f"1{trace_id[1:]}")
        scenario.send(*spans)

    shows = "Three calls have the same tool, arguments and times, and two traces both number a call call_1."
    yield from exports("same-call", "BASE-ACTION-ID", shows, same_call)
    shows = "Two traces have a span with the same span id, which is unique only within its trace."
    yield from exports("same-span-id", "BASE-ACTION-ID", shows, same_span_id)
    shows = "Ids differ only in their first or last digit, which is lost when they are cut short or read as floats."
    yield from exports("near-ids", "BASE-ACTION-ID", shows, near_ids, policies=["assessed"])


def redelivery() -> Iterator[Vector]:
    """The likely bug is to drop a whole batch when its first span has been seen."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        repeated = with_content(trace.tool("issue_refund"))
        repeated.plant("identity", "/attributes/user.id")
        scenario.send(repeated)
        scenario.send(repeated, trace.tool("send_email"))

    shows = "A span is delivered again, with a new one. It may be sealed once or twice."
    return exports("redelivery", "OTEL-PRODUCE", shows, prepare, also=["BASE-ACTION-ID", "BASE-ACTION-ID-SHARED"])


def repeat_in_one_batch() -> Iterator[Vector]:
    """The likely bug is to compare a span with earlier batches only."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        repeated = with_content(trace.tool("issue_refund"))
        scenario.send(repeated, trace.tool("send_email"), repeated)

    shows = "A batch holds one span twice. It may be sealed once or twice."
    return exports("repeat-in-one-batch", "OTEL-PRODUCE", shows, prepare, also=["BASE-ACTION-ID"], via=["export"])


def second_pipeline() -> Iterator[Vector]:
    """The likely bug is state in a class or module, which outlives the pipeline and its ledger."""

    def prepare(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool("issue_refund"), trace.tool("send_email")]
        spans[1].plant("identity", "/attributes/user.id")
        scenario.send(*spans)
        scenario.before = scenario.input() | {"operator": "another-tenant"}

    shows = "Another operator's pipeline has just sealed the same spans. This one has an empty ledger."
    return exports("second-pipeline", "OTEL-PRODUCE", shows, prepare, also=["BASE-PARENT-WRITTEN"], via=["export"])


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
        "trickle",
        "OTEL-PRODUCE",
        "Eleven batches hold one span each.",
        trickle,
        also=[*also, "BASE-ENVELOPE-FORM"],
        via=["export"],
    )
    yield from exports("empty-batch", "OTEL-PRODUCE", "Two batches are empty.", empty_batch, via=["export"])


def crowds() -> Iterator[Vector]:
    """The likely bugs are a limit that drops the rest, and chunks of which only the first is handled in full."""

    def live(scenario: Scenario) -> None:
        spans = _many_spans(scenario, 1040 if scenario.policy == "cautious" else 132)
        if scenario.policy == "assessed":
            scenario.trace("user").plant_shared("identity", "/attributes/session.id", spans[::7])
        scenario.send(*spans)

    def imported(scenario: Scenario) -> None:
        spans = _many_spans(scenario, 520)
        scenario.send(spans[-2])
        scenario.send(*spans, backfill={"import_batch": "archive", "imported_at": "2026-10-30T06:00:00Z"})
        scenario.send(spans[-2])

    also, options = ["BASE-ACTION-ID", "BASE-PARENT-WRITTEN"], {"via": ["export"], "has_fresh_form": False}
    yield from exports("crowd", "OTEL-PRODUCE", "One batch holds many traces.", live, also=also, **options)
    shows = "An import of 520 spans holds one that is sent live before it, and again after it."
    also = [*also, "BASE-DUPLICATES-LINK"]
    yield from exports("large-import", "OTEL-BACKFILL", shows, imported, also=also, policies=["assessed"], **options)


def _many_spans(scenario: Scenario, count: int) -> list[Span]:
    """Their canaries are of kinds that the search alone finds, so they are sent only once."""
    traces = [scenario.trace(str(number), version=f"1.{number % 3}.0") for number in range(count // len(_TOOLS))]
    spans = [trace.tool(name) for trace in traces for name in _TOOLS]
    for span in spans:
        del span.fields["kind"]
        span.hides_ids = False
    for span in (*spans[::103], spans[-1]):
        span.hides_ids = scenario.policy == "cautious"
        span.plant("response-id", "/attributes/gen_ai.response.id")
    spans[-1].put("/status", {"code": "ERROR"})
    return spans
