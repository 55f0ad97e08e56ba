"""The findings in a ledger, and the level at which each counts."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from aac_conformance.profile.findings import Finding
from aac_conformance.profile.requirements import REQUIREMENTS, requirements_for
from aac_conformance.profile.revisions import DEFAULT_BASE, Base
from aac_conformance.support.grouping import Group, Groups

Level = Literal["must", "should", "open", "info"]

LEVELS: tuple[Level, ...] = ("must", "should", "open", "info")
PLACES_PER_GROUP = 1000

# Where the catalogue's level is for a case that an audit is not in.
_IN_AN_AUDIT: dict[str, Level] = {
    "BASE-SPEC-VERSION": "info",  # Ledgers outlive revisions.
    "BASE-ANCHORED": "info",  # A ledger cannot show the receipt.
    # The next five bind a verifier to report, and to fail nothing.
    "BASE-UNREGISTERED": "info",
    "BASE-FINDINGS-UNRESOLVED": "info",
    "BASE-DEFERRAL-UNRESOLVED": "should",
    "BASE-SUPERSEDES": "should",
    "OTEL-SPAN-ADVISORY": "should",
    "OTEL-TRUE-TO-SPAN": "should",  # A collector may have rewritten the span.
}
_INDEX = re.compile(r"(?<=/)\d+(?=/|$)")


class Place(NamedTuple):
    file: str
    line: int
    path: str


class Kind(NamedTuple):
    """What findings share that differ only in their file, line and array indexes."""

    level: Level
    requirement: str
    path: str
    message: str


FindingGroup = Group[Kind, Place]


class Findings:
    def __init__(self, places_per_group: int = PLACES_PER_GROUP, base: Base = DEFAULT_BASE) -> None:
        self._requirements = REQUIREMENTS | requirements_for(base)
        self._groups = Groups[Kind, Place](places_per_group)

    def add(self, finding: Finding, file: str, lines: Sequence[int], level: Level | None = None) -> None:
        """The finding's path must be safe to show already."""
        requirement, path, message = finding
        kind = Kind(level or self._level_of(requirement), requirement, _INDEX.sub("*", path), message)
        self._groups.add(kind, (Place(file, line, path) for line in lines), len(lines))

    def groups(self) -> list[FindingGroup]:
        """The gravest first, then the most frequent."""
        for group in self._groups:
            group.places.sort()
        return sorted(self._groups, key=lambda group: (LEVELS.index(group.kind.level), -group.count, group.kind.path))

    def _level_of(self, requirement: str) -> Level:
        """A ledger is a producer's work. Only the checks across records have no level for producers."""
        stated = self._requirements[requirement]
        return _IN_AN_AUDIT.get(requirement) or stated.producer or stated.level
