"""The rules that hold between the Capsules of one ledger: action ids and chain links."""

from collections.abc import Callable, Container, Iterator

from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.scenario import Action, SentSpan
from aac_conformance.profile.assurance import is_backfilled
from aac_conformance.support.text import quote

LedgerFaults = Iterator[tuple[Written, Fault]]

PARENT = "/chain/parent_capsule_id"


def action_id_faults(capsules: list[Written]) -> LedgerFaults:
    first_with_id: dict[str, Written] = {}
    id_of_action: dict[Action, object] = {}
    for written in capsules:
        action_id = written.capsule.get("action_id")
        if written.block is None and not (written.span or _is_a_boundary(written)):
            continue
        first = first_with_id.setdefault(str(action_id), written)
        has_a_boundary = first.text != written.text and (_is_a_boundary(first) or _is_a_boundary(written))
        if has_a_boundary or (first is not written and are_different_actions(first, written)):
            other = first.span.label if first.span else "another action"
            yield written, Fault("BASE-ACTION-ID", "/action_id", f"is also that of {other}", "an id of its own")
        if written.span and id_of_action.setdefault(written.span.action, action_id) != action_id:
            message, expected = "differs from that of the span's earlier Capsule", id_of_action[written.span.action]
            yield written, Fault("BASE-ACTION-ID-SHARED", "/action_id", message, quote(expected))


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


def _is_a_boundary(written: Written) -> bool:
    return not written.candidates and written.is_boundary


def are_different_actions(one: Written, other: Written) -> bool:
    return _are_apart(one, other, lambda sent: sent.call)


def _are_apart(one: Written, other: Written, key: Callable[[SentSpan], object]) -> bool:
    """Whether their spans differ in `key`, whichever spans they are for."""
    if not (one.candidates and other.candidates):
        return False
    return set(map(key, one.candidates)).isdisjoint(map(key, other.candidates))


def _relation_fault(written: Written, parent: Written) -> Fault | None:
    relation = written.verification.relation
    named = parent.span.label if parent.span else "another span"
    if relation == "duplicates" and _are_apart(written, parent, lambda sent: sent.action):
        return Fault("BASE-RELATION-TRUE", PARENT, f"calls it a duplicate of {named}, so the two would count as one")
    if relation == "duplicates" and (is_backfilled(parent.capsule) or not is_backfilled(written.capsule)):
        message = "is duplicates, which is for an import that cites a live Capsule"
        return Fault("BASE-RELATION-TRUE", "/chain/relation", message, "follows", is_certain=False)
    if relation in ("confirms", "supersedes") and _are_apart(written, parent, lambda sent: sent.span["trace_id"]):
        message = f"says that it {relation} the Capsule of {named}, in another trace"
        return Fault("BASE-RELATION-TRUE", "/chain/relation", message, "follows")
    return None
