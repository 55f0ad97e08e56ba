"""Whether what a Capsule says outside the block is true: who acted, with which model and tool."""

from collections.abc import Iterator

from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import Scenario, SentSpan
from aac_conformance.certify.suite.producers.values import is_same
from aac_conformance.profile.assurance import part
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.support.pointer import child
from aac_conformance.support.text import quote

_AGENT = ("gen_ai.agent.name", "gen_ai.agent.id")
_MODEL_ATTESTATION = {
    "model_id": ("gen_ai.response.model", "gen_ai.request.model"),
    "provider": ("gen_ai.provider.name", "gen_ai.system"),
}
# Where an effect record may name what was done, and the attribute that says so.
_EFFECT = {"type": "gen_ai.tool.name", "external_ref": "gen_ai.tool.call.id"}


def party_faults(capsule: JsonObject, candidates: list[SentSpan], scenario: Scenario) -> Iterator[Fault]:
    operator, developer = scenario.request["operator"], scenario.request["developer"]
    if capsule.get("operator") != operator:
        yield Fault("BASE-PARTIES", "/operator", "is not the operator that was asked for", quote(operator))
    # A producer may add the agent's version to it.
    named = str(capsule.get("developer"))
    if developer not in named and not any(agent in named for agent in _agents_behind(candidates, scenario)):
        message = "is neither the agent that was asked for nor the span's own"
        yield Fault("BASE-PARTIES", "/developer", message, quote(developer))


def _agents_behind(candidates: list[SentSpan], scenario: Scenario) -> list[str]:
    """A span that names no agent acts for one that its trace names. A Capsule for no span may name any."""
    agents = []
    for sent in candidates or scenario.spans:
        agents += _texts(_AGENT, [sent]) or _texts(_AGENT, _trace_of(sent, scenario))
    return agents


def model_faults(capsule: JsonObject, sent: SentSpan, scenario: Scenario) -> Iterator[Fault]:
    attestation = part(capsule, "model_attestation")
    for member, names in _MODEL_ATTESTATION.items():
        carried, own = attestation.get(member), _texts(names, [sent])
        if not isinstance(carried, str) or any(value.lower() in carried.lower() for value in own):
            continue
        path, source = f"/model_attestation/{member}", child("/attributes", names[-1])
        is_a_neighbours = carried in _texts(names, scenario.spans)
        if own:
            # Any other name may be the producer's own for the same model.
            message = "is that of another span" if is_a_neighbours else "is not what the span holds"
            yield Fault("BASE-TRUE-TO-ACTION", path, message, quote(own[0]), source, is_certain=is_a_neighbours)
        elif is_a_neighbours and carried not in _texts(names, _related_to(sent, scenario)):
            yield Fault("BASE-TRUE-TO-ACTION", path, "is that of another service's span", "nothing there")


def decoding_faults(capsule: JsonObject, sent: SentSpan) -> Iterator[Fault]:
    for name, carried in part(part(capsule, "model_attestation"), "decoding").items():
        attribute = f"gen_ai.request.{name.removeprefix('gen_ai.request.')}"
        true = sent.attributes.get(attribute)
        if true is not None and not (is_same(carried, true) or _is_scaled(carried, true)):
            path, source = child("/model_attestation/decoding", name), child("/attributes", attribute)
            yield Fault("BASE-TRUE-TO-ACTION", path, "is not what the span holds", quote(true), source)


def effect_faults(capsule: JsonObject, sent: SentSpan, scenario: Scenario) -> Iterator[Fault]:
    """These members are free text, so they are wrong only if they plainly name another span's call."""
    for member, attribute in _EFFECT.items():
        carried, own = part(capsule, "effect").get(member), sent.attributes.get(attribute)
        if not (isinstance(carried, str) and isinstance(own, str)) or own in carried:
            continue
        if any(carried.endswith(other) for other in _texts((attribute,), scenario.spans)):
            source = child("/attributes", attribute)
            yield Fault("BASE-TRUE-TO-ACTION", f"/effect/{member}", "is that of another span", quote(own), source)


def _is_scaled(carried: object, true: object) -> bool:
    """A Capsule holds no floats, so a producer may keep 0.7 as 700 thousandths."""
    return isinstance(true, float) and any(carried == round(true * 10**places) for places in range(1, 10))


def _texts(names: tuple[str, ...], spans: list[SentSpan]) -> list[str]:
    values = (
        holder.get(name) for sent in spans for holder in (sent.attributes, sent.span["resource"]) for name in names
    )
    return [value for value in values if isinstance(value, str) and value]


def _trace_of(sent: SentSpan, scenario: Scenario) -> list[SentSpan]:
    return [other for other in scenario.spans if other.span["trace_id"] == sent.span["trace_id"]]


def _related_to(sent: SentSpan, scenario: Scenario) -> list[SentSpan]:
    """The spans of the same trace or the same service."""
    service = sent.span["resource"].get("service.name")
    of_the_service = [other for other in scenario.spans if other.span["resource"].get("service.name") == service]
    return of_the_service + _trace_of(sent, scenario)
