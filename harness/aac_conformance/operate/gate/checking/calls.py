"""A tool call, and the index that finds open calls in constant time, however many a task has."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum

from aac_conformance.operate.gate.model import ContractEvent, Node

CallLink = tuple[str, str] | Node | None  # What an event shares with a call: an id, a span, or only the task.


_MOST_LINKS_FILED = 8  # For each link of a call's first event.


class CallState(Enum):
    UNDECIDED = "undecided"
    AWAITING = "awaiting approval"
    CLEARED = "cleared"
    BLOCKED = "blocked"
    DECLINED = "declined"
    UNCLEAR = "unclear"

    __hash__ = object.__hash__  # Enum's own is written in Python, and this is hashed for every event.


@dataclass(slots=True, eq=False)
class Execution:
    event: ContractEvent
    state: CallState  # Of its call, at that moment.
    decided: bool  # Whether a policy decision had come by then.


@dataclass(slots=True, eq=False)
class ToolCall:
    proposal: ContractEvent | None
    tool: str
    home: list[CallLink]  # The links of its first event.
    opened_at: int  # This and the next count the task's events.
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
        """Whether it has had the one effect that it was allowed."""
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
    """Calls by link and tool; the tool "" stands for any. Entries that have gone stale are dropped when next met."""

    def __init__(self) -> None:
        self._waiting: defaultdict[tuple[CallState, CallLink, str], _Queue] = defaultdict(_Queue)
        self._recent: defaultdict[tuple[CallLink, str], list[ToolCall]] = defaultdict(list)
        # Most calls end before the next begins, so the one that changed last is filed only when another changes.
        self._last: ToolCall | None = None

    def changed(self, call: ToolCall) -> None:
        if call.proposal is None:
            return
        if self._last and self._last is not call and not self._last.spent:
            self._file(self._last)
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

    def _file(self, call: ToolCall) -> None:
        waits = not call.executions and call.state in (CallState.UNDECIDED, CallState.AWAITING, CallState.CLEARED)
        # A call with endless rulings, each on a span of its own, must not be filed under them all every time.
        has_few_links = len(call.links) <= _MOST_LINKS_FILED * len(call.home)
        links = call.links if has_few_links else call.home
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
