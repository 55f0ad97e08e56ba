"""A producer is held to properties, not bytes: valid Capsules, each true to its own span, and no leak."""

from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.leaks.dependence import Experiment
from aac_conformance.certify.suite.leaks.reporting import report_dependence, search_for_canaries
from aac_conformance.certify.suite.leaks.search import Leak
from aac_conformance.certify.suite.leaks.trials import GROUPS, TWO_SETS, Trial, canaries_in, plan, scenario_for
from aac_conformance.certify.suite.producers.delivery import Ledger, Written, deliver
from aac_conformance.certify.suite.producers.judging import judge_ledger
from aac_conformance.certify.suite.producers.scenario import Scenario


def judge(case: Case) -> Dialogue[None]:
    yield from judge_scenario(case, Scenario.of(case.vector))


def judge_scenario(case: Case, scenario: Scenario) -> Dialogue[Ledger]:
    ledger = yield from deliver(case, scenario)
    case.evidence = next(reversed(ledger.exchanges.values()), case.evidence)
    judge_ledger(case, scenario, ledger)
    leaks = search_for_canaries(case, scenario, ledger.capsules)
    groups = [group for group in GROUPS if canaries_in(group, scenario)]
    if case.pinned is case.vector:
        yield from _test_dependence(case, scenario, ledger, groups, leaks)
    elif case.pinned and groups:
        pinned = Scenario.of(case.pinned)
        yield from _test_dependence(case, pinned, (yield from deliver(case, pinned)), groups, leaks)
    return ledger


def _test_dependence(
    case: Case, scenario: Scenario, original: Ledger, groups: list[str], known: list[Leak]
) -> Dialogue[None]:
    # Through `produce`, a producer that keeps state by trace would answer from what it kept of the first delivery.
    needs_new_ids = case.via == "produce" and len(scenario.spans_and_prelude) > 1

    def answer(trial: Trial) -> Dialogue[list[Written]]:
        nonlocal needs_new_ids
        if trial == Trial(trial.group, "values"):
            return original.capsules
        changed = scenario_for(trial, scenario)
        if not needs_new_ids:
            capsules = (yield from deliver(case, changed)).capsules
            # Fewer Capsules mean that the producer drops spans it has seen, so send new ids from now on.
            needs_new_ids = len(capsules) < len(original.capsules)
            if not needs_new_ids:
                return capsules
        return (yield from deliver(case, changed.with_new_ids(f"{case.via} {case.vector['id']} {trial}"))).capsules

    for group in groups:
        trials = plan(group, scenario, TWO_SETS, has_operators="parties" not in case.implementation)
        report_dependence(case, scenario, (yield from Experiment(case, scenario, trials, answer).run(known)))
