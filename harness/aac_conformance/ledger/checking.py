"""The checks of a record that need no other record. They run in the worker processes."""

from array import array
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from aac_conformance.ledger import marks
from aac_conformance.ledger.bookkeeping import bookkeeping_label, check_bookkeeping
from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.signatures import signature_of
from aac_conformance.profile.assurance import is_backfilled, is_sha256
from aac_conformance.profile.chains import Step, step_of
from aac_conformance.profile.class1 import unregistered_values, unresolved_references
from aac_conformance.profile.envelope import EnvelopeVerification
from aac_conformance.profile.findings import Finding, stated_by
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.requirements import requirements_for
from aac_conformance.profile.verifier import Verification, verify_each

_BLOCK_MARKS = {"absent": 0, "accepted": marks.HAS_BLOCK, "refused": marks.HAS_BLOCK | marks.BLOCK_REFUSED}
# Each step is taken for this many records before the next step. That keeps its code in the processor's cache, and is
# a fifth faster than taking one record through all the steps.
_GROUP_SIZE = 256


@dataclass(slots=True)
class Record:
    """One record as checked. The paths of its findings may hold its keys, so they are not yet safe to show."""

    line: int
    text: bytes
    verification: Verification
    signature: EnvelopeVerification | None
    findings: list[Finding]


@dataclass
class Checked:
    """What the checks across records need from one batch. `lines`, `ids` and `marks` have an item for each row."""

    file: str
    lines: "array[int]" = field(default_factory=lambda: array("Q"))
    ids: list[str | None] = field(default_factory=list)  # As recomputed.
    marks: "array[int]" = field(default_factory=lambda: array("H"))
    links: dict[int, str] = field(default_factory=dict)  # By row, each parent that must be checked across batches.
    # By row, the record's action, if a chain rule compares it with a linked record's.
    steps: dict[int, Step] = field(default_factory=dict)
    wrong_ids: dict[int, str] = field(default_factory=dict)  # By row, each carried id that is not the recomputed one.
    keys: Counter[bytes] = field(default_factory=Counter)  # How many records each key signed.
    bookkeeping: int = 0


def check_batch(batch: Batch, rules: Rules, inspect: Callable[[list[Record]], None]) -> Checked:
    """Checks each record of the batch, skipping blank lines and valid bookkeeping.

    `inspect` is called with the records in order, a group at a time, so that it need not parse them again.
    """
    checked = Checked(batch.file)
    lines = [line for line, text in zip(batch.lines, batch.texts, strict=True) if not text.isspace()]
    texts = [text for text in batch.texts if not text.isspace()]
    for start in range(0, len(texts), _GROUP_SIZE):
        its_lines, group = lines[start : start + _GROUP_SIZE], texts[start : start + _GROUP_SIZE]
        results = verify_each(group, rules.base)
        records = list(filter(None, map(partial(_record_of, rules, batch.damage), its_lines, group, results)))
        checked.bookkeeping += len(group) - len(records)
        _add_rows(records, checked, rules)
        inspect(records)
    # Most links are to a parent in the same batch. Those need no later check, unless they supersede or duplicate it.
    in_batch = set(checked.ids)
    checked.links = {
        row: parent
        for row, parent in checked.links.items()
        if parent not in in_batch or checked.marks[row] & marks.LINK_HAS_RULES
    }
    return checked


def _record_of(rules: Rules, damage: str, line: int, text: bytes, result: Verification) -> Record | None:
    """None for a valid bookkeeping line."""
    signature = signature_of(result, rules)
    if damage:
        findings = [Finding("BASE-JSON", "", damage)]
    elif result.ok or not (label := bookkeeping_label(result.capsule)):
        findings = _findings_of(result, signature)
    elif not (findings := check_bookkeeping(text, label, rules)):
        return None
    return Record(line, text, result, signature, findings)


def _findings_of(result: Verification, signature: EnvelopeVerification | None) -> list[Finding]:
    findings = producer_findings(result) + unregistered_values(result.capsule)
    if "references" in result.capsule:
        findings += stated_by(result.base, unresolved_references(result.capsule))
    if signature is not None:
        findings += signature.findings
    return findings


def _add_rows(records: list[Record], checked: Checked, rules: Rules) -> None:
    binds_open_items = "BASE-DEFERRAL-ACTION" in requirements_for(rules.base)
    for row, record in enumerate(records, len(checked.ids)):
        result, signature = record.verification, record.signature
        record_marks = _marks_of(result, signature)
        checked.lines.append(record.line)
        checked.ids.append(result.capsule_id)
        checked.marks.append(record_marks)
        if result.parent:
            checked.links[row] = result.parent
        if (binds_open_items or record_marks & marks.SUPERSEDES) and (step := step_of(result.capsule)):
            checked.steps[row] = step
        if not result.ok and (carried := result.capsule.get("capsule_id")) != result.capsule_id:
            checked.wrong_ids[row] = str(carried) if is_sha256(carried) else ""
        if signature is not None and signature.public_key:
            checked.keys[signature.public_key] += 1


def _marks_of(result: Verification, signature: EnvelopeVerification | None) -> int:
    capsule = result.capsule
    if not capsule:
        return 0
    found = marks.READABLE | _BLOCK_MARKS[result.otel]
    if result.ok:
        found |= marks.OK
    if "provenance_mode" in capsule and is_backfilled(capsule):
        found |= marks.BACKFILLED
    if signature is None:
        found |= marks.UNSIGNED
    else:
        found |= marks.SIGNED if signature.ok else marks.BADLY_SIGNED
    relation = result.relation
    if relation == "supersedes":
        found |= marks.SUPERSEDES
    elif relation == "duplicates":
        found |= marks.DUPLICATES
    return found
