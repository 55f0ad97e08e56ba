"""Which attribute names hold identity, secrets or content: the draft's own, and those that real instrumentation uses.

Only names are judged here. A name that describes a sensitive value (its count, role, type or hash) is not sensitive,
except that a hash of an identity or a secret is as forbidden as the thing itself.
"""

import re
from enum import Enum
from functools import lru_cache

from aac_conformance.profile.tiers import Tier, tier_of


class Sensitivity(str, Enum):
    IDENTITY = "identity"
    SECRET = "secret"
    CONTENT = "content"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


# These two are searched for in a name's words, so that user.id, userId and x-user-id read alike.
_DIGESTED = r"(?: (?:hash|digest|sha256))?$"
_SECRET = _any_of(
    r"\b(?:password|passwd|passphrase|secret|credentials?|cookies?|jwt|apikey|connection string)" + _DIGESTED,
    r"\b(?:api|access|secret|private|signing|subscription) key" + _DIGESTED,
    r"\b(?:api|access|auth|bearer|csrf|id|oauth|refresh|security|session) token" + _DIGESTED,
    r"(?:^|\b(?:headers?|metadata|proxy|http|request) )authorization$",
    r"^token$",
)
_IDENTITY = _any_of(
    r"\b(?:user|enduser|customer|session|conversation) ?(?:id|uuid)" + _DIGESTED,
    r"\b(?:user ?name|(?:customer|first|last) name)" + _DIGESTED,
    r"\b(?:e ?mail(?: address)?|phone(?: number)?|ssn)" + _DIGESTED,
    r"^(?:llm|gen ai|gen ai request|openai request) user$",
    r"^(?:user|enduser|session previous id)$",
    # A bare thread.id is the operating system's.
    r"\b(?:gen ai|metadata|langgraph|association properties) (?:thread|chat) id$",
)
# These are matched against the whole name.
_CONTENT = _any_of(
    # OpenTelemetry before gen_ai.input.messages, and OpenLLMetry, which numbers the messages.
    r"(?:gen_ai|llm)\.(?:prompts?|completions?)(?:\.\d+(?:\..*)?)?",
    r"gen_ai\.(?:input|output|choice|event\.content|content\.\w+|(?:system|user|assistant|tool)\.message)",
    r"gen_ai\.(?:task\.(?:input|output)|(?:input|output)\.messages\..*)",
    r"db\.(?:query\.result\.(?:document|metadata)|search\.result\.entity)|mcp\.response\.value",
    r"(?:gen_ai|llm)\.content\.completion\.chunk|db\.marqo\.search\.query",
    # Arguments may be flattened into an attribute each. Under a result, such names are mostly its status or format.
    r"(?:gen_ai\.)?tool\.(?:call\.)?(?:(?:parameters|arguments|args)(?:\..*)?|input|output|result)",
    r"mcp\.request\.argument(?:\..*)?",
    r"llm\.request\.functions(?:\.\d+\.(?:description|parameters|arguments))?",
    r"traceloop\.(?:entity\.(?:input|output)|prompt\.template(?:_variables.*)?)",
    # OpenInference.
    r"(?:input|output)\.value",
    r"llm\.(?:(?:input|output)_messages(?:\..*)?|function_call|prompt_template\.(?:template|variables))",
    r"llm\.(?:tools\.\d+\.tool\.json_schema|choices\.\d+\.completion\.text)",
    r"(?:.*\.)?(?:document\.(?:content|metadata)|embedding\.text|message\.content|tool_call\.function\.arguments)",
    r"(?:.*\.)?(?:audio\.transcript|message_content\.text|message\.function_call_arguments_json)",
    r"reranker\.(?:query|(?:input|output)_documents)|retrieval\.documents|(?:prompt|completion)\.text",
    # Google's agent kit, the Vercel AI SDK and Langfuse.
    r"gcp\.vertex\.agent\.(?:llm_request|llm_response|tool_call_args|tool_response|data)",
    r"ai\.(?:prompt(?:\.messages)?|response\.(?:text|object|toolCalls)|toolCall\.(?:args|result))",
    r"langfuse\.(?:observation|trace)\.(?:input|output)",
    r"http\.(?:request|response)\.body(?:\.content)?",
)
_DESCRIBES_CONTENT = re.compile(
    r".*[._](?:role|finish_reason|type|id|name|index|count|length|size|bytes|tokens|hash|digest|content_filter_results)"
)
_MESSAGE_EVENT = re.compile(r"gen_ai\.(?:choice|content\.\w+|(?:system|user|assistant|tool)\.message)")
_MESSAGE_BODY = re.compile(r"(?:.*\.)?(?:body|content|message|arguments|tool_calls)")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=8192)
def sensitivity_of(name: str, event: str = "") -> Sensitivity | None:
    """What an attribute of a span or resource holds, or one of the event named `event`. None: nothing sensitive."""
    tier = tier_of(name, "semconv")
    if tier is Tier.CONTENT:
        return Sensitivity.CONTENT
    if tier in (Tier.CLEAR, Tier.CONDITIONAL, Tier.DIGEST_ONLY):
        return None
    words = _WORD_BREAK.sub(" ", name).lower().strip()
    if _SECRET.search(words):
        return Sensitivity.SECRET
    # process.user.name and its kin are accounts of the operating system.
    if tier is Tier.IDENTITY or (_IDENTITY.search(words) and not name.startswith("process.")):
        return Sensitivity.IDENTITY
    is_content = _CONTENT.fullmatch(name) or (_MESSAGE_EVENT.fullmatch(event) and _MESSAGE_BODY.fullmatch(name))
    return Sensitivity.CONTENT if is_content and not _DESCRIBES_CONTENT.fullmatch(name) else None
