"""Whether a Capsule records how its action ended, and claims no more evidence than a span gives."""

from collections.abc import Iterator

from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import SentSpan
from aac_conformance.profile.assurance import cross_party_rung, is_backfilled, part
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.chains import OPEN_VERDICTS

_UNHAPPY_VERDICTS = ("errored", "timeout", "blocked", "denied", "engine_failure")
_VERDICT = "/disposition/verdict_class"


def outcome_faults(capsule: JsonObject, sent: SentSpan, of_the_action: list[Written]) -> Iterator[Fault]:
    status, verdict = part(capsule, "effect").get("status"), part(capsule, "disposition").get("verdict_class")
    if not sent.failed:
        if _shows_failure(capsule) and not _hints_at_failure(sent):
            path = _VERDICT if verdict in _UNHAPPY_VERDICTS else "/effect/status"
            yield Fault("BASE-TRUE-TO-ACTION", path, "records a failure that the span does not", "no failure")
        elif sent.executes_a_tool and all(_is_pending(written.capsule) for written in of_the_action):
            path = "/effect/status" if status else _VERDICT
            yield Fault("BASE-TRUE-TO-ACTION", path, "says that the tool has not run, though it has", "dispatched")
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


def _is_pending(capsule: JsonObject) -> bool:
    status, verdict = part(capsule, "effect").get("status"), part(capsule, "disposition").get("verdict_class")
    return status == "planned" or verdict in OPEN_VERDICTS
