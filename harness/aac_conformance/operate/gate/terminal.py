"""The gate's report as text: what was learnt, what is wrong, and what to add next."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice

from aac_conformance.operate.gate import formatting
from aac_conformance.operate.gate.findings import CHECKS
from aac_conformance.operate.gate.problems import Problem, problems_in
from aac_conformance.operate.gate.report import GUIDANCE, Figures, GateReport
from aac_conformance.support.text import as_text, plural

PROBLEMS_SHOWN, ATTRIBUTES_SHOWN, PLACES_SHOWN, ROWS_SHOWN = 40, 20, 2, 6

_WIDTH = 110


def render(report: GateReport) -> str:
    verdict = f"{report['verdict'].upper()}: {formatting.reason(report)}"
    sections = (_learnt(report), _tables(report), _problems(report), _checks(report), _next_step(report))
    return as_text([*(line for section in sections for line in section), GUIDANCE, verdict])


def _learnt(report: GateReport) -> Iterator[str]:
    yield formatting.summary(report)
    known, unknown = formatting.headlines(report)
    for headline in known:
        yield f"  {headline.title:<28}{headline.value:>10}  {headline.note}".rstrip()
    if unknown:
        yield from _wrapped(f"Unknown from this export: {', '.join(unknown)}.", "  ")
    yield ""


def _tables(report: GateReport) -> Iterator[str]:
    yield from _table("By model", report["calls"]["by_model"], formatting.CALL_COLUMNS)
    yield from _table("By tool", report["calls"]["by_tool"], formatting.CALL_COLUMNS)
    for split, segments in report["metrics"]["by"].items():
        if len(segments) > 1:
            yield from _table(f"Tasks, by {split}", formatting.segment_rows(report, split), formatting.SEGMENT_COLUMNS)
    if first := {code: failure for code, failure in report["failures"].items() if failure["tasks"]}:
        yield "First failures"
        for code, failure in first.items():
            yield f"  {code:<28}{failure['tasks']:>10,}  {failure['owner'] or 'no owner'}"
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


def _problems(report: GateReport) -> Iterator[str]:
    problems = problems_in(report)
    heading = ""
    for problem in problems[:PROBLEMS_SHOWN]:
        if (its_heading := f"{problem.label}  {', '.join(problem.checks)}") != heading:
            heading = its_heading
            yield heading
        yield from _problem(problem)
    if len(problems) > PROBLEMS_SHOWN:
        yield f"... and {len(problems) - PROBLEMS_SHOWN:,} more; --json or --html shows them all."
    if problems:
        yield ""


def _problem(problem: Problem) -> Iterator[str]:
    times = f" ({problem.times:,} times)" if problem.times > 1 else ""
    yield f"  {problem.message}{times}"
    if problem.attributes:
        names = problem.attributes[:ATTRIBUTES_SHOWN]
        if left_out := len(problem.attributes) - len(names):
            names.append(f"and {plural(left_out, 'other')}")
        yield from _wrapped(", ".join(names), "      ")
    for place in problem.places[:PLACES_SHOWN]:
        yield f"      {formatting.whereabouts(place)}"
    if problem.note:
        yield f"      {problem.note}"


def _checks(report: GateReport) -> Iterator[str]:
    for check, outcome in report["checks"].items():
        yield f"{outcome:<11}{check:<17}{CHECKS[check]}" + (" (excused)" if check in report["excused"] else "")
    yield ""


def _next_step(report: GateReport) -> Iterator[str]:
    if step := report["next"]:
        yield f"NEXT  {step['title']}"
        yield from textwrap.indent(step["snippet"], "      ").splitlines()
        yield f"  It unlocks: {', '.join(step['unlocks'])}"
        yield ""


def _wrapped(text: str, margin: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)
