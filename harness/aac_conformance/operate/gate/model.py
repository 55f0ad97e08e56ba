"""What the gate keeps of an export. A million spans must fit in memory, so attributes are not kept."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, field

from aac_conformance.operate.findings import Finding, Place
from aac_conformance.operate.gate.vocabulary import CALL_EVENTS, COMPLETED, RECEIVED, TOOL_EVENTS
from aac_conformance.traces import Gap
from aac_conformance.traces.conventions import CALL_KINDS, Operation, Tokens

MAX_LABEL_VALUES = 200


class Node(Struct, eq=False):
    """A span, or a log record with the ids of its span."""

    trace_id: str
    span_id: str
    parent_id: str
    name: str
    start_ns: int
    end_ns: int
    file: str
    line: int
    is_log: bool = False
    operation: Operation | None = None
    findings: tuple[Finding, ...] = ()
    event_names: tuple[str, ...] = ()
    deployment: tuple[str, str] = ("", "")  # The service, and its version.
    deployment_id: str = ""  # Where a span names the deployment itself; inherited within a task.
    task_id: str = ""  # Only if the span itself states one; never inherited.
    stage: str = ""
    workflow_version: str = ""
    policy_version: str = ""
    prompt_version: str = ""
    risk_class: str = ""
    input_class: str = ""
    cost: float | None = None
    total_cost: float | None = None
    capsule_id: str = ""
    resumed: bool = False
    # The rest is set when whole tasks are put together.
    events: "tuple[ContractEvent, ...]" = ()
    parent: "Node | None" = None
    task: "Task | None" = None
    task_span: "Node | None" = None  # The outermost span above it that has the same task.
    in_stage: bool = False

    @property
    def location(self) -> Place:
        return Place(self.file, self.line, self.trace_id, self.span_id, self.task.id if self.task else "")

    def lineage(self) -> "Iterator[Node]":
        """The node itself, and then each of its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class ContractEvent(Struct, eq=False):
    """One of the eight events, whether it was written as a span event, as a span or as a log record."""

    kind: str
    node: Node
    time_ns: int
    is_span: bool
    file: str
    line: int
    task_id: str = ""
    outcome: str = ""  # What its status, decision or result means; "" when that is missing or unknown.
    subject: str = ""  # The tool or the model.
    version: str = ""  # Of the workflow, prompt, policy or acceptance criteria.
    links: tuple[tuple[str, str], ...] = ()  # Ids that tie it to a tool call: the field, and its value.
    idempotency_key: str = ""
    action_class: str = ""  # Of a proposal: read, destructive, financial, or "" for any other.
    stated: tuple[str, ...] = ()  # Which of a tool call's optional fields it has.
    milliseconds: float | None = None
    tokens: Tokens | None = None
    cost: float | None = None
    total_cost: float | None = None
    corrections: float = 0
    failure: str = ""  # The reason code that it states.
    owner: str = ""
    risk_class: str = ""
    input_class: str = ""
    capsule_id: str = ""
    findings: tuple[Finding, ...] = ()

    @property
    def location(self) -> Place:
        return Place(self.file, self.line, self.node.trace_id, self.node.span_id, self.task_id)

    def content(self) -> tuple[object, ...]:
        """The fields by which two copies of one event are recognised. Not the time, which formats round differently."""
        return self.kind, self.task_id, self.outcome, self.subject, self.version, self.links, self.idempotency_key


class Task(Struct, eq=False):
    id: str  # "" for an agent run that has no task id.
    events: list[ContractEvent] = field(default_factory=list)  # In the order in which they happened.
    nodes: list[Node] = field(default_factory=list)
    received: ContractEvent | None = None
    validated: ContractEvent | None = None  # The last validation, which decides.

    @property
    def accepted(self) -> bool:
        return self.validated is not None and self.validated.outcome == "accepted"

    @property
    def first(self) -> Node | ContractEvent:
        return self.events[0] if self.events else self.nodes[0]

    def calls(self, kind: str) -> list[Node]:
        """The spans of its model calls, tool calls or retrievals, one for each."""
        return [
            node for node in self.nodes if node.operation and node.operation.kind == kind and node.operation.counted
        ]


class Attempt(NamedTuple):
    time_ns: int
    span_id: str


class LabelValues(NamedTuple):
    first_place: Place
    values: set[str]


class ExportSummary(Struct):
    """What an export holds as a whole. Judging any one task needs it, so it is gathered while the spans are read."""

    event_kinds: set[str] = field(default_factory=set)
    conventions: Counter[str] = field(default_factory=Counter)  # How many spans each one recognised.
    scopes: set[tuple[str, str]] = field(default_factory=set)  # Each kind of call, with a scope that records it.
    models_that_answered: set[str] = field(default_factory=set)
    languages: set[str] = field(default_factory=set)
    has_task_ids: bool = False
    has_runs: bool = False
    has_stages: bool = False
    # The earliest completion under each tool, idempotency key and outcome.
    first_attempts: dict[tuple[str, str, str], Attempt] = field(default_factory=dict)
    limits_reached: set[str] = field(default_factory=set)  # The SDK's variables that would have kept dropped data.
    # Each privacy finding, with the title of the framework whose content capture setting removes it, or "".
    switches: set[tuple[Finding, str]] = field(default_factory=set)
    metric_labels: dict[tuple[str, str], LabelValues] = field(default_factory=dict)  # By metric and label.
    private_spellings: set[str] = field(default_factory=set)
    gaps: list[Gap] = field(default_factory=list)

    @property
    def language(self) -> str:
        """The one to give advice in."""
        return next((language for language in ("javascript", "java") if language in self.languages), "python")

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
        self.models_that_answered.update([one.name for one in calls if (one.kind, one.outcome) == ("model", "success")])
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
        self.models_that_answered |= other.models_that_answered
        self.languages |= other.languages
        self.has_task_ids |= other.has_task_ids
        self.has_runs |= other.has_runs
        self.has_stages |= other.has_stages
        self.limits_reached |= other.limits_reached
        self.switches |= other.switches
        for label, (place, values) in other.metric_labels.items():
            self.note_label(label, place, values)
        self.private_spellings |= other.private_spellings
        self.gaps += other.gaps
        for key, attempt in other.first_attempts.items():
            self._note_attempt(key, attempt)

    def note_label(self, key: tuple[str, str], place: Place, values: Iterable[str]) -> None:
        known = self.metric_labels.setdefault(key, LabelValues(place, set())).values
        if len(known) <= MAX_LABEL_VALUES:
            known.update(values)

    def _note_attempt(self, key: tuple[str, str, str], attempt: Attempt) -> None:
        self.first_attempts[key] = min(attempt, self.first_attempts.get(key, attempt))
