"""Pairs a task's proposals, decisions, approvals and completions into tool calls.

The contract gives a decision no tool name and no call id. So an event goes to the call with which it shares the most
specific link: an id, else a span or the nearest parent span, else only the task. Among equals, the oldest waiting call
comes first.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice, takewhile

from aac_conformance.operate.gate.model import ContractEvent, Node
from aac_conformance.operate.gate.vocabulary import APPROVAL, COMPLETED, DECIDED, PROPOSED

CallLink = tuple[str, str] | Node | None  # What an event shares with a call: an id, a span, or only the task.


_MAX_LINKS_FACTOR = 8  # A call is indexed under at most this many times the links of its first event.
_SPANS_LINKED = 3


class CallState(Enum):
    UNDECIDED = "undecided"
    AWAITING = "awaiting approval"
    CLEARED = "cleared"
    BLOCKED = "blocked"
    DECLINED = "declined"
    UNCLEAR = "unclear"

    __hash__ = object.__hash__  # Enum's own is written in Python, and this is hashed for every event.


_DECISIONS = {"allow": CallState.CLEARED, "block": CallState.BLOCKED, "require_approval": CallState.AWAITING}
_APPROVALS = {
    "approved": CallState.CLEARED,
    "rejected": CallState.DECLINED,
    "expired": CallState.DECLINED,
    "pending": CallState.AWAITING,
}


@dataclass(slots=True, eq=False)
class Execution:
    event: ContractEvent
    state: CallState  # Of its call, at that moment.
    decided: bool  # Whether a policy decision had come by then.


@dataclass(slots=True, eq=False)
class ToolCall:
    proposal: ContractEvent | None
    tool: str
    first_links: list[CallLink]  # The links of its first event.
    opened_at: int  # This and `changed_at` are positions in the task's sequence of tool events.
    changed_at: int
    ids: dict[str, str] = field(default_factory=dict)
    links: dict[CallLink, None] = field(default_factory=dict)
    state: CallState = CallState.UNDECIDED
    decided: bool = False
    approved: bool = False
    succeeded: bool = False
    guessed: bool = False  # Its decision or approval could have been another call's.
    rulings: list[ContractEvent] = field(default_factory=list)
    executions: list[Execution] = field(default_factory=list)

    @property
    def named(self) -> bool:
        """Whether its decision said which call or tool it was about."""
        return bool(self.rulings[0].subject or self.rulings[0].links)

    @property
    def spent(self) -> bool:
        """Whether it was allowed and has succeeded, so that its permission is used up."""
        return self.succeeded and self.state is CallState.CLEARED

    @property
    def action(self) -> tuple[str, str | None]:
        """The tool and the hash of its arguments."""
        return self.tool, self.ids.get("argument_hash")

    def agrees_with(self, event: ContractEvent) -> bool:
        return all(self.ids.get(name, value) == value for name, value in event.links)


@dataclass(slots=True)
class _Queue:
    """A deque would take five times the memory, and most of these hold one call."""

    calls: list[ToolCall] = field(default_factory=list)
    head: int = 0


class OpenCalls:
    """An index of open calls by link and tool, where the tool "" matches any. Stale entries are dropped on look-up."""

    def __init__(self) -> None:
        self._waiting: defaultdict[tuple[CallState, CallLink, str], _Queue] = defaultdict(_Queue)
        self._recent: defaultdict[tuple[CallLink, str], list[ToolCall]] = defaultdict(list)
        # Most calls end before the next begins, so to save work a call is not indexed until another call changes.
        self._last: ToolCall | None = None

    def changed(self, call: ToolCall) -> None:
        if call.proposal is None:
            return
        if self._last and self._last is not call and not self._last.spent:
            self._add_to_index(self._last)
        self._last = call

    def oldest(self, state: CallState, link: CallLink, tool: str) -> tuple[ToolCall | None, bool]:
        """The call that has waited longest with this state, and whether others wait behind it."""
        last = self._last_under(link, tool)
        if last and (last.state is not state or last.executions):
            last = None
        queue = self._waiting.get((state, link, tool))
        while queue and queue.head < len(queue.calls):
            call = queue.calls[queue.head]
            if call.state is state and not call.executions:
                return call, queue.calls[-1] is not call or last not in (None, call)
            queue.head += 1
        return last, False

    def newest(self, link: CallLink, tool: str) -> ToolCall | None:
        """The call that changed last, of those that are not spent."""
        if (last := self._last_under(link, tool)) and not last.spent:
            return last
        stack = self._recent.get((link, tool))
        while stack and stack[-1].spent:
            stack.pop()
        return stack[-1] if stack else None

    def _last_under(self, link: CallLink, tool: str) -> ToolCall | None:
        last = self._last
        return last if last and link in last.links and tool in ("", last.tool) else None

    def _add_to_index(self, call: ToolCall) -> None:
        waits = not call.executions and call.state in (CallState.UNDECIDED, CallState.AWAITING, CallState.CLEARED)
        # A call can gain a link with each ruling. Indexing it under all of them every time would take quadratic time.
        has_few_links = len(call.links) <= _MAX_LINKS_FACTOR * len(call.first_links)
        links = call.links if has_few_links else call.first_links
        for link in links:
            for tool in {"", call.tool}:
                self._recent[link, tool].append(call)
                if waits:
                    self._waiting[call.state, link, tool].calls.append(call)


class UnproposedCalls:
    """Calls that were ruled on but never proposed, and have not run yet."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str] | None, ToolCall] = {}  # Under each of their ids, and under None.

    def add(self, call: ToolCall) -> None:
        for link in (*call.ids.items(), None):
            self._latest[link] = call

    def find(self, event: ContractEvent) -> ToolCall | None:
        for link in (*event.links, None):
            call = self._latest.get(link)
            if call is None or call.executions or not call.agrees_with(event):
                continue
            if not call.tool or event.subject in ("", call.tool):
                return call
        return None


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


def _more_specific_links(call: ToolCall, links: list[CallLink]) -> list[CallLink]:
    """The event's links that are more specific than any it shares with `call`, leaving out stage spans.

    The event has `call`'s idempotency key, so it is a retry of `call` unless one of these links leads to another call.
    """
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
        call = self._find_executed(event, _more_specific_links(retried, links) if retried else links) or retried
        if call is None:
            call = self._unproposed.find(event) or self._open(None, event, links)
        call = self._proposed_again(call, links, retried=call is retried) or call
        if not call.executions and call.state is not CallState.CLEARED:
            self._correct_wrong_guess(call)
        if not call.executions and call.state is not CallState.CLEARED:
            self._correct_tied_guess(call)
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
            if (call := self._newest(link, event)) and link in call.first_links:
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
        """A later proposal with the same tool and arguments, if the completion belongs to it instead of `call`.

        That is so for a retry, and if the later proposal was blocked, which overrides the earlier allow.
        """
        later = self._by_action.get(call.action)
        if later is None or later.opened_at <= call.changed_at:
            return None
        voids = later.state is CallState.BLOCKED and later.rulings[-1].failure != "duplicate_prevented"
        closest = next(link for link in links if link in call.links or link in later.links)
        return later if (retried or voids) and closest in later.links else None

    def _correct_wrong_guess(self, call: ToolCall) -> None:
        """Corrects a wrong guess when a call runs without being cleared.

        If another call that has not run was given, by order alone, a ruling that also fits this call, the two swap
        rulings.
        """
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
            self._swap_rulings(call, other)

    def _correct_tied_guess(self, call: ToolCall) -> None:
        """Swaps rulings with a cleared call if the two were paired by order alone and their spans have equal times.

        Such spans have no real order, so the allow may be this call's.
        """
        other, _ = self._open_calls.oldest(CallState.CLEARED, None, "")
        if other and call.rulings and (call.guessed or other.guessed) and not (call.named or other.named):
            pairs = (call.proposal, other.proposal), (call.rulings[0], other.rulings[0])
            if any(a and b and a.time_ns == b.time_ns and a.node is not b.node for a, b in pairs):
                self._swap_rulings(call, other)

    def _swap_rulings(self, call: ToolCall, other: ToolCall) -> None:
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
    """Updates a call's state with a decision or an approval.

    A block is final, and a later allow does not cancel a demand for approval. An approval counts only after the
    decision that asks for it, but a rejection counts at any time.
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
