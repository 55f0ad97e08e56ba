"""Checks that a report is complete, and that its verdict and claims follow from its own results."""

from collections import Counter
from collections.abc import Iterator

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.report.formatting import suite_of
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.releases import Release, VectorGroup, release_of, vectors_of
from aac_conformance.certify.report.verdict import (
    FAILING,
    base_of,
    decide,
    outcome_of_requirement,
    ran_whole,
    worst_outcomes,
)
from aac_conformance.certify.suite.ops import undeclared
from aac_conformance.certify.suite.records import Result
from aac_conformance.support.text import plural


def objections(report: Report) -> Iterator[str]:
    """Reasons not to rely on the report, given the suite that it names."""
    release = release_of(report["suite"])
    if release is None:
        yield f"it names suite {suite_of(report['suite'])}, which is no release that this one knows; it may be newer"
        return
    yield from _omissions(report, release)
    yield from contradictions(report)


def contradictions(report: Report) -> Iterator[str]:
    """Places where the report claims more than its results show. This needs no knowledge of the suite."""
    results = report["results"]
    repeated = [name for name, count in Counter(result["vector"] for result in results).items() if count > 1]
    yield from _cases("it repeats", repeated)
    excused = [
        result["vector"]
        for result in results
        if result["outcome"] not in FAILING
        and any(problem["level"] == "must" for problem in result.get("problems", ()))
    ]
    yield from _cases("it passes, despite their problems,", excused)

    implementation = _with_caveats(report["implementation"])
    derived = decide(implementation, results, complete=ran_whole(report), known_claims=report["claims"])
    if report["verdict"] != derived["verdict"]:
        yield "its results do not support its verdict"
    if report["claims"] != derived["claims"]:
        yield "its results do not support its claims"
    decided = [claim for claim, outcome in derived["claims"].items() if outcome != "not-claimed"]
    if any(_note_in_todays_words(report, claim) != derived["claim_notes"].get(claim, "") for claim in decided):
        yield "its results do not support the qualifications of its claims"
    worst = worst_outcomes(results)
    for row in report["requirements"]:
        refusals = row.get("inconclusive", 0), row.get("conclusive", 0)
        due = outcome_of_requirement(worst.get(row["id"]), "untestable" in row, *refusals)
        if row["outcome"] != due:
            yield f"its results do not support its requirements, such as {row['id']}"
            break


def _with_caveats(implementation: Implementation) -> Implementation:
    """Adds the caveat that reports of release 2.0.0 did not store, but implied by the driver `check`."""
    if implementation.get("driver") == "check" and "caveats" not in implementation:
        return {**implementation, "caveats": ["rests on exit codes alone"]}
    return implementation


def _note_in_todays_words(report: Report, claim: str) -> str:
    """Release 2.0.0 worded one qualification differently."""
    return report["claim_notes"].get(claim, "").replace("since this driver cannot", "since the adapter cannot")


def _omissions(report: Report, release: Release) -> Iterator[str]:
    implementation = report["implementation"]
    base = base_of(implementation)
    if base not in release["requirements"]:
        yield f"it claims base {base}, which its suite did not test"
        return
    if set(report["claims"]) != set(release["claims"]):
        yield "its claims are not those of its suite"
    if {row["id"] for row in report["requirements"]} != set(release["requirements"][base]):
        yield "its requirements are not those of its suite"
    results = {result["vector"]: result for result in report["results"]}
    asked = vectors_of(release, base)
    yield from _cases("it lacks", [name for name in asked if name not in results])
    evaded = [
        name for name, group in asked.items() if name in results and _evades(results[name], group, implementation)
    ]
    yield from _cases("it skips, or files under another op,", evaded)


def _evades(result: Result, group: VectorGroup, implementation: Implementation) -> bool:
    if undeclared(group["ops"], group["features"], implementation):
        return False
    if result.get("skipped") == "inexpressible":
        return "driver" not in implementation and not implementation.get("cannot_send")
    if result["outcome"] == "skip" and result.get("skipped") != "inconclusive":
        return True
    declared = [op for op in group["ops"] if op in implementation["ops"]]
    return result.get("via", [result["op"]]) != declared


def _cases(fault: str, names: list[str]) -> Iterator[str]:
    if names:
        yield f"{fault} {plural(len(names), 'case')}, such as {names[0]}"
