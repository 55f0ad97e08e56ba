"""Whether each task is whole, and laid out as task, stage and operation."""

from aac_conformance.gate.checks import Findings
from aac_conformance.gate.dialect import OTHER_STAGE
from aac_conformance.gate.model import Node, Task
from aac_conformance.gate.vocabulary import EVENTS, OPERATIONS, RECEIVED, VALIDATED, VALUES
from aac_conformance.support.schemas import schema

_STAGES = ", ".join(VALUES["stage"])
_HOW_TO_STAGE = f"name it one of {_STAGES}, or map your names in [values.stage]"


def check_tasks(tasks: list[Task], nodes: dict[str, Node], findings: Findings) -> None:
    if not tasks:
        message = "the export has no tasks; set task_id on each task's span, or name your own id in [attributes]"
        findings.add("contract", message)
    if not any(node.records for node in nodes.values()):
        for kind in EVENTS:
            rules = schema("agent-events")["$defs"][kind]
            fields = ", ".join([*rules["required"], *rules.get("else", {}).get("required", ())])
            findings.add("contract", f"no {kind} event; add it with {fields}, or name yours in [events]")
        return
    for task in tasks:
        if not task.received:
            findings.add("contract", f"a task has no {RECEIVED}; emit it when the task starts", task.place)
        if not task.validated:
            message = f"a task has no {VALIDATED}, so it counts as attempted and not accepted"
            findings.add("contract", message, task.place, "warn")


def check_hierarchy(tasks: list[Task], findings: Findings) -> None:
    if not any(node.stage for task in tasks for node in task.nodes):
        findings.not_shown("hierarchy", f"no task has a stage span; put one above each operation, and {_HOW_TO_STAGE}")
        return
    for task in tasks:
        # Work in another trace, behind a queue or a gateway, has no stage span to sit in.
        task_span = task.received.node.task_span if task.received else None
        for node in task.nodes:
            if node.stage == OTHER_STAGE:
                findings.add("hierarchy", f"a stage is none of the five; {_HOW_TO_STAGE}", node, "warn")
            if node.in_stage or node is task_span or node.task_span is not task_span:
                continue
            if not any(record.kind in OPERATIONS for record in node.records):
                continue
            if node.parent is task_span:
                findings.add("hierarchy", "an operation sits right under its task; put a stage span between", node)
            else:
                findings.not_shown("hierarchy", f"no span above an operation is a known stage; {_HOW_TO_STAGE}", node)
