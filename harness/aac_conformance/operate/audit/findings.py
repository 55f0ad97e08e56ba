"""An audit's findings: its own checks, the level at which each requirement counts, and the records that fail."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from heapq import nsmallest
from itertools import chain, islice, repeat
from typing import NamedTuple

from msgspec.structs import replace

from aac_conformance.ledger import marks
from aac_conformance.ledger.signatures import CHANGED
from aac_conformance.ledger.store import Store
from aac_conformance.operate.findings import Finding, Findings, Level, Outcome, Place, Waiver
from aac_conformance.privacy.safe_names import hide_names
from aac_conformance.profile.findings import Finding as Breach
from aac_conformance.profile.requirements import REQUIREMENTS, Requirement, requirements_for
from aac_conformance.profile.revisions import Base
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.text import quote

PLACES_PER_GROUP = 1000
MISSING_CAPSULE = Breach("BASE-EVERY-VERDICT", "", "a tool call ran, and no Capsule records it")
LOST_CAPSULE = Breach(
    MISSING_CAPSULE.requirement, "", "a tool call ran and was sealed, but the Capsule that its span names is gone"
)


def _own(name: str, text: str) -> Requirement:
    return Requirement(name, "", verifier=None, producer="must", text=text)


# The audit's own checks, for what the drafts do not cover: files, exports and waivers.
NOT_EMPTY = _own("AUDIT-NOT-EMPTY", "Each ledger holds at least one Capsule.")
SEGMENT_INTACT = _own("AUDIT-SEGMENT-INTACT", "A closed segment of a store has the digest that its manifest gives.")
WHOLE_EXPORT = _own("AUDIT-WHOLE-EXPORT", "The export is whole, since a value that is missing cannot be looked for.")
DISTINCT_IDS = _own("AUDIT-DISTINCT-IDS", "Different spans have different ids, so that a Capsule points at one span.")
WAIVER_USED = _own("AUDIT-WAIVER-USED", "Each waiver covers a finding.")
_OWN_CHECKS = {check.id: check for check in (NOT_EMPTY, SEGMENT_INTACT, WHOLE_EXPORT, DISTINCT_IDS, WAIVER_USED)}

# Any other requirement counts at its level for producers.
_LEVELS: dict[str, Level] = {
    "BASE-SPEC-VERSION": "info",  # Ledgers outlive revisions.
    "BASE-ANCHORED": "info",  # A ledger cannot show the receipt.
    # A verifier must report these four, and fail nothing.
    "BASE-UNREGISTERED": "info",
    "BASE-FINDINGS-UNRESOLVED": "info",
    "BASE-DEFERRAL-UNRESOLVED": "should",
    "BASE-SUPERSEDES": "should",
    # The drafts leave these four open, but the reference verifier refuses the record or its signature.
    "BASE-DEPTH": "must",
    "BASE-ODD-MEMBER": "must",
    "BASE-ENVELOPE-STRICT": "must",
    "BASE-ENVELOPE-WEAK-KEY": "must",
}
_OUTCOME_ORDER: tuple[Outcome, ...] = ("fail", "warn", "note", "waived")
_INDEX = re.compile(r"(?<=/)\d+(?=/|$)")


def known_requirements(base: Base) -> dict[str, Requirement]:
    return REQUIREMENTS | requirements_for(base) | _OWN_CHECKS


def requirement_named(name: str, where: str) -> str:
    """The id that a user wrote, in any letter case. `where` starts the message if there is none."""
    known = REQUIREMENTS | _OWN_CHECKS
    if name.upper() not in known:
        close = get_close_matches(name.upper(), known, n=1)
        raise CannotRun(f"{where} {quote(name)} is no requirement's id" + (f"; try {close[0]}" if close else ""))
    return name.upper()


class AuditGroup(NamedTuple):
    finding: Finding
    times: int
    places: list[Place]
    is_of_records: bool  # If not, it is of spans or of whole files.
    backfilled: int  # How many of the times were in backfilled records.


@dataclass
class _Occurrences:
    rows: "defaultdict[str, array[int]]" = field(default_factory=lambda: defaultdict(lambda: array("Q")))  # By path.
    other_places: list[Place] = field(default_factory=list)
    count: int = 0


class AuditFindings:
    """Findings that differ only in their file, line and array indexes are one group. Paths must be safe to show."""

    def __init__(
        self, store: Store, base: Base, places_kept: int, waivers: Sequence[Waiver], fail_on: Container[str]
    ) -> None:
        self._store, self._places_kept, self._waivers, self._fail_on = store, places_kept, waivers, fail_on
        self._requirements = known_requirements(base)
        self._found: defaultdict[Finding, _Occurrences] = defaultdict(_Occurrences)

    def of_records(self, breach: Breach, rows: Collection[int], level: Level | None = None) -> None:
        if rows:
            found = self._found[self._finding(breach, level)]
            found.rows[breach.path].extend(rows)
            found.count += len(rows)

    def elsewhere(self, breach: Breach, places: Iterable[Place], level: Level, count: int = 1) -> None:
        """Adds a finding about the export or a whole file, not a record. Only the first few `places` are kept."""
        if count:
            found = self._found[self._finding(breach, level)]
            room = self._places_kept - len(found.other_places)
            found.other_places += [place._replace(path=breach.path) for place in islice(places, room)]
            found.count += count

    def finish(self, leaked_names: Collection[str]) -> list[AuditGroup]:
        """Apply the waivers and mark the failing records. The most serious groups come first, then the most frequent.

        `leaked_names` are keys that looked harmless, and turned out to hold a value of the export.
        """
        exceeded = {waiver: count for waiver in self._waivers if (count := self._count_beyond_limit(waiver))}
        findings, groups = Findings(self._places_kept, [one for one in self._waivers if one not in exceeded]), []
        for unwaived, found in self._found.items():
            finding = findings.with_waiver(unwaived)
            places = [*found.other_places, *self._first_places(finding, found)]
            if leaked_names:
                finding = replace(finding, attribute=hide_names(finding.attribute, leaked_names))
                places = [place._replace(path=hide_names(place.path, leaked_names)) for place in places]
            rows = list(chain.from_iterable(found.rows.values()))
            backfilled = self._mark(rows, finding)
            groups.append(AuditGroup(finding, found.count, sorted(places), bool(rows), backfilled))
        idle = dict.fromkeys(findings.unused_waivers(), "covers no finding")
        for waiver, count in exceeded.items():
            idle[waiver] = f"is for at most {waiver.at_most:,}, and there are now {count:,}, so it covers none"
        for waiver, why in idle.items():
            message = f"a waiver of {waiver.check.upper()} {why}"
            groups.append(AuditGroup(self._finding(Breach(WAIVER_USED.id, "", message), "should"), 1, [], False, 0))
        return sorted(groups, key=_by_importance)

    def _count_beyond_limit(self, waiver: Waiver) -> int:
        """How many failures and warnings it would cover, of any kind, if that is more than its `at_most`; else 0."""
        covered = [finding for finding in self._found if finding.level != "info" and waiver.covers(finding)]
        count = sum(self._found[finding].count for finding in covered)
        return count if waiver.at_most is not None and count > waiver.at_most else 0

    def _finding(self, breach: Breach, level: Level | None) -> Finding:
        stated = self._requirements[breach.requirement]
        # Only the checks across records have no level for producers.
        usual = _LEVELS.get(stated.id) or stated.producer or stated.level
        level = level or usual
        # --fail-on raises a finding to a failure, unless it was lowered to a note because the match is probably
        # harmless.
        if stated.id in self._fail_on and (level != "info" or usual == "info"):
            level = "must"
        return Finding(stated.id, breach.message, level, _INDEX.sub("*", breach.path))

    def _first_places(self, finding: Finding, found: _Occurrences) -> Iterator[Place]:
        pairs = chain.from_iterable(zip(rows, repeat(path)) for path, rows in found.rows.items())
        for row, path in nsmallest(self._places_kept, pairs):
            right_id = self._store.right_ids.get(row, "") if finding.check == "BASE-ID" else ""
            yield Place(*self._store.place_of(row), path=path, right_id=right_id)

    def _mark(self, rows: list[int], finding: Finding) -> int:
        """Marks the rows as failing or waived if the finding is a failure. Returns how many of them are backfilled."""
        all_marks = self._store.marks
        if finding.level == "must":
            mark = marks.WAIVED if finding.waiver else marks.FAILING
            for row in rows:
                all_marks[row] |= mark
        tally = Counter(map(all_marks.__getitem__, rows))
        return sum(count for mark, count in tally.items() if mark & marks.BACKFILLED)


def is_missing_capsule(finding: Finding) -> bool:
    return finding.message.startswith((MISSING_CAPSULE.message, LOST_CAPSULE.message))


def is_changed_record(finding: Finding) -> bool:
    return finding.message == CHANGED.message


def _by_importance(group: AuditGroup) -> tuple[int, bool, bool, int, str]:
    finding = group.finding
    goes_first = is_missing_capsule(finding) or is_changed_record(finding)
    rank = _OUTCOME_ORDER.index(finding.outcome)
    return rank, not goes_first, finding.level == "open", -group.times, finding.attribute
