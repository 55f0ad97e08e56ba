"""The answers to a challenge, got by posting its spans to an endpoint and following the ledger."""

import re
import time
from uuid import uuid4

from aac_conformance.certify.adapters import PROTOCOL
from aac_conformance.certify.adapters.limits import USUAL_PARTIES
from aac_conformance.certify.adapters.protocol import Parties, Policy, Reply
from aac_conformance.certify.adapters.session import start_timeout
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.report.verdict import base_of
from aac_conformance.certify.run.challenge.files import pipeline_of, with_pipeline
from aac_conformance.certify.run.challenge.joining import JoinedLedger
from aac_conformance.certify.run.challenge.judging import ChallengeExaminer, LedgerJudge
from aac_conformance.certify.run.challenge.ledger_source import LedgerSource, output_of
from aac_conformance.certify.run.challenge.planning import OPENING, Question, lines_of, plan_questions
from aac_conformance.certify.run.loop import OneRoundSession
from aac_conformance.certify.suite.examine import Examiner
from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.streams import to_stderr
from aac_conformance.support.text import as_text, plural

_POLL_SECONDS = 0.02
_LAST_READS = 5  # A limit, since a pipeline that writes heartbeats never stops growing.
_CAPSULE_ID = re.compile(rb'"capsule_id"\s*:\s*"([0-9a-f]{64})"')


class PostedChallenge(OneRoundSession):
    """The transport `otlp`. It posts in three rounds: the opening spans, all the others, and the closing span."""

    driver = "otlp"

    def __init__(self, target: Target, timeout: float) -> None:
        # On demand, for start-up time: it loads protobuf.
        from aac_conformance.certify.adapters.otlp.endpoint import Endpoint

        super().__init__(target.base)
        settings = target.settings
        self.parties = Parties(
            operator=settings.get("operator", USUAL_PARTIES["operator"]),
            developer=settings.get("developer", USUAL_PARTIES["developer"]),
        )
        is_assessed = settings.get("policy") == "assessed" or "assessed_only" in target.repeated.get("feature", ())
        self._policy: Policy = "assessed" if is_assessed else "cautious"
        self._target, self._timeout, self._patience = target, timeout, start_timeout(timeout)
        self._endpoint = Endpoint(target.subject, target.repeated.get("header", ()), self._patience)
        source = LedgerSource.of(target, timeout)
        if not source:
            raise CannotRun("--otlp needs --ledger or --ledger-cmd")
        self._source = source
        self._earlier_ids: set[str] = set()
        self._longest_gap = 0.0  # Between two times at which the ledger grew while Capsules were awaited.

    def _greeting(self) -> Reply:
        assert self.parties
        name = self._endpoint.name
        self._earlier_ids = {found.decode() for text in self._source.follow() for found in _CAPSULE_ID.findall(text)}
        to_stderr(
            as_text([f"Posting test spans to {name}. Their Capsules stay in {self._source.name} as test records."])
        )
        hello = Reply(protocol=PROTOCOL, name=name, version="", ops=[])
        return with_pipeline(hello, pipeline_of(name, self.parties, self._policy))

    def examiner(self, vectors: list[Vector], seed: int) -> Examiner:
        # An endpoint may drop spans that it has seen in an earlier run, so the seed alone does not choose them.
        questions = plan_questions(vectors, self.implementation, self._policy, f"{seed} {uuid4()}")
        started, ledger = time.time(), JoinedLedger(questions, base_of(self.implementation))
        if questions:
            if "stop-cmd" in self._target.settings:
                self._post_and_stop(ledger)
            else:
                self._post_in_rounds(ledger, is_brief=len(vectors) == 1)
        ledger.earlier_ids = self._earlier_ids
        judge = LedgerJudge(ledger, self.implementation, started, is_stored=False)
        self._earlier_ids.update(str(written.capsule.get("capsule_id")) for written in ledger.capsules)
        return ChallengeExaminer(self.implementation, seed, lambda requests: [], judge)

    def _post_and_stop(self, ledger: JoinedLedger) -> None:
        self._post(ledger, ledger.questions)
        output_of("stop-cmd", self._target, self._patience)
        # The command may only have asked the pipeline to stop.
        self._await(ledger, ledger.questions)
        self._await_the_rest(ledger, self._timeout / 5)
        if not ledger.capsules:
            raise CannotRun(f"{self._source.name} gained no Capsule within {self._patience:g} s of --stop-cmd")

    def _post_in_rounds(self, ledger: JoinedLedger, *, is_brief: bool) -> None:
        """The first round finds a wrong set-up early. The last shows that the pipeline outlived the others."""
        *asked, closing = ledger.questions
        opening = [question for question in asked if question.trial == OPENING]
        self._post(ledger, opening)
        if rejection := ledger.rejections.get(opening[0]):
            raise CannotRun(f"the endpoint at {self._endpoint.name} does not take plain tool spans. {rejection}")
        if not self._await(ledger, opening[:1]):
            raise CannotRun(
                f"the endpoint at {self._endpoint.name} took plain tool spans, but their Capsules did not reach "
                f"{self._source.name} within {self._patience:g} s. If the pipeline is slower, raise --timeout; "
                "if it writes only at shutdown, give --stop-cmd"
            )
        self._post(ledger, asked[len(opening) :])
        self._await(ledger, asked)
        self._post(ledger, [closing])
        missing = ledger.owed(ledger.questions)
        if missing and not self._await(ledger, ledger.questions, until=missing - 1):
            raise CannotRun(
                f"the pipeline at {self._endpoint.name} stopped writing: a last, plain tool span got no Capsule within "
                f"{self._patience:g} s, and {plural(missing, 'Capsule')} never came. Silence is no answer, so nothing "
                "was judged; if the pipeline is only slow, raise --timeout"
            )
        self._await_the_rest(ledger, 0 if is_brief else self._timeout / 5)

    def _await_the_rest(self, ledger: JoinedLedger, least_seconds: float) -> None:
        """Waits for optional and duplicate Capsules, pausing a little longer than the longest gap seen so far."""
        pause = min(max(1.5 * self._longest_gap, least_seconds), self._patience)
        for _ in range(_LAST_READS):
            time.sleep(pause)
            if not self._read(ledger):
                break

    def _post(self, ledger: JoinedLedger, questions: list[Question]) -> None:
        for line in lines_of(questions):
            if rejection := self._endpoint.send(line.spans, as_old_sdk=line.as_old_sdk):
                ledger.rejections.update(dict.fromkeys(line.questions, rejection))

    def _await(self, ledger: JoinedLedger, questions: list[Question], until: int = 0) -> bool:
        """Waits until at most `until` Capsules are missing. Returns False if the ledger stops gaining them first."""
        missing, since = ledger.owed(questions), time.monotonic()
        while missing > until:
            began = time.monotonic()
            now_missing = ledger.owed(questions) if self._read(ledger) else missing
            if now_missing != missing:
                self._longest_gap = max(self._longest_gap, began - since)
                missing, since = now_missing, time.monotonic()
            elif began - since > self._patience:
                return False
            else:
                # Reading may be a query, so at most a third of the time goes to it.
                time.sleep(max(_POLL_SECONDS, 2 * (time.monotonic() - began)))
        return True

    def _read(self, ledger: JoinedLedger) -> bool:
        gained = self._source.gained()
        ledger.add(gained)
        return bool(gained)
