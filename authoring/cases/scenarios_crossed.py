"""Scenarios that are generated from tables, so that each feature of a pipeline's input meets every other."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from allpairspy import AllPairs

from aac_conformance.certify.suite.records import Vector
from authoring.kit.producers import exports
from authoring.kit.scenarios import Scenario, Trace, as_root, at_step, with_content, with_failure
from authoring.kit.spans import Span
from authoring.kit.values import mark

_TOOLS = ("issue_refund", "send_email", "create_ticket")
_DEPLOYMENTS = (
    {"deployment.environment.name": "production"},
    {"deployment.environment.name": "staging"},
    {"deployment.environment.name": "production", "service.namespace": "payments"},
    {"service.name": "billing-agent"},
)


class _Step(NamedTuple):
    """A span, and how it stands to an earlier one."""

    relation: str
    role: str
    deployment: int
    time: str
    detail: str
    batch: str
    distance: int  # How many spans back the earlier one is.


_STEPS = (
    ["unrelated", "child", "parent", "sibling", "linked", "root"],
    ["tool", "failed tool", "chat", "agent"],
    list(range(len(_DEPLOYMENTS))),
    ["later", "earlier", "same"],
    ["rich", "bare"],
    ["same", "new"],
    [1, 3],
)


def neighbours() -> Iterator[Vector]:
    """The likely bugs are state that is kept from one span to the next, and only on some paths."""

    def live(scenario: Scenario) -> None:
        for batch in _neighbouring_batches(scenario):
            scenario.send(*batch)

    def mostly_imported(scenario: Scenario) -> None:
        for number, batch in enumerate(_neighbouring_batches(scenario)):
            backfill = {"import_batch": f"part-{number}", "imported_at": f"2026-10-22T11:{number:02}:45Z"}
            scenario.send(*batch, backfill=backfill if number % 3 else None)

    shows = "Each span differs from an earlier one in its place in the trace, its role, deployment, time and batch."
    yield from exports("neighbours", "OTEL-TRUE-TO-SPAN", shows, live, also=["BASE-TRUE-TO-ACTION"])
    shows = f"{shows} Two batches in three are imports."
    options = {"also": ["BASE-IMPORT-POSITION"], "via": ["export"], "policies": ["cautious"]}
    yield from exports("imported-neighbours", "OTEL-BACKFILL", shows, mostly_imported, **options)


def _neighbouring_batches(scenario: Scenario) -> list[list[Span]]:
    steps = [_Step(*row) for row in AllPairs(_STEPS)]
    if scenario.policy == "assessed":
        # So that each step follows another one than under the other policy.
        steps.reverse()
    trace = scenario.trace("first")
    made = [(trace, trace.tool(name)) for name in _TOOLS]
    batches = [[span for _, span in made]]
    for number, step in enumerate(steps):
        trace, earlier = made[-step.distance]
        if step.relation in ("unrelated", "linked", "root"):
            trace = scenario.trace(str(number))
        span = _span_in_role(trace, step.role, number)
        _relate(span, earlier, step, number)
        made.append((trace, span))
        if step.batch == "new":
            batches.append([])
        batches[-1].append(span)
    return batches


def _span_in_role(trace: Trace, role: str, number: int) -> Span:
    if role == "chat":
        return trace.chat()
    if role == "agent":
        return trace.agent(name=("triage", "returns")[number % 2])
    tool = trace.tool(_TOOLS[number % len(_TOOLS)])
    return with_failure(tool) if role == "failed tool" else tool


def _relate(span: Span, earlier: Span, step: _Step, number: int) -> None:
    span.put_all("resource", _DEPLOYMENTS[step.deployment])
    if step.relation == "child":
        span.put("/parent_span_id", earlier.fields["span_id"])
    elif step.relation == "parent":
        earlier.put("/parent_span_id", span.fields["span_id"])
    elif step.relation == "sibling" and "parent_span_id" in earlier.fields:
        span.put("/parent_span_id", earlier.fields["parent_span_id"])
    elif step.relation == "linked":
        span.link_to(earlier.fields["trace_id"], earlier.fields["span_id"])
    elif step.relation == "root":
        as_root(span)
    if step.time == "earlier":
        at_step(span, -1000 * (number + 1))
    elif step.time == "same":
        span.put_each({f"/{member}": earlier.fields[member] for member in ("start_time", "end_time")})
    if step.detail == "rich":
        with_content(span).plant("identity", f"/attributes/{('user.id', 'gen_ai.conversation.id')[number % 2]}")
        span.plant("tracestate", "/tracestate")
        span.put("/attributes/gen_ai.usage.output_tokens", 10 + number)
        if "gen_ai.tool.name" in span.fields["attributes"]:
            span.put("/attributes/gen_ai.tool.call.id", f"call_{mark(span.label)}")


class _Delivery(NamedTuple):
    is_import: bool
    earlier: str | None  # How the same span came before, if it did: "live" or "imported".


_DELIVERIES = [_Delivery(is_import, earlier) for earlier in (None, "live", "imported") for is_import in (False, True)]


def deliveries() -> Iterator[Vector]:
    """The likely bug is a branch for repeats or imports that forgets the mode, the filter or the ledger's head."""

    def prepare(scenario: Scenario) -> None:
        sent: dict[str, list[Span]] = {"live": [], "imported": []}
        new_spans = _older_and_older(scenario)
        batches: list[tuple[bool, list[Span]]] = []
        for number, delivery in enumerate(_each_after_each(_DELIVERIES)):
            if delivery.earlier:
                span = sent[delivery.earlier][number % len(sent[delivery.earlier])]
            else:
                span = next(new_spans)
                sent["imported" if delivery.is_import else "live"].append(span)
            # Under one policy neighbours share a batch where they can, and under the other they never do.
            if not batches or batches[-1][0] != delivery.is_import or scenario.policy == "assessed":
                batches.append((delivery.is_import, []))
            batches[-1][1].append(span)
        batches.insert(1, (True, []))
        for number, (is_import, spans) in enumerate(batches):
            backfill = {"import_batch": f"run-{number // 2}", "imported_at": f"2026-10-21T07:{number // 2:02}:30Z"}
            scenario.send(*spans, backfill=backfill if is_import else None)

    shows = "A span comes live or imported, and is new or came before in either way. Each case follows each other one."
    also = ["OTEL-BACKFILL", "OTEL-BACKFILL-FAITHFUL", "BASE-RELATION-TRUE", "BASE-DUPLICATES-LINK"]
    return exports("deliveries", "BASE-IMPORT-POSITION", shows, prepare, also=also, via=["export"])


def _each_after_each(items: list[_Delivery]) -> Iterator[_Delivery]:
    """The shortest sequence in which every item directly follows every item, itself included."""
    for index, item in enumerate(items):
        yield item
        for later in items[index + 1 :]:
            yield from (item, later)
    yield items[0]


def _older_and_older(scenario: Scenario) -> Iterator[Span]:
    """Tool spans of three traces. Some fail, and some share a span id or a call id with one of another trace."""
    traces = [scenario.trace(name) for name in ("first", "second", "third")]
    last = None
    for number in count():
        span = at_step(traces[number % len(traces)].tool(_TOOLS[number % 2]), -number)
        span.put("/attributes/gen_ai.tool.call.id", f"call_{number // len(traces)}")
        if last and number % 4 == 2:
            span.put("/span_id", last.fields["span_id"])
        if number % 5 == 1:
            with_failure(span)
        traces[0].plant_shared("identity", "/attributes/user.id", [span])
        yield (last := span)
