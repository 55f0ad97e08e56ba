"""The report's findings as a reader wants them: one entry for each message, whatever its attributes and checks."""

import re
from collections import defaultdict
from typing import NamedTuple

from aac_conformance.operate.gate.reading.exposures import RAW_CONTENT
from aac_conformance.operate.gate.report import GateReport, ReportedGateFinding, ReportedPlace
from aac_conformance.traces.conventions.convention import built_in_conventions

_LABELS = {"fail": "FAIL", "not-shown": "NOT SHOWN", "warn": "WARN"}
_INDEX = re.compile(r"(?<=\.)\d+(?=\.|$)")


class Problem(NamedTuple):
    label: str  # FAIL, NOT SHOWN, WARN or WAIVED.
    checks: list[str]
    message: str
    attributes: list[str]
    times: int
    places: list[ReportedPlace]
    note: str


def problems_in(report: GateReport) -> list[Problem]:
    groups: defaultdict[tuple[str, str, str | None], list[ReportedGateFinding]] = defaultdict(list)
    for finding in sorted(report["findings"], key=lambda finding: finding["waiver"] is not None):
        # Before a team has added any event, a list of each scenario that is missing would bury the one next step.
        if report["events"] or finding["places"] or finding["level"] != "not-shown":
            groups[finding["level"], finding["message"], finding["waiver"]].append(finding)
    return [_problem(findings, report["conventions"]) for findings in groups.values()]


def _problem(findings: list[ReportedGateFinding], conventions: list[str]) -> Problem:
    first = findings[0]
    attributes = [_INDEX.sub("*", finding["attribute"]) for finding in findings if finding["attribute"]]
    return Problem(
        label="WAIVED" if first["waiver"] else _LABELS[first["level"]],
        checks=list(dict.fromkeys(finding["check"] for finding in findings)),
        message=first["message"],
        attributes=list(dict.fromkeys(attributes)),
        times=sum(finding["count"] for finding in findings if finding["check"] == first["check"]),
        places=first["places"],
        note=f"Waived: {first['waiver']}" if first["waiver"] else _remedy(first["message"], conventions),
    )


def _remedy(message: str, titles: list[str]) -> str:
    if RAW_CONTENT not in message:
        return ""
    used = [convention for convention in built_in_conventions() if convention.title in titles]
    return " ".join(f"With {one.title}, {one.content_off}." for one in used if one.content_off)
