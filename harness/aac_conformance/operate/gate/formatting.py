"""The words and number forms that the terminal and the page share."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from aac_conformance.operate.findings import Finding, Group, Place
from aac_conformance.operate.gate.report import SHARES, Figures, GateReport, Trend, VersionComparison, flattened
from aac_conformance.operate.rendering import Entry, merged_entries
from aac_conformance.support.text import plural

MISSING = "-"
NOT_SHOWN = (
    "A check that is not shown has neither passed nor failed: the export lacks the events or the scenario that it "
    "needs. It stops the release unless it is excused, as by --allow-not-shown."
)
TONES = {"better": "pass", "worse": "fail"}


class Column(NamedTuple):
    name: str  # The figure's, in the report.
    title: str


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
    Column("upstream_failures", "Upstream failures"),
    Column("orchestration_failures", "Orchestration failures"),
    Column("task_p50_ms", "Task time, p50"),
    Column("task_p95_ms", "Task time, p95"),
    Column("tokens_per_task", "Tokens per task"),
    Column("accepted_rate", "Accepted"),
    Column("blocked_proposals", "Blocked proposals"),
    Column("executed_policy_violations", "Executed violations"),
    Column("retries_exhausted", "Retries exhausted"),
    Column("duplicate_side_effects", "Duplicate side effects"),
    Column("interventions_per_accepted", "Interventions per accepted"),
    Column("approval_wait_p95_ms", "Approval wait, p95"),
    Column("cost_per_accepted", "Cost per accepted"),
    Column("tokens_per_accepted", "Tokens per accepted"),
)
CALL_COLUMNS = (
    Column("calls", "Calls"),
    Column("errors", "Errors"),
    Column("p50_ms", "p50"),
    Column("p95_ms", "p95"),
    Column("input_tokens", "Tokens in"),
    Column("output_tokens", "Tokens out"),
)
SEGMENT_COLUMNS = (
    Column("tasks", "Tasks"),
    Column("accepted_rate", "Accepted"),
    Column("executed_policy_violations", "Violations"),
    Column("tool_errors", "Tool errors"),
    Column("task_p95_ms", "Time, p95"),
    Column("tokens_per_task", "Tokens/task"),
    Column("cost_per_accepted", "Cost/accept"),
)


def summary(report: GateReport) -> str:
    tasks = plural(report["tasks"], "trace" if "tasks" in report["unknown"] else "task")
    counts = [plural(report["spans"], "span"), tasks if report["tasks"] else "no task recognised"]
    if report["accepted"] is not None:
        counts.append(f"{report['accepted']:,} accepted")
    read_as = f"; read as {' and '.join(report['conventions'])}" if report["conventions"] else ""
    return ", ".join(counts) + read_as


def headlines(report: GateReport) -> tuple[list[Headline], list[str]]:
    """The main figures, and the titles of those that nothing in the export bears on."""
    if not report["tasks"]:
        return [], []
    figures = flattened(report["metrics"]) | report["totals"]
    trends = report["baseline"]["trends"] if report["baseline"] else {}
    shown, unknown = [], []
    if "tasks" in report["unknown"]:
        shown.append(Headline("Tasks", "unknown", report["unknown"]["tasks"]))
    for name, title in (*TOTALS, *METRICS):
        if name in report["unknown"]:
            shown.append(Headline(title, "unknown", report["unknown"][name]))
        elif figures[name] is None:
            unknown.append(title.lower().removesuffix(", p95").removesuffix(", p50"))
        elif name in trends:
            tone = TONES.get(trends[name]["verdict"], "skip")
            shown.append(Headline(title, figure(name, figures[name]), trend(name, trends[name]), tone))
        else:
            note = _note_on_tool_calls(report) if name == "tool_calls" else ""
            shown.append(Headline(title, figure(name, figures[name]), note))
    if ledger := report["ledger"]:
        shown.append(Headline("Capsules, contemporaneous", f"{ledger['contemporaneous']:,}", "sealed at the call"))
        shown.append(Headline("Capsules, backfilled", f"{ledger['backfilled']:,}", "made later from an export"))
    return shown, list(dict.fromkeys(unknown))


def _note_on_tool_calls(report: GateReport) -> str:
    notes = [
        (report["calls"]["tool_calls_not_run"], "more proposed and not run"),
        (report["calls"]["tool_calls_resumed"], "resumed after a pause, and taken to have run"),
    ]
    return "; ".join(f"{count:,} {what}" for count, what in notes if count)


def segment_rows(report: GateReport, split: str) -> dict[str, Figures]:
    return {label: flattened(dimensions) for label, dimensions in report["metrics"]["by"][split].items()}


def entries(report: GateReport) -> list[Entry]:
    groups = [
        Group(
            Finding(one["check"], one["message"], one["level"], one["attribute"] or "", one["waiver"] or ""),
            one["count"],
            [Place(at["file"], at["line"], at["trace_id"], at["span_id"], at["task"] or "") for at in one["places"]],
        )
        for one in report["findings"]
        # Before a team has added any event, a list of each missing scenario would bury the one next step.
        if report["events"] or one["places"] or one["level"] != "not-shown" or one["check"] == "baseline"
    ]
    return merged_entries(groups, lambda finding: {})


def missing_for(report: GateReport, check: str) -> list[str]:
    """What the export would need, to show this check."""
    return [one["message"] for one in report["findings"] if (one["check"], one["level"]) == (check, "not-shown")]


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


def trend(name: str, compared: Trend) -> str:
    if compared["verdict"] == "unchanged":
        return "unchanged rate" if name in SHARES else "unchanged"
    if name not in SHARES:
        return f"{compared['verdict']}: was {figure(name, compared['before'])}"
    whole = "tasks" if SHARES[name][1] == "tasks" else "calls"
    return f"{compared['verdict']}: {compared['now']:.1%} of {whole}, was {compared['before']:.1%}"


def version_verdicts(versions: Mapping[str, VersionComparison]) -> Iterator[tuple[str, str, str, str]]:
    """Each version, the one that it is set against, the verdict on its results, and its other clear changes."""
    titles = {name: title.lower() for name, title in (*TOTALS, *METRICS)}
    for label, comparison in versions.items():
        trends = comparison["trends"]
        main = next((name for name in ("accepted_rate", "failed_runs") if name in trends), None)
        clear = [name for name in trends if trends[name]["verdict"] in TONES and name in titles and name != main]
        details = [f"{titles[name]} {trends[name]['verdict']}" for name in clear]
        if main:
            details.insert(0, f"{titles[main]} {trends[main]['now']:.0%} against {trends[main]['before']:.0%}")
            yield label, comparison["against"], trends[main]["verdict"], "; ".join(details)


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
