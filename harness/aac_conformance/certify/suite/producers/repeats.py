"""Capsules that say again what the ledger already says of their span.

Several Capsules for one action are lawful, as when it is dispatched and then confirmed. These add nothing.
"""

from collections import Counter
from collections.abc import Iterator

from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.history import LedgerFaults
from aac_conformance.certify.suite.producers.scenario import Action
from aac_conformance.profile.assurance import is_backfilled, part


def repeat_faults(capsules: list[Written]) -> LedgerFaults:
    repeats = list(_live_repeats(capsules))
    # If spans that came only once have repeats too, a repeat does not show that an import was taken for a live span.
    repeats_unprompted = any(len(written.candidates) == 1 for written, _ in repeats)
    for written, ordinal in repeats:
        live_deliveries = sum(not sent.backfill for sent in written.candidates)
        was_imported = live_deliveries < len(written.candidates)
        if was_imported and ordinal > live_deliveries and not repeats_unprompted:
            message = "does not give the mode backfilled, though this Capsule is from the span's import"
            yield written, Fault("OTEL-BACKFILL", "/provenance_mode", message, "backfilled")
        else:
            message = "repeats an earlier Capsule of its span, so readers may count the action twice"
            yield written, Fault("BASE-ACTION-ID", "", message, "one Capsule for each step", is_certain=False)


def _live_repeats(capsules: list[Written]) -> Iterator[tuple[Written, int]]:
    """Each with its number among the live Capsules that record the same step of the same action."""
    seen: Counter[tuple[Action, str]] = Counter()
    for written in capsules:
        if written.span and not (is_backfilled(written.capsule) or written.is_boundary):
            key = written.span.action, _step_of(written)
            seen[key] += 1
            if seen[key] > 1:
                yield written, seen[key]


def _step_of(written: Written) -> str:
    capsule = written.capsule
    status, verdict = part(capsule, "effect").get("status"), part(capsule, "disposition").get("verdict_class")
    return f"{capsule.get('action_type')} {status} {verdict}"
