"""The totals and the six dimensions, from the sums. What the export cannot show is None, never zero."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from aac_conformance.operate.gate.measuring.population import Segment
from aac_conformance.operate.gate.measuring.sums import NO_INPUT, NO_TOKENS, CallSums, CallTable, TaskSums, added_up
from aac_conformance.operate.gate.model import ExportSummary
from aac_conformance.operate.gate.report import NOT_STATED, THE_REST, Dimensions, Figures
from aac_conformance.operate.gate.vocabulary import APPROVAL, DECIDED, VALIDATED
from aac_conformance.privacy.safe_names import WITHHELD

MAX_SEGMENTS = 50

_MAX_JOINED = 5


def totals(calls: CallTable, summary: ExportSummary) -> Figures:
    models, tools = calls.total("model"), calls.total("tool")
    return {
        "model_calls": models.known("model_calls", _if_shown(models.calls, summary.shows("model"))),
        "tool_calls": tools.known("tool_calls", _if_shown(tools.calls, summary.shows("tool"))),
        "tool_errors": tools.known("tool_errors", _if_shown(tools.errors, summary.shows("tool"))),
        **_tokens(models),
    }


def why_unknown(calls: CallTable) -> dict[str, str]:
    """Why each unknown total is unknown, by the total's name."""
    models = calls.total("model")
    reasons = {total: spot.reason for spot in calls.blind_spots() for total in spot.totals}
    for total, partial_sum in (("input_tokens", models.input_tokens), ("output_tokens", models.output_tokens)):
        if reasons.get(total) == NO_TOKENS.reason:
            others = f", and the others add up to {partial_sum:,}" if partial_sum else ""
            reasons[total] = f"{models.without_tokens:,} of {models.calls:,} model calls have no token count{others}"
    return reasons


def _tokens(models: CallSums) -> Figures:
    return {name: models.known(name, getattr(models, name)) for name in ("input_tokens", "output_tokens")}


def _total_tokens(models: CallSums) -> int | None:
    """A call may state its total and neither part, but a convention's blind spot on a part hides the total too."""
    if any("input_tokens" in spot.totals and spot != NO_INPUT for spot in models.blind_spots):
        return None
    return models.total_tokens


def dimensions(sums: TaskSums, summary: ExportSummary) -> Dimensions:
    models, tools = sums.calls.total("model"), sums.calls.total("tool")
    counts, tokens = totals(sums.calls, summary), _total_tokens(models)
    shows_acceptance = VALIDATED in summary.event_kinds
    # With no reason code, a failure is put down to orchestration for want of a failed call, which may be unrecorded.
    may_hide_errors = counts["model_calls"] is None or tools.known("tool_errors", tools.errors) is None
    shows_failures = shows_acceptance or (summary.has_runs and not (sums.orchestration_failures and may_hide_errors))
    shows_control = summary.has_tool_events
    shows_approvals = bool(sums.corrections) or not summary.event_kinds.isdisjoint((DECIDED, APPROVAL))
    tasks = models.known("tasks", sums.tasks)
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
            "upstream_failures": _if_shown(sums.upstream_failures, shows_failures),
            "orchestration_failures": _if_shown(sums.orchestration_failures, shows_failures),
            "model_calls": counts["model_calls"],
            "model_errors": _if_shown(models.errors, counts["model_calls"] is not None),
            "tool_completions": counts["tool_calls"],
            "tool_errors": counts["tool_errors"],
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
            **_percentiles("task_", sums.task_times if tasks else ()),
            **_percentiles("approval_wait_", sums.approval_waits),
            **_percentiles("model_", models.milliseconds if counts["model_calls"] else ()),
            **_percentiles("retrieval_", sums.calls.total("retrieval").milliseconds),
            **_percentiles("tool_", tools.milliseconds),
        },
        "cost": {
            "tasks_with_cost": len(sums.costs),
            "total_cost": cost,
            # A partial cost divided by all accepted tasks would look too low.
            "cost_per_accepted": None if sums.lacking_cost else _ratio(cost, sums.accepted),
            **_tokens(models),
            "tokens_per_task": _ratio(tokens, tasks or 0),
            "tokens_per_accepted": _ratio(tokens, sums.accepted),
        },
    }


def split_by(
    split: str, segments: Mapping[Segment, TaskSums], summary: ExportSummary, shown: Callable[[str], str]
) -> dict[str, Dimensions]:
    """In the order in which they first ran. Each task is under one label: with two models, under "a + b"."""
    parts: defaultdict[tuple[str, ...], list[TaskSums]] = defaultdict(list)
    for segment, sums in segments.items():
        parts[getattr(segment, split)].append(sums)
    sizes = {values: sum(sums.tasks for sums in parts[values]) for values in parts}
    labelled: defaultdict[str, list[TaskSums]] = defaultdict(list)
    for values, label in _labels_for(sizes, shown).items():
        labelled[label] += parts[values]
    added = {label: added_up(alike) for label, alike in labelled.items()}
    in_order = sorted(added, key=lambda label: (label in (NOT_STATED, THE_REST), min(added[label].starts), label))
    return {label: dimensions(added[label], summary) for label in in_order}


def calls_by_name(kind: str, calls: CallTable, shown: Callable[[str], str]) -> dict[str, Figures]:
    """The figures of each model or tool, the most used first."""
    parts: dict[tuple[str, ...], CallSums] = {
        (name,): sums
        for (its_kind, name), sums in calls.items()
        if its_kind == kind and (sums.calls or sums.total_tokens)
    }
    labelled: defaultdict[str, CallSums] = defaultdict(CallSums)
    for values, label in _labels_for({values: sums.calls for values, sums in parts.items()}, shown).items():
        labelled[label] += parts[values]
    return {label: _call_figures(kind, sums) for label, sums in labelled.items()}


def _call_figures(kind: str, sums: CallSums) -> Figures:
    # A run may report a model's tokens and none of its calls.
    calls = sums.known(f"{kind}_calls", sums.calls or None)
    figures: Figures = {"calls": calls, "errors": sums.known(f"{kind}_errors", _if_shown(sums.errors, bool(calls)))}
    if kind == "model":
        figures |= _tokens(sums)
    return figures | _percentiles("", sums.milliseconds if calls else ())


def _labels_for(sizes: Mapping[tuple[str, ...], int], shown: Callable[[str], str]) -> dict[tuple[str, ...], str]:
    """The largest groups get labels of their own. A withheld label gets a number, so that its group stays distinct."""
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
