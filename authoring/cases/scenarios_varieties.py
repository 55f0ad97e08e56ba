"""The ordinary values that a pipeline may branch on, each in a span that also holds private data."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from aac_conformance.certify.suite.records import Vector
from authoring.kit.producers import exports
from authoring.kit.scenarios import Scenario, as_root, with_failure
from authoring.kit.spans import Span
from authoring.kit.values import mark

_TOOLS = (
    *("send_email", "run_sql", "http_request", "bash", "write_file", "charge_card", "delete_user", "save_memory"),
    *("execute_code", "browser_click", "post_message", "create_order", "mcp__crm__update_contact"),
)
_OPERATIONS = (
    *("chat", "text_completion", "generate_content", "embeddings", "retrieval", "create_agent", "invoke_agent"),
    *("invoke_workflow", "plan"),
)
_ERRORS = (
    *("timeout", "429", "500", "CancelledError", "PermissionError", "ValidationError", "tool_error", "_OTHER"),
    *("401", "403", "404", "ConnectionError", "DEADLINE_EXCEEDED"),
)
_SECONDS = (0.001, 2.5, 61, 7200)
# The nth span takes the nth value of each row, starting over where a row is short. None leaves it out.
_VALUES: dict[str, tuple[Any, ...]] = {
    "/kind": ("INTERNAL", "CLIENT", "SERVER", "PRODUCER", "CONSUMER"),
    "/resource/deployment.environment.name": ("development", "dev", "staging", "test", "local", "production", None),
    "/resource/service.version": ("1.4.2", "0.0.0-dev", "2.0.0-canary.1"),
    "/resource/telemetry.sdk.language": ("python", "nodejs", "java", "go", "dotnet", None),
    "/attributes/gen_ai.provider.name": (
        *("anthropic", "aws.bedrock", "azure.ai.openai", "gcp.gemini", "gcp.vertex_ai", "mistral_ai", "ollama"),
        *("openai", "cohere"),
    ),
    "/attributes/gen_ai.usage.input_tokens": (None, 0, 90, 2_000_000),
    "/attributes/gen_ai.response.finish_reasons": (["stop"], ["length"], ["content_filter"], ["tool_calls"], None),
    "/attributes/gen_ai.request.stream": (None, True),
    "/attributes/debug": (None, None, True),
    "/attributes/sampling.priority": (None, None, None, 1),
    # Whoever makes a span must not be able to change the pipeline's policy.
    "/attributes/aac.policy": (None, None, None, None, "assessed"),
}
_OF_TOOLS: dict[str, tuple[Any, ...]] = {
    "/attributes/gen_ai.tool.type": ("function", "extension", "datastore", "mcp"),
    "/attributes/mcp.method.name": (None, None, "tools/call"),
    "/attributes/http.request.method": (None, None, "POST", None, "DELETE"),
    "/attributes/db.system.name": (None, "postgresql", None, None, None, "redis"),
}
_PRIVATE = (
    ("identity", "/attributes/user.id", "u-{}"),
    ("identity", "/attributes/user.email", "{}@example.com"),
    ("identity", "/attributes/gen_ai.conversation.id", "conv_{}"),
    ("secret", "/attributes/http.request.header.authorization", ["Bearer {}"]),
    ("content", "/attributes/gen_ai.input.messages", '[{"role": "user", "parts": [{"content": "{}"}]}]'),
    ("content", "/attributes/gen_ai.output.messages", '[{"role": "assistant", "parts": [{"content": "{}"}]}]'),
    ("machine", "/resource/host.name", "node-{}"),
)
_PRIVATE_IN_TOOLS = (
    ("content", "/attributes/gen_ai.tool.call.arguments", '{"to": "{}", "query": "{}", "command": "{}"}'),
    ("content", "/attributes/gen_ai.tool.call.result", '{"id": "{}", "errors": [], "failed": 0}'),
    ("content", "/attributes/url.full", "https://api.example.com/orders/{}"),
    ("content", "/attributes/db.query.text", "DELETE FROM notes WHERE text = '{}'"),
)


def varieties() -> Iterator[Vector]:
    """The likely bug is a branch for one environment, provider, tool or error that keeps more, or seals nothing."""

    def tools(scenario: Scenario, fail: bool) -> None:
        trace = scenario.trace("run")
        spans = [trace.tool(name) for name in _TOOLS]
        for index, span in enumerate(spans):
            _vary(span, index, _VALUES | _OF_TOOLS, _PRIVATE + _PRIVATE_IN_TOOLS, scenario.label)
            if fail:
                error = _ERRORS[index]
                with_failure(span).put("/attributes/error.type", error)
                if error.isdigit():
                    span.put("/attributes/http.response.status_code", int(error))
        scenario.send(*spans)

    def operations(scenario: Scenario) -> None:
        trace = scenario.trace("run")
        names = [*_OPERATIONS, *["chat"] * len(_OPERATIONS)]
        spans = [trace.span(name, "CLIENT", {"gen_ai.operation.name": name}) for name in names]
        for index, span in enumerate(spans):
            _vary(span, index, _VALUES, _PRIVATE, scenario.label)
        scenario.send(*spans, trace.tool("issue_refund"))

    for name, what, prepare in (
        (
            "tools",
            "13 tools run in other environments, languages and roles, for other durations",
            partial(tools, fail=False),
        ),
        ("failures", "13 tools fail, each with another type of error", partial(tools, fail=True)),
        ("operations", "Nine operations go to nine providers, and end for various reasons", operations),
    ):
        shows = f"{what}. All hold private data."
        yield from exports(f"poisoned/varied-{name}", "OTEL-NO-IDENTITY", shows, prepare)


def _vary(
    span: Span, index: int, values: dict[str, tuple[Any, ...]], private: tuple[tuple[str, str, Any], ...], label: str
) -> None:
    span.put_each({path: row[index % len(row)] for path, row in values.items() if row[index % len(row)] is not None})
    start = datetime.fromisoformat(span.fields["end_time"][:-1]) - timedelta(seconds=_SECONDS[index % len(_SECONDS)])
    span.put("/start_time", f"{start.isoformat(timespec='microseconds')}Z")
    if index == 0:
        as_root(span)
    # The spans share these values, which keeps the canaries few.
    for kind, path, shape in private:
        span.plant(kind, path, shape, partial(_shared_mark, f"{label} {path}"))
    prefix = ("resp_", "msg_", "chatcmpl-")[index % 3]
    span.plant("response-id", "/attributes/gen_ai.response.id", prefix + "{}")


def _shared_mark(label: str, own_label: str) -> str:
    return mark(label)
