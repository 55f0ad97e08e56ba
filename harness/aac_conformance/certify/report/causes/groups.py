"""Failures, and groups of them that seem to have one cause."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from aac_conformance.certify.suite.records import Problem, Result
from aac_conformance.profile.requirements import REQUIREMENTS

Key = TypeVar("Key", bound=Hashable)

_ABOUT_AS_SMALL = 1.1


class Failure(NamedTuple):
    result: Result
    problem: Problem

    @property
    def vector(self) -> str:
        return self.result["vector"]


@dataclass
class Group:
    title: str
    failures: list[Failure]
    # The grouping rests on evidence, such as an id that is matched exactly, and not merely on a shared requirement.
    is_explained: bool = False
    known_rule: str = ""  # The requirement that it breaks, where its vectors are about others too.

    @property
    def requirement(self) -> str:
        if any(failure.problem["requirement"] == self.known_rule for failure in self.failures):
            return self.known_rule
        # A wrong id fails vectors about every rule, but the rule that it breaks is one of binding.
        of_binding = [failure for failure in self.failures if _tier(failure.problem["requirement"]) == 1]
        return commonest_requirement(of_binding if self.is_explained and of_binding else self.failures)


def commonest_requirement(failures: list[Failure]) -> str:
    """Of each vector's first problem, which is the one that the others follow from."""
    firsts: dict[str, str] = {failure.vector: failure.problem["requirement"] for failure in reversed(failures)}
    return Counter(firsts.values()).most_common(1)[0][0]


def smallest(failures: Iterable[Failure]) -> Failure:
    """Of inputs that are about as small, the first in the suite, which lists the plain cases before the odd ones."""
    sized = [(len(str(failure.result["request"])), failure) for failure in failures]
    least = min(size for size, _ in sized)
    return next(failure for size, failure in sized if size <= least * _ABOUT_AS_SMALL)


def _tier(requirement: str) -> int | None:
    return REQUIREMENTS[requirement].tier if requirement in REQUIREMENTS else None


def rule_text(requirement: str) -> str:
    return REQUIREMENTS[requirement].text.rstrip(".") if requirement in REQUIREMENTS else requirement


def split_by(failures: Iterable[Failure], key: Callable[[Failure], Key]) -> dict[Key, list[Failure]]:
    parts: dict[Key, list[Failure]] = {}
    for failure in failures:
        parts.setdefault(key(failure), []).append(failure)
    return parts


def cover(failures: list[Failure], candidates: dict[Key, set[str]]) -> Iterator[tuple[Key, list[Failure]]]:
    """Few candidates that account for the failures: each time the one with the most vectors left, or the first such."""
    left = {failure.vector for failure in failures}
    while candidates:
        best = max(candidates, key=lambda key: len(candidates[key] & left))
        taken = candidates[best] & left
        if not taken:
            return
        yield best, [failure for failure in failures if failure.vector in taken]
        left -= taken


def not_in(groups: Iterable[Group], failures: list[Failure]) -> list[Failure]:
    taken = {failure.vector for group in groups for failure in group.failures}
    return [failure for failure in failures if failure.vector not in taken]
