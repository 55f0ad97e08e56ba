"""What the gate keeps of an export. A million spans must fit in memory, so attributes are not kept."""

from dataclasses import dataclass, field

from aac_conformance.traces.span import TRACE_ID_DIGITS


@dataclass(slots=True, eq=False)
class Node:
    """A span."""

    key: str  # The trace id, then the span id.
    parent_key: str
    name: str
    start_ns: int
    end_ns: int
    file: str
    line: int
    task_id: str = ""  # Its own, until the tree is built; then perhaps an ancestor's.
    stage: str = ""
    deployment: tuple[str, str] = ("", "")  # The service, and its version.
    deployment_id: str = ""  # Where a span names the deployment itself; inherited within a task.
    versions: tuple[str, ...] = ()  # Which of workflow_version and policy_version it states.
    cost: float | None = None
    total_cost: float | None = None
    capsule_id: str = ""
    resumed: bool = False
    records: "list[Record]" = field(default_factory=list)
    faults: tuple[str, ...] = ()
    parent: "Node | None" = None
    in_stage: bool = False
    task_span: "Node | None" = None  # The outermost span above it that has the same task id.

    @property
    def trace_id(self) -> str:
        return self.key[:TRACE_ID_DIGITS]

    @property
    def span_id(self) -> str:
        return self.key[TRACE_ID_DIGITS:]


@dataclass(slots=True, eq=False)
class Record:
    """One event of the contract, whether it was written as a span event or as a span."""

    kind: str
    node: Node
    time_ns: int
    is_span: bool
    task_id: str = ""
    outcome: str = ""  # What its status, decision or result means; "" when that is missing or unknown.
    subject: str = ""  # The tool or the model.
    version: str = ""  # Of the workflow, prompt, policy or acceptance criteria.
    links: tuple[tuple[str, str], ...] = ()  # Ids that tie it to a tool call: the field, and its value.
    idempotency_key: str = ""
    reads_only: bool = False
    milliseconds: float | None = None
    tokens: float | None = None
    cost: float | None = None
    total_cost: float | None = None
    corrections: float = 0
    failure: str = ""  # The reason code that it states.
    owner: str = ""
    risk_class: str = ""
    capsule_id: str = ""
    faults: tuple[str, ...] = ()

    def content(self) -> tuple[object, ...]:
        """What two exports of one event agree on. Formats round the time differently."""
        return self.kind, self.task_id, self.outcome, self.subject, self.version, self.links, self.idempotency_key


@dataclass(slots=True, eq=False)
class Task:
    id: str
    records: list[Record] = field(default_factory=list)  # In the order in which they happened.
    nodes: list[Node] = field(default_factory=list)
    received: Record | None = None
    validated: Record | None = None  # The last validation, which decides.

    @property
    def accepted(self) -> bool:
        return self.validated is not None and self.validated.outcome == "accepted"

    @property
    def place(self) -> Node | Record:
        return self.records[0] if self.records else self.nodes[0]
