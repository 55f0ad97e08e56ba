"""A single span is judged as a scenario. Some vectors also ask what the span was given, or what follows its values."""

from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.fresh import redraw
from aac_conformance.certify.suite.judges.export import judge_scenario, scenario_of
from aac_conformance.certify.suite.producers.delivery import Written, deliver, outlives_requests
from aac_conformance.certify.suite.producers.faults import Fault, report_fault, report_in
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.support.pointer import resolve
from aac_conformance.support.text import quote


def judge(case: Case) -> Dialogue[None]:
    scenario = scenario_of(case)
    ledger = yield from judge_scenario(case, scenario)
    written = next((written for written in reversed(ledger.capsules) if written.span is scenario.spans[-1]), None)
    if not written:
        return
    case.share(written.text, written.envelope)
    if case.via == "produce":
        _check_reverse_join(case, written)
    for source in case.vector["expect"].get("follows", ()):
        yield from _check_follows(case, scenario, written, source)


def _check_reverse_join(case: Case, written: Written) -> None:
    capsule_id = written.verification.capsule_id
    stamped = (written.exchange.reply.get("span_attributes") or {}).get(SPAN_ATTRIBUTE)
    if capsule_id and stamped != capsule_id:
        fault = Fault("OTEL-REVERSE-JOIN", "", f"is not named by {SPAN_ATTRIBUTE} on the span", capsule_id)
        report_in(case, written, fault, "not set" if stamped is None else quote(stamped))


def _check_follows(case: Case, scenario: Scenario, written: Written, source: str) -> Dialogue[None]:
    """A keyed stand-in cannot be recomputed. But one that stays the same for another value does not stand for it."""
    value = resolve(scenario.spans[-1].span, source)
    changed = scenario.with_replaced([(value, redraw(value, "follows"))])
    if case.implementation.get("driver") == "otlp":
        changed = changed.with_new_ids(source)
    others = (yield from deliver(case, changed)).capsules
    for root in written.verification.blocks:
        path = root + source.replace("/attributes/", "/semconv/")
        carried = resolve(written.capsule, path)
        if carried is not None and any(resolve(other.capsule, path) == carried for other in others):
            message = f"stays the same when {source} changes"
            report_fault(case, written, Fault("OTEL-TRUE-TO-SPAN", path, message, source=source))
    # A new pipeline has a new ledger, in which the same action_id may come again.
    if source == "/span_id" and outlives_requests(case):
        action_id = written.capsule.get("action_id")
        if any(other.capsule.get("action_id") == action_id for other in others):
            fault = Fault("BASE-ACTION-ID", "/action_id", "is the same for another span", is_certain=False)
            report_fault(case, written, fault)
