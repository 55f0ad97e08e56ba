"""Steps 1 and 4: whether the export shows a whole task, and an approval that outlives a deployment."""

from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import ContractEvent, Task
from aac_conformance.operate.gate.vocabulary import APPROVAL, CALL_EVENTS, DECIDED

_NO_WHOLE_TASK = "no accepted task has a retrieval, a model call and a tool call; run one that does"
_NO_RESUME = "no approval outlives a deployment; resume one under a new service.version, or set resumed = true"


class Scenarios:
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
