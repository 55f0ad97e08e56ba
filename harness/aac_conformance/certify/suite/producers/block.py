"""Whether each value in a block is its span's own. Any value may be left out. Paths are from the block's root."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import OPERATION, SentSpan
from aac_conformance.certify.suite.producers.values import as_value, is_same, is_stand_in, shares_digits
from aac_conformance.privacy.digests import is_digest_of
from aac_conformance.profile.assurance import part
from aac_conformance.profile.block import ID_FIELDS, digest_of
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.support.pointer import child, leaves
from aac_conformance.support.text import quote

# Earlier names of the same facts, which a producer may translate.
_FORMERLY = {
    "gen_ai.provider.name": "gen_ai.system",
    "gen_ai.usage.input_tokens": "gen_ai.usage.prompt_tokens",
    "gen_ai.usage.output_tokens": "gen_ai.usage.completion_tokens",
    "gen_ai.usage.reasoning.output_tokens": "gen_ai.usage.reasoning_tokens",
    "gen_ai.usage.cache_read.input_tokens": "gen_ai.usage.cache_read_input_tokens",
    "deployment.environment.name": "deployment.environment",
}
_FILLED_IN_BY_SDKS = ("service.name", "telemetry.sdk.name", "telemetry.sdk.version")
# The conventions name a span for its operation and one of these, which are all clear-safe.
_NAMED_AFTER = ("gen_ai.tool.name", "gen_ai.request.model", "gen_ai.response.model", "gen_ai.agent.name")
_CARRIED_TIERS = (Tier.CLEAR, Tier.CONDITIONAL, Tier.DIGEST_ONLY, Tier.MACHINE)
_UNTRUE = ("OTEL-TRUE-TO-SPAN", "OTEL-TRACESTATE-DIGEST")
_PROMPT_IDENTITY = ("gen_ai.prompt.name", "gen_ai.prompt.version")
_NOTHING = "nothing there"


def block_faults(block: JsonObject, sent: SentSpan, cautious: bool) -> Iterator[Fault]:
    for name in ID_FIELDS:
        if isinstance(block.get(name), str) and name not in sent.malformed:
            yield from _check_id(name, block, sent)
    yield from fact_faults(block, sent, cautious)


def fact_faults(block: JsonObject, sent: SentSpan, cautious: bool) -> Iterator[Fault]:
    """Faults in every member but the ids."""
    if "trace_flags" in block and "trace_flags" not in sent.malformed:
        yield from _check_flags(block["trace_flags"], sent.span.get("trace_flags"))
    if "tracestate_digest" in block:
        yield from _check_tracestate(block["tracestate_digest"], sent.span.get("tracestate"))
    if "span_name" in block:
        yield from _check_name(block["span_name"], sent, cautious)
    for container in ("resource", "semconv"):
        yield from _check_attributes(part(block, container), container, sent, cautious)


def count_untrue_facts(block: JsonObject, sent: SentSpan) -> int:
    count = sum(fault.requirement in _UNTRUE for fault in fact_faults(block, sent, cautious=False))
    invents_a_parent = "parent_span_id" in block and "parent_span_id" not in sent.span
    return count + 1 if invents_a_parent else count


def facts_of(sent: SentSpan) -> JsonObject:
    """The parts of a span that `count_untrue_facts` compares."""
    members = ("name", "attributes", "resource", "trace_flags", "tracestate")
    return {"has_parent": "parent_span_id" in sent.span, **{name: sent.span.get(name) for name in members}}


def attributes_for(container: str, sent: SentSpan) -> JsonObject:
    """The values for the block's `resource` or `semconv`. The resource may fill gaps in the span, and the reverse."""
    resource = sent.span["resource"]
    return sent.attributes | resource if container == "resource" else resource | sent.attributes


def _untrue(path: str, source: str, true: Any, how: str = "is not what the span holds") -> Fault:
    if true is None:
        return Fault("OTEL-TRUE-TO-SPAN", path, "is not on the span at all", _NOTHING)
    return Fault("OTEL-TRUE-TO-SPAN", path, how, quote(true), source)


def _default(path: str, how: str = "is a default, not the span's") -> Fault:
    return Fault("OTEL-NO-DEFAULTS", path, how, _NOTHING)


def _check_id(name: str, block: JsonObject, sent: SentSpan) -> Iterator[Fault]:
    ids = {field: str(value) for field in ID_FIELDS if (value := sent.span.get(field))}
    path, carried, true = f"/{name}", block[name], ids.get(name)
    if true is None:
        yield _untrue(path, path, None)
    elif carried not in (true, digest_of(true)):
        others = {field: other for field, other in ids.items() if other != true}
        # Beside a clear trace id, an id of W3C length will be read as real, so it cannot be a pairwise id.
        looks_real = block.get("trace_id") == sent.span["trace_id"] and len(carried) == len(true)
        if any(carried == block.get(field) or _derives_from(carried, other) for field, other in others.items()):
            yield _untrue(path, path, true, "stands for another of the span's ids")
        elif is_digest_of(carried, true) or not (looks_real or shares_digits(carried, true)):
            yield Fault("OTEL-IDS-JOINABLE", path, "is a stand-in that others cannot recompute", digest_of(true), path)
        else:
            yield _untrue(path, path, true)


def _derives_from(carried: str, hex_id: str) -> bool:
    return is_digest_of(carried, hex_id) or shares_digits(carried, hex_id)


def _check_flags(carried: Any, true: str | None) -> Iterator[Fault]:
    if true is None and carried == "00":
        yield _default("/trace_flags")
    elif carried != true:
        yield _untrue("/trace_flags", "/trace_flags", true)


def _check_tracestate(carried: Any, header: str | None) -> Iterator[Fault]:
    path, source = "/tracestate_digest", "/tracestate"
    if header is None:
        yield _untrue(path, source, None)
    elif carried != digest_of(header):
        members = [member.strip(" \t") for member in header.split(",")]
        if carried in (digest_of(",".join(members)), digest_of(",".join(filter(None, members)))):
            yield Fault("OTEL-TRACESTATE-AS-RECEIVED", path, "is over a tidied header", digest_of(header), source)
        else:
            yield Fault("OTEL-TRACESTATE-DIGEST", path, "is not SHA-256 of the header", digest_of(header), source)


def _check_name(carried: Any, sent: SentSpan, cautious: bool) -> Iterator[Fault]:
    name = sent.span["name"]
    if is_same(carried, name):
        if cautious and name not in _fixed_names(sent):
            yield Fault("OTEL-CONDITIONAL", "/span_name", "is in clear with no assessment made", _NOTHING, "/name")
    elif carried in _fixed_names(sent):
        yield _default("/span_name", "is made from the operation, and is not the span's")
    elif not is_stand_in(carried, name, sent.attributes):
        yield _untrue("/span_name", "/name", name)


def _fixed_names(sent: SentSpan) -> list[str]:
    """The names for this span that hold nothing from a user."""
    attributes = sent.by_convention.attributes if sent.unlisted else sent.attributes
    targets = [attributes[name] for name in _NAMED_AFTER if name in attributes]
    operations = ["execute_tool", str(sent.attributes[OPERATION])] if OPERATION in sent.attributes else []
    return [*operations, *targets, *(f"{operation} {target}" for operation in operations for target in targets)]


def _check_attributes(carried: JsonObject, container: str, sent: SentSpan, cautious: bool) -> Iterator[Fault]:
    on_span = attributes_for(container, sent)
    for name, value in carried.items():
        tier = tier_of(name, container)
        true = on_span.get(name, on_span.get(_FORMERLY.get(name, name)))
        if tier not in _CARRIED_TIERS or (tier is Tier.CLEAR and isinstance(value, str) and value == true):
            continue
        path = child(f"/{container}", name)
        source = child("/resource" if container == "resource" else "/attributes", name)
        if true is None and container == "semconv" and (sent.unlisted or sent.span.get("events")):
            true = _translated(name, value, sent)
        if true is None:
            yield _default(path) if name in _FILLED_IN_BY_SDKS else _untrue(path, source, None)
        elif is_same(value, true):
            if value != "" and (requirement := _broken_in_clear(tier, cautious)):
                yield Fault(requirement, path, "is the span's value in clear", "a digest, or nothing there", source)
        elif not is_stand_in(value, true, on_span, in_any_form=tier is not Tier.CLEAR):
            yield _untrue(path, source, true)
        elif name in _PROMPT_IDENTITY and is_digest_of(value, str(true)):
            message = "is an unsalted digest, which a dictionary of prompt names or versions reverses"
            yield Fault("OTEL-PROMPT-DIGEST", path, message, "a salted digest, or nothing there", source)


def _translated(name: str, carried: Any, sent: SentSpan) -> Any:
    """The span's value for a GenAI attribute that it has only under a framework's own name, or None."""
    read = sent.by_convention
    if name in read.attributes:
        return read.attributes[name]
    if name == OPERATION:
        return carried if read.kind and (carried == "execute_tool") == (read.kind == "tool") else None
    # Our conventions do not know every name, so any unlisted value may be the source, or a member of its JSON.
    in_events = [
        value
        for event in sent.span.get("events", ())
        for name, value in event["attributes"].items()
        if tier_of(name, "semconv") is Tier.UNLISTED
    ]
    for _, value in leaves(list(map(as_value, [*sent.unlisted.values(), *in_events]))):
        if is_same(carried, [value]):
            return [value]
        if is_same(carried, value) or (type(carried) is type(value) is str and is_digest_of(carried, value)):
            return value
    return None


def _broken_in_clear(tier: Tier, cautious: bool) -> str | None:
    if tier is Tier.CONDITIONAL:
        return "OTEL-CONDITIONAL" if cautious else None
    return {Tier.DIGEST_ONLY: "OTEL-DIGEST-ONLY", Tier.MACHINE: "OTEL-MACHINE-CLEAR"}.get(tier)
