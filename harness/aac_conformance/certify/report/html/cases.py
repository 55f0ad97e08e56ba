"""The vectors that did not plainly pass, in groups: failures by their cause, and the rest by their requirement."""

from collections import defaultdict
from typing import Literal, NamedTuple

from aac_conformance.certify.report.causes.presenting import ShownCause
from aac_conformance.certify.report.excerpts.panes import Excerpt, Place, excerpt_of
from aac_conformance.certify.report.formatting import why_skipped
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import claims_lost
from aac_conformance.certify.suite.records import Result
from aac_conformance.pages.rendering import facets

# As the page's filter has them. An error is a failure there.
Trouble = Literal["fail", "warn", "inconclusive", "unsent"]


class Complaint(NamedTuple):
    """What one vector has against one requirement."""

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
    """In a failure, only what fails is marked."""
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
