"""The extension draft's tables of attributes, as data. `*` stands for any run of characters."""

from enum import Enum
from fnmatch import fnmatchcase
from functools import cache, lru_cache


class Tier(str, Enum):
    CLEAR = "clear-safe"
    CONDITIONAL = "clear-safe, conditional"
    DIGEST_ONLY = "digest-only"
    MACHINE = "machine identifier"
    IDENTITY = "never-enters: identity"
    CONTENT = "never-enters: content"
    BAGGAGE = "never-enters: baggage"
    TRACESTATE = "never-enters: tracestate"
    OUT_OF_SCOPE = "out of scope"
    UNLISTED = "unlisted"


Table = dict[Tier, tuple[str, ...]]

SESSION_IDS = ("gen_ai.conversation.id", "mcp.session.id", "session_id", "session.id")
# These hold as members of the block, of `resource` and of `semconv` alike.
NEVER_ENTERS: Table = {
    Tier.IDENTITY: (*SESSION_IDS, "enduser.*", "user.*"),
    Tier.CONTENT: (
        "gen_ai.input.messages",
        "gen_ai.output.messages",
        "gen_ai.system_instructions",
        "gen_ai.tool.call.arguments",
        "gen_ai.tool.call.result",
        "gen_ai.tool.definitions",
        "gen_ai.memory.records",
        "gen_ai.memory.query.text",
        "gen_ai.retrieval.query.text",
        "gen_ai.retrieval.documents",
        "gen_ai.prompt.variable.*",
    ),
    Tier.BAGGAGE: ("baggage",),
    Tier.TRACESTATE: ("tracestate",),
}

RESOURCE: Table = {
    Tier.CLEAR: (
        "service.name",
        "service.version",
        "service.namespace",
        "deployment.environment.name",
        "telemetry.sdk.name",
        "telemetry.sdk.version",
    ),
    # The draft names the first four, then "any attribute" of their kind.
    Tier.MACHINE: (
        "service.instance.id",
        "host.name",
        "host.id",
        "container.id",
        "container.name",
        "device.id",
        "faas.instance",
        "host.ip",
        "host.mac",
        "k8s.node.name",
        "k8s.node.uid",
        "k8s.pod.name",
        "k8s.pod.uid",
        "process.pid",
    ),
}

SEMCONV: Table = {
    Tier.CLEAR: (
        "gen_ai.provider.name",
        "gen_ai.request.model",
        "gen_ai.response.model",
        "gen_ai.operation.name",
        "gen_ai.agent.id",
        "gen_ai.agent.name",
        "gen_ai.agent.version",
        "gen_ai.tool.name",
        "gen_ai.tool.type",
        "gen_ai.usage.input_tokens",
        "gen_ai.usage.output_tokens",
        "gen_ai.usage.reasoning.output_tokens",
        "gen_ai.usage.cache_*.input_tokens",
        "gen_ai.request.temperature",
        "gen_ai.request.top_p",
        "gen_ai.request.top_k",
        "gen_ai.request.max_tokens",
        "gen_ai.request.seed",
        "gen_ai.request.stop_sequences",
        "gen_ai.request.reasoning.level",
        "gen_ai.request.choice.count",
        "gen_ai.response.finish_reasons",
        "gen_ai.response.status",
        "gen_ai.output.type",
    ),
    Tier.CONDITIONAL: (
        "gen_ai.workflow.name",
        "gen_ai.tool.call.id",
        "gen_ai.data_source.id",
        "gen_ai.memory.store.id",
        "gen_ai.prompt.name",
        "gen_ai.prompt.version",
    ),
    Tier.DIGEST_ONLY: ("gen_ai.response.id", "gen_ai.request.previous_response.id"),
    Tier.OUT_OF_SCOPE: ("gen_ai.evaluation.*", "gen_ai.client.*", "gen_ai.server.*", "mcp.*.session.duration"),
}

_TABLES: dict[str, Table] = {"block": {}, "resource": RESOURCE, "semconv": SEMCONV}


@lru_cache(maxsize=4096)
def tier_of(name: str, container: str) -> Tier:
    """The tier of `name` as a member of "block", "resource" or "semconv"."""
    exact, wildcards = _rows(container)
    return exact.get(name) or next((tier for pattern, tier in wildcards if fnmatchcase(name, pattern)), Tier.UNLISTED)


@cache
def _rows(container: str) -> tuple[dict[str, Tier], list[tuple[str, Tier]]]:
    rows = [(pattern, tier) for tier, patterns in (NEVER_ENTERS | _TABLES[container]).items() for pattern in patterns]
    return dict(row for row in rows if "*" not in row[0]), [row for row in rows if "*" in row[0]]
