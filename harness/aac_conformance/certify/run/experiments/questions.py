"""A failing request that can be varied and re-sent. The reference or the judges check each new answer."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, cast

from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.report.causes.groups import ACCEPTS, Failure
from aac_conformance.certify.report.records import Trial
from aac_conformance.certify.run.experiments.subject import Subject
from aac_conformance.certify.suite.records import Problem, Vector
from aac_conformance.support.pointer import Steps

Tree = Any  # A request, with the JSON text in it parsed.
Cure = Callable[[Tree], Tree]

_LONGEST_TRIAL = 2**16


class Answer(NamedTuple):
    is_right: bool
    exchange: Exchange
    shown: Sequence[Failure] = ()  # All that the judges found wrong with a producer's Capsules.

    def as_trials(self, caption: str, marked: Problem) -> list[Trial]:
        """This exchange as a trial for the report, highlighting the place of `marked`. Empty if it is too long."""
        request, reply = self.exchange.request, self.exchange.reply
        if len(str(request)) + len(str(reply)) > _LONGEST_TRIAL:
            return []
        return [
            Trial(
                caption=caption,
                request={**request, "id": 1},
                reply={**reply, "id": 1},
                path=marked["path"],
                source=marked["source"],
                expected=marked["expected"],
                is_right=self.is_right,
            )
        ]


class Condition(NamedTuple):
    """A property of an input that the failure depends on: without it, the subject answers correctly."""

    words: str  # A clause, to follow "when".
    cured: Tree  # The same input without it.
    cure: Cure | None = None  # Removes the property from any input.
    contrast: str = ""  # A clause for what is answered rightly.
    topics: tuple[str, ...] = ()  # The members and kinds of value that it is about.
    steps: Steps = ()
    is_enough: bool = False  # It explains the failure alone, so shrinking can stop.


class Question(ABC):
    failure: Failure

    def __init__(self, subject: Subject, failure: Failure, vector: Vector, passed: Sequence[Vector]) -> None:
        """`passed` are the vectors that the subject got right."""
        self.subject, self.failure, self.vector, self.passed = subject, failure, vector, passed
        self._answers: dict[str, Answer | None] = {}

    @abstractmethod
    def ask_as_it_was(self) -> Answer | None:
        """Re-sends the original request unchanged, without the requests that came before it."""

    @abstractmethod
    def _tree(self) -> Tree: ...

    @abstractmethod
    def _ask(self, tree: Tree) -> Answer | None: ...

    @abstractmethod
    def simplified(self) -> tuple[Tree, list[Condition]]:
        """Applies the simplifications specific to this op. Returns the simpler tree, and the conditions it found."""

    @abstractmethod
    def plain_trees(self, tree: Tree) -> Iterator[Tree]:
        """Inputs that the subject may well get right, the plainest first."""

    @abstractmethod
    def name_of(self, steps: Steps, tree: Tree) -> str: ...

    def other_values(self, steps: Steps) -> list[Any]:
        """Values that the subject got right at this place."""
        return []

    def same_member(self, steps: Steps, tree: Tree) -> list[Steps]:
        """The other places at which this member has this value."""
        return []

    def takes_any_text(self, steps: Steps) -> bool:
        return True

    @cached_property
    def tree(self) -> Tree:
        """The request as a tree that can be varied, or None if it cannot be parsed into one."""
        with suppress(ValueError, RecursionError):
            return self._tree()
        return None

    def ask(self, tree: Tree) -> Answer | None:
        """None if this input cannot show the failure, as when a change has made a valid Capsule invalid."""
        key = json.dumps(tree)
        if key not in self._answers:
            self._answers[key] = self._ask(tree)
        return self._answers[key]

    @property
    def was_answered(self) -> bool:
        return any(self._answers.values())

    def ask_a_new_process(self, tree: Tree) -> Answer | None:
        self.subject.restart()
        return self._ask(tree)

    def is_wrong(self, tree: Tree) -> bool:
        answer = self.ask(tree)
        return answer is not None and not answer.is_right

    def is_right(self, tree: Tree) -> bool:
        answer = self.ask(tree)
        return answer is not None and answer.is_right

    def is_cured_by(self, condition: Condition) -> bool:
        if condition.cure is None or json.dumps(cured := condition.cure(self.tree)) == json.dumps(self.tree):
            return False
        # Some faulty inputs, such as one that repeats a key, cannot be changed and stay as faulty.
        if self.failure.effect.kind == ACCEPTS and condition.is_enough:
            return not self.is_wrong(cured)
        return self.is_right(cured)

    def _try(self, tree: Tree, conditions: list[Condition], words: str, cure: Cure, contrast: str = "") -> Tree:
        """Keep the change if the answer stays wrong. If it becomes right, note the condition."""
        changed = cure(tree)
        if self.is_right(changed):
            conditions.append(Condition(words, changed, cure, contrast, (contrast or words,)))
        return cast(Tree, changed if self.is_wrong(changed) else tree)
