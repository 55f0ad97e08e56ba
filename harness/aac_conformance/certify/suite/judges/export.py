"""A producer is held to properties, not bytes: valid Capsules, each true to its own span, and no leak."""

from collections.abc import Container
from uuid import uuid4

from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.leaks.reporting import check_leaks
from aac_conformance.certify.suite.producers import epochs, history, imports, repeats
from aac_conformance.certify.suite.producers.capsule_checks import check_capsules
from aac_conformance.certify.suite.producers.delivery import Ledger, deliver
from aac_conformance.certify.suite.producers.faults import report_fault
from aac_conformance.certify.suite.producers.matching import match_capsules
from aac_conformance.certify.suite.producers.owed import check_owed
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.vectors import requirements_of
from aac_conformance.profile.requirements import requirements_for
from aac_conformance.profile.verifier import check_links


def judge(case: Case) -> Dialogue[None]:
    yield from judge_scenario(case, scenario_of(case))


def scenario_of(case: Case) -> Scenario:
    scenario = Scenario.of(case.vector)
    if case.implementation.get("driver") == "otlp":
        # An endpoint may drop spans that it has seen, in this run or in an earlier one.
        return scenario.with_new_ids(uuid4().hex)
    return scenario


def judge_scenario(case: Case, scenario: Scenario) -> Dialogue[Ledger]:
    ledger = yield from deliver(case, scenario)
    case.evidence = next(reversed(ledger.exchanges.values()), case.evidence)
    case.checked.update(name for name in requirements_of(case.vector) if _can_test(case, name))
    if case.via == "export":
        match_capsules(ledger.capsules, scenario)
    if len(ledger.capsules) > 1:
        check_links([written.verification for written in ledger.capsules], case.base)
    check_capsules(case, scenario, ledger.capsules)
    if ledger.capsules:
        _check_history(case, ledger)
    yield from check_leaks(case, scenario, ledger)
    if case.vector["expect"].get("sealed"):
        yield from check_owed(case, scenario, ledger)
    return ledger


def _can_test(case: Case, name: str) -> bool:
    requirement = requirements_for(case.base).get(name)
    return requirement is not None and requirement.needs in ("", case.via)


def _check_history(case: Case, ledger: Ledger) -> None:
    """Through produce we see replies, not the ledger, so these rules only warn."""
    capsules, sees_the_ledger = ledger.capsules, case.via == "export"
    earlier: Container[str] | None = capsules[0].exchange.history if sees_the_ledger else None
    faults = [*history.link_faults(capsules, earlier)]
    if len(capsules) > 1:
        faults += history.action_id_faults(capsules)
        faults += imports.position_faults(capsules)
        if sees_the_ledger:
            faults += imports.duplicate_faults(capsules)
            faults += repeats.repeat_faults(capsules)
    if "BASE-EPOCH-UNIQUE" in requirements_of(case.vector):
        faults += epochs.shared_epoch_faults(capsules)
        if sees_the_ledger:
            faults += epochs.boundary_faults(capsules)
            faults += epochs.reopened_epoch_faults(capsules)
    for written, fault in faults:
        report_fault(case, written, fault if sees_the_ledger else fault._replace(is_certain=False))
