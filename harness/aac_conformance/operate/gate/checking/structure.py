"""The checks on a task's shape, and on whether the export shows a whole task and a resumed approval."""

from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import ContractEvent, ExportSummary, Node, Task
from aac_conformance.operate.gate.vocabulary import (
    APPROVAL,
    CALL_EVENTS,
    DECIDED,
    OTHER_STAGE,
    RECEIVED,
    VALIDATED,
    VALUES,
)

_HOW_TO_STAGE = f"name it one of {', '.join(VALUES['stage'])}, or map your names in [values.stage]"
_NO_TASKS = "the export has no tasks: no agent run, model call or tool call was recognised, and no span has a task_id"
_NO_TASK_IDS = "the export has no tasks; set task_id on each task's span, or name your own id in [attributes]"

_NO_WHOLE_TASK = "no accepted task has a retrieval, a model call and a tool call; run one that does"
_NO_RESUME = "no approval outlives a deployment; resume one under a new service.version, or set resumed = true"


class Structure:
    """Whether each task has its first and last event, and is laid out as task, stage and operation."""

    def __init__(self, summary: ExportSummary, findings: GateFindings) -> None:
        self._summary, self._findings = summary, findings
        self._has_tasks = self._has_stage = False

    def check(self, task: Task) -> None:
        self._has_tasks = True
        if self._summary.event_kinds:
            self._check_ends(task)
        if self._summary.has_stages:
            self._check_hierarchy(task)

    def check_outside(self, outside: Task) -> None:
        for event in outside.events:
            message = f"{event.kind} has no task_id, nor has any ancestor in the export; pass the task's context on"
            self._findings.fail("one-task-id", message, event)
        for kind in CALL_EVENTS:
            for node in outside.calls(kind):
                if not node.events:
                    message = f"a {kind} call belongs to no task, so only the totals count it; pass the context on"
                    self._findings.warn("one-task-id", message, node)

    def finish(self) -> None:
        if not self._has_tasks:
            self._findings.fail("contract", _NO_TASK_IDS if self._summary.event_kinds else _NO_TASKS)
        elif RECEIVED not in self._summary.event_kinds:
            self._findings.not_shown("contract", f"the export has no {RECEIVED} event")
        if not self._has_stage:
            message = f"no task has a stage span; put one above each operation, and {_HOW_TO_STAGE}"
            self._findings.not_shown("hierarchy", message)

    def _check_ends(self, task: Task) -> None:
        # A team that relies on its framework's run spans may add the contract's events one at a time, so task.received
        # is not required until some task has it.
        is_adopting = RECEIVED not in self._summary.event_kinds and self._summary.has_runs
        if not task.received and not is_adopting:
            self._findings.fail("contract", f"a task has no {RECEIVED}; emit it when the task starts", task.first)
        if not task.validated and VALIDATED in self._summary.event_kinds:
            message = f"a task has no {VALIDATED}, so it counts as attempted and not accepted"
            self._findings.warn("contract", message, task.first)

    def _check_hierarchy(self, task: Task) -> None:
        # Work in another trace, behind a queue or a gateway, has no stage span to sit in.
        task_span = task.received.node.task_span if task.received else None
        for node in task.nodes:
            self._has_stage |= bool(node.stage)
            if node.stage == OTHER_STAGE:
                self._findings.warn("hierarchy", f"a stage is none of the five; {_HOW_TO_STAGE}", node)
            if node.in_stage or node is task_span or node.task_span is not task_span or not _is_call(node):
                continue
            if node.parent is task_span:
                self._findings.fail(
                    "hierarchy", "an operation sits right under its task; put a stage span between", node
                )
            else:
                message = f"no span above an operation is a known stage; {_HOW_TO_STAGE}"
                self._findings.not_shown("hierarchy", message, node)


def _is_call(node: Node) -> bool:
    if node.operation and node.operation.counted and node.operation.kind in CALL_EVENTS:
        return True
    return any(event.kind in CALL_EVENTS.values() for event in node.events)


class Scenarios:
    """Steps 1 and 4, which pass only if the export shows their scenario."""

    def __init__(self, findings: GateFindings) -> None:
        self._findings = findings
        self._has_whole_task = self._has_resume = False

    def check(self, task: Task) -> None:
        self._has_whole_task = self._has_whole_task or _is_whole(task)
        if event := _resumed_at(task):
            self._has_resume = True
            self._check_versions(task, event)

    def finish(self) -> None:
        if not self._has_whole_task:
            self._findings.not_shown("one-task-id", _NO_WHOLE_TASK)
        if not self._has_resume:
            self._findings.not_shown("resume", _NO_RESUME)

    def _check_versions(self, task: Task, resumed_at: ContractEvent) -> None:
        nodes = [*task.nodes, *(event.node for event in task.events)]
        in_trace = [node for node in nodes if node.trace_id == resumed_at.node.trace_id]
        for name in ("workflow_version", "policy_version"):
            if not any(getattr(node, name) for node in in_trace):
                message = f"the trace in which an approval resumed has no {name}; set it there"
                self._findings.fail("resume", message, resumed_at)


def _is_whole(task: Task) -> bool:
    if not task.accepted:
        return False
    reported = {event.kind for event in task.events}
    return all(event in reported or task.calls(kind) for kind, event in CALL_EVENTS.items())


def _resumed_at(task: Task) -> ContractEvent | None:
    """The first event from a deployment that replaced the one which asked for approval."""
    approvals = [index for index, event in enumerate(task.events) if event.kind == APPROVAL]
    if not approvals:
        return None
    deployments = {(event.node.deployment, event.node.deployment_id) for event in task.events}
    if len(deployments) > 1 and (event := _first_after_a_deployment(task.events, approvals[-1])):
        return event
    marked = {node.trace_id for node in task.nodes if node.resumed}
    return next((event for event in task.events[approvals[0] :] if event.node.trace_id in marked), None)


def _first_after_a_deployment(events: list[ContractEvent], last_approval: int) -> ContractEvent | None:
    seen: dict[str | None, tuple[str, int]] = {}  # Each service's version, or the deployment id, at its latest event.
    waiting, approved_at = False, -1
    for index, event in enumerate(events):
        if event.kind == APPROVAL:
            waiting, approved_at = False, index
        service, version = event.node.deployment
        for source, value in ((service, version), (None, event.node.deployment_id)):
            if value:
                earlier, then = seen.get(source, (value, index))
                if value != earlier and (approved_at > then or (waiting and index < last_approval)):
                    return event
                seen[source] = value, index
        waiting |= event.kind == DECIDED and event.outcome == "require_approval"
    return None
