"""The totals and the six dimensions, from the sums. What the export cannot show is None, never zero."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from aac_conformance.operate.gate.labels import WITHHELD
from aac_conformance.operate.gate.measuring.population import Segment
from aac_conformance.operate.gate.measuring.sums import CallSums, CallTable, TaskSums, added_up
from aac_conformance.operate.gate.reading.summary import ExportSummary
from aac_conformance.operate.gate.report import Dimensions, Figures, Totals
from aac_conformance.operate.gate.vocabulary import APPROVAL, DECIDED, VALIDATED

MAX_SEGMENTS = 50
NOT_STATED, THE_REST = "(none)", "(others)"

_MAX_JOINED = 5


def totals(calls: CallTable, summary: ExportSummary) -> Totals:
    models, tools = calls.total("model"), calls.total("tool")
    return {
        "model_calls": _if_shown(models.calls, summary.shows("model")),
        "tool_calls": _if_shown(tools.calls, summary.shows("tool")),
        "tool_errors": _if_shown(tools.errors, summary.shows("tool")),
        "input_tokens": models.input_tokens,
        "output_tokens": models.output_tokens,
    }


def dimensions(sums: TaskSums, summary: ExportSummary) -> Dimensions:
    models, tools = sums.calls.total("model"), sums.calls.total("tool")
    shows_acceptance = VALIDATED in summary.event_kinds
    shows_control = summary.has_tool_events
    shows_approvals = bool(sums.corrections) or not summary.event_kinds.isdisjoint((DECIDED, APPROVAL))
    cost = _exact(math.fsum(sums.costs)) if sums.costs else None
    return {
        "quality": {
            "tasks": sums.tasks,
            "accepted": _if_shown(sums.accepted, shows_acceptance),
            "accepted_rate": _ratio(_if_shown(sums.accepted, shows_acceptance), sums.tasks),
        },
        "policy": {
            "blocked_proposals": _if_shown(sums.blocked, shows_control),
            "executed_policy_violations": _if_shown(sums.violations, shows_control),
        },
        "reliability": {
            "failed_runs": _if_shown(sums.failed_runs, summary.has_runs),
            "model_calls": _if_shown(models.calls, summary.shows("model")),
            "model_errors": _if_shown(models.errors, summary.shows("model")),
            "tool_completions": _if_shown(tools.calls, summary.shows("tool")),
            "tool_errors": _if_shown(tools.errors, summary.shows("tool")),
            "retries_exhausted": _if_shown(sums.retries_exhausted, shows_control),
            "duplicate_side_effects": _if_shown(sums.duplicates, shows_control),
        },
        "intervention": {
            "approvals": _if_shown(sums.approvals, shows_approvals),
            "manual_corrections": _exact(sums.corrections) if summary.event_kinds else None,
            "interventions_per_accepted": (
                _ratio(sums.approvals + sums.corrections, sums.accepted) if shows_approvals else None
            ),
        },
        "latency": {
            **_percentiles("task_", sums.task_times),
            **_percentiles("approval_wait_", sums.approval_waits),
            **_percentiles("model_", models.milliseconds),
            **_percentiles("retrieval_", sums.calls.total("retrieval").milliseconds),
            **_percentiles("tool_", tools.milliseconds),
        },
        "cost": {
            "tasks_with_cost": len(sums.costs),
            "total_cost": cost,
            # Part of the cost over all of the outcomes would flatter.
            "cost_per_accepted": None if sums.lacking_cost else _ratio(cost, sums.accepted),
            "input_tokens": models.input_tokens,
            "output_tokens": models.output_tokens,
            "tokens_per_task": _ratio(models.total_tokens, sums.tasks),
            "tokens_per_accepted": _ratio(models.total_tokens, sums.accepted),
        },
    }


def split_by(split: str, segments: Mapping[Segment, TaskSums], shown: Callable[[str], str]) -> dict[str, TaskSums]:
    """Each task is under one label, so that they add up. A task that used two models is under "a + b"."""
    parts: defaultdict[tuple[str, ...], list[TaskSums]] = defaultdict(list)
    for segment, sums in segments.items():
        parts[getattr(segment, split)].append(sums)
    sizes = {values: sum(sums.tasks for sums in parts[values]) for values in parts}
    labelled: defaultdict[str, list[TaskSums]] = defaultdict(list)
    for values, label in _labels_for(sizes, shown).items():
        labelled[label] += parts[values]
    in_order = sorted(labelled, key=lambda label: (label.startswith("("), label))
    return {label: added_up(labelled[label]) for label in in_order}


def calls_by_name(kind: str, calls: CallTable, shown: Callable[[str], str]) -> dict[str, Figures]:
    """The figures of each model or tool, the most used first."""
    parts: dict[tuple[str, ...], CallSums] = {
        (name,): sums for (its_kind, name), sums in calls.items() if its_kind == kind
    }
    labelled: defaultdict[str, CallSums] = defaultdict(CallSums)
    for values, label in _labels_for({values: sums.calls for values, sums in parts.items()}, shown).items():
        labelled[label] += parts[values]
    return {label: _call_figures(sums, with_tokens=kind == "model") for label, sums in labelled.items()}


def _call_figures(sums: CallSums, with_tokens: bool) -> Figures:
    # A run may report a model's tokens and none of its calls.
    figures: Figures = {"calls": sums.calls or None, "errors": _if_shown(sums.errors, bool(sums.calls))}
    if with_tokens:
        figures |= {"input_tokens": sums.input_tokens, "output_tokens": sums.output_tokens}
    return figures | _percentiles("", sums.milliseconds)


def _labels_for(sizes: Mapping[tuple[str, ...], int], shown: Callable[[str], str]) -> dict[tuple[str, ...], str]:
    """The largest groups get labels of their own. Those that cannot be shown are still told apart."""
    labels = {}
    for rank, values in enumerate(sorted(sizes, key=lambda values: (-sizes[values], values)), 1):
        if rank > MAX_SEGMENTS or len(values) > _MAX_JOINED:
            labels[values] = THE_REST
        else:
            label = " + ".join(map(shown, values)) or NOT_STATED
            labels[values] = f"{label} #{rank}" if WITHHELD in label else label
    return labels


def _percentiles(prefix: str, values: Iterable[float]) -> Figures:
    """By nearest rank, so each is a time that some operation took."""
    ranked = sorted(values)
    return {
        f"{prefix}p{rank}_ms": ranked[math.ceil(len(ranked) * rank / 100) - 1] if ranked else None for rank in (50, 95)
    }


def _if_shown(count: int, is_shown: bool) -> int | None:
    return count if is_shown else None


def _ratio(amount: float | None, count: int) -> float | None:
    return amount / count if count and amount is not None else None


def _exact(number: float) -> float:
    return int(number) if number == int(number) else number
