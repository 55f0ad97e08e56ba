"""The rules that hold between the Capsules of one ledger: action ids, chain links, repeats, imports and epochs."""

from collections import Counter
from collections.abc import Container, Iterator
from itertools import pairwise

from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.matching import Matches, have_nothing_in_common
from aac_conformance.certify.suite.producers.scenario import Action
from aac_conformance.certify.suite.producers.times import seconds_of
from aac_conformance.profile.assurance import part
from aac_conformance.support.text import quote

LedgerFaults = Iterator[tuple[Written, Fault]]

_PARENT = "/chain/parent_capsule_id"
_MODEL = "gen_ai.request.model"
# Fewer Capsules than this could be in the order of their times by chance.
_SHORTEST_SORTED_RUN = 10


def action_id_faults(matches: Matches) -> LedgerFaults:
    first_with_id: dict[str, Written] = {}
    id_of_action: dict[Action, object] = {}
    for written in matches.capsules:
        action_id = written.capsule.get("action_id")
        if written.block is None and not (written.span or _is_a_boundary(written)):
            continue
        first = first_with_id.setdefault(str(action_id), written)
        if first.text != written.text and (
            _is_a_boundary(first) or _is_a_boundary(written) or matches.are_different_calls(first, written)
        ):
            other = first.span.label if first.span else "another action"
            yield written, Fault("BASE-ACTION-ID", "/action_id", f"is also that of {other}", "an id of its own")
        if written.span and id_of_action.setdefault(written.span.action, action_id) != action_id:
            message, expected = "differs from that of the span's earlier Capsule", id_of_action[written.span.action]
            yield written, Fault("BASE-ACTION-ID-SHARED", "/action_id", message, quote(expected))


def _is_a_boundary(written: Written) -> bool:
    return not written.candidates and written.is_boundary


def link_faults(matches: Matches, history: Container[str] | None) -> LedgerFaults:
    """`history` holds the ids of the ledger's other Capsules, or is None if they are not known."""
    capsules = matches.capsules
    by_id = {str(written.capsule.get("capsule_id")): written for written in capsules}
    for written in capsules:
        parent_id = written.verification.parent
        if parent_id in by_id:
            if fault := _relation_fault(matches, written, by_id[parent_id]):
                yield written, fault
        elif parent_id and history is not None and parent_id not in history:
            yield written, Fault("BASE-PARENT-WRITTEN", _PARENT, "names a Capsule that is not in the ledger")
        elif parent_id and history is None and written is not capsules[0]:
            message = "names none of the Capsules that came back"
            yield written, Fault("BASE-PARENT-WRITTEN", _PARENT, message, is_certain=False)


def _relation_fault(matches: Matches, written: Written, parent: Written) -> Fault | None:
    relation = written.verification.relation
    if relation not in ("duplicates", "confirms", "supersedes"):
        return None
    ours, theirs = matches.candidates_of(written), matches.candidates_of(parent)
    named = parent.span.label if parent.span else "another span"
    if relation != "duplicates":
        message = f"says that it {relation} the Capsule of {named}, in another trace"
        is_unrelated = have_nothing_in_common(ours.trace_ids, theirs.trace_ids)
        return Fault("BASE-RELATION-TRUE", "/chain/relation", message, "follows") if is_unrelated else None
    if have_nothing_in_common(ours.actions, theirs.actions):
        return Fault("BASE-RELATION-TRUE", _PARENT, f"calls it a duplicate of {named}, so the two would count as one")
    if parent.is_import or not written.is_import:
        message = "is duplicates, which is for an import that cites a live Capsule"
        return Fault("BASE-RELATION-TRUE", "/chain/relation", message, "follows", is_certain=False)
    return None


def repeat_faults(capsules: list[Written]) -> LedgerFaults:
    """Capsules that record the same step of one action twice. Different steps, such as a confirmation, are lawful."""
    repeats = list(_live_repeats(capsules))
    # A repeat suggests that an import was sealed as live, unless the producer also repeats spans that came only once.
    repeats_anyway = any(len(written.candidates) == 1 for written, _ in repeats)
    for written, ordinal in repeats:
        live_deliveries = sum(not sent.backfill for sent in written.candidates)
        was_imported = live_deliveries < len(written.candidates)
        if was_imported and ordinal > live_deliveries and not repeats_anyway:
            message = "does not give the mode backfilled, though this Capsule is from the span's import"
            yield written, Fault("OTEL-BACKFILL", "/provenance_mode", message, "backfilled")
        else:
            message = "repeats an earlier Capsule of its span, so readers may count the action twice"
            yield written, Fault("BASE-ACTION-ID", "", message, "one Capsule for each step", is_certain=False)


def _live_repeats(capsules: list[Written]) -> Iterator[tuple[Written, int]]:
    """Each with its number among the live Capsules that record the same step of the same action."""
    seen: Counter[tuple[Action, str]] = Counter()
    for written in capsules:
        if written.span and not (written.is_import or written.is_boundary):
            capsule = written.capsule
            status, verdict = part(capsule, "effect").get("status"), part(capsule, "disposition").get("verdict_class")
            step = written.span.action, f"{capsule.get('action_type')} {status} {verdict}"
            seen[step] += 1
            if seen[step] > 1:
                yield written, seen[step]


def import_position_faults(matches: Matches) -> LedgerFaults:
    yield from _imports_linked_into_the_past(matches)
    yield from _imports_sorted_into_the_past(matches.capsules)
    yield from _imports_that_replace_live_capsules(matches)
    yield from _shared_source_refs(matches)


def unlinked_duplicates(capsules: list[Written]) -> LedgerFaults:
    live: dict[Action, Written] = {}
    for written in capsules:
        if not written.span:
            continue
        if not written.is_import:
            live[written.span.action] = written
        elif (original := live.get(written.span.action)) and written.verification.relation != "duplicates":
            message = "does not link the import to the span's live Capsule"
            expected = f"duplicates, with the parent {original.capsule.get('capsule_id')}"
            yield written, Fault("BASE-DUPLICATES-LINK", "/chain", message, expected)


def _imports_linked_into_the_past(matches: Matches) -> LedgerFaults:
    capsules = matches.capsules
    positions = {str(written.capsule.get("capsule_id")): index for index, written in enumerate(capsules)}
    for index, written in enumerate(capsules):
        parent_id = written.verification.parent
        position = positions.get(parent_id) if parent_id else None
        if position is None or position == index - 1 or not written.is_import:
            continue
        # A link to a Capsule of the same action, such as duplicates, may reach back.
        if matches.are_different_calls(written, capsules[position]) and written.verification.relation != "duplicates":
            message = f"links the import to Capsule {position + 1} of the ledger, not to the one before it"
            expected = str(capsules[index - 1].capsule.get("capsule_id")) if index else "no parent"
            yield written, Fault("BASE-IMPORT-POSITION", _PARENT, message, expected)


def _imports_sorted_into_the_past(capsules: list[Written]) -> LedgerFaults:
    """A ledger may have any order, unless sorting by the actions' times puts an import among older records."""
    matched = [(written, written.span) for written in capsules if written.span]
    for member in ("start_time", "end_time"):
        times = [seconds_of(sent.span.get(member)) or 0 for _, sent in matched]
        if len(set(times)) >= _SHORTEST_SORTED_RUN and all(earlier <= later for earlier, later in pairwise(times)):
            for (written, sent), (_, following) in pairwise(matched):
                if sent.backfill and not following.backfill and following.batch < sent.batch:
                    message = f"was imported later, but stands before that of {following.label}, where its time falls"
                    yield written, Fault("BASE-IMPORT-POSITION", "", message, "imports at the end of the ledger")
            return


def _imports_that_replace_live_capsules(matches: Matches) -> LedgerFaults:
    for written in matches.capsules:
        sent = written.span
        if not (sent and sent.backfill) or written.candidates[0].backfill:
            continue
        has_a_live_capsule = any(not other.is_import for group in matches.groups_for(sent.action) for other in group)
        batch = part(written.capsule, "provenance_mode").get("import_batch")
        if not has_a_live_capsule and batch == sent.backfill["import_batch"]:
            message = "is from the import, and the Capsule of the span's earlier, live delivery is gone"
            yield written, Fault("BASE-IMPORT-POSITION", "", message, "the live Capsule, and then the import")


def _shared_source_refs(matches: Matches) -> LedgerFaults:
    first_with_digest: dict[str, Written] = {}
    for written in (written for written in matches.capsules if written.is_import):
        digest = part(part(written.capsule, "provenance_mode"), "source_ref").get("digest")
        first = first_with_digest.setdefault(str(digest), written)
        if first is not written and matches.are_different_calls(first, written):
            yield written, Fault("OTEL-SOURCE-REF", "/provenance_mode/source_ref", "is the same for another span")


def shared_epoch_faults(capsules: list[Written]) -> LedgerFaults:
    """Only for scenarios in which one agent changes its model. Elsewhere, two models may be one configuration."""
    model_of_epoch: dict[str, str] = {}
    for written in capsules:
        models = {sent.attributes.get(_MODEL) for sent in written.candidates}
        epoch_id = written.capsule.get("epoch_id")
        # A boundary Capsule may carry the block of a span on either side of it.
        if len(models) == 1 and isinstance(epoch_id, str) and not _opens_an_epoch(written):
            [model] = models
            if model and model_of_epoch.setdefault(epoch_id, model) != model:
                message = f"is the same under the models {quote(model_of_epoch[epoch_id])} and {quote(model)}"
                yield written, Fault("BASE-EPOCH-UNIQUE", "/epoch_id", message, "a new epoch", f"/attributes/{_MODEL}")


def epoch_change_faults(capsules: list[Written]) -> LedgerFaults:
    """A new epoch opens with a boundary Capsule, and an epoch that has ended does not come back."""
    ended = set()
    for last, written in pairwise(capsules):
        epoch_id, last_id = str(written.capsule.get("epoch_id")), str(last.capsule.get("epoch_id"))
        if epoch_id == last_id:
            continue
        ended.add(last_id)
        if "epoch_id" in written.capsule and epoch_id in ended:
            # An id that returns together with its model still stands for one configuration, so this only warns.
            message = "is that of an epoch that has ended"
            yield written, Fault("BASE-EPOCH-UNIQUE", "/epoch_id", message, "a new epoch", is_certain=False)
        if "epoch_id" not in last.capsule:
            continue
        if not _opens_an_epoch(written):
            message, expected = "changes with no boundary Capsule", "a Capsule with the relation epoch_opens"
            yield written, Fault("BASE-EPOCH-BOUNDARY", "/epoch_id", message, expected)
        elif written.verification.parent != last.capsule.get("capsule_id"):
            message, expected = "is not the last Capsule of the old epoch", str(last.capsule.get("capsule_id"))
            yield written, Fault("BASE-EPOCH-BOUNDARY", _PARENT, message, expected)


def _opens_an_epoch(written: Written) -> bool:
    return bool(written.verification.relation == "epoch_opens")
