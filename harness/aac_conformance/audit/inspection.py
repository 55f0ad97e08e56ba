"""What an audit adds to the check of each record. This runs in the worker processes."""

from collections import defaultdict
from dataclasses import dataclass

from aac_conformance.ledger.checking import Checked, Record, check_batch
from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.rows import Rows
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.span_ids import span_ids
from aac_conformance.privacy.forbidden_names import find_forbidden_names
from aac_conformance.privacy.redact import safe_path
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding

Lines = defaultdict[Finding, list[int]]
# For the join: a row's number, its text's number in the batch, and its blocks' trace and span ids.
Handle = tuple[int, int, list[tuple[str, str]]]


@dataclass
class Inspected:
    checked: Checked
    findings: Lines
    handles: list[Handle]

    @property
    def rows(self) -> Rows:
        return self.checked.rows


def inspect_batch(batch: Batch, rules: Rules, joining: bool) -> Inspected:
    lines: Lines = defaultdict(list)
    handles = []

    def inspect(record: Record) -> None:
        result = record.verification
        if findings := [*record.findings, *find_forbidden_names(result)]:
            note(lines, findings, result.capsule, record.line)
        if joining and result.capsule:
            handles.append((record.row, record.index, span_ids(result)))

    return Inspected(check_batch(batch, rules, inspect), lines, handles)


def note(lines: Lines, findings: list[Finding], capsule: JsonObject, line: int) -> None:
    """File a record's findings. No path leaves a worker but through here."""
    for finding in findings:
        path = safe_path(finding.path, capsule)
        lines[finding if path == finding.path else Finding(finding.requirement, path, finding.message)].append(line)
