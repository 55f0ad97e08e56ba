"""Each call and each token counts once, in the shapes that frameworks give their spans."""

import json
import random

import pytest

from aac_conformance.operate.gate.vocabulary import VALUES
from aac_conformance.traces import Scope
from aac_conformance.traces.conventions import Recogniser
from tests.gate.telemetry import (
    BLOCK,
    NO,
    allowed,
    approved,
    completed,
    log,
    model,
    proposed,
    report_of,
    span,
    task,
    validated,
)

OPERATION, KIND = "gen_ai.operation.name", "openinference.span.kind"
AGENT, CHAIN = {OPERATION: "invoke_agent"}, {KIND: "CHAIN"}
NAMES_A_TOOL = {"gen_ai.tool.name": "send", "gen_ai.tool.call.id": "c1"}
ASKS = {"gen_ai.response.finish_reasons": ["tool_calls"]}
NO_RESULT = {KIND: "TOOL", "input.value": "__REDACTED__"}
OTHER_SCOPE = {"scope": Scope("another instrumentation", "1", {})}


def usage(tokens):
    return {"gen_ai.usage.input_tokens": tokens, "gen_ai.usage.output_tokens": 1}


def chat(tokens=None, **more):
    return {OPERATION: "chat", **(usage(tokens) if tokens else {}), **more}


def tool(name="pay", call_id="", **more):
    return {OPERATION: "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.id": call_id, **more}


def tree(attributes, *children, **options):
    """A function from a parent to this span and its descendants."""

    def build(parent=None):
        top = span(options.get("name", "x"), parent, attributes=attributes, **_without_name(options))
        return [top, *(one for child in children for one in child(top))]

    return build


def _without_name(options):
    return {"at": 10, "until": 20} | {key: value for key, value in options.items() if key != "name"}


def raising(exception_type):
    return [(11, ("exception", {"exception.type": exception_type}))]


# Each shape's traces, and its tasks, model calls, tool calls, tool errors and input tokens.
SHAPES = {
    "tokens repeated on the run": ([tree(AGENT | usage(12), tree(chat(5)), tree(chat(7)))], (1, 2, None, None, 12)),
    "tokens only on runs": ([tree(AGENT | usage(12), tree(AGENT | usage(12)))], (1, None, None, None, 12)),
    "a tool's error, noted in a span of its own": (
        [tree(AGENT, tree(tool(), tree(tool("other"), status="error", at=15, until=15), status="error"))],
        (1, None, 1, 1, None),
    ),
    "nested model spans": ([tree(AGENT, tree(chat(5), tree(CHAIN, tree(chat(5)))))], (1, 1, None, None, 5)),
    "tokens on the outer model span": ([tree(AGENT, tree(chat(5), tree(chat(), tree(chat()))))], (1, 1, None, None, 5)),
    "a model span around a loop": ([tree(chat(12), tree(chat(5)), tree(tool()), tree(chat(7)))], (1, 2, 1, 0, 12)),
    "an agent as a tool, inside a model span": (
        [tree(AGENT, tree(chat(5) | ASKS, tree(tool(), tree(AGENT, tree(chat(7) | ASKS, tree(tool()))))))],
        (1, 2, 2, 0, 12),
    ),
    "a hand-over inside a model span": (
        [tree(AGENT, tree(chat(5), tree(AGENT, tree(chat(7)))))],
        (1, 2, None, None, 12),
    ),
    "a tool's client and server": (
        [tree(AGENT, tree(tool("shop_pay"), tree({}, tree(tool("pay"), **OTHER_SCOPE)), status="error"))],
        (1, None, 1, 1, None),
    ),
    "a tool that calls a tool": ([tree(AGENT, tree(tool("pay_all"), tree(tool("pay"))))], (1, None, 2, 0, None)),
    "a span around a batch": ([tree(AGENT, tree(tool(""), tree(tool("a")), tree(tool("b"))))], (1, None, 2, 0, None)),
    "a span that merges": ([tree(AGENT, tree(tool()), tree(tool()), tree(tool("(merged)")))], (1, None, 2, 0, None)),
    "a deferral": ([tree(AGENT, tree(tool(**{"x.tool.deferral.name": "Approval"})))], (1, None, 0, 0, None)),
    "an interrupt that is marked as an error": (
        [tree(AGENT, tree(tool(), events=raising("x.GraphInterrupt"), status="error"))],
        (1, None, 0, 0, None),
    ),
    "a refusal on resuming": (
        [tree(AGENT | {"input.value": '{"resume": false}'}, tree(tool()), tree(chat(5), at=12), tree(tool(), at=14))],
        (1, 1, 1, 0, 5),
    ),
    "an unmarked pause, resumed under its call id": (
        [
            tree(AGENT, tree(chat(5)), tree(tool("pay", "c1"), at=12)),
            tree(AGENT, tree(tool("pay", "c1"), at=14), tree(chat(7), at=16)),
        ],
        (2, 2, 1, 0, 12),
    ),
    "two calls that share an id": ([tree(AGENT, tree(chat(5)), tree(tool("pay", "c1"), at=12))] * 2, (2, 2, 2, 0, 10)),
    "an unmarked pause, with no result": (
        [tree(AGENT, tree(chat(5)), tree(NO_RESULT, at=12), tree(NO_RESULT | {"output.value": "__REDACTED__"}, at=12))],
        (1, 1, 1, 0, 5),
    ),
    "a tool that returns nothing": (
        [tree(AGENT, tree(chat(5)), tree(NO_RESULT, at=12), tree(chat(7), at=14))],
        (1, 2, 1, 0, 12),
    ),
    "an error with no status": ([tree(AGENT, tree(tool(**{"error.type": "Timeout"})))], (1, None, 1, 1, None)),
    "spans that only name a call": (
        [tree(AGENT, tree(chat(5), *[tree({"gen_ai.request.model": "m1"})] * 2), tree(NAMES_A_TOOL), tree(tool()))],
        (1, 1, 1, 0, 5),
    ),
    "calls that name no operation": (
        [tree(AGENT, tree({"gen_ai.request.model": "m1"}), tree(NAMES_A_TOOL))],
        (1, 1, 1, 0, None),
    ),
    "set-up": (
        [
            tree({OPERATION: "create_agent", "gen_ai.request.model": "m1"}),
            tree(CHAIN, tree({KIND: "EMBEDDING", "llm.token_count.prompt": 9})),
            tree(CHAIN, tree(CHAIN, tree({KIND: "LLM", "llm.token_count.prompt": 5}))),
        ],
        (1, 1, None, None, 5),
    ),
    "two runs in one trace": (
        [tree({}, tree(AGENT, tree(chat(5))), tree(AGENT, tree(chat(7))))],
        (2, 2, None, None, 12),
    ),
    "a framework's own task ids": (
        [tree(CHAIN, tree(AGENT | {"task_id": "a"}), tree(AGENT | {"task_id": "b"}))],
        (1, None, None, None, None),
    ),
    "runs that share a task id": ([tree(AGENT | {"task_id": "a"})] * 2, (1, None, None, None, None)),
    "no run at all": ([tree({}, tree(chat(5)), tree(chat(7))), tree(chat(1)), tree({})], (2, 3, None, None, 13)),
    "parallel calls": ([tree(AGENT, *[tree(chat(5)), tree(tool())] * 2)], (1, 2, 2, 0, 10)),
    "two instrumentations, side by side": (
        [tree(AGENT, *[tree(chat(5)), tree(chat(), **OTHER_SCOPE), tree(tool()), tree(tool(), **OTHER_SCOPE)] * 2)],
        (1, 2, 2, 0, 10),
    ),
    "two instrumentations, in two traces": (
        [tree(chat(5), **OTHER_SCOPE), *[tree({})] * 6, tree(AGENT, tree(chat(5)))],
        (1, 1, None, None, 5),
    ),
    "two instrumentations, two calls": (
        [tree(AGENT, tree(chat(5)), tree(chat(5), at=21, until=30, **OTHER_SCOPE)), tree(chat(7), **OTHER_SCOPE)],
        (1, 3, None, None, 17),
    ),
    "one model span for a whole loop": (
        [tree(AGENT | usage(12), tree(chat(12), tree(tool(), at=12)))],
        (1, None, 1, 0, 12),
    ),
    "a run with more tokens than its calls": (
        [tree(AGENT | {"gen_ai.usage.output_tokens": 2}, tree(chat(5)))],
        (1, None, None, None, None),
    ),
    "a step that repeats a call beside it": (
        [tree(CHAIN, tree(AGENT | usage(5)), tree(chat(5)))],
        (1, 1, None, None, 5),
    ),
    "a brief model span with no tokens": (
        [tree(AGENT, tree(chat(), until=10), tree(chat(5)))],
        (1, None, None, None, None),
    ),
    "a conversation that names its agents' model": (
        [tree({"gen_ai.request.model": "m1", **usage(12)}, tree(AGENT, tree(chat(5))), tree(AGENT, tree(chat(7))))],
        (1, 2, None, None, 12),
    ),
    "a run with a running total": (
        [tree(AGENT | {"gen_ai.usage.output_tokens": 2}, tree(chat(5)), scope=Scope("strands.tracer", "", {}))],
        (1, 1, None, None, 5),
    ),
    "a whole loop, with steps that repeat its tokens": (
        [tree(AGENT | usage(12), tree(chat(12), tree(usage(5), tree(tool(), at=12)), tree(usage(7))))],
        (1, None, 1, 0, 12),
    ),
    "a whole loop beside its tool, before another agent": (
        [tree(CHAIN, tree(AGENT, tree(chat(5)), tree(tool(), at=12, until=14)), tree(AGENT, tree(chat(7), at=21)))],
        (1, None, 1, 0, None),
    ),
    "tokens on a span of no known kind": (
        [tree(AGENT, tree({"x.usage.promptTokens": 5, "x.usage.completionTokens": 1}))],
        (1, None, None, None, 5),
    ),
    "a run whose model spans are in another trace": (
        [tree(AGENT | usage(12)), tree(chat(5)), tree(chat(7))],
        (1, None, None, None, None),
    ),
    "a kind under a name of its own": (
        [tree({"x.span_type": "agent", "gen_ai.request.model": "m1"}, tree({"span.kind": "tool"}), tree(tool()))],
        (1, None, 2, 0, None),
    ),
    "tokens in a span's event": (
        [tree(AGENT, tree(chat(), events=[(11, ("end", {"raw.usage.prompt_tokens": 5}))]))],
        (1, 1, None, None, 5),
    ),
    "deprecated names": (
        [tree({"gen_ai.system": "x", "gen_ai.request.model": "m1", "gen_ai.usage.prompt_tokens": 5})],
        (1, 1, None, None, 5),
    ),
    "OpenLLMetry": (
        [
            tree(
                {"traceloop.span.kind": "workflow"},
                tree({"traceloop.span.kind": "task"}, tree({"llm.request.type": "chat", **usage(5)})),
                tree({"traceloop.span.kind": "tool", "traceloop.entity.name": "pay"}),
            )
        ],
        (1, 1, 1, 0, 5),
    ),
    "the Vercel AI SDK": (
        [
            tree(
                {"ai.operationId": "ai.streamText", "ai.usage.inputTokens": 5},
                tree(
                    {"ai.operationId": "ai.streamText.doStream", "ai.usage.inputTokens": 5, **usage(5), **ASKS},
                    tree({"ai.operationId": "ai.toolCall"}, status="error"),
                ),
            )
        ],
        (1, 1, 1, 1, 5),
    ),
}


def counts(report):
    return report["tasks"], *list(report["totals"].values())[:4]


@pytest.mark.parametrize("name", SHAPES)
def test_each_thing_counts_once(name):
    traces, expected = SHAPES[name]
    spans = [one for build in traces for one in build()]
    assert counts(report_of(spans, chunk_size=1000)) == expected
    twice = spans * 2
    random.Random(name).shuffle(twice)
    assert counts(report_of(twice, chunk_size=1)) == expected


@pytest.mark.parametrize(
    ("result", "errors"),
    [
        *[(text, None) for text in ("Error: no stock", '"ValueError: x"', "An error occurred", '{"success": false}')],
        *[(text, None) for text in ('{"id": 1, "error": "no stock"}', "{'isError': True}", "Failed to reach it")],
        (json.dumps({"content": [{"text": "no stock " * 99}], "isError": True}), None),
        (json.dumps({"content": [{"text": "no stock " * 99}], "state": "error", "metadata": {}}), None),
        (json.dumps({"content": [{"text": "in stock " * 99}], "state": "success", "metadata": {}}), 0),
        *[(text, 0) for text in ('{"error": null}', '{"errors": 0}', "No error was found", '{"error": ""}')],
    ],
)
def test_a_result_that_reads_as_an_error_makes_the_errors_unknown(result, errors):
    spans = tree(AGENT, tree(tool(**{"gen_ai.tool.call.result": result})))()
    assert report_of(spans)["totals"]["tool_errors"] == errors


def test_calls_with_no_span_around_them_make_the_tasks_unknown():
    alone, together = report_of(tree(chat(5))() + tree(chat(7))()), report_of(tree({}, tree(chat(5)), tree(chat(7)))())
    assert (list(alone["unknown"]), alone["metrics"]["cost"]["tokens_per_task"]) == (["tasks"], None)
    assert (together["unknown"], together["metrics"]["cost"]["tokens_per_task"]) == ({}, 14)


def test_a_model_is_not_charged_with_the_time_or_the_error_of_its_tools():
    spans = tree(
        chat(5, **{"gen_ai.request.model": "m1"}, **ASKS), tree(tool(), at=13, status="error"), status="error"
    )()
    figures = report_of(spans)["calls"]["by_model"]["m1"]
    assert (figures["errors"], figures["p50_ms"]) == (0, 3)


def test_a_cost_that_nested_spans_repeat_counts_once():
    cost = {"llm.cost.total": 2}
    assert (
        report_of(tree(AGENT | cost, tree(chat(5) | cost, tree(chat(5) | cost)))())["metrics"]["cost"]["total_cost"]
        == 2
    )


@pytest.mark.parametrize("on_the_span", [5, None])
def test_tokens_in_a_log_record_count_once(on_the_span):
    run, call = tree(AGENT, tree(chat(on_the_span)))()
    details = "gen_ai.client.inference.operation.details", chat(5)
    assert counts(report_of([log(details, call), log(details, run), run, call])) == (1, 1, None, None, 5)


def test_events_and_spans_that_report_the_same_calls():
    [root] = task(model(), proposed(), completed(status="error"), validated())
    report = report_of([root, *tree(AGENT, tree(chat(5)), tree(tool()))(root)])
    assert counts(report) == (1, 1, 1, 1, 5)


def test_events_written_as_spans_are_not_calls_themselves():
    events = proposed(**NAMES_A_TOOL), allowed(**NAMES_A_TOOL), completed(**NAMES_A_TOOL)
    report = report_of(task(*events, form="spans"))
    assert (report["totals"]["tool_calls"], report["checks"]["policy"]) == (1, "pass")


def test_figures_are_split_by_model_and_version():
    def run(version, name, tokens):
        call = tree(chat(tokens, **{"gen_ai.request.model": name}))
        return tree(AGENT, call, resource={"service.version": version})()

    report = report_of(run("1.0", "m1", 5) + run("1.1", "m1", 7) + run("1.1", "m2", 9))
    by_version = report["metrics"]["by"]["workflow_version"]
    assert {name: figures["cost"]["input_tokens"] for name, figures in by_version.items()} == {"1.0": 5, "1.1": 16}
    assert {name: figures["input_tokens"] for name, figures in report["calls"]["by_model"].items()} == {
        "m1": 12,
        "m2": 9,
    }


@pytest.mark.parametrize(("until", "tasks"), [(15, 1), (25, 2)])
def test_a_run_whose_parent_was_not_exported_belongs_to_the_run_around_it(until, tasks):
    outer, lost, inner = tree(AGENT, tree({}, tree(AGENT, at=11, until=until)))()
    assert report_of([outer, inner])["tasks"] == tasks
    assert report_of([inner, *tree(AGENT)(lost)])["tasks"] == 2


FAILS = {"status": "error"}
FAILED_AGENT = tree(AGENT, tree(chat(), **FAILS), **FAILS)


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (tree(AGENT, tree(CHAIN, FAILED_AGENT)), (1, 1, 0)),
        (tree(AGENT, FAILED_AGENT, tree(chat(5), at=21, until=22), until=30), (0, 0, 0)),
        (tree(AGENT, tree(tool(), FAILED_AGENT)), (0, 0, 0)),
        (tree(AGENT, tree(chat(5)), **FAILS), (1, 0, 1)),
        (tree(AGENT, **FAILS), (1, None, None)),
    ],
    ids=["only its agent is marked", "it recovered", "an agent as a tool", "no call failed", "no call is recorded"],
)
def test_failed_runs_and_their_origin(run, expected):
    figures = report_of(run())["metrics"]["reliability"]
    assert (figures["failed_runs"], figures["upstream_failures"], figures["orchestration_failures"]) == expected


@pytest.mark.parametrize(
    ("answered", "models"),
    [
        (["m-4o-2024-08-06"], 1),
        (["m-4o@20240806"], 1),
        (["m-4o-mini"], 2),
        (["m-4o-1"], 2),
        (["m-4o-001", "m-4o-002"], 3),
    ],
)
def test_a_failed_call_is_no_second_model_for_lack_of_a_reply(answered, models):
    spans = tree(AGENT, tree(chat(**{"gen_ai.request.model": "m-4o"}), **FAILS))()
    for name in answered:
        spans += tree(AGENT, tree(chat(5, **{"gen_ai.response.model": name})))()
    report = report_of(spans)
    assert (len(report["calls"]["by_model"]), len(report["versions"]["model"])) == (models, models - 1)


def test_every_command_reads_a_block_or_a_refusal_in_a_tools_span():
    def ran(*events, attributes=None):
        return Recogniser().operation_of(span("x", None, enumerate(events), attributes=attributes or tool())).ran

    decisions, approvals = VALUES["policy_decision"], VALUES["approval_decision"]
    for make, table, stops in ((allowed, decisions, ["block"]), (approved, approvals, ["rejected", "expired"])):
        for meaning, spellings in table.items():
            for spelling in (meaning, *spellings.split()):
                assert ran(make(decision=spelling)) == (meaning not in stops), spelling
    assert ran(BLOCK, completed()) and ran(NO, approved()) and ran(BLOCK, attributes=chat())
