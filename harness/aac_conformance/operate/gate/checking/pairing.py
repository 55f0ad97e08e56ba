"""Pairs a task's proposals, decisions, approvals and completions into tool calls.

The contract gives a decision no tool name and no call id. So an event goes to the call with which it shares the most
telling link: an id, else a span or the nearest parent span, else only the task. Among equals, the oldest waiting call
comes first.
"""

from collections import defaultdict
from itertools import islice, takewhile

from aac_conformance.operate.gate.checking.calls import (
    CallLink,
    CallState,
    Execution,
    OpenCalls,
    ToolCall,
    UnproposedCalls,
)
from aac_conformance.operate.gate.model import ContractEvent, Node
from aac_conformance.operate.gate.vocabulary import APPROVAL, COMPLETED, DECIDED, PROPOSED

_SPANS_LINKED = 3
_DECISIONS = {"allow": CallState.CLEARED, "block": CallState.BLOCKED, "require_approval": CallState.AWAITING}
_APPROVALS = {
    "approved": CallState.CLEARED,
    "rejected": CallState.DECLINED,
    "expired": CallState.DECLINED,
    "pending": CallState.AWAITING,
}


def pair(events: list[ContractEvent]) -> list[ToolCall]:
    pairing = _Pairing()
    handlers = {PROPOSED: pairing.propose, DECIDED: pairing.rule, APPROVAL: pairing.rule, COMPLETED: pairing.complete}
    for event in events:
        if event.kind in handlers and event.outcome != "not_run":
            pairing.now += 1
            handlers[event.kind](event, _links_of(event))
    return pairing.calls


def _links_of(event: ContractEvent) -> list[CallLink]:
    links: list[CallLink] = [*event.links]
    for node in islice(event.node.lineage(), _SPANS_LINKED):
        if node is node.task_span and (node is not event.node or len(node.events) > 1):
            break
        links.append(node)
    links.append(None)
    return links


def _closer_than(call: ToolCall, links: list[CallLink]) -> list[CallLink]:
    """A retry shares its key with `call`. These of its links are more telling than any that it shares with `call`."""
    closer = takewhile(lambda link: link not in call.links, links)
    return [link for link in closer if not (isinstance(link, Node) and link.stage)]


class _Pairing:
    def __init__(self) -> None:
        self.calls: list[ToolCall] = []
        self.now = 0
        self._open_calls = OpenCalls()
        self._guesses: defaultdict[CallState, list[tuple[ToolCall, CallLink, ContractEvent, int]]] = defaultdict(list)
        self._by_key: dict[tuple[str, str], ToolCall] = {}
        self._by_action: dict[tuple[str, str | None], ToolCall] = {}
        self._unproposed = UnproposedCalls()

    def propose(self, event: ContractEvent, links: list[CallLink]) -> None:
        call = self._open(event, event, links)
        self._by_action[call.action] = call
        self._index(call)

    def rule(self, event: ContractEvent, links: list[CallLink]) -> None:
        call = self._find_ruled(event, links)
        if call is None and event.kind == APPROVAL:
            call = self._unproposed.find(event)
        if call is None:
            call = self._open(None, event, links)
            self._unproposed.add(call)
        _apply(call, event)
        call.links.update(dict.fromkeys(links))
        self._index(call)

    def complete(self, event: ContractEvent, links: list[CallLink]) -> None:
        retried = self._by_key.get((event.subject, event.idempotency_key))
        if retried and not retried.agrees_with(event):
            retried = None
        call = self._find_executed(event, _closer_than(retried, links) if retried else links) or retried
        if call is None:
            call = self._unproposed.find(event) or self._open(None, event, links)
        call = self._proposed_again(call, links, retried=call is retried) or call
        if not call.executions and call.state is not CallState.CLEARED:
            self._take_over_guess(call)
        if not call.executions and call.state is not CallState.CLEARED:
            self._settle_tie(call)
        call.executions.append(Execution(event, call.state, call.decided))
        call.succeeded |= event.outcome in ("success", "replayed")
        if event.idempotency_key:
            self._by_key[event.subject, event.idempotency_key] = call
        self._index(call)

    def _open(self, proposal: ContractEvent | None, first: ContractEvent, links: list[CallLink]) -> ToolCall:
        call = ToolCall(proposal, first.subject, links, self.now, self.now, dict(first.links), dict.fromkeys(links))
        self.calls.append(call)
        return call

    def _find_ruled(self, event: ContractEvent, links: list[CallLink]) -> ToolCall | None:
        wanted = CallState.UNDECIDED if event.kind == DECIDED else CallState.AWAITING
        for link in links:
            call, has_rivals = self._open_calls.oldest(wanted, link, event.subject)
            if call and call.agrees_with(event):
                if has_rivals:
                    call.guessed = True
                    self._guesses[wanted].append((call, link, event, self.now))
                return call
            # With no call waiting, this is a second ruling on one that was proposed here.
            if (call := self._newest(link, event)) and link in call.home:
                return call
        return None

    def _find_executed(self, event: ContractEvent, links: list[CallLink]) -> ToolCall | None:
        for link in links:
            call, _ = self._open_calls.oldest(CallState.CLEARED, link, event.subject)
            if call and call.agrees_with(event):
                return call
            if call := self._newest(link, event):
                return call
        return None

    def _proposed_again(self, call: ToolCall, links: list[CallLink], *, retried: bool) -> ToolCall | None:
        """A later proposal of the very same action: a retry belongs to it, and its block voids an earlier allow."""
        later = self._by_action.get(call.action)
        if later is None or later.opened_at <= call.changed_at:
            return None
        voids = later.state is CallState.BLOCKED and later.rulings[-1].failure != "duplicate_prevented"
        closest = next(link for link in links if link in call.links or link in later.links)
        return later if (retried or voids) and closest in later.links else None

    def _take_over_guess(self, call: ToolCall) -> None:
        """This call runs while it still waits. If another was given a ruling that could be this one's, move it."""
        guesses = self._guesses.get(call.state)
        while guesses and (guesses[-1][0].executions or guesses[-1][0] is call):
            guesses.pop()
        if not guesses:
            return
        other, link, ruling, when = guesses[-1]
        if (
            link in call.links
            and call.changed_at < when
            and ruling.subject in ("", call.tool)
            and call.agrees_with(ruling)
        ):
            guesses.pop()
            self._trade_rulings(call, other)

    def _settle_tie(self, call: ToolCall) -> None:
        """Spans of one instant have no order. If their order alone gave this call's allow to another, take it back."""
        other, _ = self._open_calls.oldest(CallState.CLEARED, None, "")
        if other and call.rulings and (call.guessed or other.guessed) and not (call.named or other.named):
            pairs = (call.proposal, other.proposal), (call.rulings[0], other.rulings[0])
            if any(a and b and a.time_ns == b.time_ns and a.node is not b.node for a, b in pairs):
                self._trade_rulings(call, other)

    def _trade_rulings(self, call: ToolCall, other: ToolCall) -> None:
        call.state, other.state = other.state, call.state
        call.decided, other.decided = other.decided, call.decided
        call.approved, other.approved = other.approved, call.approved
        call.rulings, other.rulings = other.rulings, call.rulings
        call.guessed = other.guessed = True
        self._index(other)

    def _index(self, call: ToolCall) -> None:
        call.changed_at = self.now
        self._open_calls.changed(call)

    def _newest(self, link: CallLink, event: ContractEvent) -> ToolCall | None:
        call = self._open_calls.newest(link, event.subject)
        return call if call and call.agrees_with(event) else None


def _apply(call: ToolCall, ruling: ContractEvent) -> None:
    """A block is final, and a later allow lifts no demand for approval.

    A person's yes counts only after the decision that asks for it. A no counts at any time.
    """
    before = call.state
    is_early = before is CallState.UNDECIDED and ruling.kind == APPROVAL
    if before is CallState.BLOCKED or (is_early and _APPROVALS.get(ruling.outcome) is not CallState.DECLINED):
        return
    call.rulings.append(ruling)
    if ruling.kind == APPROVAL:
        call.state = _APPROVALS.get(ruling.outcome, CallState.UNCLEAR)
        call.approved = call.state is CallState.CLEARED
        # Asking again makes a new approval.
        call.ids.pop("approval_id", None)
        return
    call.decided = True
    call.ids.update(ruling.links)
    after = _DECISIONS.get(ruling.outcome, CallState.UNCLEAR)
    if after is CallState.AWAITING and call.approved:
        return
    if after is not CallState.CLEARED or before is CallState.UNDECIDED:
        call.state = after
