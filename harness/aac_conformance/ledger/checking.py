"""Everything that can be said of a record without seeing the others. This runs in the worker processes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from aac_conformance.ledger import rows as marks
from aac_conformance.ledger.bookkeeping import bookkeeping_label, check_bookkeeping
from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.rows import Rows, short_id
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.signatures import check_signature
from aac_conformance.profile.assurance import is_backfilled, is_sha256
from aac_conformance.profile.chains import step_of
from aac_conformance.profile.class1 import unregistered_values, unresolved_references
from aac_conformance.profile.envelope import EnvelopeVerification
from aac_conformance.profile.findings import Finding, stated_by
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.requirements import requirements_for
from aac_conformance.profile.verifier import DECLARATIONS, Verification, verify_each

_AT_ONCE = 128  # As many parsed records as fit in the processor's cache.
_BLOCK_MARKS = {"absent": 0, "accepted": marks.HAS_BLOCK, "refused": marks.HAS_BLOCK | marks.BLOCK_REFUSED}


@dataclass(slots=True)
class Record:
    """One record as checked. The paths of its findings may hold its keys, so they are not yet safe to show."""

    row: int  # Its number in `Checked.rows`.
    index: int  # Its number in `Batch.texts`.
    line: int
    verification: Verification
    signature: EnvelopeVerification | None
    findings: list[Finding]


@dataclass
class Checked:
    rows: Rows
    false_ids: list[int] = field(default_factory=list)  # Carried by records that hash to another id.
    unproven_ids: list[int] = field(default_factory=list)  # Carried by records for which no id can be computed.
    keys: Counter[bytes] = field(default_factory=Counter)
    bookkeeping: int = 0


def check_batch(batch: Batch, rules: Rules, inspect: Callable[[Record], None]) -> Checked:
    """`inspect` is called with every record but sound bookkeeping, while it is still parsed."""
    checked, texts = Checked(Rows(batch.file)), batch.texts
    filled = [index for index, text in enumerate(texts) if not text.isspace()]
    parents: list[str | None] = []
    for start in range(0, len(filled), _AT_ONCE):
        records = _check_some(batch, filled[start : start + _AT_ONCE], rules, checked)
        _keep(records, rules, checked)
        parents += [record.verification.parent for record in records]
        for record in records:
            inspect(record)
        del records  # So that the next ones are parsed into memory that is still in the cache.
    checked.rows.link(parents)
    return checked


def _check_some(batch: Batch, indexes: list[int], rules: Rules, checked: Checked) -> list[Record]:
    texts, lines, first_row = batch.texts, batch.lines, len(checked.rows.ids)
    results = verify_each([texts[index] for index in indexes], rules.base)
    signatures = [
        check_signature(result.capsule, result.capsule_id or _older_id(result), rules)
        if "signature" in result.capsule
        else None
        for result in results
    ]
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
    """Add what the checks across records will need."""
    rows = checked.rows
    binds_open_items = "BASE-DEFERRAL-ACTION" in requirements_for(rules.base)
    for record in records:
        result = record.verification
        record_marks = _marks_of(result, record.signature)
        rows.lines.append(record.line)
        rows.ids.append(result.capsule_id)
        rows.marks.append(record_marks)
        if (binds_open_items or record_marks & marks.SUPERSEDES) and (step := step_of(result.capsule)):
            rows.steps[record.row] = step
        if not result.ok:
            _keep_carried_id(result, checked)
    keys = [record.signature.public_key for record in records if record.signature is not None]
    checked.keys.update(filter(None, keys))


def _older_id(result: Verification) -> str:
    """A record of another format fails for that alone, so its signature is held to the id that it carries."""
    is_of_another_format = any(finding.requirement in DECLARATIONS for finding in result.findings)
    return str(result.capsule.get("capsule_id")) if is_of_another_format else ""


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


def _keep_carried_id(result: Verification, checked: Checked) -> None:
    carried = result.capsule.get("capsule_id")
    if carried != result.capsule_id and is_sha256(carried):
        kept = checked.false_ids if result.capsule_id else checked.unproven_ids
        kept.append(short_id(str(carried)))
