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

_AT_ONCE = 128  # As many parsed records as fit in the processor's cache.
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
    checked, texts = Checked(batch.file), batch.texts
    filled = [index for index, text in enumerate(texts) if not text.isspace()]
    for start in range(0, len(filled), _AT_ONCE):
        records = _check_some(batch, filled[start : start + _AT_ONCE], rules, checked)
        _keep(records, rules, checked)
        for record in records:
            inspect(record)
    # A plain link to a parent in the same batch is sound, and most links are of that kind.
    in_batch = set(checked.ids)
    checked.links = {
        row: parent
        for row, parent in checked.links.items()
        if parent not in in_batch or checked.marks[row] & marks.LINK_HAS_RULES
    }
    return checked


def _check_some(batch: Batch, indexes: list[int], rules: Rules, checked: Checked) -> list[Record]:
    texts, lines, first_row = batch.texts, batch.lines, len(checked.ids)
    results = verify_each([texts[index] for index in indexes], rules.base)
    signatures = [signature_of(result, rules) for result in results]
    records: list[Record] = []
    for index, result, signature in zip(indexes, results, signatures, strict=True):
        if batch.damage:
            findings = [Finding("BASE-JSON", "", batch.damage)]
        elif not result.ok and (label := bookkeeping_label(result.capsule)):
            findings = check_bookkeeping(texts[index], label, rules)
            if not findings:
                checked.bookkeeping += 1
                continue
        else:
            findings = producer_findings(result) + unregistered_values(result.capsule)
            if "references" in result.capsule:
                findings += stated_by(rules.base, unresolved_references(result.capsule))
            if signature is not None:
                findings += signature.findings
        records.append(Record(first_row + len(records), index, lines[index], result, signature, findings))
    return records


def _keep(records: list[Record], rules: Rules, checked: Checked) -> None:
    binds_open_items = "BASE-DEFERRAL-ACTION" in requirements_for(rules.base)
    for record in records:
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
    keys = [record.signature.public_key for record in records if record.signature is not None]
    checked.keys.update(filter(None, keys))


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
