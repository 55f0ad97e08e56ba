"""Steps 1 and 4: whether the export shows a whole task, and an approval that outlives a deployment."""

from aac_conformance.gate.checks import Findings
from aac_conformance.gate.model import Record, Task
from aac_conformance.gate.reading import VERSIONS
from aac_conformance.gate.vocabulary import APPROVAL, DECIDED, OPERATIONS


def check_whole_task(tasks: list[Task], findings: Findings) -> None:
    if not any(task.accepted and OPERATIONS.issubset(record.kind for record in task.records) for task in tasks):
        message = f"no accepted task has all of {', '.join(sorted(OPERATIONS))}; run one that does"
        findings.not_shown("one-task-id", message)


def check_resumes(tasks: list[Task], findings: Findings) -> None:
    resumes = [(task, record) for task in tasks if (record := _resumed_at(task))]
    if not resumes:
        message = "no approval outlives a deployment; resume one under a new service.version, or set resumed = true"
        findings.not_shown("resume", message)
    for task, record in resumes:
        trace = record.node.trace_id
        nodes = (*task.nodes, *(record.node for record in task.records))
        visible = {name for node in nodes if node.key.startswith(trace) for name in node.versions}
        for name in VERSIONS:
            if name not in visible:
                findings.add("resume", f"the trace in which an approval resumed has no {name}; set it there", record)


def _resumed_at(task: Task) -> Record | None:
    """The first event from a deployment that replaced the one which asked for approval."""
    approvals = [index for index, record in enumerate(task.records) if record.kind == APPROVAL]
    if not approvals:
        return None
    seen: dict[str | None, tuple[str, int]] = {}  # Each service's version, or the deployment id, at its latest event.
    waiting, approved_at = False, -1
    for index, record in enumerate(task.records):
        if record.kind == APPROVAL:
            waiting, approved_at = False, index
        service, version = record.node.deployment
        for source, value in ((service, version), (None, record.node.deployment_id)):
            if value:
                earlier, then = seen.get(source, (value, index))
                if value != earlier and (approved_at > then or (waiting and index < approvals[-1])):
                    return record
                seen[source] = value, index
        waiting |= record.kind == DECIDED and record.outcome == "require_approval"
    marked = {node.trace_id for node in task.nodes if node.resumed}
    return next((record for record in task.records[approvals[0] :] if record.node.trace_id in marked), None)
