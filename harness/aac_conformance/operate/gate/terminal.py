"""The gate's report as text: the figures, what is wrong, and what to do next."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice

from aac_conformance.operate.gate import formatting
from aac_conformance.operate.gate.findings import CHECKS
from aac_conformance.operate.gate.report import GUIDANCE, Figures, GateReport
from aac_conformance.operate.rendering import entry_lines, wrapped
from aac_conformance.support.text import as_text

ROWS_SHOWN = 6


def render(report: GateReport) -> str:
    verdict = f"{report['verdict'].upper()}: {formatting.reason(report)}"
    findings = entry_lines(formatting.entries(report))
    sections = (_figures(report), _tables(report), findings, _checks(report), _next_step(report))
    return as_text([*(line for section in sections for line in section), GUIDANCE, verdict])


def _figures(report: GateReport) -> Iterator[str]:
    yield formatting.summary(report)
    shown, unknown = formatting.headlines(report)
    for headline in shown:
        yield f"  {headline.title:<28}{headline.value:>10}  {headline.note}".rstrip()
    if unknown:
        yield from wrapped(f"Unknown from this export: {', '.join(unknown)}.", "  ")
    yield ""


def _tables(report: GateReport) -> Iterator[str]:
    yield from _table("By model", report["calls"]["by_model"], formatting.CALL_COLUMNS)
    yield from _table("By tool", report["calls"]["by_tool"], formatting.CALL_COLUMNS)
    for split, segments in report["metrics"]["by"].items():
        if len(segments) > 1:
            yield from _table(f"Tasks, by {split}", formatting.segment_rows(report, split), formatting.SEGMENT_COLUMNS)
        verdicts = [*islice(formatting.version_verdicts(report["versions"].get(split, {})), ROWS_SHOWN)]
        for label, against, verdict, details in verdicts:
            yield f"  {label} against {against}: {verdict} ({details})"
        if verdicts:
            yield ""
    if first := {code: failure for code, failure in report["failures"].items() if failure["tasks"]}:
        yield "First failures"
        for code, failure in first.items():
            yield f"  {code:<28}{failure['tasks']:>10,}  {failure['origin'] or '':<15}{failure['owner'] or 'no owner'}"
        yield ""


def _table(title: str, rows: dict[str, Figures], columns: Sequence[formatting.Column]) -> Iterator[str]:
    columns = formatting.filled(columns, rows.values())
    if not columns:
        return
    yield f"{title:<28}" + "".join(f"{column.title:>12}" for column in columns)
    for label, figures in islice(rows.items(), ROWS_SHOWN):
        cells = [formatting.figure(column.name, figures[column.name]) for column in columns]
        yield f"  {label:<26}" + "".join(f"{cell:>12}" for cell in cells)
    if len(rows) > ROWS_SHOWN:
        yield f"  ... and {len(rows) - ROWS_SHOWN} more"
    yield ""


def _checks(report: GateReport) -> Iterator[str]:
    for check, outcome in report["checks"].items():
        yield f"{outcome:<11}{check:<17}{CHECKS[check]}" + (" (excused)" if check in report["excused"] else "")
    if "not-shown" in report["checks"].values():
        yield from wrapped(formatting.NOT_SHOWN)
    if unattested := [control for control, statement in report["attested"].items() if not statement]:
        yield f"No export shows these controls, and [attested] does not state them: {', '.join(unattested)}."
    yield ""


def _next_step(report: GateReport) -> Iterator[str]:
    if step := report["next"]:
        yield f"NEXT  {step['title']}"
        yield from textwrap.indent(step["snippet"], "      ").splitlines()
        if step["unlocks"]:
            yield f"  These checks then pass: {', '.join(step['unlocks'])}"
        yield ""
