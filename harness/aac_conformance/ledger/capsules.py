"""The valid Capsules of some ledgers, each with what it says of its action and the spans that it names."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from aac_conformance.ledger.checking import Record, check_batch
from aac_conformance.ledger.files import ledger_files
from aac_conformance.ledger.reading import Batch, read_batches
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.signatures import needs_signatures
from aac_conformance.ledger.span_ids import span_ids, span_key
from aac_conformance.ledger.valid_capsule import ValidCapsule
from aac_conformance.profile.assurance import part
from aac_conformance.support.workers import Workers, default_jobs


def valid_capsules(ledgers: Sequence[Path], rules: Rules, traces: Sequence[Path] = ()) -> list[ValidCapsule]:
    """Those that pass Class 1 by themselves, and are signed as `rules` require. No parent is looked for.

    `traces` are the files that the command reads as exports.
    """
    files = [path for ledger in ledgers for path in ledger_files(ledger, traces).ledgers]
    batches = (batch for path in files for batch in read_batches(path))
    with Workers(default_jobs()) as workers:
        results = workers.map(partial(_valid_in, rules), batches, Batch.size)
        capsules = [capsule for _, found in results for capsule in found]
    if needs_signatures(rules, some_are_signed=any(capsule.is_signed for capsule in capsules)):
        return [capsule for capsule in capsules if capsule.is_signed]
    return capsules


def _valid_in(rules: Rules, batch: Batch) -> list[ValidCapsule]:
    capsules = []

    def keep_if_valid(record: Record) -> None:
        result, signature = record.verification, record.signature
        if not result.ok or (signature is not None and not signature.ok):
            return
        named = span_ids(result) if result.otel == "accepted" else []
        capsules.append(
            ValidCapsule(
                capsule_id=result.capsule["capsule_id"],
                span_keys=tuple(span_key(*ids) for ids in named),
                verdict_class=str(part(result.capsule, "disposition").get("verdict_class") or ""),
                effect_status=str(part(result.capsule, "effect").get("status") or ""),
                is_signed=signature is not None,
            )
        )

    check_batch(batch, rules, keep_if_valid)
    return capsules
