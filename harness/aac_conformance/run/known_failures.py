"""Failures that an implementer already knows of. They change the exit code, never the verdict."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from aac_conformance.report.records import Report
from aac_conformance.report.verdict import counts_against
from aac_conformance.suite.vectors import matches
from aac_conformance.support.files import read_toml, write_atomically
from aac_conformance.support.schemas import checked


class Entry(NamedTuple):
    pattern: str
    reason: str
    vectors: list[str]  # The ids that the pattern matches.

    @property
    def staleness(self) -> str:
        """What to say if it is stale."""
        return (
            f"The known failure {self.pattern} {'no longer fails' if self.vectors else 'matches no vector'}; remove it."
        )


def read_known_failures(path: Path, every_id: Collection[str]) -> list[Entry]:
    entries = []
    for entry in checked(read_toml(path), "known-failures", path, "a known-failures file").get("failure", ()):
        pattern = entry["pattern"]
        matched = [pattern] if pattern in every_id else [name for name in every_id if matches(name, pattern)]
        entries.append(Entry(pattern, entry["reason"], matched))
    return entries


def reasons_by_vector(entries: list[Entry]) -> dict[str, str]:
    return {vector_id: entry.reason for entry in reversed(entries) for vector_id in entry.vectors}


def apply_known_failures(report: Report, entries: list[Entry]) -> None:
    reasons = reasons_by_vector(entries)
    for result in report["results"]:
        if result["vector"] in reasons and counts_against(result, strict=report["run"]["strict"]):
            result["known"] = reasons[result["vector"]]
    report["run"]["stale_known_failures"] = [entry.staleness for entry in _stale(report, entries)]


def write_known_failures(report: Report, path: Path, earlier: list[Entry]) -> list[Entry]:
    """The earlier entries that are not stale keep their reasons. Each other failure gets an entry of its own."""
    import tomli_w

    stale = {entry.pattern for entry in _stale(report, earlier)}
    entries = [entry for entry in earlier if entry.pattern not in stale]
    listed = reasons_by_vector(entries)
    for result in report["results"]:
        if counts_against(result, strict=report["run"]["strict"]) and result["vector"] not in listed:
            problem = result["problems"][0]
            entries.append(
                Entry(result["vector"], f"{problem['requirement']}: {problem['message']}", [result["vector"]])
            )
    tables = (tomli_w.dumps({"pattern": entry.pattern, "reason": entry.reason}) for entry in entries)
    write_atomically(path, "format = 1\n" + "".join(f"\n[[failure]]\n{table}" for table in tables))
    return entries


def _stale(report: Report, entries: Iterable[Entry]) -> list[Entry]:
    """Those that match nothing that could still fail. A vector that this run left out could, and so could a warning."""
    settled = {result["vector"] for result in report["results"] if not counts_against(result, strict=True)}
    return [entry for entry in entries if settled.issuperset(entry.vectors)]
