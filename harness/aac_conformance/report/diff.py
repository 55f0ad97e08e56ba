"""What changed between two reports."""

from collections import defaultdict
from typing import NamedTuple

from aac_conformance.report import formatting
from aac_conformance.report.records import Report
from aac_conformance.report.verdict import CLAIMS, FAILING, claims_lost, ran_whole
from aac_conformance.suite.records import Result
from aac_conformance.support.text import as_text

_REGRESSIONS = ("Claims lost", "Broke", "No longer declared")
_OTHER_CHANGES = ("Claims earned", "Mended", "Warns now", "New and failing", "New", "Not in the newer report")
# Long lists of these say nothing that their count does not.
_SHOWN = {"New": 10, "Not in the newer report": 10}


class Difference(NamedTuple):
    text: str
    regressed: bool


def compare(old: Report, new: Report) -> Difference:
    changes = defaultdict(list)
    is_partial = not ran_whole(new)
    for claim in CLAIMS:
        before, after = old["claims"].get(claim, "not-claimed"), new["claims"].get(claim, "not-claimed")
        if before != after and "pass" in (before, after) and not (is_partial and after == "not-claimed"):
            changes["Claims lost" if before == "pass" else "Claims earned"].append(f"{claim}: {before} -> {after}")
    earlier = {result["vector"]: result for result in old["results"]}
    for result in new["results"]:
        was = earlier.pop(result["vector"], None)
        if kind := _kind_of_change(was, result):
            why = (
                f" (expected {result['expected']}, got {result['got']})"
                if "problems" in result and "got" in result
                else ""
            )
            changes[kind].append(
                f"{result['vector']}: {was['outcome'] if was else 'absent'} -> {result['outcome']}{why}"
            )
    changes["Not in the newer report"] = list(earlier)

    lines = [" -> ".join(f"{formatting.name_of(r['implementation'])} ({r['verdict']})" for r in (old, new))]
    if old["suite"]["digest"] != new["suite"]["digest"]:
        lines.append(f"The suites differ: {formatting.suite_of(old)} -> {formatting.suite_of(new)}")
    for kind in filter(changes.get, (*_REGRESSIONS, *_OTHER_CHANGES)):
        shown = changes[kind][: _SHOWN.get(kind)]
        lines += ["", f"{kind} ({len(changes[kind]):,}):", *(f"  {line}" for line in shown)]
        lines += ["  ..."] * (len(shown) < len(changes[kind]))
    regressed = any(map(changes.get, _REGRESSIONS))
    lines += ["", "This is a regression." if regressed else "No regression." if any(changes.values()) else "No change."]
    return Difference(as_text(lines), regressed)


def _kind_of_change(was: Result | None, now: Result) -> str | None:
    before, after = was["outcome"] if was else "skip", now["outcome"]
    if not was or before == "skip":
        return "New and failing" if after in FAILING else None if after == "skip" else "New"
    if after == "skip":
        return "No longer declared"
    if claims_lost(now) - claims_lost(was):
        return "Broke"
    if before == after or after in FAILING:
        return None
    return "Warns now" if before == "pass" else "Mended"
