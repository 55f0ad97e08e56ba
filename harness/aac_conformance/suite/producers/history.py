"""The rules that hold between the Capsules of one ledger: action ids, chain links and imports."""

from collections.abc import Container, Iterator
from itertools import pairwise

from aac_conformance.profile.assurance import is_backfilled, part
from aac_conformance.suite.producers.delivery import Written
from aac_conformance.suite.producers.faults import Fault
from aac_conformance.suite.producers.scenario import Action
from aac_conformance.suite.producers.times import seconds_of
from aac_conformance.support.text import quote

LedgerFaults = Iterator[tuple[Written, Fault]]

PARENT = "/chain/parent_capsule_id"
# Fewer Capsules could fall into the order of their times by chance.
_TELLING_RUN = 10


def action_id_faults(capsules: list[Written]) -> LedgerFaults:
    first_with_id: dict[str, Written] = {}
    id_of_action: dict[Action, object] = {}
    for written in capsules:
        action_id = written.capsule.get("action_id")
        if written.block is None and not written.span:
            continue
        first = first_with_id.setdefault(str(action_id), written)
        if first is not written and _are_different_actions(first, written):
            other = first.span.label if first.span else "another span"
            yield written, Fault("BASE-ACTION-ID", "/action_id", f"is also that of {other}", "an id of its own")
        if written.span and id_of_action.setdefault(written.span.action, action_id) != action_id:
            message, expected = "differs from that of the span's earlier Capsule", id_of_action[written.span.action]
            yield written, Fault("BASE-ACTION-ID-SHARED", "/action_id", message, quote(expected))


def repeat_faults(capsules: list[Written]) -> LedgerFaults:
    """A pipeline that forgets to empty its buffer writes the same Capsules again with each batch."""
    seen = set()
    for written in capsules:
        capsule_id = written.verification.capsule_id
        if capsule_id and capsule_id in seen and len(written.candidates) == 1:
            message = "is in the ledger twice, though its span came once"
            yield written, Fault("BASE-ACTION-ID", "", message, "each Capsule once", is_certain=False)
        seen.add(capsule_id)


def link_faults(capsules: list[Written], history: Container[str] | None) -> LedgerFaults:
    """`history` holds the ids of the ledger's other Capsules, or is None if they are not known."""
    by_id = {str(written.capsule.get("capsule_id")): written for written in capsules}
    for written in capsules:
        parent_id = written.verification.parent
        if parent_id in by_id:
            if fault := _relation_fault(written, by_id[parent_id]):
                yield written, fault
        elif parent_id and history is not None and parent_id not in history:
            yield written, Fault("BASE-PARENT-WRITTEN", PARENT, "names a Capsule that is not in the ledger")
        elif parent_id and history is None and written is not capsules[0]:
            message = "names none of the Capsules that came back"
            yield written, Fault("BASE-PARENT-WRITTEN", PARENT, message, is_certain=False)


def import_faults(capsules: list[Written]) -> LedgerFaults:
    yield from _misplaced_links(capsules)
    yield from _spliced_imports(capsules)
    yield from _shared_source_refs(capsules)


def duplicate_faults(capsules: list[Written]) -> LedgerFaults:
    live = {written.span.action: written for written in capsules if written.span and not _is_import(written)}
    for written in filter(_is_import, capsules):
        original = live.get(written.span.action) if written.span else None
        if original and written.verification.relation != "duplicates":
            message = "does not link the import to the span's live Capsule"
            expected = f"duplicates, with the parent {original.capsule.get('capsule_id')}"
            yield written, Fault("BASE-DUPLICATES-LINK", "/chain", message, expected)


def _shared_source_refs(capsules: list[Written]) -> LedgerFaults:
    source_refs: dict[str, Written] = {}
    for written in filter(_is_import, capsules):
        digest = part(part(written.capsule, "provenance_mode"), "source_ref").get("digest")
        first = source_refs.setdefault(str(digest), written)
        if first is not written and _are_different_actions(first, written):
            yield written, Fault("OTEL-SOURCE-REF", "/provenance_mode/source_ref", "is the same for another span")


def _is_import(written: Written) -> bool:
    return is_backfilled(written.capsule)


def _are_different_actions(one: Written, other: Written) -> bool:
    if not (one.candidates and other.candidates):
        return False
    return {sent.call for sent in one.candidates}.isdisjoint(sent.call for sent in other.candidates)


def _relation_fault(written: Written, parent: Written) -> Fault | None:
    relation = written.verification.relation
    named = parent.span.label if parent.span else "another span"
    if relation == "duplicates" and _are_different_actions(written, parent):
        return Fault("BASE-RELATION-TRUE", PARENT, f"calls it a duplicate of {named}, so the two would count as one")
    if relation in ("confirms", "supersedes") and written.candidates and parent.candidates:
        traces = {sent.span["trace_id"] for sent in written.candidates}
        if traces.isdisjoint(sent.span["trace_id"] for sent in parent.candidates):
            message = f"says that it {relation} the Capsule of {named}, in another trace"
            return Fault("BASE-RELATION-TRUE", "/chain/relation", message, "follows")
    return None


def _misplaced_links(capsules: list[Written]) -> LedgerFaults:
    positions = {str(written.capsule.get("capsule_id")): index for index, written in enumerate(capsules)}
    for index, written in enumerate(capsules):
        parent_id = written.verification.parent
        position = positions.get(parent_id) if parent_id else None
        if position is None or position == index - 1 or not _is_import(written):
            continue
        # A link to a Capsule of the same action, such as duplicates, may reach back.
        if _are_different_actions(written, capsules[position]) and written.verification.relation != "duplicates":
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
