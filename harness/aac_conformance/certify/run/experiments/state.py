"""Bugs of state: the subject answers rightly in a new process, and wrongly after some earlier request."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.report.causes.groups import Failure, Group, listed
from aac_conformance.certify.run.experiments.questions import Answer, Question
from aac_conformance.certify.run.experiments.shrinking import threshold
from aac_conformance.certify.run.experiments.subject import OutOfBudget
from aac_conformance.support.pointer import leaves, steps_of

_SHORTEST_SHARED = 6
_MOST_VALUES = 60
_FEW = 8
_RARE = 1 / 50  # A value that more earlier requests hold says nothing about which of them matters.


def state_group(question: Question, alone: Answer, failures: list[Failure]) -> Group:
    """`alone` is the right answer that a new process gave."""
    effect = question.failure.effect.words
    group = Group(f"{effect} in the run, but not when asked alone in a new process", failures, question.failure)
    group.observations = ["Its answer depends on something besides the request, such as what it was asked before."]
    with suppress(OutOfBudget):
        _find_earlier_requests(question, alone, group)
    return group


def _find_earlier_requests(question: Question, alone: Answer, group: Group) -> None:
    request: Any = {name: value for name, value in question.failure.result["request"].items() if name != "id"}
    history = question.subject.history
    sent_at = [index for index, earlier in enumerate(history) if earlier == request]
    earlier = list(history[: sent_at[-1]] if sent_at else history)

    def is_wrong_after(requests: Sequence[Request]) -> bool:
        question.subject.restart(requests)
        answer = question.ask_as_it_was()
        return answer is not None and not answer.is_right

    shared = _shared_values(request, earlier)
    likeliest = sorted(shared, key=lambda index: (-sum(shared[index].values()), -index))
    own = [{"op": request["op"], **question.vector["before"]}] if "before" in question.vector else []
    alike = [one for one in earlier if one["op"] == request["op"]]
    suspects: list[Any] = [own, *([earlier[index] for index in likeliest[:count]] for count in (1, _FEW))]
    suspects += [alike[-_FEW:], alike[:_FEW], alike, earlier]
    needed: list[Request] = next((requests for requests in suspects if requests and is_wrong_after(requests)), [])
    if not needed:
        group.observations.append("The run's earlier requests, sent again, did not bring the wrong answer back.")
        return
    effect = question.failure.effect.words
    group.title = f"{effect} after earlier requests, but not when asked alone in a new process"
    needed = needed[: threshold(0, len(needed), lambda count: is_wrong_after(needed[:count]))]
    if needed[1:] and not is_wrong_after(needed[-1:]):
        group.title = f"{effect} after {len(needed):,} earlier requests, but not after one fewer, nor when asked alone"
        return
    [first] = question.subject.restart(needed[-1:])
    wrong = question.ask_as_it_was()
    if wrong is None or wrong.is_right:
        return
    rarity = shared.get(earlier.index(needed[-1]), {}) if needed[-1] in earlier else {}
    names = [f"`{name}`" for name, rare in rarity.items() if rare == max(rarity.values()) and rare > _RARE]
    which = f"an earlier request that has the same {listed(names, 2)}" if names else "one earlier request"
    group.title = f"{effect} after {which}, but not when asked alone in a new process"
    group.observations = ["It keeps something from one request, and lets that decide its answer to a later one."]
    problem = (wrong.shown[0] if wrong.shown else question.failure).problem
    if wrong.shown:
        group.observations.append(f"In the second request, expected {problem['expected']}; got {problem['got']}.")
    group.trials = [
        *Answer(True, first).as_trials("First, a new process gets this request"),
        *wrong.as_trials("Then it gets this one", problem["path"], problem["source"]),
        *alone.as_trials("The second request alone, in a new process", problem["path"], problem["source"]),
    ]


def _shared_values(request: dict[str, Any], earlier: list[Request]) -> dict[int, dict[str, float]]:
    """For each earlier request, the members of this one whose values it holds too. A rarer value weighs more."""
    values: dict[str, str] = {}
    for name, member in request.items():
        with suppress(TypeError, ValueError, RecursionError):
            member = json.loads(member)
        with suppress(RecursionError):
            for path, value in leaves({name: member}):
                if isinstance(value, str) and len(value) >= _SHORTEST_SHARED and len(values) < _MOST_VALUES:
                    values.setdefault(value, next(step for step in reversed(steps_of(path)) if not step.isdigit()))
    texts = [str(one) for one in earlier]
    shared: dict[int, dict[str, float]] = {}
    for value, name in values.items():
        holders = [index for index, text in enumerate(texts) if value in text]
        for index in holders:
            shared.setdefault(index, {})[name] = 1 / len(holders)
    return shared
