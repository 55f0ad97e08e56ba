"""Sorting failures into causes. Each way of telling them apart takes what the surer ways before it left."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from aac_conformance.report.records import Cause
from aac_conformance.report.verdict import CLAIMS, FAILING, claims_lost
from aac_conformance.suite.records import Problem, Result, Vector


class Failure(NamedTuple):
    result: Result
    problem: Problem


@dataclass
class Group:
    title: str
    failures: list[Failure] = field(default_factory=list)


def find_causes(results: list[Result], vectors: Mapping[str, Vector]) -> list[Cause]:
    groups: dict[str, Group] = {}
    for result in results:
        if result["outcome"] in FAILING:
            problem = result["problems"][0]
            groups.setdefault(problem["requirement"], Group(problem["requirement"])).failures.append(
                Failure(result, problem)
            )
    return [_cause(group) for group in groups.values()]


def _cause(group: Group) -> Cause:
    example = min(group.failures, key=lambda failure: len(str(failure.result["request"])))
    lost = {claim for failure in group.failures for claim in claims_lost(failure.result)}
    return Cause(
        title=group.title,
        vectors=list(dict.fromkeys(failure.result["vector"] for failure in group.failures)),
        claims=[claim for claim in CLAIMS if claim in lost],
        requirement=example.problem["requirement"],
        example=example.result["vector"],
    )
