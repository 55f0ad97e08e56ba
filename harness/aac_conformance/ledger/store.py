"""All the records as one store, numbered by row, for the checks that compare records with each other.

Those checks wait until the last record is read, because a parent may be filed after its child or in another ledger.
That is valid: the child holds the parent's hash, which proves that the parent was sealed first.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict

from aac_conformance.ledger.checking import Checked
from aac_conformance.ledger.marks import BACKFILLED, COUNTED_AS_ITS_PAIR, DUPLICATES, LINK_HAS_RULES, OK
from aac_conformance.profile.chains import Chains, Step
from aac_conformance.profile.findings import Finding, decisive
from aac_conformance.profile.revisions import Base

_ALTERED_PARENT = Finding(
    "BASE-CHAIN-PARENT-INTACT", "/chain/parent_capsule_id", "names a record that does not hash to its id"
)
_UNPROVEN_PARENT = _ALTERED_PARENT._replace(message="names a record for which no id can be computed")


class Store:
    """`add` every batch, and then `close`."""

    def __init__(self, base: Base) -> None:
        self.marks = array("H")
        self.right_ids: dict[int, str] = {}  # By row, the recomputed id of each record that carries a wrong one.
        self.repeated = 0  # Records with an earlier one's id.
        self._base = base
        self._lines = array("Q")
        self._files: list[str] = []
        self._first_rows: list[int] = []  # Of each item in `_files`.
        self._ids: set[str] = set()
        self._links: list[tuple[int, str, Step | None]] = []
        self._steps: dict[str, Step] = {}
        self._backfilled_ids: dict[int, str | None] = {}
        self._altered_ids: set[str] = set()  # Carried by records that hash to another id.
        self._unproven_ids: set[str] = set()  # Carried by records for which no id can be computed.
        self._rows_without_id: set[int] = set()  # Of the records in `_links`.

    def add(self, checked: Checked) -> None:
        first, ids = len(self.marks), checked.ids
        self._files.append(checked.file)
        self._first_rows.append(first)
        self._lines += checked.lines
        self.marks += checked.marks
        known = len(self._ids)
        self._ids.update(filter(None, ids))
        self.repeated += len(ids) - ids.count(None) - (len(self._ids) - known)
        for row, parent in checked.links.items():
            if parent not in self._ids or checked.marks[row] & LINK_HAS_RULES:
                self._links.append((first + row, parent, checked.steps.get(row)))
                if not ids[row]:
                    self._rows_without_id.add(first + row)
        self._steps.update((capsule_id, step) for row, step in checked.steps.items() if (capsule_id := ids[row]))
        for row, carried in checked.wrong_ids.items():
            if right_id := ids[row]:
                self.right_ids[first + row] = right_id
            (self._altered_ids if right_id else self._unproven_ids).add(carried)
        if any(mark & BACKFILLED for mark in set(checked.marks)):
            self._backfilled_ids |= {
                first + row: ids[row] for row, mark in enumerate(checked.marks) if mark & BACKFILLED
            }

    def close(self) -> dict[Finding, list[int]]:
        """Runs the chain checks (Class 1 check 6), and returns each finding with its rows.

        The ids, which take most of the memory, are then freed.
        """
        found = self._check_chains()
        self._count_duplicates_once()
        for kept in (self._ids, self._links, self._steps, self._backfilled_ids, self._altered_ids, self._unproven_ids):
            kept.clear()
        return found

    def place_of(self, row: int) -> tuple[str, int]:
        """The file and the line."""
        return self._files[bisect_right(self._first_rows, row) - 1], self._lines[row]

    def _check_chains(self) -> dict[Finding, list[int]]:
        chains = Chains(self._ids, self._steps, self._base)
        found = defaultdict(list)
        for row, parent, step in self._links:
            # A parent that carries a wrong id has failed already, so its child gets only a warning.
            if parent not in self._ids and parent in self._altered_ids:
                faults = [_ALTERED_PARENT]
            elif parent not in self._ids and parent in self._unproven_ids:
                faults = [] if row in self._rows_without_id else [_UNPROVEN_PARENT]
            elif decisive(faults := chains.check_link(parent, step)):
                self.marks[row] &= ~OK
            for fault in faults:
                found[fault].append(row)
        return found

    def _count_duplicates_once(self) -> None:
        """Of each `duplicates` pair, the contemporaneous record is the one that counts."""
        marks, backfills, displaced = self.marks, set(self._backfilled_ids.values()), set()
        for row, parent, _ in self._links:
            if marks[row] & OK and marks[row] & DUPLICATES:
                if not marks[row] & BACKFILLED and parent in backfills:
                    displaced.add(parent)
                else:
                    marks[row] |= COUNTED_AS_ITS_PAIR
        for row, capsule_id in self._backfilled_ids.items():
            if capsule_id in displaced:
                marks[row] |= COUNTED_AS_ITS_PAIR
