"""Causes of wrong verdicts, from what the failing inputs share and the passing ones lack."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from aac_conformance.certify.report.causes.breaches import Breach, breach_in, in_words
from aac_conformance.certify.report.causes.groups import Failure, Group, cover, not_in, smallest, split_by
from aac_conformance.certify.report.causes.traits import traits_of
from aac_conformance.certify.report.verdict import OPS_OF_CLAIM
from aac_conformance.certify.suite.records import Expectation, Result, Vector
from aac_conformance.profile.revisions import Base

_NEARLY_ALL = 0.9
# A trait explains failures if this share of the inputs that have it fail. Some hold a second fault, which is noticed.
_MOST = 0.75
# Any set of failures can be covered by many rare traits, which explains nothing.
_MOST_TRAITS = 3
# Inputs hold hundreds of names and values, so a few failures share one of them by chance.
_BEYOND_CHANCE = 8
# A filtered run can fail all of its few vectors for one narrow reason.
_ENOUGH_TO_SAY_ALL = 40


class Symptom(NamedTuple):
    title: str  # What the inputs have in common follows it.
    every: str  # The title if every input that could show it does.
    could_show: Callable[[Expectation], bool]
    is_lenient: bool = False


NO_CAPSULE = Symptom(
    title="It writes no Capsule for spans",
    every="It writes no Capsule at all",
    could_show=lambda expect: bool(expect.get("sealed")),
)
REFUSES = Symptom(
    title="It refuses valid input",
    every="It refuses all valid input",
    could_show=lambda expect: bool(expect.get("ok") or expect.get("sealed")),
)
REFUSES_BLOCK = Symptom(
    title="It refuses or misses a sound block in Capsules",
    every="It accepts no block",
    could_show=lambda expect: expect.get("otel") == "accepted",
)
ACCEPTS = Symptom(
    title="It accepts input",
    every="It refuses nothing",
    could_show=lambda expect: False in (expect.get("ok"), expect.get("sealed")),
    is_lenient=True,
)
ACCEPTS_BLOCK = Symptom(
    title="It accepts a block",
    every="It refuses no block",
    could_show=lambda expect: expect.get("otel") == "refused",
    is_lenient=True,
)

_BY_EXPECTED = {
    "ok: true": REFUSES,
    "a Capsule": REFUSES,
    "otel: accepted": REFUSES_BLOCK,
    "ok: false": ACCEPTS,
    "a refusal": ACCEPTS,
    "otel: refused": ACCEPTS_BLOCK,
}


def symptom_of(failure: Failure) -> Symptom | None:
    if failure.result["op"] in OPS_OF_CLAIM["otel-producer"]:
        return NO_CAPSULE if failure.problem["requirement"] in ("OTEL-PRODUCE", "BASE-EVERY-VERDICT") else None
    return _BY_EXPECTED.get(failure.problem["expected"])


def by_contrast(
    symptom: Symptom, failures: list[Failure], results: list[Result], vectors: Mapping[str, Vector], base: Base
) -> list[Group]:
    """`results` are the whole run's."""
    ops = {failure.result["op"] for failure in failures}
    passes = [
        vector
        for result in results
        if result["outcome"] == "pass" and result["op"] in ops and (vector := vectors.get(result["vector"]))
        if vector["level"] == "must" and symptom.could_show(vector["expect"])
    ]
    failed = [vectors[failure.vector] for failure in failures if failure.vector in vectors]
    if len(failed) >= _ENOUGH_TO_SAY_ALL and _nearly_all_fail(len(failed), len(passes)):
        return [Group(symptom.every, failures, is_explained=True)]
    if symptom.is_lenient:
        breaches = {vector["id"]: breach_in(vector, base) for vector in (*failed, *passes)}
        return _by_rules(
            symptom, failures, breaches, _telling(lambda vector: breaches[vector["id"]].kinds, failed, passes)
        )
    return _by_inputs(symptom, failures, _telling(lambda vector: traits_of(vector["input"]), failed, passes))


def _nearly_all_fail(failing: int, passing: int) -> bool:
    return failing >= _NEARLY_ALL * (failing + passing)


def _telling(
    describe: Callable[[Vector], Iterable[str]], failed: list[Vector], passes: list[Vector]
) -> dict[str, set[str]]:
    """The traits that mostly go with a failure, each with the failing vectors that have it."""
    failing: dict[str, set[str]] = defaultdict(set)
    for vector in failed:
        for trait in describe(vector):
            failing[trait].add(vector["id"])
    passing = dict.fromkeys(failing, 0)
    for vector in passes:
        for trait in describe(vector):
            if trait in passing:
                passing[trait] += 1
    return {trait: names for trait, names in failing.items() if len(names) >= _MOST * (len(names) + passing[trait])}


def _by_rules(
    symptom: Symptom, failures: list[Failure], breaches: dict[str, Breach], telling: dict[str, set[str]]
) -> list[Group]:
    def broken_rule(failure: Failure) -> str:
        return breaches[failure.vector].requirement if failure.vector in breaches else failure.problem["requirement"]

    groups = [
        Group(f"{symptom.title} {kind}", taken)
        for kind, taken in cover(failures, telling)
        # Part of one rule's failures is no cause of its own.
        if len(set(map(broken_rule, taken))) > 1
    ]
    for requirement, taken in split_by(not_in(groups, failures), broken_rule).items():
        shown = [breaches[failure.vector] for failure in taken if failure.vector in breaches]
        groups.append(Group(f"{symptom.title} {in_words(requirement, shown)}", taken, known_rule=requirement))
    return groups


def _quotes(trait: str) -> bool:
    return "`" in trait


def _by_inputs(symptom: Symptom, failures: list[Failure], telling: dict[str, set[str]]) -> list[Group]:
    # Of traits that go with the same failures, one that quotes no name or value is the likelier cause.
    plainest_first = {
        trait: telling[trait]
        for trait in sorted(telling, key=lambda trait: (_quotes(trait), len(trait), trait))
        if not _quotes(trait) or len(telling[trait]) >= max(_BEYOND_CHANCE, len(failures) / 4)
    }
    chosen = list(islice(cover(failures, plainest_first), _MOST_TRAITS))
    groups = [Group(f"{symptom.title} with {trait}", taken, is_explained=True) for trait, taken in chosen]
    rest = not_in(groups, failures)
    if groups and _nearly_all_fail(len(failures) - len(rest), len(rest)):
        groups[0].failures += rest
        return groups
    return [Group(f"{symptom.title} such as this: {smallest(failures).result['shows']}", failures)]
