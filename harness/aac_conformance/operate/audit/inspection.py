"""What an audit adds to the check of each record. This runs in the worker processes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, islice
from typing import Any

from msgspec.json import encode

from aac_conformance.ledger.checking import Checked, Record, check_batch
from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.rules import Rules
from aac_conformance.privacy.forbidden_names import find_forbidden_names
from aac_conformance.privacy.plain import find_plain_leaks, may_hold_plain_leaks
from aac_conformance.privacy.safe_names import safe_path
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.support.pointer import steps_of

Rows = defaultdict[Finding, list[int]]  # Each finding, with its rows in the batch.

_MAX_COLUMNS = 64  # With more names than this, the objects have little in common.


@dataclass
class Inspected:
    checked: Checked
    findings: Rows
    plain_leaks: Rows  # Apart from the rest, since the traces may say more of the same leak.


def inspect_batch(batch: Batch, rules: Rules, keep: Callable[[Record], None] | None = None) -> Inspected:
    found: Rows = defaultdict(list)
    plain_leaks: Rows = defaultdict(list)
    rows = count()

    def inspect(records: list[Record]) -> None:
        its_rows = list(islice(rows, len(records)))
        capsules = [record.verification.capsule for record in records]
        findings = [record.findings + find_forbidden_names(record.verification) for record in records]
        for row, capsule, its_findings in zip(its_rows, capsules, findings, strict=True):
            if its_findings:
                _note(found, its_findings, capsule, row)
        for index, members in _suspect_members(capsules):
            _note(plain_leaks, find_plain_leaks(members, findings[index]), members, its_rows[index])
        if keep:
            for record in records:
                keep(record)

    return Inspected(check_batch(batch, rules, inspect), found, plain_leaks)


def _suspect_members(capsules: list[JsonObject]) -> Iterator[tuple[int, JsonObject]]:
    """Each Capsule that may hold a plain leak, by its index, and cut down to the members that may hold it.

    Capsules of one producer repeat most of their values. Taken member by member, each repeated value is tested once.
    """
    names = set[str]().union(*capsules)
    if len(names) <= _MAX_COLUMNS:
        names = {name for name in names if _is_suspect(name, [capsule.get(name) for capsule in capsules])}
    for index, capsule in enumerate(capsules if names else ()):
        members = {name: value for name, value in capsule.items() if name in names}
        if may_hold_plain_leaks(encode(members)):
            yield index, members


def _is_suspect(name: str, column: list[Any]) -> bool:
    """`column` has the value of this member in each of some objects, or None where it is absent."""
    if column.count(column[0]) == len(column):
        column = column[:1]
    elif set(map(type, column)) == {dict} and len(names := set().union(*column)) <= _MAX_COLUMNS:
        return may_hold_plain_leaks(encode(name)) or any(
            _is_suspect(inner, [holder.get(inner) for holder in column]) for inner in names
        )
    return may_hold_plain_leaks(encode([name, column]))


def _note(rows: Rows, findings: list[Finding], capsule: JsonObject, row: int) -> None:
    for finding in findings:
        rows[_made_safe(finding) or finding._replace(path=safe_path(finding.path, capsule))].append(row)


@lru_cache(maxsize=1024)  # A producer gives all its Capsules the same findings.
def _made_safe(finding: Finding) -> Finding | None:
    """With a path that is safe to show. None if a step is a number: only the Capsule can tell an index from a key."""
    if any(step.isdecimal() for step in steps_of(finding.path)):
        return None
    return finding._replace(path=safe_path(finding.path, {}))
