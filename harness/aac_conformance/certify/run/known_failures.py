"""Failures that an implementer already knows of. They change the exit code, never the verdict."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import tomli_w

from aac_conformance.certify.report.records import Report
from aac_conformance.certify.report.verdict import counts_against, is_leak, reasons_for
from aac_conformance.certify.suite.records import NO_ANSWER, Result
from aac_conformance.certify.suite.vectors import matches
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_toml, write_atomically
from aac_conformance.support.schemas import checked


class Entry(NamedTuple):
    pattern: str
    reason: str
    requirements: list[str] | None  # The requirements that it excuses. None means all except leaks.
    vectors: list[str]  # The ids that the pattern matches.
    by_chance: bool = False  # It excuses only what a vector shows under some seeds and not under others.

    def excuses(self, requirement: str, result: Result) -> bool:
        if self.by_chance and requirement not in result.get("by_chance", ()):
            return False
        if self.requirements is None:
            return not is_leak(requirement, result)
        return requirement in self.requirements

    def is_unused(self, results: dict[str, Result]) -> bool:
        """Whether all the entry's vectors ran, and none had a failure or a warning that the entry excuses."""
        for name in self.vectors:
            if name not in results:
                return False
            reasons = reasons_for(results[name], strict=True)
            if any(self.excuses(requirement, results[name]) for requirement in reasons):
                return False
        return True

    def is_stale(self, results: dict[str, Result]) -> bool:
        """Whether to report the entry as unused.

        A by-chance entry that names no requirement is exempt: its fault needs rare values and may miss a whole run,
        whereas a leak has many vectors to show in.
        """
        return self.is_unused(results) and not (self.by_chance and self.requirements is None)

    @property
    def staleness(self) -> str:
        if not self.vectors:
            return f"The known failure {self.pattern} matches no vector; remove it."
        return f"The known failure {self.pattern} no longer fails for what it excuses; remove it."


class KnownFailures:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self._by_vector: dict[str, list[Entry]] = {}
        for entry in entries:
            self._add(entry)

    def unexcused(self, result: Result, *, strict: bool) -> list[str]:
        """The requirements that this result breaks and that no entry for its vector was written for."""
        entries = self._by_vector.get(result["vector"], [])
        reasons = reasons_for(result, strict=strict)
        return sorted(name for name in reasons if not any(entry.excuses(name, result) for entry in entries))

    def excuse(self, result: Result, *, strict: bool) -> str | None:
        """The implementer's reason, if all that counts against this result is known."""
        if not counts_against(result, strict=strict) or self.unexcused(result, strict=strict):
            return None
        reasons = reasons_for(result, strict=strict)
        entries = self._by_vector[result["vector"]]
        return next(
            (entry for entry in entries if any(entry.excuses(name, result) for name in reasons)), entries[0]
        ).reason

    def apply_to(self, report: Report) -> None:
        for result in report["results"]:
            if reason := self.excuse(result, strict=report["run"]["strict"]):
                result["known"] = reason
        results = _by_vector(report)
        report["run"]["stale_known_failures"] = [entry.staleness for entry in self.entries if entry.is_stale(results)]

    def updated_for(self, report: Report) -> "KnownFailures":
        """The entries that are still of use keep their reasons. What they do not excuse gets an entry of its own."""
        results = _by_vector(report)
        updated = KnownFailures(entry for entry in self.entries if not entry.is_unused(results))
        for name, result in results.items():
            unexcused_now = updated.unexcused(result, strict=report["run"]["strict"])
            if sure := [requirement for requirement in unexcused_now if requirement not in result.get("by_chance", ())]:
                updated._add(Entry(name, _message_for(sure, result), sure, [name]))
            # The next seed shows these in other vectors, so their entry is for every vector.
            while left := updated.unexcused(result, strict=report["run"]["strict"]):
                requirements = left[:1] if is_leak(left[0], result) else None
                updated._add(Entry("*", _message_for(left[:1], result), requirements, list(results), by_chance=True))
        return updated

    def write(self, path: Path) -> None:
        tables = [
            {"pattern": entry.pattern, "reason": entry.reason}
            | ({} if entry.requirements is None else {"requirements": entry.requirements})
            | ({"by_chance": True} if entry.by_chance else {})
            for entry in self.entries
        ]
        # One at a time, since tomli-w would put short tables on one line each.
        write_atomically(path, "format = 1\n" + "".join(f"\n[[failure]]\n{tomli_w.dumps(table)}" for table in tables))

    def _add(self, entry: Entry) -> None:
        self.entries.append(entry)
        for name in entry.vectors:
            self._by_vector.setdefault(name, []).append(entry)


def read_known_failures(path: Path, every_id: Collection[str]) -> list[Entry]:
    entries = []
    for table in checked(read_toml(path), "known-failures", path, "a known-failures file").get("failure", ()):
        pattern = table["pattern"]
        matched = [pattern] if pattern in every_id else [name for name in every_id if matches(name, pattern)]
        requirements = [_requirement(name, path) for name in table["requirements"]] if "requirements" in table else None
        entries.append(Entry(pattern, table["reason"], requirements, matched, table.get("by_chance", False)))
    return entries


def _message_for(requirements: list[str], result: Result) -> str:
    problems = result["problems"]
    return next((problem for problem in problems if problem["requirement"] in requirements), problems[0])["message"]


def _requirement(written: str, path: Path) -> str:
    name = written.upper()
    if name != NO_ANSWER and name not in REQUIREMENTS:
        raise CannotRun(f"{path}: {written} is neither the id of a requirement nor {NO_ANSWER}")
    return name


def _by_vector(report: Report) -> dict[str, Result]:
    return {result["vector"]: result for result in report["results"]}
