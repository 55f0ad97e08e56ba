"""Turns a challenge's answers into results, by feeding the stored answers to the same judges as a live run."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property

from aac_conformance.certify.adapters.exchange import Exchange, Implementation
from aac_conformance.certify.adapters.protocol import Op, Reply, Request
from aac_conformance.certify.run.challenge.joining import JoinedLedger
from aac_conformance.certify.run.challenge.planning import CLOSING, FOLLOWS, MAIN, OPENING, Question
from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.examine import Examiner, add_no_answer
from aac_conformance.certify.suite.judges.produce import capsule_of_the_span, check_follows
from aac_conformance.certify.suite.leaks.dependence import Experiment
from aac_conformance.certify.suite.leaks.reporting import leaks_in, report_dependence, report_leak, sought
from aac_conformance.certify.suite.leaks.search import Leak, Sought
from aac_conformance.certify.suite.leaks.trials import EXCUSING, GROUPS, Trial
from aac_conformance.certify.suite.producers.delivery import Ledger, Written
from aac_conformance.certify.suite.producers.faults import Fault, report_fault
from aac_conformance.certify.suite.producers.judging import judge_ledger
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.records import Canary, Form, Vector
from aac_conformance.privacy.digests import digests
from aac_conformance.profile.tiers import TRACE_FLAGS
from aac_conformance.support.text import plural

ONE_ROUND = (
    "one round through one pipeline cannot show a fault at a restart, or a keyed digest of a private value that also "
    "covers the span's id or outlives its trace"
)
ONLY_COUNTED = "Capsules that join no span were only counted, checked for form and searched for canaries"

# Among thousands of canaries and Capsules, a few characters can match by chance. So part of a canary in the Capsule of
# another span counts only if this many canaries turn up in the same place.
_LEAST_PARTIAL_MATCHES = 5

Replies = Callable[[list[Request]], list[Exchange]]


class ChallengeExaminer(Examiner):
    def __init__(
        self, implementation: Implementation, seed: int, replies: Replies, ledger: "LedgerJudge | None"
    ) -> None:
        super().__init__(implementation, seed)
        self._replies, self._ledger = replies, ledger

    def _cases(self, vector: Vector, ops: list[Op]) -> Dialogue[list[tuple[Form, Case]]]:
        if self._ledger and ops == ["export"]:
            return [("fresh", case) for case in (yield from self._ledger.cases_of(vector))]
        dialogue = super()._cases(vector, ops)
        try:
            requests = next(dialogue)
            while True:
                requests = dialogue.send(self._replies(requests))
        except StopIteration as ended:
            cases: list[tuple[Form, Case]] = ended.value
            return cases


class LedgerJudge:
    def __init__(
        self, ledger: JoinedLedger, implementation: Implementation, sent_at: float, *, is_stored: bool
    ) -> None:
        """Only a stored ledger is checked for truncation, since we read a live one as it grew."""
        ledger.finish()
        self._ledger, self._implementation, self._sent_at = ledger, implementation, sent_at
        self._history = ledger.earlier_ids | {str(written.capsule.get("capsule_id")) for written in ledger.capsules}
        self._by_vector: dict[str, list[Question]] = defaultdict(list)
        for question in ledger.questions:
            self._by_vector[question.vector].append(question)
        anonymous = len(ledger.anonymous())
        self._only_counts = 0 < sum(map(ledger.lacks, ledger.questions)) <= anonymous
        self.cut = self._cut() if is_stored and not self._only_counts else ""
        # The Python SDK sends 00 for a sampled span, so a pipeline may take every span that reaches it for sampled.
        self._reads_00_as_01 = all((written.block or {}).get(TRACE_FLAGS.name) != "00" for written in ledger.capsules)
        self._exchanges = {question: self._exchange_of(question) for question in ledger.questions}
        # This sets `exchange` on the Capsules that join no question, so that a problem in one has evidence to show.
        self._exchange(Request(), ledger.unjoined, "")

    def cases_of(self, vector: Vector) -> Dialogue[list[Case]]:
        """One case for each of the vector's questions, starting with the vector itself and then its trials."""
        questions = sorted(self._by_vector[vector["id"]], key=lambda question: question.trial != MAIN)
        if not questions:
            unasked = Case(vector, self._implementation, "export")
            unasked.evidence = Exchange({}, {}, was_not_asked=True)
            return [unasked]
        cases = [case for question in questions for case in self._judge(vector, question)]
        self._judge_the_span(cases[0], questions)
        for group in GROUPS:
            trials = {question.trial: question for question in questions if question.trial.group == group}
            # Without these trials, a lawful digest of a whole span would be taken for a leak.
            excusing = [question for trial, question in trials.items() if trial.change in EXCUSING]
            if trials and not any(map(self._ledger.lacks, excusing)):
                cases.append((yield from self._test_dependence(vector, trials)))
        if any(question.trial == CLOSING for question in questions):
            cases[0].caveats.add(ONE_ROUND)
            cases += [self._judge_unjoined(vector, questions[0].scenario)] if self._ledger.unjoined else []
        return cases

    def _judge(self, vector: Vector, question: Question) -> list[Case]:
        """Judges the question like a reply to `export`.

        Missing Capsules are excused if the ledger was cut short, or if enough Capsules that join no span could stand
        for them.
        """
        exchange, capsules = self._exchanges[question], self._ledger.of_question[question]
        is_excused = self._ledger.lacks(question) and (self._only_counts or self.cut)
        owing_nothing: Vector = {**vector, "expect": {**vector["expect"], "sealed": False}}
        case = Case(owing_nothing if is_excused else vector, self._implementation, "export")
        case.evidence, scenario = exchange, self._scenario_of(question)
        judge_ledger(case, scenario, Ledger(capsules, dict.fromkeys(scenario.spans, exchange)), sent_at=self._sent_at)
        for written, leak, is_own in self._leaks[question]:
            # A leak into another question's Capsule depends on the order of the questions, and so on the seed.
            with case.finding(by_chance=not is_own):
                report_leak(case, scenario, written, leak)
        if not is_excused:
            return [case]
        case.checked.clear()
        if self._only_counts:
            case.caveats.add(ONLY_COUNTED)
            return [case]
        unanswered = Case(vector, self._implementation, "export")
        add_no_answer(unanswered, exchange._replace(fault=self.cut))
        return [case, unanswered]

    def _judge_the_span(self, case: Case, questions: list[Question]) -> None:
        """The extra checks that the judge of `produce` makes on a vector of one span."""
        capsules = self._ledger.of_question[questions[0]]
        if case.vector["op"] == "produce" and (
            written := capsule_of_the_span(self._scenario_of(questions[0]), capsules)
        ):
            case.share(written.text, written.envelope)
            for question in questions:
                if question.trial.group == FOLLOWS:
                    others = self._ledger.of_question[question]
                    check_follows(case, written, others, question.trial.change, in_one_ledger=True)

    def _test_dependence(self, vector: Vector, questions: dict[Trial, Question]) -> Dialogue[Case]:
        def answer(trial: Trial) -> Dialogue[list[Written]]:
            yield from ()
            return self._ledger.of_question[questions[trial]]

        trials = sorted(questions, key=lambda trial: (trial.position, trial.argument))
        scenario = questions[Trial(trials[0].group, "values")].scenario
        case = Case(vector, self._implementation, "export")
        known = [leak for question in questions.values() for _, leak, _ in self._leaks[question]]
        report_dependence(case, scenario, (yield from Experiment(case, scenario, trials, answer).run(known)))
        return case

    def _judge_unjoined(self, vector: Vector, like: Scenario) -> Case:
        case = Case(vector, self._implementation, "export")
        no_spans = Scenario({**like.request, "batches": []}, [], is_single=False)
        judge_ledger(case, no_spans, Ledger(self._ledger.unjoined, {}), sent_at=self._sent_at)
        if self._only_counts:
            self._count_action_ids(case)
        if any(written.block is not None for written in self._ledger.unjoined):
            case.caveats.add(ONLY_COUNTED)
        return case

    def _count_action_ids(self, case: Case) -> None:
        """Capsules that join no span still need as many action ids as there were tool calls."""
        anonymous = self._ledger.anonymous()
        unanswered = [question for question in self._ledger.questions if not self._ledger.of_question[question]]
        calls = {sent.call[1] for question in unanswered for sent in question.scenario.spans if sent.is_owed}
        if len({str(written.capsule.get("action_id")) for written in anonymous}) < len(calls):
            fault = Fault(
                "BASE-ACTION-ID", "/action_id", f"is shared between some of {plural(len(calls), 'tool call')}"
            )
            report_fault(case, anonymous[-1], fault)

    def _scenario_of(self, question: Question) -> Scenario:
        scenario = question.scenario
        if self._reads_00_as_01:
            for sent in scenario.spans:
                if sent.span["trace_flags"] == "00":
                    sent.span["trace_flags"] = "01"
        return scenario

    def _exchange_of(self, question: Question) -> Exchange:
        detail = self._ledger.rejections.get(question, "")
        return self._exchange(question.scenario.request, self._ledger.of_question[question], detail)

    def _exchange(self, request: Request, capsules: list[Written], detail: str) -> Exchange:
        reply = Reply(capsules=[written.text for written in capsules])
        if detail:
            reply["detail"] = detail
        exchange = Exchange({"op": "export", **request}, reply, history=self._history)
        for written in capsules:
            written.exchange = exchange
        return exchange

    def _cut(self) -> str:
        ledger = self._ledger
        lacking = {question.trial for question in ledger.questions if ledger.lacks(question)}
        count = f"{sum(map(ledger.lacks, ledger.questions)):,} owed Capsules are missing"
        if CLOSING in lacking or (lacking and not ledger.capsules[-1].capsule):
            return f"the ledger was cut short, or the pipeline stopped writing: {count}, the last span's among them"
        if ledger.lacks(ledger.questions[0]) and ledger.questions[0].trial == OPENING:
            return f"the start of the ledger was cut off: {count}, the first span's among them"
        return ""

    @cached_property
    def _leaks(self) -> dict[Question, list[tuple[Written, Leak, bool]]]:
        """Every Capsule is searched for every canary. Each leak goes to a question that has the canary.

        That is the Capsule's own question if it can be, and the last member says whether it is.
        """
        holders: dict[tuple[str, str], dict[Question, Canary]] = defaultdict(dict)
        for question in self._ledger.questions:
            for canary in question.scenario.canaries:
                holders[canary["kind"], canary["mark"]][question] = canary
        groups = list(holders.values())
        wanted: list[Sought] = [
            sought(canary, first.scenario) for group in groups for first, canary in [*group.items()][:1]
        ]
        ids = (known for question in self._ledger.questions for known in question.scenario.ids())
        found = defaultdict(list)
        foreign = []
        for written, number, leak in leaks_in(self._ledger.capsules, wanted, ids):
            own = self._ledger.question_of.get(written)
            if own in groups[number]:
                found[own].append((written, leak._replace(source=groups[number][own]["source"]), True))
            else:
                foreign.append((written, number, leak))
        places = Counter(place for _, place in {(number, (leak.path, leak.form)) for _, number, leak in foreign})
        for written, number, leak in foreign:
            if places[leak.path, leak.form] >= _LEAST_PARTIAL_MATCHES or _is_whole(leak, wanted[number], written):
                whose = "for another span" if written in self._ledger.question_of else "that joins no span"
                reworded = leak._replace(form=f"{leak.form}, in a Capsule {whose}")
                found[next(iter(groups[number]))].append((written, reworded, False))
        return found


def _is_whole(leak: Leak, canary: Sought, written: Written) -> bool:
    if "digest" not in leak.form:
        return leak.form.startswith("in clear")
    text = written.text.lower()
    return any(digest[:16] in text for value in {canary.mark, str(canary.value)} for digest in digests(value))
