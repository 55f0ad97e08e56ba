"""The spans of a challenge: each producer vector once, and the trials for dependence, all for one pipeline.

The pipeline answers with a single ledger, in any order. So each question has ids, times and a tag of its own, and a
Capsule that carries any one of the three can be joined to its question.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from random import Random
from typing import NamedTuple

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.adapters.protocol import Batch, Parties, Policy, Span
from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.judges.produce import changed_at
from aac_conformance.certify.suite.leaks import trials
from aac_conformance.certify.suite.leaks.trials import Trial
from aac_conformance.certify.suite.ops import features_for, ops_for, sendable_form, undeclared
from aac_conformance.certify.suite.producers.scenario import OPERATION, TOOL_NAME, Action, Scenario
from aac_conformance.certify.suite.producers.times import seconds_of
from aac_conformance.certify.suite.records import Vector

# The vector itself, and the controls: plain spans before and after all others, which show whether a ledger is whole.
MAIN, OPENING, CLOSING = Trial("vector", ""), Trial("opening", ""), Trial("closing", "")
FOLLOWS = "follows"
# No canary has these letters, so no part of a tag is ever taken for a leak.
_TAG_LETTERS, _TAG_LENGTH = "ilouy", 18
TAG = re.compile(f"aacx[{_TAG_LETTERS}]{{{_TAG_LENGTH}}}")

_PLAINEST_VECTOR = "producer/plain/tool-call-assessed"
_SPANS_PER_LINE = 64
_LARGEST_EXPERIMENT = 12  # In spans.
# Which set of values each trial gets. Seven sets, twice each, show a digest. A value as coarse as one bit takes many
# more trials, so only a span with several new canaries gets those.
_FEW_SETS = [*range(7)] * 2
_MANY_SETS = Random(0).sample([*range(1, 16)] * 4 + [0] * 3, 63)
_SEVERAL = 3
_LONGEST_SPAN_SECONDS = 120
_YEAR = 365 * 24 * 3600
_VERSION = "service.version"


@dataclass(frozen=True, eq=False)
class Question:
    vector: str
    trial: Trial
    scenario: Scenario
    tag: str

    @property
    def is_control(self) -> bool:
        return self.trial in (OPENING, CLOSING)

    @cached_property
    def owed(self) -> int:
        return len({sent.action for sent in self.scenario.spans if sent.is_owed})


class Line(NamedTuple):
    """One OTLP request."""

    spans: list[Span]
    questions: list[Question]

    @property
    def as_old_sdk(self) -> bool:
        """Whether to send the line without the flag bits that newer SDKs set.

        Control spans go without them, so a pipeline that refuses those bits is failed for that, and not taken for dead.
        """
        return self.questions[0].is_control


def plan_questions(
    vectors: list[Vector], implementation: Implementation, policy: Policy, seed: object
) -> list[Question]:
    """The questions in sending order. That is also the order of their times, except for vectors about time."""
    sendable = [
        form
        for vector in vectors
        if "export" in ops_for(vector) and not undeclared(["export"], features_for(vector), implementation)
        if (form := sendable_form(vector, implementation)[0])
    ]
    if not sendable:
        return []
    planner = _Planner(implementation["parties"], seed)
    ids = [vector["id"] for vector in sendable]
    home = _PLAINEST_VECTOR if _PLAINEST_VECTOR in ids else ids[0]
    experiments = list(_experiments(sendable, policy))
    # Those of one span come first, so that they can share lines.
    planner.random.shuffle(experiments)
    experiments.sort(key=lambda experiment: len(experiment[2].spans) > 1)
    # The number of opening spans depends on the seed, so that even a ledger that joins no span can be matched to its
    # challenge by its length.
    openings = range(planner.random.randint(1, _SPANS_PER_LINE))
    early = [planner.control(home, OPENING, policy) for _ in openings]
    early += [planner.next_trial(*experiment) for experiment in experiments]
    own = [question for vector in sendable for question in planner.own_questions(vector)]
    own.sort(key=lambda question: max(sent.span["end_time"] for sent in question.scenario.spans))
    planner.clock = datetime(2026, 1, 1) + timedelta(seconds=planner.random.randrange(_YEAR // 2))
    return [*early, *own, planner.control(home, CLOSING, policy)]


def lines_of(questions: list[Question]) -> Iterator[Line]:
    """Splits questions into OTLP requests. A vector keeps its batches; single-span trials share, to save requests."""
    shared = Line([], [])
    for question in questions:
        can_share = question.trial != MAIN and len(question.scenario.spans) == 1
        is_alike = can_share and all(other.is_control == question.is_control for other in shared.questions[:1])
        if shared.spans and not (is_alike and len(shared.spans) < _SPANS_PER_LINE):
            yield shared
            shared = Line([], [])
        if can_share:
            shared.spans.append(question.scenario.spans[0].span)
            shared.questions.append(question)
        else:
            yield from (
                Line(batch["spans"], [question]) for batch in question.scenario.request["batches"] if batch["spans"]
            )
    if shared.spans:
        yield shared


def seconds_in(scenario: Scenario) -> set[int]:
    """Each whole second that a Capsule may give as the time of one of its spans."""
    seconds: set[int] = set()
    for sent in scenario.spans:
        start, end = seconds_of(sent.span["start_time"]) or 0, seconds_of(sent.span["end_time"]) or 0
        seconds.update((start, end, end + 1), range(start, end) if end - start < _LONGEST_SPAN_SECONDS else ())
    return seconds


def _experiments(vectors: list[Vector], policy: Policy) -> Iterator[tuple[str, Trial, Scenario]]:
    """An experiment takes dozens of spans, so it is made only where a vector has something that no earlier one had."""
    scenarios = [(vector["id"], Scenario.of(vector)) for vector in vectors if "grow" not in vector]
    scenarios.sort(key=lambda pair: (len(pair[1].spans), pair[1].request["policy"] != policy, -len(pair[1].canaries)))
    covered: set[object] = set()
    for name, scenario in scenarios:
        is_single = len(scenario.spans) == 1
        for group in trials.GROUPS if len(scenario.spans) <= _LARGEST_EXPERIMENT else ():
            uncovered = _situations(group, scenario) - covered
            if not uncovered:
                continue
            covered |= uncovered
            sets = [0, *_MANY_SETS] if is_single and len(uncovered) >= _SEVERAL else _FEW_SETS
            for trial in trials.plan(group, scenario, sets, has_operators=False):
                if is_single or trial.change not in ("removed", "one", "one removed"):
                    yield name, trial, trials.scenario_for(trial, scenario)


def _situations(group: str, scenario: Scenario) -> set[object]:
    """Each canary's place, the form of its value, and what else a producer's treatment of it may turn on."""
    spans = tuple((sent.batch, sent.attributes.get(OPERATION), sent.failed) for sent in scenario.spans)
    is_alone = not any(map(scenario.content_around, scenario.canaries))
    return {
        (canary["source"], re.sub(r"\w+", "w", str(scenario.value_of(canary)))[:20], repr(spans), is_alone)
        for canary in trials.canaries_in(group, scenario)
    }


class _Planner:
    def __init__(self, parties: Parties, seed: object) -> None:
        self._parties, self._seed = parties, seed
        self.random = Random(f"challenge {seed}")
        # Fresh forms have times from 2006 on.
        self.clock = datetime(2001, 1, 1) + timedelta(seconds=self.random.randrange(4 * _YEAR))
        self._seconds: set[int] = set()
        self._actions: set[Action] = set()

    def control(self, home: str, trial: Trial, policy: Policy) -> Question:
        span = Span(
            name="execute_tool issue_refund",
            trace_id=f"{self.random.getrandbits(127) + 1:032x}",
            span_id=f"{self.random.getrandbits(63) + 1:016x}",
            parent_span_id=f"{self.random.getrandbits(63) + 1:016x}",
            trace_flags="01",
            start_time="2026-01-01T00:00:00Z",
            end_time="2026-01-01T00:00:01Z",
            attributes={OPERATION: "execute_tool", TOOL_NAME: "issue_refund", "gen_ai.agent.name": "warm-up"},
            resource={"service.name": "aac-conformance"},
        )
        scenario = Scenario({"batches": [{"spans": [span]}], "policy": policy}, [], is_single=True)
        return self._question(home, trial, self._at_the_next_time(scenario), tags_tools=True)

    def next_trial(self, vector: str, trial: Trial, scenario: Scenario) -> Question:
        """A trial with new ids and times.

        Tool names and a lone child span's trace id stay the same, so that a digest which covers them is still repeated
        from trial to trial.
        """
        renewed = scenario.with_new_ids(f"{self._seed} {vector} {trial}")
        if len(scenario.spans) == 1 and "parent_span_id" in scenario.spans[0].span and trial.change != "ids":
            one_trace = scenario.with_new_ids(f"{self._seed} {vector} {trial.group}").spans[0].span["trace_id"]
            renewed = renewed.with_replaced([(renewed.spans[0].span["trace_id"], one_trace)])
        return self._question(vector, trial, self._at_the_next_time(renewed), tags_tools=False)

    def own_questions(self, vector: Vector) -> Iterator[Question]:
        scenario = Scenario.of(freshen(vector, self.random.getrandbits(64)) or vector)
        # Some vectors pin their ids, and an endpoint may remember those from an earlier run.
        pinned = set(Scenario.of({**vector, "grow": {}}).ids())
        if not pinned.isdisjoint(scenario.traces):
            redrawn = scenario.with_new_ids(f"{self._seed} {vector['id']}")
            scenario = scenario.with_replaced(zip(scenario.traces, redrawn.traces, strict=False))
        yield self._question(vector["id"], MAIN, self._set_apart(scenario), tags_tools=True)
        for source in vector["expect"].get("follows", ()):
            changed = changed_at(source, scenario).with_new_ids(f"{self._seed} {source}")
            yield self._question(vector["id"], Trial(FOLLOWS, source), self._set_apart(changed), tags_tools=True)

    def _set_apart(self, scenario: Scenario) -> Scenario:
        """Shifts the scenario's times and redraws its ids if they collide with those of an earlier question."""
        while not self._seconds.isdisjoint(seconds := seconds_in(scenario)):
            scenario = _shifted(scenario, timedelta(minutes=self.random.randrange(60, 30 * 24 * 60)))
        self._seconds |= seconds
        if not self._actions.isdisjoint(sent.action for sent in scenario.spans):
            scenario = scenario.with_new_ids(str(self.random.random()))
        self._actions.update(sent.action for sent in scenario.spans)
        return scenario

    def _at_the_next_time(self, scenario: Scenario) -> Scenario:
        times = [datetime.fromisoformat(sent.span[name][:19]) for sent in scenario.spans for name in _TIMES]  # type: ignore[literal-required]
        shifted = _shifted(scenario, self.clock - min(times))
        self.clock += min(max(times) - min(times), timedelta(hours=1)) + timedelta(seconds=3)
        return shifted

    def _question(self, vector: str, trial: Trial, scenario: Scenario, *, tags_tools: bool) -> Question:
        tag = "aacx" + "".join(self.random.choices(_TAG_LETTERS, k=_TAG_LENGTH))
        tagged = _with_spans(scenario, lambda span: _tagged(span, tag, tags_tools=tags_tools))
        return Question(vector, trial, replace(tagged, request={**tagged.request, **self._parties}), tag)


_TIMES = ("start_time", "end_time")


def _tagged(span: Span, tag: str, *, tags_tools: bool) -> Span:
    """Adds the tag to the service version and the tool name, unless they are odd values that the vector is testing."""
    tagged, resource, tool = span.copy(), span["resource"], span["attributes"].get(TOOL_NAME)
    version = resource.get(_VERSION, "1.0.0")
    if "service.name" in resource and isinstance(version, str) and re.fullmatch(r"\d+\.\d+\.\d+", version):
        tagged["resource"] = {**resource, _VERSION: f"{version}+{tag}"}
    if tags_tools and isinstance(tool, str) and re.fullmatch(r"[a-z]+(_[a-z]+){1,4}", tool):
        tagged["attributes"] = {**span["attributes"], TOOL_NAME: f"{tool}_{tag}"}
        tagged["name"] = span["name"].replace(tool, f"{tool}_{tag}")
    return tagged


def _shifted(scenario: Scenario, shift: timedelta) -> Scenario:
    def moved(time: str) -> str:
        return (datetime.fromisoformat(time[:19]) + shift).isoformat() + time[19:]

    return _with_spans(
        scenario, lambda span: {**span, "start_time": moved(span["start_time"]), "end_time": moved(span["end_time"])}
    )


def _with_spans(scenario: Scenario, change: Callable[[Span], Span]) -> Scenario:
    batches = [Batch(spans=list(map(change, batch["spans"]))) for batch in scenario.request["batches"]]
    return replace(scenario, request={**scenario.request, "batches": batches})
