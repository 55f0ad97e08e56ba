"""A run's report as a page: failures by their cause, other vectors by their requirement, requirements by section."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from aac_conformance.certify.report import formatting
from aac_conformance.certify.report.causes.presenting import ShownCause, headline, shown_causes
from aac_conformance.certify.report.excerpts import Excerpt, Place, excerpt_of
from aac_conformance.certify.report.formatting import why_skipped
from aac_conformance.certify.report.records import Report, RequirementOutcome
from aac_conformance.certify.report.verdict import CLAIMS, claims_lost
from aac_conformance.certify.suite.records import Result
from aac_conformance.pages.readings import reading_of, shown_readings
from aac_conformance.pages.rendering import facets, render_page

# The outcomes that the page's filter offers. It counts an error as a failure.
Trouble = Literal["fail", "warn", "inconclusive", "unsent"]


class Complaint(NamedTuple):
    """One vector's failure, warning or skip under one requirement."""

    requirement: str
    trouble: Trouble
    facets: str


class ShownCase(NamedTuple):
    result: Result
    message: str
    complaints: list[Complaint]

    @property
    def trouble(self) -> Trouble:
        return self.complaints[0].trouble


class CaseGroup(NamedTuple):
    trouble: Trouble
    label: str
    title: str
    cases: list[ShownCase]


def case_groups(report: Report, causes: list[ShownCause]) -> list[CaseGroup]:
    """A vector that shows several bugs is listed under the first."""
    bugs_of = defaultdict(list)
    for number, cause in enumerate(causes, 1):
        for result in cause.results:
            bugs_of[result["vector"]].append(number)
    texts = {row["id"]: row["text"] for row in report["requirements"]}
    groups = {
        ("fail", f"Bug {number}"): CaseGroup("fail", f"Bug {number}", cause.title, [])
        for number, cause in enumerate(causes, 1)
    }
    for result in report["results"]:
        bugs = bugs_of.get(result["vector"], [])
        if complaints := _complaints(result, bugs):
            requirement, trouble, _ = complaints[0]
            label = f"Bug {bugs[0]}" if bugs else requirement
            group = groups.setdefault((trouble, label), CaseGroup(trouble, label, texts.get(requirement, ""), []))
            message = result["problems"][0]["message"] if result.get("problems") else f"Skipped: {why_skipped(result)}."
            group.cases.append(ShownCase(result, message, complaints))
    order = ("fail", "warn", "inconclusive", "unsent")
    return sorted((group for group in groups.values() if group.cases), key=lambda group: order.index(group.trouble))


def evidence_of(result: Result) -> Excerpt:
    """The request and reply with their problems marked. If a MUST is broken, warnings are not marked."""
    musts = [problem for problem in result["problems"] if problem["level"] == "must"]
    places = [Place(problem["path"], problem["source"], problem["expected"]) for problem in musts or result["problems"]]
    return excerpt_of(result["request"], result["reply"], places)


def _complaints(result: Result, bugs: list[int]) -> list[Complaint]:
    def complaint(requirement: str, level: str, trouble: Trouble, **others: object) -> Complaint:
        shared = facets(outcome=trouble, level=level, requirement=requirement, capsules=result["provenance"], **others)
        return Complaint(requirement, trouble, shared)

    if result.get("skipped") == "inconclusive":
        return [complaint(result["requirement"], result["level"], "inconclusive")]
    if result.get("skipped") == "inexpressible":
        return [complaint(result["requirement"], result["level"], "unsent")]
    breaches = dict.fromkeys((problem["requirement"], problem["level"]) for problem in result.get("problems", ()))
    return [
        complaint(requirement, level, "fail", claim=sorted(claims_lost(result)), bug=bugs)
        if level == "must"
        else complaint(requirement, level, "warn")
        for requirement, level in breaches
    ]


class ShownRequirement(NamedTuple):
    row: RequirementOutcome
    outcome: str
    tested: int
    troubles: Counter[Trouble]
    facets: list[str]  # Filter values, taken from its cases if it has any, so that a filter shows them together.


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


class InMatrix(NamedTuple):
    """What a matrix adds to the page of one of its participants."""

    name: str
    title: str
    address: str
    objections: Sequence[str]


def render(report: Report, matrix: InMatrix | None = None) -> str:
    causes = shown_causes(report)
    groups = case_groups(report, causes)
    return render_page(
        "certify/report/templates/run.html",
        report=report,
        matrix=matrix,
        name=matrix.name if matrix else formatting.name_of(report["implementation"]),
        causes=causes,
        headline=headline(causes),
        bugs_costing={claim: [n for n, cause in enumerate(causes, 1) if claim in cause.claims] for claim in CLAIMS},
        case_groups=groups,
        requirement_groups=requirement_groups(report, groups),
        readings=shown_readings(),
        meanings=CLAIMS,
        formatting=formatting,
        evidence_of=evidence_of,
        excerpt_of=excerpt_of,
        reading_of=reading_of,
        Place=Place,
    )
