"""Bugs of state: the subject answers rightly in a new process, and wrongly after some earlier request."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, cast

from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.report.causes.groups import NO_ANSWER, NO_CAPSULE, Failure, Group, listed
from aac_conformance.certify.run.experiments.capsules import sealed
from aac_conformance.certify.run.experiments.questions import Answer, Question
from aac_conformance.certify.run.experiments.shrinking import fewest, threshold
from aac_conformance.certify.run.experiments.subject import OutOfBudget
from aac_conformance.certify.suite.fresh import redraw, substituted
from aac_conformance.support.pointer import leaves, steps_of
from aac_conformance.support.text import shorten

_ALONE = "but not when asked alone in a new process"
_SHORTEST_SHARED = 6
_MOST_VALUES = 60
_FEW = 8
# The members whose values can be changed without making a request invalid.
_CHANGEABLE = re.compile(r"(_id|_digest|/operator|/developer|/name)$|/(attributes|resource)/")


def state_group(question: Question, alone: Answer, failures: list[Failure]) -> Group:
    """Searches for the earlier request that causes the failure, refining the title until the budget runs out.

    `alone` is the right answer that a new process gave.
    """
    group = Group(f"{question.failure.effect.words} in the run, {_ALONE}", failures, question.failure)
    group.observations = ["Its answer depends on more than the request, so one vector run alone may pass."]
    with suppress(OutOfBudget):
        _Search(question, alone, group).run()
    return group


class _Search:
    def __init__(self, question: Question, alone: Answer, group: Group) -> None:
        self.question, self.alone, self.group = question, alone, group
        self.effect = question.failure.effect.words
        self.request = question.failure.result["request"].copy()
        self.request.pop("id", None)

    def run(self) -> None:
        needed = next((requests for requests in self._suspects() if requests and self._is_wrong_after(requests)), None)
        if needed is None:
            self.group.observations.append("The run's earlier requests, sent again, did not bring it back.")
            return
        self.group.title = f"{self.effect} after earlier requests, {_ALONE}"
        count = threshold(0, len(needed), lambda count: self._is_wrong_after(needed[:count]))
        if count > 1 and not self._is_wrong_after([needed[count - 1]]):
            self.group.title = f"{self.effect} after {count:,} earlier requests, but not after one fewer"
            return
        self._show_pair(needed[count - 1])
        if link := self._link_to(needed[count - 1]):
            self.group.title = f"{self.effect} after an earlier request that {link}, {_ALONE}"

    def _suspects(self) -> list[list[Request]]:
        """Lists of earlier requests to replay, from the shortest and likeliest up to the whole history."""
        history, op, vector = self.question.subject.history, self.request["op"], self.question.vector
        sent_at = [index for index, earlier in enumerate(history) if earlier == self.request]
        earlier = list(history[: sent_at[-1]] if sent_at else history)
        texts = [str(one) for one in earlier]
        likeness: dict[int, float] = defaultdict(float)
        for value in _texts_in(self.request):
            holders = [index for index, text in enumerate(texts) if value in text]
            for index in holders:
                likeness[index] += 1 / len(holders)
        likeliest = [earlier[index] for index in sorted(likeness, key=lambda index: (-likeness[index], -index))]
        own = [cast(Request, {"op": op, **vector["before"]})] if "before" in vector else []
        alike = [one for one in earlier if one["op"] == op]
        return [own, likeliest[:1], likeliest[:_FEW], alike[-_FEW:], alike[:_FEW], alike, earlier]

    def _is_wrong_after(self, requests: Sequence[Request]) -> bool:
        self.question.subject.restart(requests)
        answer = self.question.ask_as_it_was()
        return answer is not None and not answer.is_right

    def _show_pair(self, earlier: Request) -> None:
        [first] = self.question.subject.restart([earlier])
        wrong = self.question.ask_as_it_was()
        if wrong is None or wrong.is_right:
            return
        self.group.title = f"{self.effect} after one earlier request, {_ALONE}"
        problem = (wrong.shown[0] if wrong.shown else self.question.failure).problem
        said = self.group.observations
        if differing := _differing_members(earlier, self.request):
            said.append(f"The two requests differ in {listed(differing, 4)}.")
        # In place of a Capsule, `got` would quote the adapter's reason, which may hold a credential.
        if wrong.shown and self.question.failure.effect.kind not in (NO_ANSWER, NO_CAPSULE):
            said.append(f"In the second request, expected {problem['expected']}; got {problem['got']}.")
        elif not wrong.shown and {**first.reply, "id": 1} == {**wrong.exchange.reply, "id": 1}:
            said.append("The second gets exactly the reply that the first got.")
        self.group.trials = [
            *Answer(True, first).as_trials("First, a new process gets this request", problem),
            *wrong.as_trials("Then it gets this one", problem),
            *self.alone.as_trials("The second request alone, in a new process", problem),
        ]

    def _link_to(self, earlier: Request) -> str:
        """Which values the earlier request has to share with this one, for this one's answer to be wrong."""
        paths = _texts_in(self.request)
        shared = [value for value, path in paths.items() if _CHANGEABLE.search(path) and value in str(earlier)]
        shared = [value for value in shared if redraw(value, "state") != value][: 2 * _FEW]

        def is_wrong_sharing(kept: list[str]) -> bool:
            changed = substituted(earlier, [(old, redraw(old, "state")) for old in shared if old not in kept])
            if not any(paths[value].endswith("/capsule/capsule_id") for value in shared):
                changed = _sealed_like(earlier, changed)
            return self._is_wrong_after([changed])

        names = {value: _last_name(paths[value]) for value in fewest(shared, is_wrong_sharing)}
        its_own = {(_last_name(path), value) for value, path in _texts_in(earlier).items()}
        # The earlier request holds the value under another name, as a parent holds the id that its child cites. Report
        # only those values: the other shared members matter only because they make up that id.
        if cited := [f"`{name}`" for value, name in names.items() if (name, value) not in its_own]:
            return f"holds what this one has as {listed(cited, 3)}"
        same = ["`capsule_id`"] if "capsule_id" in names.values() else [f"`{name}`" for name in names.values()]
        differing = list(dict.fromkeys(_differing_members(earlier, self.request)))
        another = f" and another {differing[0]}" if len(differing) == 1 else ""
        return f"has the same {listed(same, 3)}{another}" if same else ""


def _sealed_like(original: Request, changed: Request) -> Request:
    with suppress(KeyError, ValueError, RecursionError):
        was, now = json.loads(original["capsule"]), json.loads(changed["capsule"])
        if sealed(was) == was:
            return {**changed, "capsule": json.dumps(sealed(now))}
    return changed


def _texts_in(request: Request) -> dict[str, str]:
    """Its longer strings, each with its path."""
    found = islice(_leaves_of(request).items(), _MOST_VALUES)
    return {value: path for path, value in found if isinstance(value, str) and len(value) >= _SHORTEST_SHARED}


def _differing_members(one: Request, other: Request) -> list[str]:
    own, its = ({(_last_name(path), str(value)) for path, value in _leaves_of(r).items()} for r in (one, other))
    return sorted(f"`{name}`" for name, _ in own ^ its)


def _leaves_of(request: Request) -> dict[str, Any]:
    """The request's leaf values by path, including those inside its embedded JSON texts."""
    found: dict[str, Any] = {}
    for name, member in request.items():
        parsed = member
        with suppress(ValueError, RecursionError):
            parsed = json.loads(member) if isinstance(member, str) else member
        with suppress(RecursionError):
            found.update(leaves({name: parsed}))
    return found


def _last_name(path: str) -> str:
    return shorten(next(step for step in reversed(steps_of(path)) if not step.isdigit()), 60)
