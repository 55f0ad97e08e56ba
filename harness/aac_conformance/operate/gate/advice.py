"""The single next thing that a team should add, with the checks that cannot pass without it."""

from collections.abc import Sequence

from aac_conformance.operate.gate.reading.summary import ExportSummary
from aac_conformance.operate.gate.report import NextStep
from aac_conformance.operate.gate.snippets import Snippets, Variable
from aac_conformance.operate.gate.vocabulary import COMPLETED, DECIDED, PROPOSED, RECEIVED, RETRIEVED, VALIDATED
from aac_conformance.traces.conventions import Convention
from aac_conformance.traces.conventions.convention import built_in_conventions

_KEY = Variable("idempotency_key", "idempotencyKey")
_ELAPSED = Variable("elapsed_ms", "elapsedMs")
_COMPLETION = {"tool_name": "refund", "idempotency_key": _KEY, "status": "success", "latency_ms": _ELAPSED}
_OWN_OPERATIONS = """\
[operations]
agent = "run_agent"
model = { attributes = { "step.type" = "llm" } }
tool = "tool *"\
"""
_FLUSH = "# Let the exporter flush before you copy its file, and fetch each trace whole."
_LIMITS = "export OTEL_SPAN_EVENT_COUNT_LIMIT=4096 OTEL_ATTRIBUTE_COUNT_LIMIT=4096 OTEL_SPAN_LINK_COUNT_LIMIT=4096"


def next_step(summary: ExportSummary, has_tasks: bool, wanted: Sequence[str]) -> NextStep | None:
    """`wanted` are the checks that were not shown and are not excused for good."""
    code = Snippets(_language_of(summary), main_convention(summary))
    if not has_tasks and summary.event_kinds:
        title = "Say which attribute holds a task's id, in a file for --config."
        return _step(title, "toml", '[attributes]\ntask_id = "job.id"', ["contract", "one-task-id"])
    if not has_tasks:
        title = "Turn on your framework's tracing, or say which of your spans are which, in a file for --config."
        return _step(title, "toml", _OWN_OPERATIONS, ["contract"])
    if not summary.event_kinds.issuperset((RECEIVED, VALIDATED)):
        return _task_span(code)
    if "order" in wanted and not summary.event_kinds.issuperset((PROPOSED, DECIDED, COMPLETED)):
        return _tool_events(code)
    if summary.has_dropped_data or summary.gaps:
        remedy = _LIMITS if summary.has_dropped_data else _FLUSH
        return _step("Export again with nothing left out.", "sh", remedy, list(wanted))
    return next((step for step in _later_steps(code) if step["unlocks"][0] in wanted), None)


def main_convention(summary: ExportSummary) -> Convention | None:
    """The built-in one that recognised the most spans."""
    used = [convention for convention in built_in_conventions() if convention.title in summary.conventions]
    return max(used, key=lambda convention: summary.conventions[convention.title], default=None)


def _language_of(summary: ExportSummary) -> str:
    return "python" if summary.languages.isdisjoint(("nodejs", "webjs")) else "javascript"


def _step(title: str, language: str, snippet: str, unlocks: list[str]) -> NextStep:
    return {"title": title, "language": language, "snippet": snippet, "unlocks": unlocks}


def _task_span(code: Snippets) -> NextStep:
    body = [
        code.event(RECEIVED, {"workflow_version": "1", "channel": "web", "risk_class": "low"}),
        code.placeholder("run the agent, as you do now"),
        code.event(VALIDATED, {"result": "accepted", "acceptance_version": "1", "reviewer": "automatic"}),
    ]
    title = "Put a task span around each request, and say whether its result was accepted."
    snippet = code.span("task", {"task_id": Variable("task_id", "taskId")}, body)
    return _step(title, code.language, snippet, ["contract", "one-task-id", "failure-classes", "metrics", "comparison"])


def _tool_events(code: Snippets) -> NextStep:
    call = {code.name_of("tool_call_id"): Variable("call_id", "callId")}
    proposal = {"tool_name": "refund", "target_class": "payment", "action_class": "write"}
    decision = {"policy_version": "1", "decision": "allow", "reason_code": "within_limit", "approval_required": False}
    lines = [
        code.current_span(),
        code.event(PROPOSED, {**proposal, "argument_hash": Variable("argument_hash", "argumentHash"), **call}),
        code.event(DECIDED, {**decision, **call}),
        code.placeholder("do the tool's work"),
        code.event(COMPLETED, {**_COMPLETION, **call}),
    ]
    title = "In each tool, record the proposal, the policy's decision and the completion."
    return _step(title, code.language, "\n".join(lines), ["order", "policy", "replay"])


def _later_steps(code: Snippets) -> list[NextStep]:
    """Each unlocks one check. The cheapest to add come first."""
    retrieval = {"source_ids": ["doc-1"], "index_version": "1", "result_count": 1, "latency_ms": _ELAPSED}
    failure = {"result": "rejected", "failure_class": "tool_unavailable", "owner": "payments"}
    versions = {"task_id": Variable("task_id", "taskId"), "workflow_version": "1", "policy_version": "1"}
    steps = {
        "hierarchy": (
            "Put a stage span between the task and its calls.",
            code.span("execution", {}, [code.placeholder("run the agent")]),
        ),
        "metrics": (
            "Record what each task cost, on its task span, and run one that is accepted.",
            code.attribute("total_cost", Variable("cost", "cost")),
        ),
        "one-task-id": (
            "Run an accepted task with a model call, a tool call and a retrieval, and record the retrieval.",
            code.event(RETRIEVED, retrieval),
        ),
        "failure-classes": (
            "Force each major failure, and record its reason code and its owner.",
            code.event(VALIDATED, {**failure, "acceptance_version": "1", "reviewer": "automatic"}),
        ),
        "replay": (
            "Retry a tool after its side effect, under the same key, and mark the second completion.",
            code.event(COMPLETED, {**_COMPLETION, "replay": True}),
        ),
        "comparison": (
            "Run the same tasks with another prompt or model, and state the prompt's version on each model call.",
            code.attribute(code.name_of("prompt_version"), "2"),
        ),
        "resume": (
            "Resume an approval after a deployment, in a span that states the task and its versions.",
            code.span("task", {**versions, "resumed": True}, [code.placeholder("resolve the approval, and go on")]),
        ),
    }
    return [_step(title, code.language, snippet, [check]) for check, (title, snippet) in steps.items()]
