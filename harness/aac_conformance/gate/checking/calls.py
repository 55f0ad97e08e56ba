"""A tool call, and the index that finds open calls in constant time, however many a task has."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum

from aac_conformance.gate.model import ContractEvent, Node

Link = tuple[str, str] | Node | None  # What an event shares with a call: an id, a span, or only the task.


class Standing(Enum):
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
    standing: Standing  # Of its call, at that moment.
    decided: bool  # Whether a policy decision had come by then.


@dataclass(slots=True, eq=False)
class ToolCall:
    proposal: ContractEvent | None
    tool: str
    home: list[Link]  # The links of its first event.
    opened_at: int  # This and the next count the task's events.
    changed_at: int
    ids: dict[str, str] = field(default_factory=dict)
    links: dict[Link, None] = field(default_factory=dict)
    standing: Standing = Standing.UNDECIDED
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
        return self.succeeded and self.standing is Standing.CLEARED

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
        self._waiting: defaultdict[tuple[Standing, Link, str], _Queue] = defaultdict(_Queue)
        self._recent: defaultdict[tuple[Link, str], list[ToolCall]] = defaultdict(list)
        # Most calls end before the next begins, so the one that changed last is filed only when another changes.
        self._last: ToolCall | None = None

    def changed(self, call: ToolCall) -> None:
        if call.proposal is None:
            return
        if self._last and self._last is not call and not self._last.spent:
            self._file(self._last)
        self._last = call

    def oldest(self, standing: Standing, link: Link, tool: str) -> tuple[ToolCall | None, bool]:
        """The call that has waited longest with this standing, and whether others wait behind it."""
        last = self._last_under(link, tool)
        if last and (last.standing is not standing or last.executions):
            last = None
        queue = self._waiting.get((standing, link, tool))
        while queue and queue.head < len(queue.calls):
            call = queue.calls[queue.head]
            if call.standing is standing and not call.executions:
                return call, queue.calls[-1] is not call or last not in (None, call)
            queue.head += 1
        return last, False

    def newest(self, link: Link, tool: str) -> ToolCall | None:
        """The call that changed last, of those that have not had their one lawful effect."""
        if (last := self._last_under(link, tool)) and not last.spent:
            return last
        stack = self._recent.get((link, tool))
        while stack and stack[-1].spent:
            stack.pop()
        return stack[-1] if stack else None

    def _last_under(self, link: Link, tool: str) -> ToolCall | None:
        last = self._last
        return last if last and link in last.links and tool in ("", last.tool) else None

    def _file(self, call: ToolCall) -> None:
        waits = not call.executions and call.standing in (Standing.UNDECIDED, Standing.AWAITING, Standing.CLEARED)
        # A call with endless rulings, each on a span of its own, must not be filed under them all every time.
        for link in call.links if len(call.links) <= 8 * len(call.home) else call.home:
            for tool in ("", call.tool) if call.tool else ("",):
                self._recent[link, tool].append(call)
                if waits:
                    self._waiting[call.standing, link, tool].calls.append(call)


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
