"""What an audit adds to the check of each record. This runs in the worker processes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aac_conformance.ledger.checking import Checked, Record, check_batch
from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.rules import Rules
from aac_conformance.privacy.forbidden_names import find_forbidden_names
from aac_conformance.privacy.plain import find_plain_leaks, may_hold_plain_leaks
from aac_conformance.privacy.safe_names import safe_path
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding

Rows = defaultdict[Finding, list[int]]  # Each finding, with its rows in the batch.

_TESTED_AT_ONCE = 64


@dataclass
class Inspected:
    checked: Checked
    findings: Rows
    plain_leaks: Rows  # Apart from the rest, since the traces may say more of the same leak.


def inspect_batch(batch: Batch, rules: Rules, keep: Callable[[Record], None] | None = None) -> Inspected:
    rows: Rows = defaultdict(list)
    plain_leaks: Rows = defaultdict(list)
    suspects = _suspects_among(batch.texts)

    def inspect(record: Record) -> None:
        result = record.verification
        if findings := [*record.findings, *find_forbidden_names(result)]:
            _note(rows, findings, result.capsule, record.row)
        if record.index in suspects:
            _note(plain_leaks, find_plain_leaks(result.capsule, findings), result.capsule, record.row)
        if keep:
            keep(record)

    return Inspected(check_batch(batch, rules, inspect), rows, plain_leaks)


def _suspects_among(texts: Sequence[bytes]) -> set[int]:
    """The indexes of those that may hold a plain leak. Many are tested at once, since few do."""
    suspects: set[int] = set()
    found: list[int] = []
    for start in range(0, len(texts), _TESTED_AT_ONCE):
        some = texts[start : start + _TESTED_AT_ONCE]
        # If the last ones had a suspect, these probably do too, and would only be read twice.
        if found or may_hold_plain_leaks(b"\n".join(some)):
            found = [index for index, text in enumerate(some, start) if may_hold_plain_leaks(text)]
            suspects.update(found)
    return suspects


def _note(rows: Rows, findings: list[Finding], capsule: JsonObject, row: int) -> None:
    for finding in findings:
        path = safe_path(finding.path, capsule)
        rows[finding if path == finding.path else Finding(finding.requirement, path, finding.message)].append(row)
