"""Finds the question of a challenge that each Capsule of the ledger answers, whatever their order."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.run.challenge.planning import TAG, Question, seconds_in
from aac_conformance.certify.suite.producers.delivery import Written, written_from
from aac_conformance.certify.suite.producers.matching import KnownIds
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.producers.times import seconds_of
from aac_conformance.profile.revisions import Base
from aac_conformance.profile.tiers import SPAN_ID, TRACE_ID


class JoinedLedger:
    def __init__(self, questions: list[Question], base: Base) -> None:
        self.questions, self._base = questions, base
        self.capsules: list[Written] = []  # In the order of the ledger.
        self.of_question: dict[Question, list[Written]] = defaultdict(list)
        self.question_of: dict[Written, Question] = {}
        self.earlier_ids: set[str] = set()  # Of Capsules that the ledger had before the challenge.
        self.rejections: dict[Question, str] = {}  # What an endpoint said of a question's spans.
        self._actions_sealed: dict[Question, set[object]] = defaultdict(set)
        self._joined_by_id = 0
        self._spans = {sent.action: sent for question in questions for sent in question.scenario.spans}
        self._known_ids = KnownIds(
            Scenario({"batches": [{"spans": [s.span for s in self._spans.values()]}]}, [], False)
        )
        self._by_key: dict[Hashable, Question | None] = {}
        for question in questions:
            actions = {sent.action for sent in question.scenario.spans}
            ids = {known for action in actions for known in action}
            self._index(question, [question.tag, *actions, *ids, *seconds_in(question.scenario)])

    def add(self, texts: Iterable[bytes]) -> None:
        for written in written_from([text.decode(errors="replace") for text in texts], Exchange({}, {}), self._base):
            self.capsules.append(written)
            if question := self._question_for(written):
                self._join(written, question)

    def finish(self) -> None:
        """Once the ledger is complete, joins each Capsule without a block by its neighbours or its action_id."""
        by_action_id = {str(written.capsule.get("action_id")): found for written, found in self.question_of.items()}
        for position, written in enumerate(self.capsules):
            if written in self.question_of or written.block is not None:
                continue
            neighbours = {self.question_of.get(other) for other in self.capsules[position - 1 : position + 2 : 2]}
            between = neighbours.pop() if written.is_boundary and len(neighbours) == 1 else None
            if question := between or by_action_id.get(str(written.capsule.get("action_id"))):
                self._join(written, question)
        positions = {written: position for position, written in enumerate(self.capsules)}
        for capsules in self.of_question.values():
            capsules.sort(key=positions.__getitem__)

    @property
    def unjoined(self) -> list[Written]:
        return [written for written in self.capsules if written not in self.question_of]

    def lacks(self, question: Question) -> int:
        """How many of the Capsules owed for this question are still missing."""
        return max(0, question.owed - len(self._actions_sealed[question]))

    def owed(self, questions: list[Question]) -> int:
        """How many Capsules these questions still lack, assuming that each anonymous Capsule answers one."""
        return max(0, sum(map(self.lacks, questions)) - len(self.anonymous()))

    def anonymous(self) -> list[Written]:
        """The Capsules that record some action, and may be for any span that lacks one.

        If this pipeline's ids show its spans, a Capsule with other ids is for none of them.
        """
        joins_by_id = self._joined_by_id * 2 > len(self.question_of) > 0
        return [
            written
            for written in self.unjoined
            if (not joins_by_id if written.block is not None else "effect" in written.capsule)
        ]

    def _index(self, question: Question, keys: Iterable[Hashable]) -> None:
        """Indexes a question by its keys. A key that two questions share is ambiguous, and maps to None."""
        for key in keys:
            self._by_key[key] = None if key in self._by_key else question

    def _question_for(self, written: Written) -> Question | None:
        trace_id, span_id = self._ids_in(written)
        if by_id := self._by_key.get((trace_id, span_id)) or self._by_key.get(span_id):
            self._joined_by_id += 1
            return by_id
        keys = (*TAG.findall(written.text), trace_id, seconds_of(written.capsule.get("timestamp")))
        return next(filter(None, map(self._by_key.get, keys)), None)

    def _ids_in(self, written: Written) -> tuple[str, str]:
        block = written.block or {}
        trace_id, span_id = (self._known_ids.id_for(block.get(member.name)) for member in (TRACE_ID, SPAN_ID))
        return trace_id or "", span_id or ""

    def _join(self, written: Written, question: Question) -> None:
        self.question_of[written] = question
        self.of_question[question].append(written)
        if written.block is None and "effect" not in written.capsule:
            return  # A record of the pipeline's own, such as a checkpoint.
        action, spans = self._ids_in(written), question.scenario.spans
        sent = self._spans.get(action) or (spans[0] if len(spans) == 1 else None)
        if sent is None or sent.is_owed:
            self._actions_sealed[question].add(sent.action if sent else str(written.capsule.get("action_id")))
