"""The causes that results show by themselves, where there is no subject to ask."""

from collections.abc import Iterable

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.report.causes.groups import (
    NO_ANSWER,
    Failure,
    Group,
    failures_in,
    rule_text,
    split_by,
    typical,
    without,
)
from aac_conformance.certify.report.causes.leaks import leak_groups
from aac_conformance.certify.report.causes.wrong_ids import by_mistake
from aac_conformance.certify.report.records import Cause
from aac_conformance.certify.report.verdict import CLAIMS, undeclared_for
from aac_conformance.certify.suite.records import Result


def causes_by_requirement(results: list[Result], implementation: Implementation) -> list[Cause]:
    """A leak that was traced, and a wrong id that a hash explains, still get a cause of their own."""
    failures = failures_in(results)
    groups = [*leak_groups(failures), *by_mistake(failures)]
    rest = without(failures, (failure for group in groups for failure in group.failures))
    for requirement, alike in split_by(rest, _requirement_of).items():
        example = typical(alike)
        title = example.effect.words
        if requirement != NO_ANSWER:
            title += f", in a test of {requirement}: {rule_text(requirement).removesuffix('.')}"
        groups.append(Group(title, alike, example, is_by_requirement=True))
    return as_causes(groups, implementation)


def as_causes(groups: Iterable[Group], implementation: Implementation) -> list[Cause]:
    """The one that fails the most vectors first."""
    declared = [claim for claim in CLAIMS if not undeclared_for(claim, implementation)]
    return sorted((group.as_cause(declared) for group in groups), key=lambda cause: -len(cause["vectors"]))


def _requirement_of(failure: Failure) -> str:
    return NO_ANSWER if failure.result["outcome"] == "error" else failure.problem["requirement"]
