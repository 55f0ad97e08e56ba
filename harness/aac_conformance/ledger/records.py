"""Everything that can be said of a record without seeing the others. This runs in the worker processes."""

import struct
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from aac_conformance.ledger.reading import Batch, is_bookkeeping
from aac_conformance.privacy.forbidden_names import find_forbidden_names
from aac_conformance.privacy.redact import safe_path
from aac_conformance.profile.assurance import is_backfilled, is_sha256
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.class1 import unregistered_values
from aac_conformance.profile.envelope import EnvelopeVerification, verify_envelope
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.verifier import Verification, verify_each

# A record's marks.
OK, READABLE, BACKFILLED, SUPERSEDES, DUPLICATES, HAS_BLOCK = (1 << bit for bit in range(6))
BLOCK_REFUSED, SIGNED, BADLY_SIGNED, UNSIGNED, JOINED, FOLDED = (1 << bit for bit in range(6, 12))

Lines = defaultdict[Finding, list[int]]

_LINK = struct.Struct("<I32s")  # A row, and its parent's id.
_AT_ONCE = 128  # As many parsed records as fit in the processor's cache.
_NOT_HEX = Finding("BASE-ENVELOPE-FORM", "/signature", "is not an envelope in hex")
_OTHER_KEY = Finding("BASE-ENVELOPE-KEY", "/key_id", "is not the key that signed the envelope")
_BLOCK_MARKS = {"absent": 0, "accepted": HAS_BLOCK, "refused": HAS_BLOCK | BLOCK_REFUSED}


@dataclass
class Rows:
    """What is kept of a batch until the last record is read, in columns that are cheap to send and to keep."""

    file: str
    lines: "array[int]" = field(default_factory=lambda: array("Q"))
    ids: list[str | None] = field(default_factory=list)  # As recomputed.
    marks: "array[int]" = field(default_factory=lambda: array("H"))
    _links: bytes = b""

    def link(self, parents: list[str | None]) -> None:
        """Keep the links that the batch cannot settle: to a parent outside it, or by a relation that has rules."""
        near, marks = set(self.ids), self.marks
        self._links = b"".join(
            _LINK.pack(row, bytes.fromhex(parent))
            for row, parent in enumerate(parents)
            if parent and (parent not in near or marks[row] & (SUPERSEDES | DUPLICATES))
        )

    def open_links(self) -> Iterator[tuple[int, str]]:
        return ((row, parent.hex()) for row, parent in _LINK.iter_unpack(self._links))


@dataclass
class Checked:
    rows: Rows
    false_ids: list[int] = field(default_factory=list)  # Carried by records that do not hash to them.
    findings: Lines = field(default_factory=lambda: defaultdict(list))
    keys: Counter[bytes] = field(default_factory=Counter)
    bookkeeping: int = 0
    # For the join: a row's number, its text's number in the batch, and its blocks' trace and span ids.
    handles: list[tuple[int, int, list[tuple[str, str]]]] = field(default_factory=list)


def check_batch(batch: Batch, joining: bool) -> Checked:
    checked, texts = Checked(Rows(batch.file)), batch.texts
    filled = [index for index, text in enumerate(texts) if not text.isspace()]
    parents = []
    for start in range(0, len(filled), _AT_ONCE):
        parents += _check_some(batch, filled[start : start + _AT_ONCE], checked, joining)
    checked.rows.link(parents)
    return checked


def _check_some(batch: Batch, indexes: list[int], checked: Checked, joining: bool) -> list[str | None]:
    """Adds a row for each record, and returns their parents."""
    texts, lines, rows = batch.texts, batch.lines, checked.rows
    results = verify_each([texts[index] for index in indexes])
    signatures = [None if result.capsule.get("signature") is None else _signature(result) for result in results]
    keys, parents = [], []
    for index, result, signature in zip(indexes, results, signatures, strict=True):
        line, capsule = lines[index], result.capsule
        if not result.ok and is_bookkeeping(capsule):
            checked.bookkeeping += 1
            continue
        findings = [Finding("BASE-JSON", "", batch.damage)] if batch.damage else producer_findings(result)
        findings += unregistered_values(capsule)
        findings += find_forbidden_names(result)
        marks = result.ok | _BLOCK_MARKS[result.otel]
        if capsule:
            marks |= READABLE | BACKFILLED if "provenance_mode" in capsule and is_backfilled(capsule) else READABLE
            if signature is None:
                marks |= UNSIGNED
            elif signature.ok:
                marks |= SIGNED
                keys.append(signature.public_key)
            else:
                marks |= BADLY_SIGNED
                findings += signature.findings
            if joining:
                checked.handles.append((len(rows.marks), index, _span_ids(result)))
        if relation := result.relation:
            marks |= SUPERSEDES if relation == "supersedes" else DUPLICATES if relation == "duplicates" else 0
        if not result.ok and (claimed := capsule.get("capsule_id")) != result.capsule_id and is_sha256(claimed):
            checked.false_ids.append(short_id(capsule["capsule_id"]))
        rows.lines.append(line)
        rows.ids.append(result.capsule_id)
        parents.append(result.parent)
        rows.marks.append(marks)
        if findings:
            note(checked.findings, findings, capsule, line)
    checked.keys.update(filter(None, keys))
    return parents


def _signature(result: Verification) -> EnvelopeVerification:
    """Ledgers carry the envelope as hex, with its key beside it. It must be over the id as recomputed."""
    try:
        envelope = bytes.fromhex(result.capsule["signature"])
    except (TypeError, ValueError):
        return EnvelopeVerification(False, None, (_NOT_HEX,))
    verdict = verify_envelope(result.capsule_id or "", envelope)
    named = result.capsule.get("key_id")
    if verdict.public_key and named is not None and str(named).lower() != verdict.public_key.hex():
        return EnvelopeVerification(False, None, (_OTHER_KEY,))
    return verdict


def note(lines: Lines, findings: list[Finding], capsule: JsonObject, line: int) -> None:
    """File a record's findings. No path leaves a worker but through here."""
    for finding in findings:
        path = safe_path(finding.path, capsule)
        lines[finding if path == finding.path else Finding(finding.requirement, path, finding.message)].append(line)


def short_id(capsule_id: str) -> int:
    return int(capsule_id[:14], 16)


def _span_ids(result: Verification) -> list[tuple[str, str]]:
    """A block refused for its upper-case ids still has a span, and may still leak from it."""
    blocks = [block for block in result.blocks.values() if type(block) is dict]
    return [(str(block.get("trace_id")).lower(), str(block.get("span_id")).lower()) for block in blocks]
