"""Sorting a run's failures into causes. Each way of telling them apart takes what the surer ways before it left."""

import re
from collections.abc import Iterator, Mapping

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.report.causes.contrast import REFUSES, by_contrast, symptom_of
from aac_conformance.certify.report.causes.groups import (
    Failure,
    Group,
    commonest_requirement,
    not_in,
    rule_text,
    smallest,
    split_by,
)
from aac_conformance.certify.report.causes.wrong_ids import by_mistake, diagnosis_of
from aac_conformance.certify.report.records import Cause
from aac_conformance.certify.report.verdict import CLAIMS, OPS_OF_CLAIM, base_of, is_leak, undeclared_for
from aac_conformance.certify.suite.records import Result, Vector
from aac_conformance.profile.block import within_block

# What a session says once the adapter has already broken down, which is no news.
_AFTERMATH = ("not sent", "after a restart")


def find_causes(results: list[Result], vectors: Mapping[str, Vector], implementation: Implementation) -> list[Cause]:
    """The one that fails the most vectors first."""
    base = base_of(implementation)
    declared = [claim for claim in CLAIMS if not undeclared_for(claim, implementation)]
    failures = [failure for result in results if result["outcome"] == "fail" for failure in _failures_of(result)]
    groups = by_mistake([failure for failure in failures if not _is_produced(failure)])
    for symptom, alike in split_by(not_in(groups, failures), symptom_of).items():
        groups += by_contrast(symptom, alike, results, vectors, base) if symptom else _by_place(alike)
    errors = [Failure(result, result["problems"][0]) for result in results if result["outcome"] == "error"]
    groups = [*_merged(_with_mismatches_joined(groups)), *_by_fault(errors)]
    return sorted((_cause(group, declared) for group in groups), key=lambda cause: -len(cause["vectors"]))


def _failures_of(result: Result) -> list[Failure]:
    """A Capsule can show several bugs at once. After a wrong verdict, further problems only follow from it."""
    musts = [Failure(result, problem) for problem in result["problems"] if problem["level"] == "must"]
    return musts if musts and _is_produced(musts[0]) else [Failure(result, result["problems"][0])]


def _is_produced(failure: Failure) -> bool:
    return failure.result["op"] in OPS_OF_CLAIM["otel-producer"]


def _by_fault(errors: list[Failure]) -> list[Group]:
    """A title holds our own words for the fault and none of the adapter's, which may be a credential."""
    aftermath = [error for error in errors if error.problem["got"].startswith(_AFTERMATH)]
    firsts = [error for error in errors if not error.problem["got"].startswith(_AFTERMATH)]
    if not firsts:
        firsts, aftermath = aftermath, []
    kinds = split_by(firsts, lambda error: re.sub(r" \d+$", "", error.problem["got"].partition(":")[0]))
    groups = []
    for alike in kinds.values():
        ops = ", ".join(sorted({error.result["op"] for error in alike}))
        groups.append(Group(f"No usable answer to {ops}: {alike[0].problem['got'].partition(':')[0]}", alike))
    if aftermath:
        groups[0].failures += aftermath
    return groups


def _by_place(failures: list[Failure]) -> Iterator[Group]:
    """One bug of a producer spoils one place in the Capsule, whichever rules that breaks."""
    for place, alike in split_by(failures, _place_of).items():
        requirement = commonest_requirement(alike)
        if place != requirement and any(is_leak(f.problem["requirement"], f.result) for f in alike):
            yield Group(f"What must stay out of a Capsule leaks into {place}", alike)
        else:
            yield Group(f"It breaks this rule: {rule_text(requirement)}", alike)


def _place_of(failure: Failure) -> str:
    """The member of the Capsule, of its block, or of the reply. Without one, the requirement stands for it."""
    if not _is_produced(failure):
        member, colon, _ = failure.problem["expected"].partition(":")
        return member if colon else failure.problem["requirement"]
    path = re.sub(r"^/capsules/\d+", "", failure.problem["path"])
    if not path:
        return failure.problem["requirement"]
    if inside := within_block(path):
        return f"the block's `{inside.split('/')[1]}`"
    return f"`{path.lstrip('/').split('/')[0]}`"


def _with_mismatches_joined(groups: list[Group]) -> list[Group]:
    """A Capsule that is untrue to its span may be taken for another's, and its own span then seems to have none."""
    untrue = [group for group in groups if group.requirement == "OTEL-TRUE-TO-SPAN"]
    kept = []
    for group in groups:
        hosts = untrue if group.requirement == "OTEL-PRODUCE" else []
        if host := next((other for other in hosts if _vectors_of(group) <= _vectors_of(other)), None):
            host.failures += group.failures
        else:
            kept.append(group)
    return kept


def _vectors_of(group: Group) -> set[str]:
    return {failure.vector for failure in group.failures}


def _merged(groups: list[Group]) -> list[Group]:
    """A group that nothing explains joins one that breaks the same rule."""
    kept: list[Group] = []
    for group in sorted(groups, key=lambda group: (not group.is_explained, -len(group.failures))):
        host = next((other for other in kept if _absorbs(other, group)), None)
        if host:
            host.failures += group.failures
        else:
            kept.append(group)
    return kept


def _absorbs(host: Group, group: Group) -> bool:
    if host.title == REFUSES.every:
        # Until it accepts valid input, its other answers to these ops say nothing.
        return {f.result["op"] for f in group.failures} <= {f.result["op"] for f in host.failures}
    if group.is_explained or group.known_rule:
        return False
    return group.requirement in {failure.problem["requirement"] for failure in host.failures}


def _cause(group: Group, declared: list[str]) -> Cause:
    requirement = group.requirement
    example = smallest(failure for failure in group.failures if failure.problem["requirement"] == requirement)
    lost = {claim for failure in group.failures for claim in failure.problem["claims"]}
    cause = Cause(
        title=group.title,
        vectors=list(dict.fromkeys(failure.vector for failure in group.failures)),
        claims=[claim for claim in declared if claim in lost],
        requirement=requirement,
        example=example.vector,
    )
    if diagnosis := diagnosis_of(example):
        cause["diagnosis"] = diagnosis
    return cause
