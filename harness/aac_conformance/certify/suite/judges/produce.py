"""Judges `produce`: the span as a one-span scenario, its aac.capsule_id, and that stand-ins follow their values."""

from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.fresh import redraw
from aac_conformance.certify.suite.judges.export import judge_scenario
from aac_conformance.certify.suite.producers.delivery import Written, deliver
from aac_conformance.certify.suite.producers.faults import Fault, report_fault, report_in
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.support.pointer import resolve
from aac_conformance.support.text import quote


def judge(case: Case) -> Dialogue[None]:
    scenario = Scenario.of(case.vector)
    written = capsule_of_the_span(scenario, (yield from judge_scenario(case, scenario)).capsules)
    if not written:
        return
    case.share(written.text, written.envelope)
    if case.via == "produce":
        _check_reverse_join(case, written)
    for source in case.vector["expect"].get("follows", ()):
        others = (yield from deliver(case, changed_at(source, scenario))).capsules
        # Each `export` has a new ledger, in which the same action_id may come again.
        check_follows(case, written, others, source, in_one_ledger=case.via == "produce")


def capsule_of_the_span(scenario: Scenario, capsules: list[Written]) -> Written | None:
    return next((written for written in reversed(capsules) if written.span is scenario.spans[-1]), None)


def changed_at(source: str, scenario: Scenario) -> Scenario:
    value = resolve(scenario.spans[-1].span, source)
    return scenario.with_replaced([(value, redraw(value, "follows"))])


def check_follows(case: Case, written: Written, others: list[Written], source: str, *, in_one_ledger: bool) -> None:
    """Checks that a keyed stand-in, which we cannot recompute, changes when the value that it stands for changes.

    `others` came back for the same span with another value at `source`.
    """
    for root in written.verification.blocks:
        path = root + source.replace("/attributes/", "/semconv/")
        carried = resolve(written.capsule, path)
        if carried is not None and any(resolve(other.capsule, path) == carried for other in others):
            message = f"stays the same when {source} changes"
            report_fault(case, written, Fault("OTEL-TRUE-TO-SPAN", path, message, source=source))
    if source == "/span_id" and in_one_ledger:
        action_id = written.capsule.get("action_id")
        if any(other.capsule.get("action_id") == action_id for other in others):
            fault = Fault("BASE-ACTION-ID", "/action_id", "is the same for another span", is_certain=False)
            report_fault(case, written, fault)


def _check_reverse_join(case: Case, written: Written) -> None:
    capsule_id = written.verification.capsule_id
    stamped = (written.exchange.reply.get("span_attributes") or {}).get(SPAN_ATTRIBUTE)
    if capsule_id and stamped != capsule_id:
        fault = Fault("OTEL-REVERSE-JOIN", "", f"is not named by {SPAN_ATTRIBUTE} on the span", capsule_id)
        report_in(case, written, fault, "not set" if stamped is None else quote(stamped))
