"""Where the Capsules of replayed spans stand in a ledger, and what they link to."""

from itertools import pairwise

from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.history import PARENT, LedgerFaults, are_different_actions
from aac_conformance.certify.suite.producers.scenario import Action
from aac_conformance.certify.suite.producers.times import seconds_of
from aac_conformance.profile.assurance import is_backfilled, part

# Fewer Capsules could fall into the order of their times by chance.
_TELLING_RUN = 10


def position_faults(capsules: list[Written]) -> LedgerFaults:
    yield from _misplaced_links(capsules)
    yield from _spliced_imports(capsules)
    yield from _replaced_originals(capsules)
    yield from _shared_source_refs(capsules)


def duplicate_faults(capsules: list[Written]) -> LedgerFaults:
    live: dict[Action, Written] = {}
    for written in capsules:
        if not written.span:
            continue
        if not _is_import(written):
            live[written.span.action] = written
        elif (original := live.get(written.span.action)) and written.verification.relation != "duplicates":
            message = "does not link the import to the span's live Capsule"
            expected = f"duplicates, with the parent {original.capsule.get('capsule_id')}"
            yield written, Fault("BASE-DUPLICATES-LINK", "/chain", message, expected)


def _misplaced_links(capsules: list[Written]) -> LedgerFaults:
    positions = {str(written.capsule.get("capsule_id")): index for index, written in enumerate(capsules)}
    for index, written in enumerate(capsules):
        parent_id = written.verification.parent
        position = positions.get(parent_id) if parent_id else None
        if position is None or position == index - 1 or not _is_import(written):
            continue
        # A link to a Capsule of the same action, such as duplicates, may reach back.
        if are_different_actions(written, capsules[position]) and written.verification.relation != "duplicates":
            message = f"links the import to Capsule {position + 1} of the ledger, not to the one before it"
            expected = str(capsules[index - 1].capsule.get("capsule_id")) if index else "no parent"
            yield written, Fault("BASE-IMPORT-POSITION", PARENT, message, expected)


def _spliced_imports(capsules: list[Written]) -> LedgerFaults:
    """Any order is lawful but one: that of the actions' times, where it puts an import among older records."""
    told = [(written, written.span) for written in capsules if written.span]
    for member in ("start_time", "end_time"):
        times = [seconds_of(sent.span.get(member)) or 0 for _, sent in told]
        if len(set(times)) >= _TELLING_RUN and all(earlier <= later for earlier, later in pairwise(times)):
            for (written, sent), (_, following) in pairwise(told):
                if sent.backfill and not following.backfill and following.batch < sent.batch:
                    message = f"was imported later, but stands before that of {following.label}, where its time falls"
                    yield written, Fault("BASE-IMPORT-POSITION", "", message, "imports at the end of the ledger")
            return


def _replaced_originals(capsules: list[Written]) -> LedgerFaults:
    """The live Capsule governs, so an import may not take its place."""
    sealed_live = {sent.action for written in capsules if not _is_import(written) for sent in written.candidates}
    for written in capsules:
        sent = written.span
        if not (sent and sent.backfill) or sent.action in sealed_live:
            continue
        came_live_first = not written.candidates[0].backfill
        batch = part(written.capsule, "provenance_mode").get("import_batch")
        if came_live_first and batch == sent.backfill["import_batch"]:
            message = "is from the import, and the Capsule of the span's earlier, live delivery is gone"
            yield written, Fault("BASE-IMPORT-POSITION", "", message, "the live Capsule, and then the import")


def _shared_source_refs(capsules: list[Written]) -> LedgerFaults:
    source_refs: dict[str, Written] = {}
    for written in filter(_is_import, capsules):
        digest = part(part(written.capsule, "provenance_mode"), "source_ref").get("digest")
        first = source_refs.setdefault(str(digest), written)
        if first is not written and are_different_actions(first, written):
            yield written, Fault("OTEL-SOURCE-REF", "/provenance_mode/source_ref", "is the same for another span")


def _is_import(written: Written) -> bool:
    return is_backfilled(written.capsule)
