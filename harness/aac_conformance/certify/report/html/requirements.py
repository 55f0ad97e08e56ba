"""The requirements that a run could test, by the sections of the drafts, each with the count of its vectors."""

from collections import Counter, defaultdict
from typing import NamedTuple

from aac_conformance.certify.report.html.cases import CaseGroup, Complaint, Trouble
from aac_conformance.certify.report.records import Report, RequirementOutcome
from aac_conformance.pages.rendering import facets


class ShownRequirement(NamedTuple):
    row: RequirementOutcome
    outcome: str
    tested: int
    troubles: Counter[Trouble]
    facets: list[str]  # Those of its cases, if it has any, so that a filter never shows it without them.


def requirement_groups(report: Report, groups: list[CaseGroup]) -> dict[tuple[str, str], list[ShownRequirement]]:
    """By draft and section, with the sections on binding first."""
    complaints: dict[str, list[tuple[str, Complaint]]] = defaultdict(list)
    for group in groups:
        for case in group.cases:
            for complaint in case.complaints:
                complaints[complaint.requirement].append((case.result["vector"], complaint))
    tested = Counter(
        name
        for result in report["results"]
        for name in {*result.get("checked", ()), *(problem["requirement"] for problem in result.get("problems", ()))}
    )
    sections = defaultdict(list)
    for row in sorted(report["requirements"], key=lambda row: (row["tier"], row["draft"] == "base")):
        if row["outcome"] != "attest":
            sections[row["draft"], row["section"]].append(_shown(row, tested[row["id"]], complaints[row["id"]]))
    return sections


def _shown(row: RequirementOutcome, tested: int, complaints: list[tuple[str, Complaint]]) -> ShownRequirement:
    outcome = "inconclusive" if row["outcome"] == "skip" and row.get("inconclusive") else row["outcome"]
    troubled = dict.fromkeys((vector, complaint.trouble) for vector, complaint in complaints)
    combinations = list(dict.fromkeys(complaint.facets for _, complaint in complaints))
    if outcome in ("pass", "skip"):
        combinations.append(facets(outcome=outcome, level=row["level"], requirement=row["id"]))
    return ShownRequirement(row, outcome, tested, Counter(trouble for _, trouble in troubled), combinations)
