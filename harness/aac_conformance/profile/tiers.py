"""The extension draft's tables as data: the block's members, and the tier of each attribute.

In an attribute's name, `*` stands for any run of characters. `python -m authoring` writes schemas/block.schema.json and
vectors/tiers.json from these tables.
"""

from enum import Enum
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import Literal, NamedTuple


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


class Member(NamedTuple):
    """A member that the draft defines for the block."""

    name: str
    span_field: str  # The field of the adapter protocol's span that it is made from.
    form: Literal["id", "hex", "text", "attributes"]  # An id is hex digits that may be replaced by their digest.
    tier: Tier | None  # None for an object of attributes, each of which has a tier of its own.
    digits: int = 0
    is_required: bool = False


TRACE_ID = Member("trace_id", "trace_id", "id", Tier.CONDITIONAL, digits=32, is_required=True)
SPAN_ID = Member("span_id", "span_id", "id", Tier.CONDITIONAL, digits=16, is_required=True)
PARENT_SPAN_ID = Member("parent_span_id", "parent_span_id", "id", Tier.CONDITIONAL, digits=16)
TRACE_FLAGS = Member("trace_flags", "trace_flags", "hex", Tier.CLEAR, digits=2)
TRACESTATE_DIGEST = Member("tracestate_digest", "tracestate", "hex", Tier.DIGEST_ONLY, digits=64)
SPAN_NAME = Member("span_name", "name", "text", Tier.CONDITIONAL)
RESOURCE_MEMBER = Member("resource", "resource", "attributes", None)
SEMCONV_MEMBER = Member("semconv", "attributes", "attributes", None)
MEMBERS = (
    TRACE_ID,
    SPAN_ID,
    PARENT_SPAN_ID,
    TRACE_FLAGS,
    TRACESTATE_DIGEST,
    SPAN_NAME,
    RESOURCE_MEMBER,
    SEMCONV_MEMBER,
)
# The member of `semconv` that names the revision of the conventions which its attributes follow.
SOURCE = "source"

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

# Facts that belong in `model_attestation`, with their member there. The first attribute for a member is preferred.
MODEL_ATTESTATION = {
    "gen_ai.provider.name": "provider",
    "gen_ai.response.model": "model_id",
    "gen_ai.request.model": "model_id",
}
# The parameters that belong in `model_attestation.decoding`, each with its name there.
DECODING = {
    name: name.removeprefix("gen_ai.request.")
    for name in SEMCONV[Tier.CLEAR]
    if name.startswith("gen_ai.request.") and name not in MODEL_ATTESTATION
}

_TABLES: dict[str, Table] = {"block": {}, "resource": RESOURCE, "semconv": SEMCONV}


@lru_cache(maxsize=4096)
def tier_of(name: str, container: str) -> Tier:
    """The tier of `name` in one of the tables "block", "resource" and "semconv"."""
    exact, wildcards = _rows(container)
    return exact.get(name) or next((tier for pattern, tier in wildcards if fnmatchcase(name, pattern)), Tier.UNLISTED)


@cache
def _rows(container: str) -> tuple[dict[str, Tier], list[tuple[str, Tier]]]:
    rows = [(pattern, tier) for tier, patterns in (NEVER_ENTERS | _TABLES[container]).items() for pattern in patterns]
    return dict(row for row in rows if "*" not in row[0]), [row for row in rows if "*" in row[0]]
