"""The words and number forms that the terminal and the page share."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, cast

from aac_conformance.operate.gate.report import Change, Dimensions, Figures, GateReport, ReportedPlace
from aac_conformance.support.text import plural

MISSING = "-"


class Column(NamedTuple):
    name: str  # The figure's, in the report.
    title: str
    better: int = -1  # The sign of a change for the better; 0 where neither is.


class Headline(NamedTuple):
    title: str
    value: str
    note: str
    tone: str = ""


TOTALS = (
    Column("model_calls", "Model calls"),
    Column("tool_calls", "Tool calls"),
    Column("tool_errors", "Tool errors"),
    Column("input_tokens", "Input tokens"),
    Column("output_tokens", "Output tokens"),
)
METRICS = (
    Column("failed_runs", "Failed runs"),
    Column("task_p50_ms", "Task time, p50"),
    Column("task_p95_ms", "Task time, p95"),
    Column("tokens_per_task", "Tokens per task"),
    Column("accepted_rate", "Accepted", 1),
    Column("blocked_proposals", "Blocked proposals", 0),
    Column("executed_policy_violations", "Executed violations"),
    Column("retries_exhausted", "Retries exhausted"),
    Column("duplicate_side_effects", "Duplicate side effects"),
    Column("interventions_per_accepted", "Interventions per accepted"),
    Column("approval_wait_p95_ms", "Approval wait, p95"),
    Column("cost_per_accepted", "Cost per accepted"),
    Column("tokens_per_accepted", "Tokens per accepted"),
)
CALL_COLUMNS = (
    Column("calls", "Calls", 0),
    Column("errors", "Errors"),
    Column("p50_ms", "p50"),
    Column("p95_ms", "p95"),
    Column("input_tokens", "Tokens in"),
    Column("output_tokens", "Tokens out"),
)
SEGMENT_COLUMNS = (
    Column("tasks", "Tasks", 0),
    Column("accepted_rate", "Accepted", 1),
    Column("executed_policy_violations", "Violations"),
    Column("tool_errors", "Tool errors"),
    Column("task_p95_ms", "Time, p95"),
    Column("tokens_per_task", "Tokens/task"),
    Column("cost_per_accepted", "Cost/accept"),
)


def summary(report: GateReport) -> str:
    counts = [plural(report["spans"], "span"), plural(report["tasks"], "task")]
    if report["accepted"] is not None:
        counts.append(f"{report['accepted']:,} accepted")
    read_as = f"; read as {' and '.join(report['conventions'])}" if report["conventions"] else ""
    return ", ".join(counts) + read_as


def headlines(report: GateReport) -> tuple[list[Headline], list[str]]:
    """The main figures that the export shows, and the titles of those that it does not."""
    if not report["tasks"]:
        return [], []
    overall = cast(Dimensions, {name: figures for name, figures in report["metrics"].items() if name != "by"})
    figures = _flattened(overall) | cast(Figures, report["totals"])
    changes = report["baseline"]["changes"] if report["baseline"] else {}
    notes = _notes_on_totals(report)
    known, unknown = [], []
    for column in (*TOTALS, *METRICS):
        if figures[column.name] is None:
            unknown.append(column.title.lower().removesuffix(", p95").removesuffix(", p50"))
        else:
            # Totals grow with the traffic, so only rates and times are set against the baseline.
            note, tone = trend(changes, column) if column.name not in notes else (notes[column.name], "")
            known.append(Headline(column.title, figure(column.name, figures[column.name]), note, tone))
    return known, list(dict.fromkeys(unknown))


def _notes_on_totals(report: GateReport) -> dict[str, str]:
    calls = report["calls"]
    of_tools = []
    if calls["tool_calls_not_run"]:
        of_tools.append(f"{calls['tool_calls_not_run']:,} more proposed and not run")
    if calls["tool_calls_resumed"]:
        of_tools.append(f"{calls['tool_calls_resumed']:,} resumed after a pause, and taken to have run")
    uncounted = calls["model_calls_without_tokens"]
    of_tokens = f"at least: {plural(uncounted, 'call')} gave no count" if uncounted else ""
    return {"model_calls": "", "tool_calls": "; ".join(of_tools), "input_tokens": of_tokens, "output_tokens": of_tokens}


def segment_rows(report: GateReport, split: str) -> dict[str, Figures]:
    return {label: _flattened(dimensions) for label, dimensions in report["metrics"]["by"][split].items()}


def _flattened(dimensions: Dimensions) -> Figures:
    return {name: value for figures in dimensions.values() for name, value in figures.items()}


def filled(columns: Sequence[Column], rows: Collection[Figures]) -> list[Column]:
    """The columns in which some row has a figure."""
    return [column for column in columns if any(row.get(column.name) is not None for row in rows)]


def figure(name: str, value: float | None) -> str:
    if value is None:
        return MISSING
    if name.endswith("_rate"):
        return f"{value:.1%}"
    if name.endswith("_ms"):
        return duration(value)
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def duration(milliseconds: float) -> str:
    for unit, size, least in (("h", 3_600_000, 2), ("min", 60_000, 2), ("s", 1000, 1)):
        if milliseconds >= size * least:
            return f"{milliseconds / size:,.1f} {unit}"
    return f"{milliseconds:.0f} ms" if milliseconds >= 10 else f"{milliseconds:.2g} ms"


def trend(changes: Mapping[str, Change] | None, column: Column) -> tuple[str, str]:
    """How a figure stands to the baseline's, and the tone for that."""
    if not changes:
        return "", ""
    compared = changes[column.name]
    if compared["change"] == 0:
        return "unchanged", "skip"
    was = f"was {figure(column.name, compared['before'])}"
    direction = (compared["change"] or 0) * column.better
    if direction == 0:
        return was, "skip"
    return (f"{was}, better", "pass") if direction > 0 else (f"{was}, worse", "fail")


def whereabouts(place: ReportedPlace) -> str:
    parts = [f"{place['file']}:{place['line']}" if place["line"] else place["file"]]
    if place["span_id"]:
        parts.append(f"span {place['span_id']}")
    if place["task"]:
        parts.append(f"task {place['task']}")
    return ", ".join(parts)


def reason(report: GateReport) -> str:
    outcomes = list(report["checks"].values())
    counts = {
        "failed": outcomes.count("fail"),
        "not shown": outcomes.count("not-shown"),
        "passed": outcomes.count("pass"),
    }
    said = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    excused = f" ({len(report['excused'])} excused)" if report["excused"] else ""
    return f"of {plural(len(outcomes), 'check')}, {said}{excused}"
