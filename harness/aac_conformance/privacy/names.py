"""What an attribute's name says of its value: the draft's own names, and those that real instrumentation uses.

Nothing depends on this list being complete. Under a name that says nothing, the value decides.
"""

import re
from functools import lru_cache

from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind
from aac_conformance.privacy.registry import is_registered
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.profile.tiers import Tier, tier_of


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


_KIND_OF_TIER = {
    Tier.CLEAR: Kind.ADMITTED,
    Tier.CONDITIONAL: Kind.ADMITTED,
    Tier.DIGEST_ONLY: Kind.RESPONSE_ID,
    Tier.MACHINE: Kind.MACHINE,
    Tier.IDENTITY: Kind.IDENTITY,
    Tier.CONTENT: Kind.CONTENT,
    Tier.BAGGAGE: Kind.BAGGAGE,
    Tier.TRACESTATE: Kind.TRACESTATE,
}

# Every pattern is searched for in a name's words, so that user.id, userId and x-user-id read alike.
# A hash of an identity or a secret is as forbidden as the thing itself.
_OR_ITS_HASH = r"(?: (?:hash|digest|sha256))?$"
_PERSON = r"(?:user|enduser|customer|patient|employee|subscriber|visitor|participant|caller)"
_SECRET = _any_of(
    r"\b(?:password|passwd|passphrase|secret|credentials?|cookies?|jwt|apikey|cvv|cvc)" + _OR_ITS_HASH,
    r"\b(?:api|access|secret|private|signing|subscription) key" + _OR_ITS_HASH,
    r"\b(?:api|access|auth|bearer|csrf|id|oauth|refresh|security|session) token" + _OR_ITS_HASH,
    r"(?:^|\b(?:headers?|metadata|proxy|http|request) )authorization$",
)
_IDENTITY = _any_of(
    rf"\b(?:{_PERSON}|session|conversation) ?(?:id|uuid|ref|key|number|identity|login)" + _OR_ITS_HASH,
    rf"\b(?:{_PERSON} ?name|(?:first|last|full|given|family) name|surname)" + _OR_ITS_HASH,
    r"\b(?:e ?mail(?: address)?|(?:tele)?phone(?: number)?|ssn|iban|dob|date of birth|birth ?date)" + _OR_ITS_HASH,
    r"\b(?:(?:card|passport|account) number|credit card)$",
    r"\b(?:(?:home|street|postal|billing|shipping|delivery) address|ship to)$",
    r"^(?:(?:llm|gen ai|gen ai request|openai request) )?user$|^(?:enduser|session previous id)$",
    # A bare thread.id is the operating system's.
    r". (?:thread|chat) id$",
)
# Accounts of the operating system, a message queue's correlation id, and settings such as "send email".
_NOT_A_PERSON = re.compile(r"^(?:process|messaging message) |\b(?:has|is|send|include|use) \w+$")
_MACHINE = re.compile(r"^client address$|\b(?:client ip|ip address|hostname|(?:device|machine|installation) id)$")
_ERROR_TEXT = re.compile(
    r"\b(?:exception|error|err|failure|status) (?:message|msg|description|details?|text)$"
    r"|(?<!^code )\b(?:stack ?trace|traceback|error stack)$|^(?:error|exception)$"
)
_DEFINITION = _any_of(
    r"\b(?:tool|function)s?(?: \d+)? (?:description|definitions?|schema)$|\bjson schema$",
    r"^llm request functions(?: \d+ (?:parameters|arguments))?$",
)
_STATEMENT = re.compile(r"^(?:db query text|db statement|graphql document)$")
_CONTENT = _any_of(
    # OpenTelemetry before gen_ai.input.messages, and OpenLLMetry, which numbers the messages.
    r"^(?:gen ai|llm) (?:prompts?|completions?)(?: \d+(?: .*)?)?$",
    r"^gen ai (?:task )?(?:input|output|choice|event content|content \w+|(?:system|user|assistant|tool) message)$",
    r"^(?:gen ai|llm) (?:(?:input|output) messages|content completion chunk)\b",
    r"^db (?:query result (?:document|metadata)|search result entity|marqo search query)$|^mcp response value$",
    r"^(?:gen ai )?tool (?:call )?(?:input|output|result)$",
    r"^traceloop (?:entity (?:input|output)$|prompt template)",
    # OpenInference.
    r"^(?:input|output) value$|^llm (?:function call|prompt template (?:template|variables))$",
    r"\b(?:document (?:content|metadata)|(?:embedding|content|prompt|completion) text|message content)$",
    r"\b(?:audio transcript|function (?:call )?arguments(?: json)?)$",
    r"^reranker (?:query|(?:input|output) documents)$|^retrieval documents$",
    # Google's agent kit, the Vercel AI SDK and Langfuse.
    r"^gcp vertex agent (?:llm request|llm response|tool call args|tool response|data)$",
    r"^ai (?:prompt(?: messages)?|response (?:text|object|tool calls)|tool call (?:args|result))$",
    r"^langfuse (?:observation|trace) (?:input|output)$|^http (?:request|response) body(?: content)?$",
)
# Arguments may be flattened into an attribute each.
_ARGUMENTS = re.compile(
    r"^(?:(?:gen ai )?tool (?:call )?(?:parameters|arguments|args)|mcp request argument|db query parameter)\b"
)
_MEASURES = re.compile(r"\b(?:count|length|size|bytes|tokens|hash|digest|sha256)$")
_MESSAGE_FORM = re.compile(
    r"\b(?:role|type|kind|index|(?:finish|stop) reasons?|content filter results|tokens|token count)$"
)
_MESSAGE_LABEL = re.compile(r"\b(?:id|name|model|status|object|lc|timestamp|created(?: at)?|version)$")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(?:choice|content\.\w+|(?:system|user|assistant|tool)\.message)")
_SUGGESTS_CONTENT = _any_of(
    r"\b(?:prompts?|completions?|messages|arguments|args|body|contents?|transcript|instructions?|screenshot|inputs?"
    r"|outputs?|response|result|query|question|answer|text|documents?|thoughts?|reasoning|tool calls)"
    r"(?: (?:json|raw|value|preview|\d+))?$",
    r"\b(?:user|assistant|system|customer) message$|\b(?:(?:document|doc) titles?|email subject|tool params)$",
)
_NAMES_A_CALL = re.compile(r"\b(?:tool|function)(?: calls?| use)?(?: \d+)? (?:name|id)$|\bcall id$")
_NAMES_A_COMPONENT = re.compile(
    r"\b(?:model|agent|provider)(?: name| id)?$|^(?:gen ai|llm) system$|^(?:error|exception) type$"
)
_DESCRIBES_A_COMPONENT = re.compile(r"\b(?:(?:agent|skill|workflow|server) description|user agent)$")
# Registered attributes that are there to hold whatever a user or a model wrote.
_FREE_TEXT = re.compile(r"^(?:log record original|gen ai evaluation explanation)$")
_HOLDS_AN_ID = re.compile(r"(?:id|hash|digest|seed|nonce|key|ref|time|timestamp|[._]ns)$", re.IGNORECASE)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=8192)
def kind_of_name(name: str, event: str = "") -> Kind | None:
    """What an attribute holds, on a span or on the event named `event`. None if its name does not say."""
    words = _words(name)
    if _DEFINITION.search(words) or _STATEMENT.search(words):
        return Kind.DEFINITION
    by_the_draft = _KIND_OF_TIER.get(tier_of(name, "semconv")) or _KIND_OF_TIER.get(tier_of(name, "resource"))
    if by_the_draft and by_the_draft is not Kind.IDENTITY:
        return by_the_draft
    if personal := _personal_kind(words) or by_the_draft:
        return personal
    if _is_content(words, event):
        return Kind.CONTENT
    if _ERROR_TEXT.search(words):
        return Kind.ERROR_TEXT
    if _MACHINE.search(words):
        return Kind.MACHINE
    if words == "url query":
        return Kind.QUERY
    return Kind.BAGGAGE if "baggage" in words.split() else None


def never_enters(name: str) -> Kind | None:
    """The kind, if the name alone shows identity, a secret or content."""
    kind = kind_of_name(name)
    if kind is Kind.DEFINITION and not is_statement(name):
        return Kind.CONTENT
    return kind if kind in PERSONAL_KINDS or kind is Kind.CONTENT else None


@lru_cache(maxsize=8192)
def personal_kind_of_key(parent: str, key: str) -> Kind | None:
    """Whether a key inside a value, such as JSON text or a URL, holds identity or a secret."""
    return _personal_kind(_words(f"{parent}.{key}")) or _personal_kind(_words(key))


@lru_cache(maxsize=8192)
def suggests_content(name: str) -> bool:
    """Names such as `result` are too common to judge by, so the value must also be more than one token."""
    return _SUGGESTS_CONTENT.search(_words(name)) is not None


@lru_cache(maxsize=8192)
def describes_the_system(name: str) -> bool:
    words = _words(name)
    return bool(_DESCRIBES_A_COMPONENT.search(words)) or (is_registered(name) and not _FREE_TEXT.search(words))


@lru_cache(maxsize=8192)
def names_a_call(name: str) -> bool:
    return _NAMES_A_CALL.search(_words(name)) is not None


@lru_cache(maxsize=8192)
def names_a_component(name: str) -> bool:
    """Other conventions' names for what the draft admits, such as `llm.model_name`."""
    words = _words(name)
    is_component = _NAMES_A_COMPONENT.search(words) is not None and not words.endswith("user agent")
    return is_component or names_a_call(name) or name == SPAN_ATTRIBUTE


@lru_cache(maxsize=8192)
def is_message_form(key: str, in_message: bool) -> bool:
    """Whether a key holds a message's form and not what was said. Outside a message, an id or a name is data."""
    words = _words(key)
    return bool(_MESSAGE_FORM.search(words) or (in_message and _MESSAGE_LABEL.search(words)))


def holds_an_id(name: str) -> bool:
    """Under such a name a long number is no card's, though one in ten passes a card's check."""
    return _HOLDS_AN_ID.search(name) is not None


def is_statement(name: str) -> bool:
    return _STATEMENT.search(_words(name)) is not None


def is_message_event(event: str) -> bool:
    return _MESSAGE_EVENT.fullmatch(event) is not None


def _words(name: str) -> str:
    return _WORD_BREAK.sub(" ", name).lower().strip()


def _personal_kind(words: str) -> Kind | None:
    if _SECRET.search(words) or words == "token":
        return Kind.SECRET
    return Kind.IDENTITY if _IDENTITY.search(words) and not _NOT_A_PERSON.search(words) else None


def _is_content(words: str, event: str) -> bool:
    if _MEASURES.search(words):
        return False
    if _ARGUMENTS.search(words):
        return True
    in_message_event = is_message_event(event) and (_SUGGESTS_CONTENT.search(words) or words == "message")
    return bool(in_message_event or _CONTENT.search(words)) and not is_message_form(words, True)
