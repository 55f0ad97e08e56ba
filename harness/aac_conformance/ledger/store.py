"""All the records as one store, for the checks that reach across them.

They wait until the last record is read. A parent may come later or in another ledger: the child holds its hash, which
shows that it came first, wherever it was filed.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator

from aac_conformance.ledger.checking import Checked
from aac_conformance.ledger.findings import Findings
from aac_conformance.ledger.rows import (
    BACKFILLED,
    BADLY_SIGNED,
    DUPLICATES,
    FOLDED,
    OK,
    SIGNED,
    UNSIGNED,
    Rows,
    short_id,
)
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.signatures import needs_signatures
from aac_conformance.profile.chains import Chains, Step
from aac_conformance.profile.findings import Finding, decisive

_ALTERED_PARENT = Finding(
    "BASE-CHAIN-PARENT-INTACT", "/chain/parent_capsule_id", "names a record that does not hash to its id"
)
_UNPROVEN_PARENT = _ALTERED_PARENT._replace(message="names a record for which no id can be computed")
_UNSIGNED = Finding(
    "BASE-ENVELOPE-FORM", "/signature", "is missing; if unsigned records are meant, give --allow-unsigned"
)
_UNSIGNED_ALLOWED = _UNSIGNED._replace(message="is missing, which --allow-unsigned accepts")


class Records:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._batches: list[Rows] = []
        self._ids: set[str] = set()
        self._steps: dict[str, Step] = {}
        self._false_ids = array("Q")
        self._unproven_ids = array("Q")
        self._kinds: set[int] = set()  # Each set of marks that a record came with.
        self.count = 0

    def add(self, checked: Checked) -> None:
        rows = checked.rows
        self._batches.append(rows)
        self._ids.update(filter(None, rows.ids))
        self._steps.update((capsule_id, step) for row, step in rows.steps.items() if (capsule_id := rows.ids[row]))
        self._false_ids.extend(checked.false_ids)
        self._unproven_ids.extend(checked.unproven_ids)
        self._kinds.update(rows.marks)
        self.count += len(rows.marks)

    def repeated(self) -> int:
        """How many records have an earlier one's id."""
        return self.count - sum(batch.ids.count(None) for batch in self._batches) - len(self._ids)

    def check_chains(self, findings: Findings) -> None:
        """Class 1 check 6."""
        chains = Chains(self._ids, self._steps, self._rules.base)
        false_ids, unproven_ids = set(self._false_ids), set(self._unproven_ids)
        for batch in self._batches:
            found = defaultdict(list)
            for row, parent in batch.open_links():
                # A parent that is here under an id that does not hold has failed already. Its child need not.
                if parent not in self._ids and short_id(parent) in false_ids:
                    faults = [_ALTERED_PARENT]
                elif parent not in self._ids and short_id(parent) in unproven_ids:
                    faults = [_UNPROVEN_PARENT] if batch.ids[row] else []
                elif decisive(faults := chains.check_link(parent, batch.steps.get(row))):
                    batch.marks[row] &= ~OK
                for fault in faults:
                    found[fault].append(batch.lines[row])
            for finding, lines in found.items():
                findings.add(finding, batch.file, lines)

    def fold_duplicates(self) -> None:
        """Mark one record of each `duplicates` pair, so that the pair counts once. The contemporaneous one governs."""
        if not self._any(DUPLICATES):
            return
        backfills = {batch.ids[row] for batch, row in self._backfills()}
        displaced = set()
        for batch in self._batches:
            for row, parent in batch.open_links():
                if batch.marks[row] & (OK | DUPLICATES) != OK | DUPLICATES:
                    continue
                if not batch.marks[row] & BACKFILLED and parent in backfills:
                    displaced.add(parent)
                else:
                    batch.marks[row] |= FOLDED
        for batch, row in self._backfills():
            if batch.ids[row] in displaced:
                batch.marks[row] |= FOLDED

    def check_unsigned(self, findings: Findings) -> None:
        some_are_signed = self._any(SIGNED | BADLY_SIGNED)
        if not self._any(UNSIGNED) or not (some_are_signed or self._rules.keys):
            return
        fails = needs_signatures(self._rules, some_are_signed=some_are_signed)
        for batch in self._batches:
            if lines := [line for line, mark in zip(batch.lines, batch.marks, strict=True) if mark & UNSIGNED]:
                findings.add(_UNSIGNED if fails else _UNSIGNED_ALLOWED, batch.file, lines, "must" if fails else "info")

    def tally(self) -> Counter[int]:
        """How many records have each set of marks."""
        tally = Counter[int]()
        for batch in self._batches:
            tally.update(batch.marks)
        return tally

    def _any(self, mark: int) -> bool:
        return any(kind & mark for kind in self._kinds)

    def _backfills(self) -> Iterator[tuple[Rows, int]]:
        for batch in self._batches:
            yield from ((batch, row) for row, mark in enumerate(batch.marks) if mark & BACKFILLED)
