"""Prepares a report's causes for display, in any format."""

from typing import NamedTuple

from aac_conformance.certify.report.formatting import count_of_causes, size_of
from aac_conformance.certify.report.records import Cause, Report, Trial
from aac_conformance.certify.report.verdict import FAILING
from aac_conformance.certify.suite.records import Result
from aac_conformance.support.text import plural


class ShownCause(NamedTuple):
    title: str
    claims: list[str]
    requirement: str
    rule: str  # The requirement's text, with its draft and section.
    observations: list[str]
    trials: list[Trial]
    is_by_requirement: bool
    example: Result  # The smallest input that shows it, with this cause's problem first.
    results: list[Result]
    is_known: bool  # Every failure of it is a known failure.

    @property
    def cost(self) -> str:
        cost = f"It fails {plural(len(self.results), 'vector')}, and costs {', '.join(self.claims) or 'no claim'}"
        return cost + (
            ". Grouped by requirement only, so one bug may be behind several groups" * self.is_by_requirement
        )


def shown_causes(report: Report) -> list[ShownCause]:
    """The report's causes, with those that are listed as known failures last."""
    failed = {result["vector"]: result for result in report["results"] if result["outcome"] in FAILING}
    rules = {row["id"]: f'{row["text"]} ({row["draft"]} draft, "{row["section"]}")' for row in report["requirements"]}
    shown = [_shown(cause, failed, rules) for cause in _causes_of(report, failed)]
    return sorted(shown, key=lambda cause: cause.is_known)


def headline(causes: list[ShownCause]) -> str:
    known = sum(cause.is_known for cause in causes)
    count = count_of_causes(len(causes), any(cause.is_by_requirement for cause in causes))
    return count + (f", {known:,} of them known" if known else "")


def _causes_of(report: Report, failed: dict[str, Result]) -> list[Cause]:
    """The report's stored causes if they cover exactly its failures, or else causes grouped by requirement.

    A report of release 1.0 stores none.
    """
    causes = report.get("causes", [])
    accounted = {name for cause in causes for name in (cause["example"], *cause["vectors"])}
    if accounted == failed.keys():
        return causes
    # Imported late to speed start-up, since it loads the whole profile.
    from aac_conformance.certify.report.causes.stored import causes_by_requirement

    return causes_by_requirement(report["results"], report["implementation"])


def _shown(cause: Cause, failed: dict[str, Result], rules: dict[str, str]) -> ShownCause:
    results = [failed[name] for name in cause["vectors"]]
    new_failures = [result for result in results if "known" not in result]
    example = failed[cause["example"]].copy()
    if new_failures and "known" in example:
        example = min(new_failures, key=size_of).copy()
    example["problems"] = sorted(
        example["problems"], key=lambda problem: problem["requirement"] != cause["requirement"]
    )
    is_error = example["outcome"] == "error"
    return ShownCause(
        title=cause["title"],
        claims=cause["claims"],
        requirement=cause["requirement"],
        rule="Every request gets a well-formed reply in time. (The adapter protocol)"
        if is_error
        else rules.get(cause["requirement"], cause["requirement"]),
        observations=[*filter(None, [cause.get("diagnosis")]), *cause.get("observations", ())],
        trials=cause.get("trials", []),
        is_by_requirement=cause.get("by_requirement", False),
        example=example,
        results=results,
        is_known=not new_failures,
    )
