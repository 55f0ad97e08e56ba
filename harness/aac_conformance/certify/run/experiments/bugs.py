"""Chooses which experiments to run, and groups a run's failures into bugs by their outcome."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from itertools import chain, product, zip_longest
from operator import add
from warnings import warn

from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.adapters.session import Session
from aac_conformance.certify.report.causes.groups import (
    ACCEPTS,
    NO_ANSWER,
    NO_CAPSULE,
    REFUSES,
    Failure,
    Group,
    connected,
    failures_in,
    general_rule,
    split_by,
    typical,
    vectors_of,
    without,
)
from aac_conformance.certify.report.causes.leaks import leak_groups
from aac_conformance.certify.report.causes.stored import as_causes
from aac_conformance.certify.report.causes.wrong_ids import by_mistake
from aac_conformance.certify.report.formatting import size_of
from aac_conformance.certify.report.records import Cause
from aac_conformance.certify.run.experiments.breaches import breach_of
from aac_conformance.certify.run.experiments.capsules import CapsuleQuestion
from aac_conformance.certify.run.experiments.questions import Answer, Question
from aac_conformance.certify.run.experiments.spans import SpanQuestion
from aac_conformance.certify.run.experiments.state import state_group
from aac_conformance.certify.run.experiments.subject import OutOfBudget, Subject
from aac_conformance.certify.run.experiments.symptoms import Symptom, group_of
from aac_conformance.certify.run.experiments.triggers import Trigger, isolate
from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.records import Result, Vector

# Limits for each effect: how many failures are tested against the triggers found so far, and how many are shrunk to
# find a new trigger.
_SAMPLE = 40
_SAMPLE_OF_SPANS = 10
_ISOLATIONS = 5
# One bug often has many unrelated triggers, as when a whole group of checks is missing.
_MOST_BUGS_OF_ONE_EFFECT = 3
# A request whose error starts with one of these is not repeated: it was never sent, or it would time out again.
_NOT_TO_REPEAT = ("not sent", "after a restart", "no reply line came", "the command did not end")


def find_causes(
    session: Session, history: Sequence[Request], results: list[Result], vectors: list[Vector], seed: int
) -> list[Cause]:
    investigation = _Investigation(Subject(session, history), results, vectors, seed)
    return as_causes(investigation.groups(), session.implementation)


class _Investigation:
    def __init__(self, subject: Subject, results: list[Result], vectors: list[Vector], seed: int) -> None:
        self._subject, self._seed = subject, seed
        self._vectors = {vector["id"]: vector for vector in vectors}
        self._passed = [self._vectors[result["vector"]] for result in results if result["outcome"] == "pass"]
        self._failures = failures_in(results)
        self._questions: dict[int, Question] = {}
        self._triggers: list[Trigger] = []
        self._trigger_of: dict[int, Trigger | None] = {}  # By the id of each problem that was tried.

    def groups(self) -> list[Group]:
        groups = leak_groups(self._failures)
        rest = without(self._failures, _failures_of(groups))
        with self._experimenting():
            self._find_state(rest, groups)
        groups += by_mistake(without(rest, _failures_of(groups)), self._accepted())
        rest = without(rest, _failures_of(groups))
        with self._experimenting():
            self._find_triggers(rest)
        symptoms = [symptom for alike in _by_effect(rest) for symptom in self._symptoms(alike)]
        symptoms = [symptom for symptom in symptoms if not _merge_into_group(symptom, groups)]
        symptoms.sort(key=lambda symptom: (not _has_own_trigger(symptom), -len(vectors_of(symptom.failures))))
        for bug in connected(symptoms, _are_one_bug):
            by_kind = [reduce(add, alike) for alike in _grouped_by_effect(bug)]
            groups.append(group_of(by_kind, self._passed, self._subject.base))
        return groups

    @contextmanager
    def _experimenting(self) -> Iterator[None]:
        """Catches anything that ends the experiments early, so that the run's report is still written."""
        try:
            with suppress(OutOfBudget):
                yield
        except KeyboardInterrupt:
            self._subject.stop()
        except Exception as error:
            warn(f"the experiments broke off, so some titles have no trigger: {error!r}", stacklevel=1)

    def _accepted(self) -> list[str]:
        verified = [vector for vector in self._passed if vector["op"] == "verify" and vector["level"] == "must"]
        return [vector["input"]["capsule"] for vector in verified if vector["expect"].get("ok")]

    def _question(self, failure: Failure) -> Question:
        if id(failure.problem) not in self._questions:
            vector = self._vectors[failure.vector]
            if failure.is_produced and failure.result["form"] == "fresh":
                vector = freshen(vector, self._seed) or vector
            kind = SpanQuestion if failure.is_produced else CapsuleQuestion
            self._questions[id(failure.problem)] = kind(self._subject, failure, vector, self._passed)
        return self._questions[id(failure.problem)]

    def _find_state(self, failures: list[Failure], groups: list[Group]) -> None:
        """Finds bugs of leftover state by re-sending one failure of each effect to a new process.

        All effects that the new process answers correctly are grouped as one bug.
        """
        found: Group | None = None
        for alike in _by_effect(failures):
            if not (sample := _sample(alike)):
                continue
            question = self._question(sample[0])
            self._subject.restart()
            alone = question.ask_as_it_was()
            if alone is None or not alone.is_right:
                continue
            if found is None:
                found = state_group(question, alone, [])
                groups.append(found)
            found.failures += alike
            found.rule = general_rule(found.example, found.failures)

    def _find_triggers(self, failures: list[Failure]) -> None:
        """Finds a trigger for each sampled failure, taking the effects in turn so that they share the budget."""
        isolations: dict[str, int] = {}
        samples = [_sample(alike) for alike in _by_effect(failures)]
        for failure in filter(None, chain(*zip_longest(*samples))):
            question, kind = self._question(failure), failure.effect.kind
            trigger = self._known_trigger(question)
            if trigger is None and isolations.get(kind, 0) < _ISOLATIONS and question.tree is not None:
                trigger = self._new_trigger(question)
                isolations[kind] = isolations.get(kind, 0) + question.was_answered
                if trigger and not trigger.conditions and kind != ACCEPTS:
                    isolations[kind] = _ISOLATIONS
            self._trigger_of[id(failure.problem)] = trigger
        # Where an effect has several bugs, each of its failures has to be put with the right one.
        for alike in _by_effect(failures):
            is_split = len(self._symptoms(alike)) > 1 and (alike[0].effect.kind != ACCEPTS or self._triggers)
            for failure in sorted(alike, key=_size) if is_split else ():
                if not self._trigger_of.get(id(failure.problem)) and _can_repeat(failure):
                    self._trigger_of[id(failure.problem)] = self._known_trigger(self._question(failure))

    def _known_trigger(self, question: Question) -> Trigger | None:
        for trigger in self._triggers if question.tree is not None else ():
            if _may_explain(trigger, question.failure) and any(map(question.is_cured_by, trigger.conditions[-1:])):
                return trigger
        return None

    def _new_trigger(self, question: Question) -> Trigger | None:
        trigger = isolate(question)
        if trigger is None or (question.failure.effect.kind == ACCEPTS and not trigger.conditions):
            return None
        if known := next((other for other in self._triggers if _is_same_trigger(other, trigger)), None):
            return known
        # Confirm it in a new process, since state left by the experiments could have caused the wrong answer.
        if trigger.tree is not None and ((again := question.ask_a_new_process(trigger.tree)) is None or again.is_right):
            return None
        self._triggers.append(trigger)
        return trigger

    def _symptoms(self, failures: list[Failure]) -> list[Symptom]:
        """Splits failures that have the same effect into symptoms, by their triggers and the rules they break."""
        parts, unassigned = [], []
        for failure in failures:
            trigger = self._trigger_of.get(id(failure.problem))
            breaches = [breach_of(failure, self._subject.base)] if failure.effect.kind == ACCEPTS else []
            if trigger or breaches:
                parts.append(Symptom([failure], [trigger] if trigger else [], breaches))
            else:
                unassigned.append(failure)
        alike = split_by(parts, lambda part: (*map(id, part.triggers), *(b[:3] for b in part.breaches))).values()
        distinct = [reduce(add, same) for same in alike]
        clusters = [reduce(add, related) for related in connected(distinct, _share_a_topic)]
        for cluster in clusters:
            cluster.triggers.sort(key=lambda trigger: [id(one) for one in self._triggers].index(id(trigger)))
        unexplained = [failure for failure in unassigned if id(failure.problem) in self._trigger_of]
        is_explained = len(unexplained) <= len(parts) / 4
        if len(clusters) > _MOST_BUGS_OF_ONE_EFFECT or not is_explained or any(map(_fails_on_plainest_input, clusters)):
            clusters = [reduce(add, clusters, Symptom([]))]
        clusters = clusters or [Symptom([])]
        clusters[0].failures += unassigned
        clusters[0].unexplained = unexplained
        return clusters


def _failures_of(groups: Iterable[Group]) -> list[Failure]:
    return [failure for group in groups for failure in group.failures]


def _by_effect(failures: list[Failure]) -> list[list[Failure]]:
    return list(split_by(failures, lambda failure: (failure.is_produced, failure.effect.kind)).values())


def _grouped_by_effect(symptoms: list[Symptom]) -> list[list[Symptom]]:
    """Groups the symptoms by effect, in order of first appearance."""
    effects = [(symptom.failures[0].is_produced, symptom.kind) for symptom in symptoms]
    return [
        [one for one, its in zip(symptoms, effects, strict=True) if its == effect] for effect in dict.fromkeys(effects)
    ]


def _size(failure: Failure) -> float:
    return size_of(failure.result)


def _can_repeat(failure: Failure) -> bool:
    return not (failure.effect.kind == NO_ANSWER and failure.problem["got"].startswith(_NOT_TO_REPEAT))


def _sample(failures: list[Failure]) -> list[Failure]:
    """A typical failure, and then others from all over the suite, the smallest first."""
    usable = list({failure.vector: failure for failure in reversed(failures) if _can_repeat(failure)}.values())[::-1]
    if not usable:
        return []
    changeable = [failure for failure in usable if failure.op not in ("verify_ledger", "verify_envelope")]
    first = typical(next(iter(split_by(changeable or usable, lambda failure: failure.effect.pattern).values())))
    step = -(-len(usable) // (_SAMPLE_OF_SPANS if first.is_produced else _SAMPLE))
    return [first, *sorted(without(usable[::step], [first]), key=_size)]


def _may_explain(trigger: Trigger, failure: Failure) -> bool:
    """A cure changes every value of its kind, so it can also hide another bug.

    A producer's answer shows all the effects of a trigger at once, which tells the two apart.
    """
    if trigger.question.failure.is_produced != failure.is_produced:
        return False
    kind = failure.effect.kind
    return not failure.is_produced or trigger.question.failure.effect.kind == kind or _shows(trigger.wrong, kind)


def _is_same_trigger(one: Trigger, other: Trigger) -> bool:
    return (one.words, one.question.failure.effect.kind) == (other.words, other.question.failure.effect.kind)


def _has_own_trigger(symptom: Symptom) -> bool:
    return any(trigger.question.failure.effect.kind == symptom.kind for trigger in symptom.triggers)


def _fails_on_plainest_input(symptom: Symptom) -> bool:
    return any(trigger.is_plain for trigger in symptom.triggers)


def _share_a_topic(one: Symptom, other: Symptom) -> bool:
    return bool(one.topics & other.topics) or _share_a_trigger(one, other)


def _share_a_trigger(one: Symptom, other: Symptom) -> bool:
    pairs = product(one.triggers, other.triggers)
    return any(own is its or (own.conditions and own.words == its.words) for own, its in pairs)


def _are_one_bug(one: Symptom, other: Symptom) -> bool:
    if one.failures[0].is_produced != other.failures[0].is_produced:
        # A verifier and a producer share little but their handling of JSON.
        return bool(one.topics & other.topics & {"odd text", "large or negative"})
    if one.kind == other.kind:
        return False
    # A producer's effects are judged together, so one change shows whether it cures both.
    is_related = not one.failures[0].is_produced and _share_a_topic(one, other)
    return is_related or _share_a_trigger(one, other) or _follows_from(one, other) or _follows_from(other, one)


def _follows_from(symptom: Symptom, cause: Symptom) -> bool:
    if not symptom.failures[0].is_produced:
        # A subject that refuses even the plainest input fails everything else for that reason. A wrong id also causes
        # refusals and wrong digests.
        is_id = (cause.kind, symptom.kind) in (("capsule_id", REFUSES), ("capsule_id", "digest"), (REFUSES, "digest"))
        return (cause.kind == REFUSES and _fails_on_plainest_input(cause)) or (is_id and not symptom.triggers)
    own, its = vectors_of(symptom.failures), vectors_of(cause.failures)
    if own == its or (own <= its and not _fails_on_plainest_input(cause)):
        return True
    if symptom.kind == NO_CAPSULE and own <= its:
        # A Capsule that is untrue to its span may be taken for another's, and its own span then seems to have none.
        return any(failure.problem["requirement"] == "OTEL-TRUE-TO-SPAN" for failure in cause.failures)
    kind = symptom.kind
    return any(_shows(trigger.wrong, kind) and not _shows(trigger.right, kind) for trigger in cause.triggers)


def _shows(answer: Answer | None, kind: str) -> bool:
    return answer is not None and any(failure.effect.kind == kind for failure in answer.shown)


def _merge_into_group(symptom: Symptom, groups: list[Group]) -> bool:
    """Adds the symptom to a group that already covers all its vectors, such as a leak's; returns whether it did."""
    own = vectors_of(symptom.failures)
    host = next((group for group in groups if own <= vectors_of(group.failures)), None)
    if host is None or _fails_on_plainest_input(symptom):
        return False
    host.failures += symptom.failures
    host.observations.append(f"In {len(own):,} of the same vectors, i{typical(symptom.failures).effect.words[1:]}.")
    return True
