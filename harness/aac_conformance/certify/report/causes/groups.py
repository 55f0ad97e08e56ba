"""Describes what the subject did wrong in each failure, and holds the groups that become a report's causes."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from aac_conformance.certify.report.formatting import size_of
from aac_conformance.certify.report.records import Cause, Trial
from aac_conformance.certify.report.verdict import OPS_OF_CLAIM
from aac_conformance.certify.suite.records import Problem, Result
from aac_conformance.profile.block import within_block
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.pointer import steps_of
from aac_conformance.support.text import printable

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

# The kinds of effect. Any other is named for the member of the reply, or of the Capsule, that is wrong.
REFUSES, ACCEPTS, NO_ANSWER, NO_CAPSULE = "refuses", "accepts", "no answer", "no Capsule"

_ABOUT_AS_SMALL = 1.1
_INPUTS = {
    "verify": "Capsule",
    "verify_block": "block",
    "verify_ledger": "Capsule in a ledger",
    "verify_envelope": "envelope",
    "seal": "body",
    "digest": "value",
}
_VERBS = {"seal": ("refuses to seal", "seals"), "digest": ("refuses to digest", "digests")}
# How the judges of producers begin a message, before the path.
_OPENING = re.compile(r"(?:In the|The) Capsule(?: of span \S+ \(.*?\)| [0-9a-f]{12})?,? ")


class Effect(NamedTuple):
    kind: str
    words: str  # Starts a title.

    @property
    def pattern(self) -> str:
        """The words without the values and numbers of one case."""
        return re.sub(r'".*"|\b[0-9a-f]{16,}\b|\d+', "", self.words)


class Failure(NamedTuple):
    result: Result
    problem: Problem

    @property
    def vector(self) -> str:
        return self.result["vector"]

    @property
    def op(self) -> str:
        """The op through which it failed."""
        return self.result["request"].get("op", self.result["op"])

    @property
    def is_produced(self) -> bool:
        return self.result["op"] in OPS_OF_CLAIM["otel-producer"]

    @property
    def member(self) -> str:
        """The member of the reply that is wrong. The judges word an answer as "member: value"."""
        name = re.match(r"(\w+|recomputed id)(?:\[\d+\])?: ", self.problem["expected"])
        is_verdict = {self.problem["expected"], self.problem["got"]} & {"a Capsule", "a refusal"}
        return "ok" if is_verdict else name[1] if name else ""

    @property
    def place(self) -> list[str]:
        """The steps to the fault in a Capsule that was produced, from the root of the Capsule or of its block."""
        path = re.sub(r"^/capsules/\d+", "", self.problem["path"])
        return [step for step in steps_of(within_block(path) or f"/{path.lstrip('/')}") if step and not step.isdigit()]

    @property
    def effect(self) -> Effect:
        if self.result["outcome"] == "error":
            # Our own words for the fault and none of the adapter's, which may be a credential.
            return Effect(
                NO_ANSWER, f"It gives no usable answer to {self.op} ({self.problem['got'].partition(':')[0]})"
            )
        return _effect_on_capsule(self) if self.is_produced else _effect_on_reply(self)


def _effect_on_reply(failure: Failure) -> Effect:
    expected, got = failure.problem["expected"], failure.problem["got"]
    right, wrong = expected.partition(": ")[2], got.partition(": ")[2]
    member = failure.member
    noun = "block" if member == "otel" else _INPUTS[failure.op]
    refuses, accepts = _VERBS.get(failure.op, ("refuses", "accepts"))
    if member in ("ok", "otel", "verdicts"):
        if (right in ("true", "accepted") and wrong in ("false", "refused")) or got == "a refusal":
            return Effect(REFUSES, f"It {refuses} a valid {noun}")
        if (right in ("false", "refused") and wrong in ("true", "accepted")) or expected == "a refusal":
            return Effect(ACCEPTS, f"It {accepts} a faulty {noun}")
    if member == "otel" and wrong == "absent":
        return Effect("otel", "It does not find the block")
    if member == "otel" and right == "absent":
        return Effect("otel", "It reports a block where the Capsule has none")
    if member == "recomputed id":
        return Effect(member, "It returns another body than the one that it sealed")
    if member and wrong == "null":
        return Effect(member, f"Its reply to {failure.op} has no `{member}`")
    if member:
        return Effect(member, f"Its reply to {failure.op} has a wrong `{member}`")
    return Effect(failure.problem["requirement"], f"Its reply to {failure.op} has {got}, where it needs {expected}")


def _effect_on_capsule(failure: Failure) -> Effect:
    problem, place = failure.problem, failure.place
    if problem["expected"] in ("a Capsule with a block", "a Capsule for each"):
        return Effect(NO_CAPSULE, "It writes no Capsule for a span that needs one")
    fault = _OPENING.sub("", problem["message"], count=1).removesuffix(".")
    fault = re.sub(r"span [0-9a-f]{16} \(.*?\)", "another span", fault)
    if not place:
        return Effect(problem["requirement"], f"It writes a Capsule that {fault}")
    fault = fault.partition(f"{place[-1]} ")[2] or fault.partition(" ")[2]
    return Effect(f"/{place[0]}", f"It writes a Capsule whose `{'/'.join(place)}` {fault}")


@dataclass
class Group:
    title: str
    failures: list[Failure]
    example: Failure
    observations: list[str] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    diagnosis: str = ""
    is_by_requirement: bool = False
    rule: str = ""  # The requirement that it breaks, if that is not the one that its example tests.

    def as_cause(self, declared_claims: list[str]) -> Cause:
        lost = {claim for failure in self.failures for claim in failure.problem["claims"]}
        cause = Cause(
            title=printable(self.title),
            vectors=list(dict.fromkeys(failure.vector for failure in self.failures)),
            claims=[claim for claim in declared_claims if claim in lost],
            requirement=self.rule or self.example.problem["requirement"],
            example=self.example.vector,
        )
        if self.diagnosis:
            cause["diagnosis"] = self.diagnosis
        if self.observations:
            cause["observations"] = list(dict.fromkeys(map(printable, self.observations)))
        if self.trials:
            cause["trials"] = self.trials
        if self.is_by_requirement:
            cause["by_requirement"] = True
        return cause


def failures_in(results: Iterable[Result]) -> list[Failure]:
    """One failure for each MUST that a produced Capsule breaks, since it can show several bugs at once.

    Any other result gives only its first problem, because the rest follow from that one.
    """
    failures = []
    for result in results:
        if result["outcome"] in ("fail", "error"):
            musts = [Failure(result, problem) for problem in result["problems"] if problem["level"] == "must"]
            failures += musts if musts and musts[0].is_produced else [Failure(result, result["problems"][0])]
    return failures


def typical(failures: list[Failure]) -> Failure:
    """The smallest input of those that break the commonest requirement."""
    firsts = {failure.vector: failure.problem["requirement"] for failure in reversed(failures)}
    [(commonest, _)] = Counter(firsts.values()).most_common(1)
    sized = [(size_of(f.result), f) for f in failures if f.problem["requirement"] == commonest]
    least = min(size for size, _ in sized)
    # The suite lists the plain cases before the odd ones.
    return next(failure for size, failure in sized if size <= least * _ABOUT_AS_SMALL)


def general_rule(example: Failure, failures: list[Failure]) -> str:
    """The general rule to cite when a verifier refuses valid input in vectors about many rules, or else ""."""
    broken = {failure.problem["requirement"] for failure in failures}
    is_general = len(broken) > 2 or (len(broken) == 2 and example.problem["requirement"] == "OTEL-VERDICT")
    if is_general and example.effect.kind == REFUSES and example.op in ("verify", "verify_block"):
        return "OTEL-ACCEPT" if example.member == "otel" else "BASE-VALID"
    return ""


def rule_text(requirement: str) -> str:
    return REQUIREMENTS[requirement].text if requirement in REQUIREMENTS else requirement


def split_by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Groups the items by key, with the largest group first."""
    parts: dict[Key, list[Item]] = {}
    for item in items:
        parts.setdefault(key(item), []).append(item)
    return dict(sorted(parts.items(), key=lambda part: -len(part[1])))


def connected(items: list[Item], are_related: Callable[[Item, Item], bool]) -> list[list[Item]]:
    """The items in clusters, where any two that are related share a cluster. It keeps their order."""
    clusters: list[list[int]] = []
    for index, item in enumerate(items):
        near = [cluster for cluster in clusters if any(are_related(items[other], item) for other in cluster)]
        clusters = [cluster for cluster in clusters if cluster not in near]
        clusters.append(sorted([index, *(other for cluster in near for other in cluster)]))
    return [[items[index] for index in cluster] for cluster in sorted(clusters)]


def without(failures: list[Failure], taken: Iterable[Failure]) -> list[Failure]:
    problems = {id(failure.problem) for failure in taken}
    return [failure for failure in failures if id(failure.problem) not in problems]


def vectors_of(failures: Iterable[Failure]) -> set[str]:
    return {failure.vector for failure in failures}


def listed(words: Iterable[str], most: int | None = None, joined_by: str = "and") -> str:
    """As in "a, b and c", or with `most`, "a, b and 9 more"."""
    distinct = list(dict.fromkeys(words))
    if most and len(distinct) > most + 1:
        distinct[most:] = [f"{len(distinct) - most:,} more"]
    return f" {joined_by} ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))
