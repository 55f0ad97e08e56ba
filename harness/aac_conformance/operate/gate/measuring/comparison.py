"""Step 7, and whether one set of tasks did better or worse than another: an earlier report's, or another version's."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.measuring.population import VersionSet
from aac_conformance.operate.gate.report import (
    COMPARED,
    DIMENSIONS,
    MARGINS,
    NOT_STATED,
    SHARES,
    THE_REST,
    BaselineChanges,
    Change,
    Dimensions,
    Figures,
    Trend,
    TrendVerdict,
    VersionComparison,
    flattened,
)
from aac_conformance.support.files import read_json
from aac_conformance.support.schemas import checked

MAX_CONFIGURATIONS = 1000
# With fewer tasks or calls than this on either side, only a large difference in a rate is significant.
ENOUGH_TO_TELL = 20
_Z_AT_95_PERCENT = 1.96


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
    metrics = report["metrics"]
    return Baseline(str(path), {name: metrics[name] for name in DIMENSIONS}, metrics.get("by", {}), configurations)


def as_shown(configurations: set[VersionSet], shown: Callable[[str], str]) -> list[VersionSet]:
    safe = {
        VersionSet(shown(workflow), shown(acceptance), (*map(shown, prompts),), (*map(shown, models),))
        for workflow, acceptance, prompts, models in configurations
    }
    return sorted(safe)[:MAX_CONFIGURATIONS]


def check_comparison(ran: set[VersionSet], baseline: Baseline | None, findings: GateFindings) -> None:
    """Results line up when both sides of a change were judged by the same acceptance criteria."""
    comparable: list[Iterable[VersionSet]] = [ran]
    if baseline and ran:
        # A baseline report may have withheld some labels, so this run's are masked in the same way before comparing.
        comparable.append(as_shown(ran, findings.shown) + baseline.configurations)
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


def check_baseline(baseline: Baseline, overall: Dimensions, names: Iterable[str], findings: GateFindings) -> None:
    before, now = flattened(baseline.overall), flattened(overall)
    found = trends(baseline.overall, overall)
    for name in names:
        trend = found.get(name)
        if trend is None:
            if _value(name, before) is not None and now.get(name) is None:
                findings.not_shown("baseline", f"{name} is in the baseline, and unknown from this export")
        elif trend["verdict"] == "worse":
            findings.fail("baseline", f"{name} is worse than in the baseline")
        elif trend["verdict"] == "too few to tell" and _gain(name, trend["before"], trend["now"]) < 0:
            findings.not_shown("baseline", f"{name} may be worse than in the baseline, but there are too few to tell")
    if found.keys().isdisjoint(names):
        findings.not_shown("baseline", "no figure that is to be compared is known in both reports")


def compare(baseline: Baseline, overall: Dimensions, by: dict[str, dict[str, Dimensions]]) -> BaselineChanges:
    """The whole population, and each segment that both reports have. A withheld label is numbered, and matches none."""
    shared = {
        split: {
            label: (then, now)
            for label, now in by[split].items()
            if " #" not in label and (then := baseline.by.get(split, {}).get(label))
        }
        for split in by
    }
    return {
        "file": baseline.file,
        "changes": _changes(baseline.overall, overall),
        "trends": trends(baseline.overall, overall),
        "by": {split: {label: _changes(*both) for label, both in shared[split].items()} for split in shared},
    }


def compare_versions(segments: Mapping[str, Dimensions]) -> dict[str, VersionComparison]:
    """Each version against the first. `segments` are in the order in which they first ran."""
    named = [label for label in segments if label not in (NOT_STATED, THE_REST)]
    comparisons: dict[str, VersionComparison] = {}
    for label in named[1:]:
        found = trends(segments[named[0]], segments[label])
        is_few = min(segments[one]["quality"]["tasks"] or 0 for one in (named[0], label)) < ENOUGH_TO_TELL
        for trend in found.values():
            if is_few and trend["verdict"] in ("unchanged", "no clear change"):
                trend["verdict"] = "too few to tell"
        comparisons[label] = {"against": named[0], "trends": found}
    return comparisons


def trends(before: Dimensions, now: Dimensions) -> dict[str, Trend]:
    """For each figure that can be better or worse, and that is known on both sides."""
    sides = flattened(before), flattened(now)
    found: dict[str, Trend] = {}
    for name in COMPARED:
        old, new = (_value(name, side) for side in sides)
        if old is not None and new is not None:
            sizes = [side.get(SHARES[name][1] if name in SHARES else "tasks") or 0 for side in sides]
            found[name] = {"before": old, "now": new, "verdict": _verdict(name, old, new, *sizes)}
    return found


def _value(name: str, figures: Figures) -> float | None:
    if name not in SHARES:
        return figures.get(name)
    count, whole = (figures.get(part) for part in SHARES[name])
    return count / whole if count is not None and whole else None


def _gain(name: str, before: float, now: float) -> float:
    return now - before if name == "accepted_rate" else before - now


def _verdict(name: str, before: float, now: float, size_before: float, size_now: float) -> TrendVerdict:
    if math.isclose(before, now):
        return "unchanged"
    is_few = min(size_before, size_now) < ENOUGH_TO_TELL
    if name in SHARES:
        is_clear = _shares_differ(before, now, size_before, size_now)
    elif abs(now - before) <= MARGINS[name] * before:
        return "no clear change"
    else:
        is_clear = not is_few
    if is_clear:
        return "better" if _gain(name, before, now) > 0 else "worse"
    return "too few to tell" if is_few else "no clear change"


def _shares_differ(one: float, other: float, size: float, other_size: float) -> bool:
    """The two-proportion z-test, with Yates's correction. A task may count twice, so shares are scaled to at most 1."""
    scale = max(one, other, 1)
    pooled = (one * size + other * other_size) / (size + other_size) / scale
    inverse_sizes = 1 / size + 1 / other_size
    error = math.sqrt(max(pooled * (1 - pooled), 0) * inverse_sizes)
    return abs(one - other) / scale - inverse_sizes / 2 > _Z_AT_95_PERCENT * error


def _changes(before: Dimensions, now: Dimensions) -> dict[str, Change]:
    earlier = flattened(before)
    return {name: _change(earlier.get(name), value) for name, value in flattened(now).items()}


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
    """Whether the sets of prompts or models really differ.

    A subset does not count: a task that stopped early used fewer prompts, but no prompt changed.
    """
    return any(not fewer <= more for fewer, more in pairwise(sorted(map(frozenset, used), key=len)))
