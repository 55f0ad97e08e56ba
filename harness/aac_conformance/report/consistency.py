"""Whether a report is whole and says what its own results say."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from aac_conformance.report import formatting
from aac_conformance.report.records import Report
from aac_conformance.report.verdict import base_of, decide, ran_whole, requirement_outcomes
from aac_conformance.suite.ops import features_for, ops_for, undeclared
from aac_conformance.suite.records import Vector
from aac_conformance.suite.vectors import for_base, suite_digest
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.text import plural


def objections(report: Report, vectors: list[Vector]) -> Iterator[str]:
    """`vectors` are all the bundled ones."""
    if report["suite"]["digest"] != suite_digest():
        yield f"it names suite {formatting.suite_of(report)}, whose vectors this release lacks; check it with that release"
        return
    implementation = report["implementation"]
    vectors = for_base(vectors, base_of(implementation))
    results = {result["vector"]: result for result in report["results"]}
    listed = Counter(result["vector"] for result in report["results"])
    faults = {
        "it lacks": [vector["id"] for vector in vectors if vector["id"] not in results],
        "it repeats": [name for name, count in listed.items() if count > 1],
        "it passes, despite their problems,": [
            name
            for name, result in results.items()
            if result["outcome"] in ("pass", "skip", "warn")
            and any(problem["level"] == "must" for problem in result.get("problems", ()))
        ],
        "it skips, or files under another op,": [
            vector["id"]
            for vector in vectors
            if (result := results.get(vector["id"]))
            and not undeclared(ops_for(vector), features_for(vector), implementation)
            and (result["outcome"] == "skip" or result["op"] != vector["op"])
        ],
    }
    for fault, names in faults.items():
        if names:
            yield f"{fault} {plural(len(names), 'case')}, such as {names[0]}"
    derived = decide(implementation, report["results"], complete=ran_whole(report) and not faults["it lacks"])
    for member, value in (
        derived | {"requirements": requirement_outcomes(report["results"], base_of(implementation))}
    ).items():
        if _gist(report[member]) != _gist(value):
            yield f"its results do not bear out its {member.replace('_', ' ')}"


def check_verdict(report: Report, path: Path) -> None:
    """What can be checked of any suite's report: that no format would show a claim that its results do not earn."""
    derived = decide(report["implementation"], report["results"], complete=ran_whole(report))
    if (report["verdict"], report["claims"]) != (derived["verdict"], derived["claims"]):
        raise CannotRun(f"{path} is damaged: its results do not bear out its verdict and claims")


def _gist(member: object) -> object:
    """Wording may change between releases that share their vectors."""
    return {item["id"]: item["outcome"] for item in member} if isinstance(member, list) else member
