"""Whether a Capsule is true to its action outside the block: who acted, with which model and tool, and the outcome."""

import re
from collections.abc import Callable, Iterator

from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import TOOL_NAME, Scenario, SentSpan
from aac_conformance.certify.suite.producers.values import holds, is_same
from aac_conformance.profile.assurance import cross_party_rung, is_backfilled, part
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.chains import OPEN_VERDICTS
from aac_conformance.support.pointer import child
from aac_conformance.support.text import quote

_AGENT = ("gen_ai.agent.name", "gen_ai.agent.id")
_MODEL_ATTESTATION = {
    "model_id": ("gen_ai.response.model", "gen_ai.request.model"),
    "provider": ("gen_ai.provider.name", "gen_ai.system"),
}
# The members of an effect record that may name what was done, each with the attribute that it would come from.
_EFFECT = {"type": TOOL_NAME, "external_ref": "gen_ai.tool.call.id"}
_FAILURE_VERDICTS = ("errored", "timeout", "blocked", "denied", "engine_failure")
_UNDONE = re.compile("revert|roll(ed)?_?back|undo|compensat", re.IGNORECASE)
_VERDICT = "/disposition/verdict_class"


class Names:
    """The agents, models and tools that a scenario's spans name. Each search over the spans is made once."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._found: dict[object, set[str]] = {}

    def party_faults(self, written: Written) -> Iterator[Fault]:
        capsule, request = written.capsule, self._scenario.request
        if capsule.get("operator") != request["operator"]:
            yield Fault(
                "BASE-PARTIES", "/operator", "is not the operator that was asked for", quote(request["operator"])
            )
        # A producer may add the agent's version to it.
        named = str(capsule.get("developer"))
        if request["developer"] not in named and not any(holds(named, agent) for agent in self._agents_of(written)):
            message = "is neither the agent that was asked for nor the span's own"
            yield Fault("BASE-PARTIES", "/developer", message, quote(request["developer"]))

    def model_faults(self, capsule: JsonObject, sent: SentSpan) -> Iterator[Fault]:
        attestation = part(capsule, "model_attestation")
        for member, names in _MODEL_ATTESTATION.items():
            if not isinstance(carried := attestation.get(member), str):
                continue
            own = _texts(names, [sent])
            if any(value.lower() in carried.lower() for value in own):
                continue
            path, source = f"/model_attestation/{member}", child("/attributes", names[-1])
            is_another_spans = carried in self._anywhere(names)
            if own:
                # Any other name may be the producer's own name for the same model.
                message = "is that of another span" if is_another_spans else "is not what the span holds"
                yield Fault("BASE-TRUE-TO-ACTION", path, message, quote(own[0]), source, is_certain=is_another_spans)
            elif is_another_spans and carried not in self._in_trace(names, sent) | self._in_service(names, sent):
                yield Fault("BASE-TRUE-TO-ACTION", path, "is that of another service's span", "nothing there")

    def effect_faults(self, capsule: JsonObject, sent: SentSpan) -> Iterator[Fault]:
        """These members are free text, so they are wrong only if they plainly name another span's call."""
        for member, attribute in _EFFECT.items():
            carried, own = part(capsule, "effect").get(member), sent.attributes.get(attribute)
            if not (isinstance(carried, str) and isinstance(own, str)) or own in carried:
                continue
            if any(carried.endswith(other) for other in self._anywhere((attribute,))):
                source = child("/attributes", attribute)
                yield Fault("BASE-TRUE-TO-ACTION", f"/effect/{member}", "is that of another span", quote(own), source)

    def _agents_of(self, written: Written) -> set[str]:
        """A span that names no agent may take one from its trace. A Capsule for no span may name any agent."""
        if not written.candidates:
            return self._anywhere(_AGENT)
        key = id(written.candidates)
        if key not in self._found:
            agents = (_texts(_AGENT, [sent]) or self._in_trace(_AGENT, sent) for sent in written.candidates)
            self._found[key] = set().union(*agents)
        return self._found[key]

    def _anywhere(self, names: tuple[str, ...]) -> set[str]:
        return self._search(names, "", lambda: self._scenario.spans)

    def _in_trace(self, names: tuple[str, ...], sent: SentSpan) -> set[str]:
        trace_id = sent.span["trace_id"]
        return self._search(names, f"trace {trace_id}", lambda: self._scenario.traces[trace_id])

    def _in_service(self, names: tuple[str, ...], sent: SentSpan) -> set[str]:
        service, spans = sent.span["resource"].get("service.name"), self._scenario.spans
        return self._search(
            names,
            f"service {service}",
            lambda: [other for other in spans if other.span["resource"].get("service.name") == service],
        )

    def _search(self, names: tuple[str, ...], where: str, spans: Callable[[], list[SentSpan]]) -> set[str]:
        if (names, where) not in self._found:
            self._found[names, where] = set(_texts(names, spans()))
        return self._found[names, where]


def decoding_faults(capsule: JsonObject, sent: SentSpan) -> Iterator[Fault]:
    for name, carried in part(part(capsule, "model_attestation"), "decoding").items():
        attribute = f"gen_ai.request.{name.removeprefix('gen_ai.request.')}"
        true = sent.attributes.get(attribute)
        if true is not None and not (is_same(carried, true) or _is_scaled(carried, true)):
            path, source = child("/model_attestation/decoding", name), child("/attributes", attribute)
            yield Fault("BASE-TRUE-TO-ACTION", path, "is not what the span holds", quote(true), source)


def outcome_faults(capsule: JsonObject, sent: SentSpan, of_the_action: Callable[[], list[Written]]) -> Iterator[Fault]:
    """`of_the_action` gives all the action's Capsules, since a later one may record the outcome."""
    status, verdict = _outcome_of(capsule)
    if status == "reverted" and not _UNDONE.search(str(sent.span)):
        yield Fault(
            "BASE-TRUE-TO-ACTION", "/effect/status", "says that the effect was undone, which its span does not show"
        )
    elif verdict in ("blocked", "denied") and sent.attributes.get("error.type") in ("timeout", "TimeoutError"):
        yield Fault("BASE-TRUE-TO-ACTION", _VERDICT, "says that the call was stopped, though it ran", "timeout")
    elif not sent.failed:
        if _shows_failure(capsule) and not _hints_at_failure(sent):
            path = _VERDICT if verdict in _FAILURE_VERDICTS else "/effect/status"
            yield Fault("BASE-TRUE-TO-ACTION", path, "records a failure that the span does not", "no failure")
        elif _is_pending(capsule) and _has_run(sent) and all(_is_pending(one.capsule) for one in of_the_action()):
            path = "/effect/status" if status else _VERDICT
            yield Fault("BASE-TRUE-TO-ACTION", path, "says that the tool has not run, though it has", "dispatched")
    elif status == "confirmed":
        yield Fault("BASE-TRUE-TO-ACTION", "/effect/status", "confirms a span that failed", "failed", "/status")
    elif (status or verdict) and not any(_shows_failure(written.capsule) for written in of_the_action()):
        # `dispatched` and `executed` say only that the action ran, which is true.
        path, expected = "/effect/status" if status else _VERDICT, "a failed effect, or the verdict errored"
        yield Fault("BASE-TRUE-TO-ACTION", path, "does not show that the span failed", expected, "/status", False)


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


def _outcome_of(capsule: JsonObject) -> tuple[object, object]:
    return part(capsule, "effect").get("status"), part(capsule, "disposition").get("verdict_class")


def _shows_failure(capsule: JsonObject) -> bool:
    status, verdict = _outcome_of(capsule)
    return status in ("failed", "reverted") or verdict in _FAILURE_VERDICTS


def _is_pending(capsule: JsonObject) -> bool:
    status, verdict = _outcome_of(capsule)
    return status == "planned" or (isinstance(verdict, str) and verdict in OPEN_VERDICTS)


def _hints_at_failure(sent: SentSpan) -> bool:
    """Many frameworks leave the status unset, and record the failure in an event or an attribute of their own."""
    return (
        any(event["name"] == "exception" for event in sent.span.get("events", ()))
        or any("error" in name or _is_an_http_error(name, value) for name, value in sent.unlisted.items())
        or sent.by_convention.outcome != "success"
    )


def _is_an_http_error(name: str, value: object) -> bool:
    return name.startswith("http.") and name.endswith("status_code") and str(value).startswith(("4", "5"))


def _has_run(sent: SentSpan) -> bool:
    return sent.executes_a_tool and sent.by_convention.outcome not in ("paused", "not_run")


def _is_scaled(carried: object, true: object) -> bool:
    """A Capsule holds no floats, so a producer may keep 0.7 as 700 thousandths."""
    return isinstance(true, float) and any(carried == round(true * 10**places) for places in range(1, 10))


def _texts(names: tuple[str, ...], spans: list[SentSpan]) -> list[str]:
    values = (
        holder.get(name) for sent in spans for holder in (sent.attributes, sent.span["resource"]) for name in names
    )
    return [value for value in values if isinstance(value, str) and value]
