"""An audit's findings: the level at which each counts, and groups that keep a million alike small."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from aac_conformance.profile.findings import Finding
from aac_conformance.profile.requirements import REQUIREMENTS

Level = Literal["must", "should", "open", "info"]

LEVELS: tuple[Level, ...] = ("must", "should", "open", "info")
PLACES_PER_GROUP = 1000

# Where the catalogue's level is for a case that an audit is not in.
_IN_AN_AUDIT: dict[str, Level] = {
    "BASE-SPEC-VERSION": "info",  # Ledgers outlive revisions.
    "BASE-ANCHORED": "info",  # A ledger cannot show the receipt.
    # The next three bind a verifier to report, and to fail nothing.
    "BASE-UNREGISTERED": "info",
    "BASE-SUPERSEDES": "should",
    "OTEL-SPAN-ADVISORY": "should",
    "OTEL-TRUE-TO-SPAN": "should",  # A collector may have rewritten the span.
}
_INDEX = re.compile(r"(?<=/)\d+(?=/|$)")


class Place(NamedTuple):
    file: str
    line: int
    path: str


@dataclass
class Group:
    """Findings that differ only in their file, line and array indexes."""

    level: Level
    requirement: str
    path: str
    message: str
    count: int = 0
    places: list[Place] = field(default_factory=list)  # The first few.


class Findings:
    def __init__(self, places_per_group: int = PLACES_PER_GROUP) -> None:
        self._places_per_group = places_per_group
        self._groups: dict[Finding, Group] = {}

    def add(self, finding: Finding, file: str, lines: Sequence[int], level: Level | None = None) -> None:
        """The finding's path must be safe to show already."""
        requirement, path, message = finding
        group = self._groups.get(finding)
        if group is None:
            kind = Finding(requirement, _INDEX.sub("*", path), message)
            group = self._groups.setdefault(kind, Group(level or level_of(requirement), *kind))
        group.count += len(lines)
        if room := self._places_per_group - len(group.places):
            group.places += [Place(file, line, path) for line in lines[:room]]

    def groups(self) -> list[Group]:
        """The gravest first, then the most frequent."""
        for group in self._groups.values():
            group.places.sort()
        return sorted(self._groups.values(), key=lambda group: (LEVELS.index(group.level), -group.count, group.path))


def level_of(requirement: str) -> Level:
    """A ledger is a producer's work. Only the checks across records have no level for producers."""
    return _IN_AN_AUDIT.get(requirement) or REQUIREMENTS[requirement].producer or REQUIREMENTS[requirement].level
