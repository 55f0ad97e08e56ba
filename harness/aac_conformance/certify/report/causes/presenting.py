"""A report's causes, with all that a format says of each."""

from typing import NamedTuple

from aac_conformance.certify.report.records import Cause, Report
from aac_conformance.certify.report.verdict import FAILING, base_of
from aac_conformance.certify.suite.records import Result
from aac_conformance.certify.suite.vectors import bundled_vectors, for_base
from aac_conformance.support.text import plural


class ShownCause(NamedTuple):
    title: str
    claims: list[str]
    requirement: str
    rule: str  # The requirement's text, with its draft and section.
    diagnosis: str
    example: Result  # The smallest input that shows it, with this cause's problem first.
    results: list[Result]
    is_known: bool  # Every failure of it is a known failure.

    @property
    def cost(self) -> str:
        return f"It fails {plural(len(self.results), 'vector')}, and costs {', '.join(self.claims) or 'no claim'}"


def shown_causes(report: Report) -> list[ShownCause]:
    """The new ones before the known ones."""
    failed = {result["vector"]: result for result in report["results"] if result["outcome"] in FAILING}
    rules = {row["id"]: f'{row["text"]} ({row["draft"]} draft, "{row["section"]}")' for row in report["requirements"]}
    shown = [_shown(cause, failed, rules) for cause in _causes_of(report, failed)]
    return sorted(shown, key=lambda cause: cause.is_known)


def headline(causes: list[ShownCause]) -> str:
    known = sum(cause.is_known for cause in causes)
    return f"{plural(len(causes), 'bug')} to fix" + (f", {known:,} of them known" if known else "")


def _causes_of(report: Report, failed: dict[str, Result]) -> list[Cause]:
    """Its own, if they account for its failures. A report of release 1.0 has none."""
    causes = report.get("causes", [])
    accounted = {name for cause in causes for name in (cause["example"], *cause["vectors"])}
    if accounted == failed.keys():
        return causes
    from aac_conformance.certify.report.causes.grouping import (
        find_causes,  # For start-up time: it loads the whole profile.
    )

    vectors = for_base(bundled_vectors(), base_of(report["implementation"]))
    return find_causes(report["results"], {vector["id"]: vector for vector in vectors}, report["implementation"])


def _shown(cause: Cause, failed: dict[str, Result], rules: dict[str, str]) -> ShownCause:
    results = [failed[name] for name in cause["vectors"]]
    news = [result for result in results if "known" not in result]
    example = failed[cause["example"]].copy()
    if news and "known" in example:
        example = min(news, key=lambda result: len(str(result["request"]))).copy()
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
        diagnosis=cause.get("diagnosis", ""),
        example=example,
        results=results,
        is_known=not news,
    )
