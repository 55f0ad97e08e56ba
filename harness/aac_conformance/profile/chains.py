"""The part of Class 1 check 6 that needs a store: parents, a second supersedes, and the closing of deferrals."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from aac_conformance.profile.assurance import chain_parent, part
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding, decisive, stated_by
from aac_conformance.profile.revisions import DEFAULT_BASE, Base

OPEN_VERDICTS = ("deferred", "needs_decision", "hitl_dispatched", "escalated", "blocked")
# A Capsule that supersedes one of these has to be about the same action.
_BINDING_VERDICTS = (*OPEN_VERDICTS, "expired")

_NO_PARENT = Finding("BASE-CHAIN-PARENT", "/chain/parent_capsule_id", "names no Capsule in the store")
_SECOND = Finding("BASE-SUPERSEDES", "/chain/relation", "supersedes a parent that was already superseded")
_OTHER_ACTION = Finding("BASE-DEFERRAL-ACTION", "/action_id", "is not that of the item that it supersedes")
_OTHER_TYPE = Finding("BASE-DEFERRAL-EFFECT", "/effect/type", "is not the type that the item committed to")
_OTHER_REQUEST = Finding("BASE-DEFERRAL-EFFECT", "/effect/request_digest", "is not the request that was deferred")
_UNRESOLVED = Finding("BASE-DEFERRAL-UNRESOLVED", "/chain", "leads to an earlier step that is not in the store")


class Commitment(NamedTuple):
    """What an effect record says is to be done."""

    type: str | None
    request_digest: str | None


class Step(NamedTuple):
    """What check 6 needs of a Capsule that supersedes another, or that is an open or expired item."""

    supersedes: str | None  # The parent's id.
    action_id: str | None
    verdict: str | None
    effect: Commitment | None


class _Origin(NamedTuple):
    """The effect that a chain of deferrals has committed to, up to and including one item."""

    commitment: Commitment | None  # The earliest in the chain.
    is_resolved: bool  # False if an earlier step is not in the store.


def step_of(capsule: JsonObject) -> Step | None:
    """None for a Capsule that neither supersedes another nor is an open or expired item, as most are."""
    verdict = part(capsule, "disposition").get("verdict_class")
    supersedes = chain_parent(capsule) if part(capsule, "chain").get("relation") == "supersedes" else None
    if not supersedes and verdict not in _BINDING_VERDICTS:
        return None
    effect = capsule.get("effect")
    commitment = None
    if type(effect) is dict:
        commitment = Commitment(_text(effect.get("type")), _text(effect.get("request_digest")))
    return Step(supersedes, _text(capsule.get("action_id")), _text(verdict), commitment)


class Chains:
    """A store's links. `ids` and the keys of `steps` are recomputed ids, so the links can form no loop."""

    def __init__(self, ids: Container[str], steps: Mapping[str, Step], base: Base = DEFAULT_BASE) -> None:
        self._ids = ids
        self._steps = steps
        self._base = base
        self._origins: dict[str, _Origin] = {}
        self.superseded: set[str] = set()

    def check_link(self, parent: str, step: Step | None) -> list[Finding]:
        """Call this in ledger order, since only the first valid Capsule that supersedes a parent counts."""
        if parent not in self._ids:
            return [_NO_PARENT]
        if step is None or not step.supersedes:
            return []
        findings = stated_by(self._base, self._check_closure(parent, step))
        if not decisive(findings):
            if parent in self.superseded:
                findings.append(_SECOND)
            self.superseded.add(parent)
        return findings

    def _check_closure(self, parent: str, closure: Step) -> list[Finding]:
        item = self._item(parent)
        if item is None:
            return []
        findings = [] if closure.action_id == item.action_id else [_OTHER_ACTION]
        if closure.verdict != "executed" and closure.effect is None:
            return findings
        promised, is_resolved = self._origin(parent)
        done = closure.effect or Commitment(None, None)
        if not is_resolved:
            findings.append(_UNRESOLVED)
        elif promised is not None:
            if done.type != promised.type:
                findings.append(_OTHER_TYPE)
            if promised.request_digest not in (None, done.request_digest):
                findings.append(_OTHER_REQUEST)
        return findings

    def _item(self, capsule_id: str) -> Step | None:
        """The step with this id, if it is an open or expired item."""
        step = self._steps.get(capsule_id)
        return step if step and step.verdict in _BINDING_VERDICTS else None

    def _origin(self, item_id: str) -> _Origin:
        """Follows the item's parents to the first commitment. Answers are cached, so a chain is followed once."""
        climbed: list[tuple[str, Step]] = []
        above: str | None = item_id
        while above and above not in self._origins and (item := self._item(above)):
            climbed.append((above, item))
            above = item.supersedes
        origin = self._origins.get(above or "", _Origin(None, above is None or above in self._ids))
        for capsule_id, item in reversed(climbed):
            origin = self._origins[capsule_id] = origin._replace(commitment=origin.commitment or item.effect)
        return origin


def _text(value: object) -> str | None:
    return value if type(value) is str else None
