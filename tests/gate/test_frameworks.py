"""Each built-in convention, on the least that its framework's real spans hold."""

import json

import pytest

from aac_conformance.traces import Scope
from tests.gate.telemetry import report_of, span
from tests.gate.test_counting import AGENT, OPERATION, chat, counts, tool, tree

PROMPT = "Where is the bookshelf that I ordered last week?"
REPLY = json.dumps({"replies": [{"meta": {"usage": {"prompt_tokens": 5, "completion_tokens": 1}}}]})
GENKIT, SPRING, LANGFUSE = "genkit:metadata:subtype", "spring.ai.kind", "langfuse.observation.type"
LITELLM = chat(5, **{"hidden_params": "{}", "gen_ai.request.model": "m1", "llm.request.type": "completion"})
VERCEL = {"ai.operationId": "ai.generateText.doGenerate", "ai.usage.inputTokens": 5, "ai.usage.outputTokens": 1}
LOGFIRE = {"scope": Scope("logfire.openai_agents", "", {})}
LLAMA = {"scope": Scope("llamaindex.opentelemetry.tracer", "", {})}

# Each one's trace, and its tasks, model calls, tool calls, tool errors and input tokens.
RUNS = {
    "Haystack": (
        tree(
            {},
            tree({"haystack.agent.step.llm.output": REPLY}, name="haystack.agent.step.llm"),
            tree({"haystack.tool.error": True}, name="haystack.agent.step.tool"),
            name="haystack.agent.run",
        ),
        (1, 1, 1, 1, 5),
    ),
    "Haystack 2": (
        tree(
            {},
            tree({"haystack.component.type": "OpenAIChatGenerator"}),
            tree({"haystack.component.type": "ToolInvoker"}, name="haystack.component.run"),
            name="haystack.pipeline.run",
        ),
        (1, 1, None, None, None),
    ),
    "Genkit": (
        tree(
            {GENKIT: "flow"},
            tree({GENKIT: "model", "genkit:output": '{"usage": {"inputTokens": 5, "outputTokens": 1}}'}),
            tree({GENKIT: "tool", "genkit:state": "error"}),
        ),
        (1, 1, 1, 1, 5),
    ),
    "Spring AI": (tree({SPRING: "chat_client"}, tree(chat("5")), tree({SPRING: "tool_call"})), (1, 1, 1, None, 5)),
    "LiteLLM, on the application's span": (tree(LITELLM), (1, None, None, None, None)),
    "LiteLLM, on its own span": (tree({}, tree(LITELLM, name="litellm_request")), (1, 1, None, None, 5)),
    "LlamaIndex": (
        tree(
            {},
            tree({}, name="OpenAI.achat", **LLAMA),
            tree({}, name="FunctionTool.acall", **LLAMA),
            name="FunctionAgent.run",
            **LLAMA,
        ),
        (1, 1, 1, 0, None),
    ),
    "Langfuse": (
        tree(
            {LANGFUSE: "chain"},
            tree({LANGFUSE: "generation", "langfuse.observation.usage_details": '{"input": 5, "output": 1}'}),
            tree({LANGFUSE: "tool", "langfuse.observation.level": "ERROR"}),
        ),
        (1, 1, 1, 1, 5),
    ),
    "Logfire": (
        tree({}, tree(chat(5)), tree({}, name="Function: {name}", **LOGFIRE), name="Agent run: {name!r}", **LOGFIRE),
        (1, 1, 1, 0, 5),
    ),
    "LangSmith": (tree({"langsmith.span.kind": "chain"}, tree(chat(5)), tree(tool())), (1, 1, 1, 0, 5)),
    "MLflow": (
        tree(
            {"mlflow.spanType": '"CHAIN"'},
            tree({"mlflow.spanType": '"CHAT_MODEL"', "mlflow.chat.tokenUsage": '{"input_tokens": 5}'}),
            tree({"mlflow.spanType": '"TOOL"'}),
        ),
        (1, 1, 1, 0, 5),
    ),
    "Vercel 5 with Anthropic": (
        tree({}, tree(VERCEL | {"ai.model.provider": "anthropic.messages"})),
        (1, 1, None, None, None),
    ),
}


@pytest.mark.parametrize("name", RUNS)
def test_counts_are_right_or_unknown(name):
    build, expected = RUNS[name]
    assert counts(report_of(build())) == expected


@pytest.mark.parametrize(
    ("scope", "advised"),
    [
        ("opentelemetry.instrumentation.openai_v2", "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"),
        ("opentelemetry.instrumentation.openai.v1", "TRACELOOP_TRACE_CONTENT"),
        ("strands.telemetry.tracer", "gen_ai_unredacted_attributes"),
        ("semantic_kernel.utils.telemetry", "DIAGNOSTICS_SENSITIVE=false"),
        ("gen_ai", "recordInputs: false"),
        ("opentelemetry.instrumentation.openai_agents", "CAPTURE_MESSAGE_CONTENT=false"),
        ("a framework with no file", "delete_matching_keys"),
    ],
)
def test_a_switch_is_advised_only_for_the_framework_that_reads_it(scope, advised):
    spans = tree({OPERATION: "chat", "gen_ai.input.messages": PROMPT}, scope=Scope(scope, "", {}))()
    step = report_of(spans)["next"]
    assert (advised in step["snippet"], step["unlocks"]) == (True, ["privacy"])


@pytest.mark.parametrize(
    ("attribute", "value", "advised"),
    [
        ("llm.prompt_template.template", PROMPT, "delete_matching_keys"),
        ("embedding.embeddings.0.embedding.vector", [0.25, -0.5], "HIDE_EMBEDDINGS_VECTORS"),
        ("retrieval.documents.0.document.content", PROMPT, "HIDE_OUTPUTS"),
        ("input.value", "marta.nowak@fastmail.com", "HIDE_INPUTS"),
    ],
)
def test_what_a_switch_leaves_goes_to_the_collector(attribute, value, advised):
    report = report_of([span("x", attributes={"openinference.span.kind": "LLM", attribute: value})])
    assert attribute in [one["attribute"] for one in report["findings"] if one["level"] == "fail"]
    assert advised in report["next"]["snippet"]


def test_a_reference_to_stored_content_is_not_content():
    spans = tree(AGENT, tree(chat(5, **{"gen_ai.input.messages_ref": "gs://prompts/5f1c0e/inputs.json"})))()
    assert report_of(spans)["checks"]["privacy"] == "pass"
