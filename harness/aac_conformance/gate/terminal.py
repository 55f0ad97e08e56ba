"""The gate's report as text."""

from collections.abc import Iterator
from itertools import groupby, islice

from aac_conformance.gate import formatting
from aac_conformance.gate.checks import CHECKS
from aac_conformance.gate.result import GUIDANCE, Report
from aac_conformance.support.text import as_text, plural

FINDINGS_PER_CHECK, PLACES, SEGMENTS = 20, 2, 6

_LABELS = {"fail": "FAIL", "not-shown": "NOT SHOWN", "warn": "WARN"}


def render(report: Report) -> str:
    checks = [f"{outcome:<11}{check:<17}{CHECKS[check]}" for check, outcome in report["checks"].items()]
    verdict = f"{report['verdict'].upper()}: {formatting.reason(report)}"
    return as_text((*_findings(report), *_metrics(report), "", *checks, "", GUIDANCE, verdict))


def _findings(report: Report) -> Iterator[str]:
    for (level, check), group in groupby(report["findings"], lambda finding: (finding["level"], finding["check"])):
        findings = list(group)
        yield f"{_LABELS[level]}  {check}"
        for finding in findings[:FINDINGS_PER_CHECK]:
            times = f" ({finding['count']:,} times)" if finding["count"] > 1 else ""
            yield f"  {formatting.sentence(finding)}{times}"
            yield from (f"      {formatting.whereabouts(place)}" for place in finding["places"][:PLACES])
        if findings[FINDINGS_PER_CHECK:]:
            yield f"  ... and {len(findings) - FINDINGS_PER_CHECK:,} more; --json or --html shows them all."
        yield ""


def _metrics(report: Report) -> Iterator[str]:
    yield f"{plural(report['spans'], 'span')}, {plural(report['tasks'], 'task')}, {report['accepted']:,} accepted"
    changes = report["baseline"] and report["baseline"]["changes"]
    for metric in formatting.HEADLINE if report["tasks"] else ():
        value = formatting.figure(metric.name, report["metrics"][metric.dimension][metric.name])
        yield f"  {metric.title:<28}{value:>10}  {formatting.trend(changes, metric)[0]}".rstrip()
    for split, segments in report["metrics"]["by"].items():
        if len(segments) > 1:
            yield f"Accepted, by {split}"
            for label, figures in islice(segments.items(), SEGMENTS):
                rate, tasks = figures["quality"]["accepted_rate"], figures["quality"]["tasks"]
                yield f"  {label:<28}{rate:>10.1%}  of {plural(tasks, 'task')}"
            if len(segments) > SEGMENTS:
                yield f"  ... and {len(segments) - SEGMENTS} more"
    if first := {code: failure for code, failure in report["failures"].items() if failure["tasks"]}:
        yield "First failures"
        for code, failure in first.items():
            yield f"  {code:<28}{failure['tasks']:>10,}  {failure['owner'] or 'no owner'}"
