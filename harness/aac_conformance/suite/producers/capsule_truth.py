"""Whether what a Capsule says outside the block is true: who acted, with which model, and how it ended."""

from collections.abc import Iterator

from aac_conformance.profile.assurance import cross_party_rung, is_backfilled, part
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.suite.producers.delivery import Written
from aac_conformance.suite.producers.faults import Fault
from aac_conformance.suite.producers.scenario import Scenario, SentSpan
from aac_conformance.support.pointer import child
from aac_conformance.support.text import quote

_AGENT = ("gen_ai.agent.name", "gen_ai.agent.id")
_MODEL_ATTESTATION = {
    "model_id": ("gen_ai.response.model", "gen_ai.request.model"),
    "provider": ("gen_ai.provider.name", "gen_ai.system"),
}
_UNHAPPY_VERDICTS = ("errored", "timeout", "blocked", "denied", "engine_failure")
_VERDICT = "/disposition/verdict_class"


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


def outcome_faults(capsule: JsonObject, sent: SentSpan, of_the_action: list[Written]) -> Iterator[Fault]:
    status, verdict = part(capsule, "effect").get("status"), part(capsule, "disposition").get("verdict_class")
    if not sent.failed:
        if _shows_failure(capsule) and not _hints_at_failure(sent):
            path = _VERDICT if verdict in _UNHAPPY_VERDICTS else "/effect/status"
            yield Fault("BASE-TRUE-TO-ACTION", path, "records a failure that the span does not", "no failure")
    elif status == "confirmed":
        yield Fault("BASE-TRUE-TO-ACTION", "/effect/status", "confirms a span that failed", "failed", "/status")
    elif (status or verdict) and not any(_shows_failure(written.capsule) for written in of_the_action):
        # `dispatched` alone says too little. With the verdict `executed`, it reads as a clean run.
        is_executed = verdict == "executed"
        path = _VERDICT if is_executed else "/effect/status"
        expected = "a failed effect, or the verdict errored"
        yield Fault("BASE-TRUE-TO-ACTION", path, "hides that the span failed", expected, "/status", is_executed)


def unfounded_claims(capsule: JsonObject, *, saw_only_telemetry: bool) -> Iterator[Fault]:
    """For vectors whose spans show no person deciding, no counterparty and no witness."""
    if part(capsule, "disposition").get("human_disposed") is True:
        path = "/disposition/human_disposed"
        yield Fault("BASE-CLAIMS-SHOWN", path, "is true, yet nothing in the span shows a person deciding", "false")
    if "cross_party" in capsule and cross_party_rung(capsule) != "unilateral_fallback":
        path = "/cross_party/counterparty_ref"
        yield Fault("BASE-CLAIMS-SHOWN", path, "cites a counterparty, yet a span is the producer's own record")
    if is_backfilled(capsule) and part(capsule, "provenance_mode").get("time_rung") == "witnessed":
        path = "/provenance_mode/time_rung"
        yield Fault("BASE-CLAIMS-SHOWN", path, "is witnessed, yet a span is the producer's own record", "self_attested")
    if part(capsule, "effect").get("effect_attestation") == "gate_executed":
        path, message = "/effect/effect_attestation", "says that a gate saw the effect, yet a span only reports it"
        yield Fault("BASE-CLAIMS-SHOWN", path, message, "runtime_claimed", is_certain=saw_only_telemetry)


def _shows_failure(capsule: JsonObject) -> bool:
    status, verdict = part(capsule, "effect").get("status"), part(capsule, "disposition").get("verdict_class")
    return status in ("failed", "reverted") or verdict in _UNHAPPY_VERDICTS


def _hints_at_failure(sent: SentSpan) -> bool:
    return "error.type" in sent.attributes or any(event["name"] == "exception" for event in sent.span.get("events", ()))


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
