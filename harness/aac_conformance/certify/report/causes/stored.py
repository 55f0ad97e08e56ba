"""Finds causes from stored results alone, for when there is no running subject to experiment on."""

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
    """Groups failures by requirement, except traced leaks and diagnosed wrong ids, which get their own causes."""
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
    """The groups as causes, starting with the one that fails the most vectors."""
    declared = [claim for claim in CLAIMS if not undeclared_for(claim, implementation)]
    return sorted((group.as_cause(declared) for group in groups), key=lambda cause: -len(cause["vectors"]))


def _requirement_of(failure: Failure) -> str:
    return NO_ANSWER if failure.result["outcome"] == "error" else failure.problem["requirement"]
