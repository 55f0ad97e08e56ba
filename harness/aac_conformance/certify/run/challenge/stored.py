"""The answers to a challenge, from the files that a team sent back."""

import json
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from aac_conformance.certify.adapters import PROTOCOL
from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.protocol import Parties, Reply, Request
from aac_conformance.certify.adapters.replies import AdapterFault, ErrorReply, decode_reply
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.report.verdict import base_of
from aac_conformance.certify.run.challenge.files import ASKED_OPS, key_of, pipeline_of, read_challenge, with_pipeline
from aac_conformance.certify.run.challenge.joining import JoinedLedger
from aac_conformance.certify.run.challenge.judging import ChallengeExaminer, LedgerJudge
from aac_conformance.certify.run.challenge.ledger_source import LedgerSource
from aac_conformance.certify.run.challenge.planning import TAG
from aac_conformance.certify.run.loop import OneRoundSession
from aac_conformance.certify.suite.examine import Examiner
from aac_conformance.certify.suite.producers.scenario import OPERATION
from aac_conformance.certify.suite.producers.times import seconds_of
from aac_conformance.certify.suite.records import Vector
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_bytes
from aac_conformance.support.streams import to_stderr
from aac_conformance.support.text import as_text, plural

_CLOCK_SKEW_SECONDS = 3600
# Vectors about time have the same times in every challenge, so a few Capsules of any answer join.
_LEAST_SHARE_JOINED = 0.05


class StoredAnswers(OneRoundSession):
    """The transport `challenge`."""

    driver = "challenge"

    def __init__(self, target: Target, timeout: float) -> None:
        self._folder = Path(target.folder or "", target.subject)
        self._challenge = read_challenge(self._folder)
        header = self._challenge.header
        if target.base and header.get("base", target.base) != target.base:
            raise CannotRun(
                f"the challenge is for base {header['base']}, so it cannot be judged with --base {target.base}"
            )
        super().__init__(header.get("base") or target.base)
        self.seed = header["seed"]
        self.parties = Parties(operator=header["operator"], developer=header["developer"])
        self._source = LedgerSource.of(target, timeout)
        self._replies = Path(target.folder or "", target.settings["replies"]) if "replies" in target.settings else None
        if self._source and header["policy"] == "cautious" and "assessed_only" in target.repeated.get("feature", ()):
            raise CannotRun("this challenge is for the policy cautious; write one with `challenge --policy assessed`")
        if not (self._source or self._replies):
            raise CannotRun("--challenge needs its answers: --ledger, --ledger-cmd or --replies")

    def _greeting(self) -> Reply:
        hello = Reply(protocol=PROTOCOL, name=self._folder.resolve().name, version="", ops=[])
        if self._replies:
            greeting = self._reply_to({"id": self._challenge.header["hello_id"], "op": "hello"})
            if greeting.fault:
                raise CannotRun(f"{self._replies} does not answer hello: {greeting.fault}")
            hello = {**greeting.reply, "ops": [op for op in greeting.reply["ops"] if op in ASKED_OPS]}
            last = max(number for number in self._lines_by_id if number <= max(self._challenge.last_ids.values()))
            if any(self._challenge.last_ids.get(op, 0) > last for op in hello["ops"]):
                raise CannotRun(
                    f"{self._replies} was cut short, or the adapter stopped: no request after id {last} has a reply"
                )
        if self._source:
            assert self.parties
            hello = with_pipeline(hello, pipeline_of("", self.parties, self._challenge.header["policy"]))
        return hello

    def examiner(self, vectors: list[Vector], seed: int) -> Examiner:
        judge = None
        if self._source:
            ledger = JoinedLedger(self._challenge.questions, base_of(self.implementation))
            ledger.add(self._source.whole())
            self._check_that_it_answers(ledger)
            judge = LedgerJudge(ledger, self.implementation, self._challenge.header["issued"], is_stored=True)
            if judge.cut:
                to_stderr(as_text([f"aac-conformance: {judge.cut}"]))
        return ChallengeExaminer(self.implementation, seed, self._replies_to, judge)

    def _check_that_it_answers(self, ledger: JoinedLedger) -> None:
        assert self._source
        if not ledger.capsules:
            raise CannotRun(f"{self._source.name} is empty: it has no Capsule, so it answers nothing")
        if len(ledger.question_of) >= _LEAST_SHARE_JOINED * len(ledger.capsules):
            return
        none_joins = f"its {plural(len(ledger.capsules), 'Capsule')} do not join this one's spans"
        earliest = self._challenge.header["issued"] - _CLOCK_SKEW_SECONDS
        anonymous, spans = (
            ledger.anonymous(),
            [sent for question in ledger.questions for sent in question.scenario.spans],
        )
        # One early time may be a stopped clock. Many are the times of other spans.
        early = {time for one in anonymous if (time := seconds_of(one.capsule.get("timestamp")) or 0) < earliest}
        if len(early) > 1 or any(TAG.search(one.text) for one in anonymous):
            raise CannotRun(f"{self._source.name} answers another challenge: {none_joins}")
        # Only its length can tie such a ledger to the challenge.
        selections = (
            [sent for sent in spans if sent.is_owed],
            [sent for sent in spans if sent.executes_a_tool],
            [sent for sent in spans if OPERATION in sent.attributes],
            spans,
        )
        lengths = {length for chosen in selections for length in (len(chosen), len({sent.action for sent in chosen}))}
        if len(anonymous) not in lengths:
            raise CannotRun(
                f"{self._source.name} answers another challenge, or was cut short: {none_joins}, and are not as many "
                "as its tool spans or as all its spans. If they carry neither the span's ids, its time nor its tool's "
                "name, test the pipeline with --otlp, --exporter or an adapter"
            )

    def _replies_to(self, requests: list[Request]) -> list[Exchange]:
        first_id = self._challenge.first_ids.get(key_of(requests))
        if first_id is None:
            return [Exchange(request, {}, was_not_asked=True) for request in requests]
        return [self._reply_to({"id": first_id + offset, **request}) for offset, request in enumerate(requests)]

    def _reply_to(self, request: Request) -> Exchange:
        lines = self._lines_by_id.get(request["id"], [])
        if len(lines) > 1:
            return Exchange(request, {}, fault=f"{len(lines)} replies have this request's id")
        if not lines:
            return Exchange(request, {}, fault="no reply has this request's id")
        try:
            return Exchange(request, decode_reply(lines[0], request))
        except (AdapterFault, ErrorReply) as fault:
            return Exchange(request, {}, fault=str(fault))

    @cached_property
    def _lines_by_id(self) -> dict[int, list[bytes]]:
        """The reply lines by id. Other lines are ignored, since an adapter may print anything for an undeclared op."""
        assert self._replies
        content, found = read_bytes(self._replies), defaultdict(list)
        for line in content.splitlines():
            with suppress(ValueError, RecursionError):
                if isinstance(reply := json.loads(line), dict) and type(reply.get("id")) is int:
                    found[reply["id"]].append(line)
        if not content.strip():
            raise CannotRun(f"{self._replies} is empty, so it answers nothing")
        if not found:
            raise CannotRun(f"{self._replies} has no reply: no line of it is a JSON object in UTF-8 with an id")
        ids = range(self._challenge.header["hello_id"], max(self._challenge.last_ids.values()) + 1)
        if not any(number in ids for number in found):
            raise CannotRun(f"{self._replies} answers another challenge: no reply has the id of a request of this one")
        return found
