"""The draft's attribute tables with sample values, read from the draft again rather than from the profile."""

from typing import Any

RESOURCE_LISTED: dict[str, Any] = {
    "service.name": "refund-agent",
    "service.version": "1.4.2",
    "service.namespace": "payments",
    "deployment.environment.name": "staging",
    "telemetry.sdk.name": "opentelemetry",
    "telemetry.sdk.version": "1.38.0",
}
MACHINES = ("service.instance.id", "host.name", "host.id", "container.id")
OTHER_MACHINES = ("k8s.pod.name", "k8s.node.name", "device.id", "faas.instance")
RESOURCE_UNLISTED: dict[str, Any] = {
    "cloud.region": "eu-west-1",
    "os.type": "linux",
    "telemetry.sdk.language": "python",
    "deployment.environment": "staging",
    "service.criticality": "high",
    "service.name.alias": "refunds",
    "com.example.team": "payments",
    "gen_ai.operation.name": "execute_tool",
}

CLEAR_SAFE: dict[str, Any] = {
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "model-small",
    "gen_ai.response.model": "model-small-2026-07-18",
    "gen_ai.operation.name": "chat",
    "gen_ai.agent.id": "agent-12",
    "gen_ai.agent.name": "refunds",
    "gen_ai.agent.version": "3.1.0",
    "gen_ai.tool.name": "issue_refund",
    "gen_ai.tool.type": "function",
    "gen_ai.usage.input_tokens": 82,
    "gen_ai.usage.output_tokens": 17,
    "gen_ai.usage.reasoning.output_tokens": 9,
    "gen_ai.usage.cache_read.input_tokens": 64,
    "gen_ai.usage.cache_creation.input_tokens": 12,
    "gen_ai.usage.cache_write.input_tokens": 6,
    "gen_ai.request.temperature": "0.7",
    "gen_ai.request.top_p": "0.95",
    "gen_ai.request.top_k": 40,
    "gen_ai.request.max_tokens": 200,
    "gen_ai.request.seed": 4242,
    "gen_ai.request.stop_sequences": ["END", "STOP"],
    "gen_ai.request.reasoning.level": "low",
    "gen_ai.request.choice.count": 2,
    "gen_ai.response.finish_reasons": ["stop", "length"],
    "gen_ai.response.status": "completed",
    "gen_ai.output.type": "json",
}
CONDITIONAL: dict[str, Any] = {
    "gen_ai.workflow.name": "refund-flow",
    "gen_ai.tool.call.id": "call_0001",
    "gen_ai.data_source.id": "policy-docs",
    "gen_ai.memory.store.id": "shared-notes",
    "gen_ai.prompt.name": "refund-triage",
    "gen_ai.prompt.version": "v7",
}
DIGEST_ONLY = ("gen_ai.response.id", "gen_ai.request.previous_response.id")
CONTENT = (
    *("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions"),
    *("gen_ai.tool.call.arguments", "gen_ai.tool.call.result", "gen_ai.tool.definitions"),
    *("gen_ai.memory.records", "gen_ai.memory.query.text", "gen_ai.retrieval.query.text", "gen_ai.retrieval.documents"),
    *("gen_ai.prompt.variable.user_name", "gen_ai.prompt.variable.city", "gen_ai.prompt.variable.order.note"),
)
SESSIONS = ("gen_ai.conversation.id", "mcp.session.id", "session_id", "session.id")
IDENTITY = (
    *SESSIONS,
    *("enduser.id", "enduser.pseudo.id", "enduser.role", "enduser.badge"),
    *("user.id", "user.email", "user.name", "user.full_name", "user.hash", "user.loyalty.card"),
)
OUT_OF_SCOPE: dict[str, Any] = {
    "gen_ai.evaluation.name": "relevance",
    "gen_ai.evaluation.result": "pass",
    "gen_ai.evaluation.score.value": 4,
    "gen_ai.evaluation.score.label": "relevant",
    "gen_ai.evaluation.explanation": "on topic",
    "gen_ai.client.token.usage": 99,
    "gen_ai.client.operation.duration": 2,
    "gen_ai.server.time_to_first_token": 1,
    "mcp.client.session.duration": 30,
    "mcp.server.session.duration": 31,
}
# Most sit beside a listed name, where a test by prefix would let them through.
SEMCONV_UNLISTED: dict[str, Any] = {
    "gen_ai.system": "openai",
    "gen_ai.request.frequency_penalty": 1,
    "gen_ai.request.model.family": "small",
    "gen_ai.usage.total_tokens": 99,
    "gen_ai.usage.cache_read.output_tokens": 3,
    "gen_ai.agent.description": "Handles refunds",
    "gen_ai.tool.description": "Issues a refund",
    "gen_ai.future.attribute": "new",
    "server.address": "api.example.com",
    "com.example.build": "b-77",
}


def rule_for(requirement: str, path: str, value: Any) -> str:
    """The requirement that a never-enters name at `path` in the block puts to a verifier, by reading V6."""
    is_firm = path.startswith(("/resource/", "/semconv/")) or path[1:] in (*SESSIONS, "baggage", "tracestate")
    return requirement if is_firm and value is not None else "OTEL-STRAY-NAME"
