"""Step 7, and the comparison with an earlier gate report."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.labels import WITHHELD, Labels
from aac_conformance.operate.gate.measuring.population import VersionSet
from aac_conformance.operate.gate.report import BaselineChanges, Change, Dimensions
from aac_conformance.support.files import read_json
from aac_conformance.support.schemas import checked

MAX_CONFIGURATIONS = 1000


class Baseline(NamedTuple):
    file: str
    overall: Dimensions
    by: dict[str, dict[str, Dimensions]]
    configurations: list[VersionSet]


def load_baseline(path: Path) -> Baseline:
    report = checked(read_json(path), "gate-report", path, "a gate report")
    configurations = [
        VersionSet(one["workflow_version"], one["acceptance_version"], (*one["prompt_versions"],), (*one["models"],))
        for one in report["configurations"]
    ]
    by = report["metrics"].pop("by", {})
    return Baseline(str(path), report["metrics"], by, configurations)


def as_shown(configurations: set[VersionSet], labels: Labels) -> list[VersionSet]:
    shown = labels.shown
    safe = {
        VersionSet(shown(workflow), shown(acceptance), (*map(shown, prompts),), (*map(shown, models),))
        for workflow, acceptance, prompts, models in configurations
    }
    return sorted(safe)[:MAX_CONFIGURATIONS]


def check_comparison(ran: set[VersionSet], baseline: Baseline | None, labels: Labels, findings: GateFindings) -> None:
    """Results line up when both sides of a change were judged by the same acceptance criteria."""
    comparable: list[Iterable[VersionSet]] = [ran]
    if baseline and ran:
        # A baseline holds versions as they were shown, so it compares only with those.
        comparable.append(as_shown(ran, labels) + baseline.configurations)
    if any(_changes_within(each, lambda one: one.acceptance_version) for each in comparable):
        return
    if any(_changes_within(each, lambda one: one.workflow_version) for each in comparable):
        message = (
            "a prompt or model changed together with acceptance_version, so results before and after do not compare"
        )
        findings.fail("comparison", message)
    else:
        message = "no prompt or model changes under one acceptance_version; run a second version, or give --baseline"
        findings.not_shown("comparison", message)


def compare(baseline: Baseline, overall: Dimensions, by: dict[str, dict[str, Dimensions]]) -> BaselineChanges:
    """The whole population, and each segment that both reports have."""
    shared = {
        split: {
            label: _changes(then, now)
            for label, now in by[split].items()
            if WITHHELD not in label and (then := baseline.by.get(split, {}).get(label))
        }
        for split in by
    }
    return {"file": baseline.file, "changes": _changes(baseline.overall, overall), "by": shared}


def _changes(before: Dimensions, now: Dimensions) -> dict[str, Change]:
    return {
        name: _change(before.get(dimension, {}).get(name), value)
        for dimension, figures in now.items()
        for name, value in figures.items()
    }


def _change(before: float | None, now: float | None) -> Change:
    return {"before": before, "now": now, "change": None if before is None or now is None else now - before}


def _changes_within(configurations: Iterable[VersionSet], group_of: Callable[[VersionSet], str]) -> bool:
    groups: defaultdict[str, list[VersionSet]] = defaultdict(list)
    for configuration in configurations:
        groups[group_of(configuration)].append(configuration)
    return any(
        _one_replaces_another(one.prompt_versions for one in group)
        or _one_replaces_another(one.models for one in group)
        for label, group in groups.items()
        if label
    )


def _one_replaces_another(used: Iterable[tuple[str, ...]]) -> bool:
    """A task that stopped before its second prompt shows no change."""
    return any(not fewer <= more for fewer, more in pairwise(sorted(map(frozenset, used), key=len)))
