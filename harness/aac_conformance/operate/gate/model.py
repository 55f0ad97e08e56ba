"""What the gate keeps of an export. A million spans must fit in memory, so attributes are not kept."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct, field

from aac_conformance.traces.conventions import Operation, Tokens

Severity = Literal["fail", "not-shown", "warn"]


class GateFinding(Struct, frozen=True, order=True, cache_hash=True):
    """Something that is wrong or not shown. The message is the gate's own text, and quotes nothing."""

    check: str
    message: str
    severity: Severity = "fail"
    attribute: str = ""
    waiver: str = ""  # The reason that the configuration gives for letting it through.


class Location(NamedTuple):
    file: str
    line: int
    trace_id: str = ""
    span_id: str = ""
    task_id: str = ""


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
    findings: tuple[GateFinding, ...] = ()
    event_names: tuple[str, ...] = ()
    deployment: tuple[str, str] = ("", "")  # The service, and its version.
    deployment_id: str = ""  # Where a span names the deployment itself; inherited within a task.
    task_id: str = ""  # The one that it states itself.
    stage: str = ""
    workflow_version: str = ""
    policy_version: str = ""
    risk_class: str = ""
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
    def location(self) -> Location:
        return Location(self.file, self.line, self.trace_id, self.span_id, self.task.id if self.task else "")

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
    reads_only: bool = False
    milliseconds: float | None = None
    tokens: Tokens | None = None
    cost: float | None = None
    total_cost: float | None = None
    corrections: float = 0
    failure: str = ""  # The reason code that it states.
    owner: str = ""
    risk_class: str = ""
    capsule_id: str = ""
    findings: tuple[GateFinding, ...] = ()

    @property
    def location(self) -> Location:
        return Location(self.file, self.line, self.node.trace_id, self.node.span_id, self.task_id)

    def content(self) -> tuple[object, ...]:
        """What two exports of one event agree on. Formats round the time differently."""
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
