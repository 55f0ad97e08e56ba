"""Writes a bug's title and observations. A symptom is a set of failures with one effect and related triggers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from aac_conformance.certify.report.causes.groups import (
    ACCEPTS,
    NO_ANSWER,
    NO_CAPSULE,
    REFUSES,
    Failure,
    Group,
    general_rule,
    listed,
    rule_text,
    split_by,
    typical,
)
from aac_conformance.certify.report.causes.wrong_ids import diagnosis_of
from aac_conformance.certify.run.experiments.breaches import Breach, breach_of, breaches_in
from aac_conformance.certify.run.experiments.triggers import Trigger, topics_of
from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.revisions import Base
from aac_conformance.support.text import plural

_MOST_LISTED = 6
_FALSY = ('""', "[]", "{}", "0", "false")


@dataclass
class Symptom:
    failures: list[Failure]
    triggers: list[Trigger] = field(default_factory=list)
    breaches: list[Breach] = field(default_factory=list)  # For faulty input that was accepted: one for each failure.
    unexplained: list[Failure] = field(default_factory=list)  # Those that were tried, and have no known trigger.

    @property
    def kind(self) -> str:
        return self.failures[0].effect.kind

    @property
    def topics(self) -> set[str]:
        """What it is about. Two symptoms that share a topic are taken for one bug."""
        topics = {topic for trigger in self.triggers for topic in trigger.topics}
        for breach in set(self.breaches):
            topics.update([breach.requirement, breach.message], topics_of(tuple(breach.place.split("/"))))
            if breach.value in _FALSY:
                topics.add("empty")
        return topics - {""}

    def __add__(self, other: "Symptom") -> "Symptom":
        triggers = [*self.triggers, *(t for t in other.triggers if all(t is not own for own in self.triggers))]
        breaches, unexplained = self.breaches + other.breaches, self.unexplained + other.unexplained
        return Symptom(self.failures + other.failures, triggers, breaches, unexplained)


def group_of(symptoms: list[Symptom], passed: Sequence[Vector], base: Base) -> Group:
    """One bug. Its title is that of the first symptom."""
    first, *others = (_Wording(symptom, passed, base) for symptom in symptoms)
    observations = list(first.observations())
    for other in others:
        observations += [f"Also: {other.title[0].lower()}{other.title[1:]}.", *list(other.observations())[:2]]
    failures = [failure for symptom in symptoms for failure in symptom.failures]
    trials = first.triggers[0].trials if first.triggers else []
    is_acceptance = symptoms[0].kind == ACCEPTS
    rule = breach_of(first.example, base).requirement if is_acceptance else general_rule(first.example, first.failures)
    return Group(first.title, failures, first.example, observations, trials, diagnosis_of(first.example), rule=rule)


class _Wording:
    def __init__(self, symptom: Symptom, passed: Sequence[Vector], base: Base) -> None:
        self.symptom, self.passed, self.base = symptom, passed, base
        self.failures = symptom.failures
        own = [trigger for trigger in symptom.triggers if trigger.question.failure.effect.kind == symptom.kind]
        self.triggers = list({trigger.words: trigger for trigger in reversed(own)}.values())[::-1]
        self.example = self._example()
        # Only a trigger with a cure can be tried on other vectors.
        were_tried = self.triggers and all(one.conditions and one.conditions[-1].cure for one in self.triggers)
        self.unexplained = symptom.unexplained if were_tried else []

    def _example(self) -> Failure:
        if self.triggers:
            failure: Failure = self.triggers[0].question.failure
            return failure
        pairs = zip(self.failures, self.symptom.breaches, strict=False)
        fitting = [f for f, breach in pairs if f.problem["requirement"] == breach.requirement] or self.failures
        return typical(next(iter(split_by(fitting, lambda failure: failure.effect.pattern).values())))

    @property
    def title(self) -> str:
        triggers = [trigger for trigger in self.triggers if trigger.conditions]
        if self.symptom.kind == ACCEPTS:
            return self._title_of_acceptance(triggers)
        if not self.triggers and self.symptom.triggers:
            return f"{self.example.effect.words}, which the same change cures"
        if not self.triggers and self.symptom.kind.startswith("/"):
            return self.example.effect.words
        if not self.triggers:
            return self.example.effect.words + self._as_in_the_example
        first = self.triggers[0]
        effect = (first.wrong.shown[0] if first.wrong.shown else self.example).effect.words
        if not first.conditions:
            return f"{effect}, even for the plainest input" if first.is_plain else effect
        alike = [trigger for trigger in triggers if trigger.question.failure.effect == self.example.effect]
        if first.question.failure.is_produced and self.symptom.kind.startswith("/"):
            # Put the trigger first: after the long description of a faulty Capsule, a reader would miss it.
            return f"When {first.words}{', among other cases' * bool(triggers[1:] or self.unexplained)}, i{effect[1:]}"
        title, unnamed = f"{effect} when {first.words}", triggers[1:]
        if alike[1:] and len(title) + len(alike[1].words) < 170:
            title, unnamed = f"{title}, or when {alike[1].words}", triggers[2:]
        return f"{title}, and in other cases" if unnamed or self.unexplained else title

    def _title_of_acceptance(self, triggers: list[Trigger]) -> str:
        effect = self.example.effect.words
        breaches = [breach for breach in self.symptom.breaches if breach.message]
        when = f", when {triggers[0].words}" if triggers else ""
        by_rule = split_by(breaches, lambda breach: breach.requirement)
        if not breaches:
            return effect + self._as_in_the_example
        if triggers and len(by_rule) > 2:
            return f"{effect}{when.removeprefix(',')}"
        breach = breach_of(self.example, self.base)
        breach = breach if breach.message else breaches[0]
        places = [f"`{place}`" for place in split_by(breaches, lambda breach: breach.place) if place]
        faults = list(split_by(breaches, lambda breach: breach.message))
        title = f"{effect.replace('a faulty e', 'an e').replace('faulty ', '')} "
        if len(faults) == 1 and places:
            is_one_value = breach.value and len({one.value for one in breaches}) == 1
            value = f" ({breach.value})" if is_one_value else ""
            return f"{title}whose {listed(places, 2, 'or')}{value} {breach.message}{when}"
        if faults[1:]:
            return f"{effect} against {listed(by_rule, 2)}{when}, such as one {breach.clause}"
        return f"{title}{breach.clause}{when or self._as_in_the_example}"

    @property
    def _as_in_the_example(self) -> str:
        return f", as in this case: {self.example.result['shows'].removesuffix('.')}"

    def observations(self) -> Iterator[str]:
        for trigger in self.triggers:
            if trigger.conditions:
                yield trigger.observation
            is_verdict = self.symptom.kind in (ACCEPTS, REFUSES, NO_ANSWER, NO_CAPSULE)
            for failure in [] if is_verdict else trigger.wrong.shown[:1] or [trigger.question.failure]:
                yield _compared(failure)
        if self.symptom.kind == ACCEPTS:
            yield from self._faults_accepted()
        elif self.example.is_produced and self.symptom.kind != NO_ANSWER:
            by_pattern = split_by(self.failures, lambda failure: failure.effect.pattern)
            others = [alike[0] for pattern, alike in by_pattern.items() if pattern != self.example.effect.pattern]
            yield from (f"In other vectors, i{other.effect.words[1:]}." for other in others[:_MOST_LISTED])
        if self.unexplained:
            vectors = listed((failure.vector for failure in self.unexplained), _MOST_LISTED)
            yield f"It also fails {vectors} in this way, and no trigger was found there."
        if not self.symptom.triggers:
            shows = list(split_by(self.failures, lambda failure: failure.result["shows"]))
            if shows[1:] and not any(breach.message for breach in self.symptom.breaches):
                plainest = sorted(shows, key=len)[:_MOST_LISTED]
                yield f"Other vectors that it fails in this way: {' '.join(plainest)}"

    def _faults_accepted(self) -> Iterator[str]:
        pairs = zip(self.symptom.breaches, self.failures, strict=False)
        accepted = [(breach, failure.result["shows"]) for breach, failure in pairs if breach.message]
        by_rule = split_by(accepted, lambda pair: pair[0].requirement)
        for requirement, alike in list(by_rule.items())[: 2 * _MOST_LISTED]:
            examples = _examples(alike, _MOST_LISTED if len(by_rule) <= 2 else 2)
            yield f"It accepts {plural(len(alike), 'input')} against {requirement}: {examples}."
            if len(by_rule) <= 2:
                refused = self._refused(requirement)
                # List refusals about the same members first, since they show best what the subject's check misses.
                refused.sort(key=lambda pair: all(pair[0].place != breach.place for breach, _ in alike))
                if refused:
                    yield f"It rightly refuses {len(refused):,} more: {_examples(refused, _MOST_LISTED)}."
                else:
                    yield f"It refused no vector whose only fault is against {requirement}."

    def _refused(self, requirement: str) -> list[tuple[Breach, str]]:
        """The inputs that it rightly refused, and that break no other rule."""
        ops = {failure.result["op"] for failure in self.failures}
        return [
            (breaches[0], vector["shows"])
            for vector in self.passed
            if (vector["requirement"], vector["level"]) == (requirement, "must") and vector["op"] in ops
            if (breaches := breaches_in(vector["input"], self.base, of_block=bool(vector["expect"].get("ok"))))
            if {breach.requirement for breach in breaches} == {requirement}
        ]


def _compared(failure: Failure) -> str:
    problem = failure.problem
    if problem["expected"] == rule_text(problem["requirement"]):
        return f"What it wrote there: {problem['got']}."
    return f"Expected {problem['expected']}; got {problem['got']}."


def _examples(breaches: list[tuple[Breach, str]], most: int) -> str:
    """Lists examples of the breaches. Each is paired with its vector's `shows`, used if no member is at fault."""

    def example(breach: Breach, shows: str) -> str:
        value = f" = {breach.value}" if breach.value else ""
        return f"`{breach.place}`{value} {breach.message}" if breach.place else shows.removesuffix(".")

    # One of each member before a second of any.
    by_place = split_by(breaches, lambda pair: pair[0].place).values()
    examples = list(dict.fromkeys(example(*pair) for pair in chain(*zip_longest(*by_place)) if pair))
    return "; ".join(examples[:most]) + "; and so on" * bool(examples[most:])
