"""What an export holds as a whole. Judging any one task needs it, so it is gathered while the spans are read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aac_conformance.operate.gate.model import ContractEvent, Node
from aac_conformance.operate.gate.vocabulary import CALL_EVENTS, COMPLETED, RECEIVED, TOOL_EVENTS
from aac_conformance.traces import Gap
from aac_conformance.traces.conventions import CALL_KINDS


class Attempt(NamedTuple):
    time_ns: int
    span_id: str


@dataclass
class ExportSummary:
    event_kinds: set[str] = field(default_factory=set)
    conventions: Counter[str] = field(default_factory=Counter)  # How many spans each one recognised.
    scopes: set[tuple[str, str]] = field(default_factory=set)  # Each kind of call, with a scope that records it.
    languages: set[str] = field(default_factory=set)
    has_task_ids: bool = False
    has_runs: bool = False
    has_stages: bool = False
    # The earliest completion under each tool, idempotency key and outcome.
    first_attempts: dict[tuple[str, str, str], Attempt] = field(default_factory=dict)
    has_dropped_data: bool = False
    telltales: set[str] = field(default_factory=set)
    gaps: list[Gap] = field(default_factory=list)

    @property
    def has_tool_events(self) -> bool:
        return not TOOL_EVENTS.isdisjoint(self.event_kinds)

    @property
    def runs_are_tasks(self) -> bool:
        """Whether an agent run with no task id is a task. It is not, once the contract's events say what a task is."""
        return RECEIVED not in self.event_kinds and not (self.event_kinds and self.has_task_ids)

    def shows(self, kind: str) -> bool:
        """Whether anything in the export records calls of this kind. If nothing does, their number is unknown."""
        return self.has_events_of(kind) or any(its_kind == kind for its_kind, _ in self.scopes)

    def has_events_of(self, kind: str) -> bool:
        return self.has_tool_events if kind == "tool" else CALL_EVENTS[kind] in self.event_kinds

    def note(self, nodes: Sequence[Node], events: Sequence[ContractEvent]) -> None:
        self.event_kinds.update([event.kind for event in events])
        self.has_task_ids |= any(node.task_id for node in nodes) or any(event.task_id for event in events)
        self.has_stages |= any(node.stage for node in nodes)
        operations = [node.operation for node in nodes if node.operation and not node.is_log]
        calls = [operation for operation in operations if operation.kind in CALL_KINDS]
        self.conventions.update([operation.convention for operation in operations])
        self.scopes.update([(call.kind, call.scope) for call in calls])
        traces_with_calls = {call.trace_id for call in calls}
        self.has_runs |= any(
            operation.kind == "agent" or (operation.kind == "workflow" and operation.trace_id in traces_with_calls)
            for operation in operations
        )
        for event in events:
            if event.kind == COMPLETED and event.idempotency_key:
                key = event.subject, event.idempotency_key, event.outcome
                self._note_attempt(key, Attempt(event.time_ns, event.node.span_id))

    def update(self, other: "ExportSummary") -> None:
        self.event_kinds |= other.event_kinds
        self.conventions += other.conventions
        self.scopes |= other.scopes
        self.languages |= other.languages
        self.has_task_ids |= other.has_task_ids
        self.has_runs |= other.has_runs
        self.has_stages |= other.has_stages
        self.has_dropped_data |= other.has_dropped_data
        self.telltales |= other.telltales
        self.gaps += other.gaps
        for key, attempt in other.first_attempts.items():
            self._note_attempt(key, attempt)

    def _note_attempt(self, key: tuple[str, str, str], attempt: Attempt) -> None:
        self.first_attempts[key] = min(attempt, self.first_attempts.get(key, attempt))
