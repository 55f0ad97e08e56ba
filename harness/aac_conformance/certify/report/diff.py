"""What changed between two reports."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from aac_conformance.certify.report import formatting
from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import CLAIMS, FAILING, base_of, claims_lost, ran_whole, reasons_for
from aac_conformance.certify.suite.records import Result
from aac_conformance.support.text import as_text, plural

_REGRESSIONS = ("Claims lost", "Broke", "Fails for a new reason", "No longer tested")
_OTHER_CHANGES = (
    "Claims earned",
    "Mended",
    "Fails for fewer reasons",
    "Warns now",
    "Shows nothing now",
    "New and failing",
    "New",
    "Not in the newer report",
)
# Long lists of these say nothing that their count does not.
_SHOWN = {"New": 10, "Not in the newer report": 10}

Changes = dict[str, list[str]]  # Lines, by kind of change.


class Difference(NamedTuple):
    text: str
    conclusion: Literal["regression", "no regression", "unknown"]


def compare(old: Report, new: Report) -> Difference:
    changes = _changes(old, new)
    lines = [
        " -> ".join(f"{formatting.name_of(report['implementation'])} ({report['verdict']})" for report in (old, new)),
        *_differences_in_what_was_asked(old, new),
    ]
    for kind in filter(changes.get, (*_REGRESSIONS, *_OTHER_CHANGES)):
        shown = changes[kind][: _SHOWN.get(kind)]
        lines += ["", f"{kind} ({len(changes[kind]):,}):", *(f"  {line}" for line in shown)]
        if len(shown) < len(changes[kind]):
            lines.append("  ...")

    if any(map(changes.get, _REGRESSIONS)):
        return Difference(as_text([*lines, "", "This is a regression."]), "regression")
    for age, report in (("newer", new), ("older", old)):
        if report["run"]["interrupted"]:
            ending = f"The {age} run was interrupted, so a regression may be hidden; run it again."
            return Difference(as_text([*lines, "", ending]), "unknown")
    return Difference(as_text([*lines, "", _all_clear(changes)]), "no regression")


def _changes(old: Report, new: Report) -> Changes:
    changes = defaultdict(list)
    for claim in CLAIMS:
        before, after = (report["claims"].get(claim, "not-claimed") for report in (old, new))
        was_left_out = after == "not-claimed" and not ran_whole(new)
        if before != after and "pass" in (before, after) and not was_left_out:
            changes["Claims lost" if before == "pass" else "Claims earned"].append(f"{claim}: {before} -> {after}")
    earlier = {result["vector"]: result for result in old["results"]}
    broken_before, broken_now = _broken_in(old), _broken_in(new)
    for now in new["results"]:
        was = earlier.pop(now["vector"], None)
        if was and _differs_by_chance(was, now, broken_before & broken_now):
            continue
        if kind := _kind_of_change(was, now):
            outcomes = f"{was['outcome'] if was else 'absent'} -> {now['outcome']}"
            changes[kind].append(f"{now['vector']}: {outcomes}{_why(was, now)}")
    changes["Not in the newer report"] = list(earlier)
    return changes


def _broken_in(report: Report) -> set[str]:
    return {reason for result in report["results"] for reason in reasons_for(result, strict=False)}


def _differs_by_chance(was: Result, now: Result, broken_in_both: set[str]) -> bool:
    """Whether only the seed explains the change: some leaks, such as one bit of a user id, move between vectors."""
    before, after = reasons_for(was, strict=False), reasons_for(now, strict=False)
    gained_by_chance = after - before <= broken_in_both.intersection(now.get("by_chance", ()))
    lost_by_chance = before - after <= broken_in_both.intersection(was.get("by_chance", ()))
    return before != after and gained_by_chance and lost_by_chance and now["outcome"] != "skip"


def _kind_of_change(was: Result | None, now: Result) -> str | None:
    before, after = was["outcome"] if was else "skip", now["outcome"]
    if was is None or (before == "skip" and was.get("skipped") != "inconclusive"):
        if after == "skip":
            return None
        return "New and failing" if after in FAILING else "New"
    if after == "skip":
        if now.get("skipped") != "inconclusive":
            return "No longer tested"
        return None if before == "skip" else "Shows nothing now"
    if after in FAILING:
        if claims_lost(now) - claims_lost(was):
            return "Broke"
        reasons_before, reasons_now = reasons_for(was, strict=False), reasons_for(now, strict=False)
        if reasons_now - reasons_before:
            return "Fails for a new reason"
        return "Fails for fewer reasons" if reasons_now < reasons_before else None
    if before == after:
        return None
    return "Warns now" if after == "warn" and before not in FAILING else "Mended"


def _why(was: Result | None, now: Result) -> str:
    if "problems" not in now:
        return ""
    earlier = reasons_for(was, strict=False) if was else set()
    problem = next(
        (problem for problem in now["problems"] if problem["requirement"] not in earlier), now["problems"][0]
    )
    return f" ({problem['requirement']}: expected {problem['expected']}, got {problem['got']})"


def _differences_in_what_was_asked(old: Report, new: Report) -> Iterator[str]:
    if old["suite"]["digest"] != new["suite"]["digest"]:
        yield f"The suites differ: {formatting.suite_of(old['suite'])} -> {formatting.suite_of(new['suite'])}"
    if base_of(old["implementation"]) != base_of(new["implementation"]):
        yield f"The bases differ: -{base_of(old['implementation'])} -> -{base_of(new['implementation'])}"


def _all_clear(changes: Changes) -> str:
    if not any(changes.values()):
        return "No change."
    if changes["Not in the newer report"] or changes["New and failing"]:
        uncompared = sum(len(changes[kind]) for kind in ("Not in the newer report", "New and failing", "New"))
        return f"Nothing that both reports tested got worse. Only one tested the other {plural(uncompared, 'vector')}."
    return "No regression."
