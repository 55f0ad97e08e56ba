"""What the name of an attribute, a key or an option says of its value.

A name is judged by the words that it ends with, so `user.id`, `userId` and `x-user-id` are alike. Nothing depends on
these tables being complete: under a name that says nothing, the value decides.
"""

import re
from functools import cache, lru_cache
from importlib import import_module
from itertools import product
from pkgutil import iter_modules
from typing import Any

from aac_conformance.privacy import shapes
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.profile.tiers import Tier, tier_of

Words = tuple[str, ...]

SYSTEM_MESSAGE = "gen_ai.system.message"


def _phrases(*places: str) -> frozenset[str]:
    """Every way to join one word from each argument: ("api access", "key") gives apikey and accesskey."""
    return frozenset(map("".join, product(*map(str.split, places))))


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

_SECRET = (
    _phrases("password passwd passphrase passcode pwd secret credential credentials cookie cookies jwt cvv cvc otp")
    | _phrases("api access secret private signing subscription license master encryption account hmac", "key")
    | _phrases("api access auth bearer csrf id oauth refresh security session", "token")
    | _phrases("header headers metadata proxy http request", "authorization")
    | _phrases("pgpassword requirepass masterauth")
)
# These have other meanings too, so the word before them and the value must also fit a secret.
_MAYBE_SECRET = _phrases("token pass pw pat auth key")
_NO_SECRET = _phrases(
    "first last next page stop eos bos pad per max input output progress continuation resume sync cancellation lease "
    "idempotency cache partition routing message object public primary foreign sort dedup flag lock config",
    "token key",
)

_PERSON = "user enduser customer patient employee subscriber visitor participant caller member guest passenger student"
_IDENTITY = (
    _phrases(f"{_PERSON} session conversation", "id uuid ref key number no identity login")
    | _phrases(f"{_PERSON} person holder recipient first middle last full given family maiden legal", "name")
    | _phrases("email emailaddress phone telephone ssn iban mrn dob dateofbirth birthdate birthday surname")
    | _phrases("phone telephone mobile card passport account nhs insurance", "number")
    | _phrases("home street postal billing shipping delivery", "address")
    | _phrases("national tax passport", "id")
    | _phrases("creditcard shipto")
)
# In what a user or a tool says, a number under one of these stays with a person. An order's or a refund's does not.
_HELD_BY_A_PERSON = _phrases(
    f"{_PERSON} person client holder policyholder cardholder taxpayer applicant borrower beneficiary driver resident "
    "citizen traveler traveller staff account acct policy membership loyalty rewards flyer card licence license "
    "passport tax insurance chart medicalrecord healthrecord medicare medicaid nhs ni nino sin socialsecurity national "
    "identity government gov payroll badge plate mrn ssn iban msisdn imei"
)
_NUMBER_LABELS = _phrases("number num no nr id identifier ref reference")
_WHOLE_IDENTITY = _phrases("user enduser sessionpreviousid") | _phrases("llm genai genairequest openairequest", "user")
_MAYBE_IDENTITY = _phrases(_PERSON)
# Only after a prefix, since a bare thread.id is an operating system's thread.
_CONVERSATION = _phrases("thread chat", "id")
_SWITCHES = _phrases("has is send include use")  # As in has_email.
_QUALIFIERS = _phrases("prod production staging dev old new value plain b64 base64")  # As in db_password_prod.
_HASHES = _phrases("hash digest sha256")  # A hash of an identity or a secret is as forbidden as the thing itself.

_CONTENT = (
    _phrases("genai llm ai", "prompt prompts completion completions input output choice eventcontent")
    | _phrases("genai", "system user assistant tool", "message")
    | _phrases("input output", "value messages documents")
    | _phrases("message document prompt completion content embedding", "content text chunk")
    | _phrases("tool toolcall functioncall function", "input output result arguments args kwargs argumentsjson")
    | _phrases("entity task observation trace", "input output")
    | _phrases("request response", "body bodycontent")
    | _phrases("embeddingvector prompttemplatetemplate prompttemplatevariables")
    | _phrases("audiotranscript retrievaldocuments queryresultdocument diagnosis medication prescription symptoms")
)
# Messages and arguments may be flattened into an attribute for each of their members.
_FLATTENED_MESSAGES = re.compile(r"(?:gen_ai|llm)\.(?:prompts?|completions?|(?:in|out)put_messages)\.\d")
_FLATTENED_ARGUMENTS = (
    _phrases("tool toolcall genaitool genaitoolcall", "parameters arguments args")
    | _phrases("mcprequestargument dbqueryparameter")
)  # fmt: skip
_MAYBE_CONTENT = _phrases(
    "prompt prompts completion completions messages arguments args kwargs body content contents transcript instruction "
    "instructions screenshot input inputs output outputs response result query question answer text document documents "
    "thought thoughts reasoning toolcalls toolparams documenttitle doctitle emailsubject"
) | _phrases("user assistant system customer", "message")
_INSTRUCTIONS = _phrases("instruction instructions systemprompt systemmessage")
_RENDERINGS = _phrases("json raw value preview")  # As in prompt.json.
_MESSAGE_EVENT = re.compile(r"gen_ai\.(?:choice|content\.\w+|(?:system|user|assistant|tool)\.message)")
_ABOUT_CONTENT = _phrases("count length size bytes tokens ref") | _HASHES
_MESSAGE_FORM = _phrases("role type kind index finishreason finishreasons stopreason filterresults tokens tokencount")
_MESSAGE_LABEL = _phrases("id name model status object lc timestamp created createdat version")

_ERROR_TEXT = _phrases("exception error err failure status", "message msg description detail details text stack") | (
    _phrases("stacktrace traceback warnings")
)
_DEFINITION = _phrases("tool tools function functions", "description definition definitions schema") | _phrases(
    "schema inputspec outputspec definitiondescription requestfunctions functionsparameters functionsarguments"
)
_STATEMENT = _phrases("dbquerytext dbstatement graphqldocument sql sqlquery sqlstatement")
_MACHINE = _phrases("clientaddress clientip ipaddress hostname") | _phrases("device machine installation", "id")
_CALL = _phrases("tool function toolcall toolcalls tooluse functioncall", "name id") | _phrases("callid")
_COMPONENT = (
    _phrases("model agent provider")
    | _phrases("model agent provider", "name id")
    | _phrases("genaisystem llmsystem errortype exceptiontype")
)
_SYSTEM_TEXT = _phrases("agent skill workflow server", "description") | _phrases("useragent msgtemplate")
_REGISTERED_FREE_TEXT = ("log.record.original", "gen_ai.evaluation.explanation")
_ID = _phrases("id uuid hash digest seed nonce key ref time timestamp ns")

# Nouns for the things that a deployment names. A phrase that ends in one, such as "Returns Policy", is the name of a
# setting and not of a person.
NAMED_SETTINGS = _phrases(
    "policy policies rule rules region zone tier plan queue team desk department agent assistant support service"
)
_SETTING = NAMED_SETTINGS | _phrases(
    "status state type kind category class currency unit locale language timezone version environment env mode "
    "channel dc tz "
    "priority severity level outcome decision verdict action stage carrier warehouse datacenter cluster source format "
    "method country role ruleset workflow program scheme reasoncode errorcode gateway provider processor vendor engine "
    "backend platform system area market site depot hub courier segment approval operation protocol sla "
    "network residency jurisdiction compliance regulation group band eta retention template"
)
# Whatever its shape, a value under one of these is about the person, as in "hiv_status" or "blood_type".
_PERSONAL_DETAILS = _phrases(
    "diagnosis diagnoses condition conditions allergy allergies medication medications drug lab blood hiv health "
    "disability pregnancy religion ethnicity orientation gender marital immigration visa criminal"
)
_LABELS = _phrases("name id code ref key label title slug applied used")  # As in policy_name.

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_SEMCONV_PACKAGE = "opentelemetry.semconv._incubating.attributes"
_remembered = lru_cache(maxsize=8192)


@_remembered
def kind_of_name(name: str, event: str = "") -> Kind | None:
    """What an attribute holds, on a span or on the event named `event`. None if its name does not say."""
    words = _words(name)
    if _ends(words, _DEFINITION) or is_statement(name):
        return Kind.DEFINITION
    by_the_draft = _KIND_OF_TIER.get(tier_of(name, "semconv")) or _KIND_OF_TIER.get(tier_of(name, "resource"))
    if by_the_draft and by_the_draft is not Kind.IDENTITY:
        return by_the_draft
    if personal := personal_kind(name) or by_the_draft:
        return personal
    if _is_content(name, event):
        return Kind.CONTENT
    if (_ends(words, _ERROR_TEXT) and name != "code.stacktrace") or name in ("error", "exception"):
        return Kind.ERROR_TEXT
    if _ends(words, _MACHINE):
        return Kind.MACHINE
    if name == "url.query":
        return Kind.QUERY
    return Kind.BAGGAGE if "baggage" in words else None


def never_enters(name: str) -> Kind | None:
    """The kind, if the name alone shows identity, a secret or content."""
    kind = kind_of_name(name)
    if kind is Kind.DEFINITION and not is_statement(name):
        return Kind.CONTENT
    return kind if kind in PERSONAL_KINDS or kind is Kind.CONTENT else None


@_remembered
def personal_kind(name: str) -> Kind | None:
    """Whether the name is that of an identity or a secret, whatever its value."""
    words = _without(_words(name), _HASHES)
    if not _SWITCHES.isdisjoint(words[-2:-1]):
        return None
    if _ends(_without(words, _QUALIFIERS), _SECRET) or words in (("authorization",), ("token",)):
        return Kind.SECRET
    # The accounts of the operating system and a message queue's correlation ids are nobody's identity.
    if words[:1] == ("process",) or words[:2] == ("messaging", "message"):
        return None
    is_identity = _ends(words, _IDENTITY) or _ends(words[1:], _CONVERSATION) or "".join(words) in _WHOLE_IDENTITY
    return Kind.IDENTITY if is_identity else None


def personal_kind_of(name: str, value: Any) -> Kind | None:
    """Also for a name that only suggests a kind, such as `github_token` or `patient`, if the value fits it."""
    if (kind := personal_kind(name)) or type(value) is not str or not (word := _suggestive_word(name)):
        return kind
    if word in _MAYBE_IDENTITY:
        return Kind.IDENTITY if shapes.is_name(value) or (shapes.is_label(value) and shapes.has_serial(value)) else None
    fits = shapes.is_random(value) if word in ("key", "auth") else shapes.could_be_a_password(value)
    return Kind.SECRET if fits else None


@_remembered
def may_be_personal(name: str) -> bool:
    return bool(personal_kind(name) or _suggestive_word(name))


@_remembered
def suggests_content(name: str) -> bool:
    """Names such as `result` are too common to judge by, so the value must also be more than one token."""
    return _ends(_without(_words(name), _RENDERINGS), _MAYBE_CONTENT)


@_remembered
def is_about_content(name: str) -> bool:
    """Among content, whether this holds only its size, its digest, its form or where it is stored."""
    return _ends(_words(name), _ABOUT_CONTENT) or is_message_form(name, in_message=True)


@_remembered
def is_message_form(key: str, in_message: bool) -> bool:
    """Whether a key holds a message's form and not what was said. Outside a message, an id or a name is data."""
    return _ends(_words(key), _MESSAGE_FORM) or (in_message and _ends(_words(key), _MESSAGE_LABEL))


@_remembered
def describes_the_system(name: str) -> bool:
    return _ends(_words(name), _SYSTEM_TEXT) or (is_registered(name) and name not in _REGISTERED_FREE_TEXT)


@_remembered
def names_a_call(name: str) -> bool:
    return _ends(_words(name), _CALL)


@_remembered
def names_a_component(name: str) -> bool:
    """Other conventions' names for what the draft admits, such as `llm.model_name`."""
    is_component = _ends(_words(name), _COMPONENT) and not _ends(_words(name), _SYSTEM_TEXT)
    return is_component or names_a_call(name) or name == SPAN_ATTRIBUTE


@_remembered
def names_a_setting(name: str) -> bool:
    """Such as a status or a region, which has one of a few values that many users share."""
    is_setting = _ends(_words(name), _SETTING) or _ends(_without(_words(name), _LABELS), _SETTING)
    return is_setting and not names_a_personal_detail(name)


@_remembered
def names_a_personal_detail(name: str) -> bool:
    return not _PERSONAL_DETAILS.isdisjoint(_words(name))


@_remembered
def names_a_person(name: str) -> bool:
    """Such as `surname` or `patient`."""
    return personal_kind(name) is Kind.IDENTITY or _ends(_words(name), _MAYBE_IDENTITY)


@_remembered
def names_a_persons_number(name: str) -> bool:
    """Such as `account` or `policy_no`. Outside content, these are more often the deployment's."""
    words = _without(_words(name), _NUMBER_LABELS)
    singular = (*words[:-1], *(word.removesuffix("s") for word in words[-1:]))
    return _ends(words, _HELD_BY_A_PERSON) or _ends(singular, _HELD_BY_A_PERSON)


@_remembered
def holds_an_id(name: str) -> bool:
    """Whether the name suggests an id.

    A long number under it is not taken for a card number, even if it passes the Luhn check, as one number in ten does.
    """
    return _ends(_words(name), _ID) or name.endswith("id")


@_remembered
def holds_instructions(name: str, event: str) -> bool:
    return event == SYSTEM_MESSAGE or _ends(_words(name), _INSTRUCTIONS)


def is_a_log_line(name: str) -> bool:
    return name.endswith((".msg", "log.message"))


def is_statement(name: str) -> bool:
    return _ends(_words(name), _STATEMENT)


def is_message_event(event: str) -> bool:
    return _MESSAGE_EVENT.fullmatch(event) is not None


def is_registered(name: str) -> bool:
    """Whether OpenTelemetry's semantic conventions define it. They have k8s.pod.label for every label of a pod."""
    registered = _registered_names(name.partition(".")[0]) if name.partition(".")[0] in _namespaces() else ()
    return name in registered or any(
        "".join(name.partition(part)[:2]) in registered for part in (".label", ".annotation")
    )


def load_libraries() -> None:
    for namespace in _namespaces():
        _registered_names(namespace)


@_remembered
def _words(name: str) -> Words:
    """The name's words in lower case, without the indexes of flattened lists."""
    return tuple(word for word in _WORD_BREAK.sub(" ", name).lower().split() if not word.isdecimal())


def _ends(words: Words, phrases: frozenset[str]) -> bool:
    return any("".join(words[-count:]) in phrases for count in range(1, 5))


def _without(words: Words, last_words: frozenset[str]) -> Words:
    return words[:-1] if len(words) > 1 and words[-1] in last_words else words


@_remembered
def _suggestive_word(name: str) -> str | None:
    words = _words(name)
    suggests = _ends(words, _MAYBE_IDENTITY) or (_ends(words, _MAYBE_SECRET) and not _ends(words, _NO_SECRET))
    return words[-1] if suggests and words != ("key",) and not is_registered(name) else None


def _is_content(name: str, event: str) -> bool:
    words = _words(name)
    if _ends(words, _ABOUT_CONTENT):
        return False
    if any("".join(words[:count]) in _FLATTENED_ARGUMENTS for count in range(2, 6)):
        return True
    in_message_event = is_message_event(event) and (suggests_content(name) or name == "message")
    is_content = in_message_event or _ends(words, _CONTENT) or _FLATTENED_MESSAGES.match(name)
    return bool(is_content) and not is_about_content(name)


@cache
def _namespaces() -> frozenset[str]:
    modules = iter_modules(import_module(_SEMCONV_PACKAGE).__path__)
    return frozenset(module.name.removesuffix("_attributes") for module in modules)


@cache
def _registered_names(namespace: str) -> frozenset[str]:
    constants = vars(import_module(f"{_SEMCONV_PACKAGE}.{namespace}_attributes"))
    return frozenset(value for constant, value in constants.items() if constant.isupper() and isinstance(value, str))
