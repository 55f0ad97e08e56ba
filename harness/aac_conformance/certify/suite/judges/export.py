"""A producer is held to properties, not bytes: valid Capsules, each true to its own span, and no leak."""

from uuid import uuid4

from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.leaks.reporting import check_leaks
from aac_conformance.certify.suite.producers.delivery import Ledger, deliver
from aac_conformance.certify.suite.producers.judging import judge_ledger
from aac_conformance.certify.suite.producers.scenario import Scenario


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
    judge_ledger(case, scenario, ledger)
    yield from check_leaks(case, scenario, ledger)
    return ledger
