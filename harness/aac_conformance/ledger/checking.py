"""The checks of a record that need no other record. They run in the worker processes."""

from array import array
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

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


@dataclass(slots=True)
class Record:
    """One record as checked. The paths of its findings may hold its keys, so they are not yet safe to show."""

    row: int  # Its number among the records of its batch.
    index: int  # Its number in `Batch.texts`, which has blank lines and bookkeeping too.
    line: int
    verification: Verification
    signature: EnvelopeVerification | None
    findings: list[Finding]


@dataclass
class Checked:
    """What the checks across records need of one batch. The first three have an item for each row."""

    file: str
    lines: "array[int]" = field(default_factory=lambda: array("Q"))
    ids: list[str | None] = field(default_factory=list)  # As recomputed.
    marks: "array[int]" = field(default_factory=lambda: array("H"))
    links: dict[int, str] = field(default_factory=dict)  # By row, each parent that the batch could not settle.
    steps: dict[int, Step] = field(default_factory=dict)  # By row, for the few that check 6 needs more of.
    wrong_ids: dict[int, str] = field(default_factory=dict)  # By row, each carried id that is not the recomputed one.
    keys: Counter[bytes] = field(default_factory=Counter)  # How many records each key signed.
    bookkeeping: int = 0


def check_batch(batch: Batch, rules: Rules, inspect: Callable[[Record], None]) -> Checked:
    """`inspect` is called with every record but sound bookkeeping, while it is still parsed."""
    checked = Checked(batch.file)
    binds_open_items = "BASE-DEFERRAL-ACTION" in requirements_for(rules.base)
    for index, text in enumerate(batch.texts):
        if text.isspace():
            continue
        [result] = verify_each([text], rules.base)
        signature = signature_of(result, rules)
        if batch.damage:
            findings = [Finding("BASE-JSON", "", batch.damage)]
        elif result.ok or not (label := bookkeeping_label(result.capsule)):
            findings = _findings_of(result, signature)
        elif not (findings := check_bookkeeping(text, label, rules)):
            checked.bookkeeping += 1
            continue
        record = Record(len(checked.ids), index, batch.lines[index], result, signature, findings)
        _keep(record, checked, binds_open_items)
        inspect(record)
    # A plain link to a parent in the same batch is sound, and most links are of that kind.
    in_batch = set(checked.ids)
    checked.links = {
        row: parent
        for row, parent in checked.links.items()
        if parent not in in_batch or checked.marks[row] & marks.LINK_HAS_RULES
    }
    return checked


def _findings_of(result: Verification, signature: EnvelopeVerification | None) -> list[Finding]:
    findings = producer_findings(result) + unregistered_values(result.capsule)
    if "references" in result.capsule:
        findings += stated_by(result.base, unresolved_references(result.capsule))
    if signature is not None:
        findings += signature.findings
    return findings


def _keep(record: Record, checked: Checked, binds_open_items: bool) -> None:
    result = record.verification
    record_marks = _marks_of(result, record.signature)
    checked.lines.append(record.line)
    checked.ids.append(result.capsule_id)
    checked.marks.append(record_marks)
    if result.parent:
        checked.links[record.row] = result.parent
    if (binds_open_items or record_marks & marks.SUPERSEDES) and (step := step_of(result.capsule)):
        checked.steps[record.row] = step
    if not result.ok and (carried := result.capsule.get("capsule_id")) != result.capsule_id:
        checked.wrong_ids[record.row] = str(carried) if is_sha256(carried) else ""
    if record.signature is not None and record.signature.public_key:
        checked.keys[record.signature.public_key] += 1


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
