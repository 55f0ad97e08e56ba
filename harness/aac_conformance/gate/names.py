"""The check that span and event names have low cardinality. It never shows a name, which may hold anything."""

import re

from aac_conformance.gate.checks import Findings
from aac_conformance.gate.model import Node, Task
from aac_conformance.support.spelling import UUID_PATTERN
from aac_conformance.traces import Span

MAX_NUMBERED = 50

# Eight digits may be the date in a model's name.
_ID = re.compile(UUID_PATTERN + r"|[0-9a-f]{16}|\d{9}", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_ADVICE = "keep the name fixed, and put the value in an attribute"


class NameCensus:
    def __init__(self, max_names: int, findings: Findings) -> None:
        self._max_names, self._findings = max_names, findings
        self._faults: dict[str, str] = {}
        self._numbered: dict[str, int] = {}
        self._fixed = 0

    def count(self, span: Span, node: Node) -> None:
        self._count(node.name, node)
        for event in span.events:
            self._count(event.name, node)

    def check_task(self, task: Task) -> None:
        # An id that is a plain word or a small number could be in a name by chance.
        if task.id.isalpha() or (task.id.isdigit() and len(task.id) < 5):
            return
        for node in task.nodes:
            if task.id in node.name and not self._faults.get(node.name) and _stands_alone(task.id, node.name):
                self._findings.add("names", f"a span name holds its task's id; {_ADVICE}", node)

    def _count(self, name: str, node: Node) -> None:
        fault = self._faults.get(name)
        if fault is None:
            fault = self._faults[name] = self._judge(name)
        if fault:
            self._findings.add("names", fault, node)

    def _judge(self, name: str) -> str:
        if _ID.search(name):
            return f"a span or event name holds a unique id; {_ADVICE}"
        shape = _DIGITS.sub("0", name)
        self._numbered[shape] = self._numbered.get(shape, 0) + 1
        if self._numbered[shape] > MAX_NUMBERED:
            return f"more than {MAX_NUMBERED} names differ only in their numbers; {_ADVICE}"
        self._fixed += 1
        if self._fixed > self._max_names:
            return f"there are more than {self._max_names:,} different names (max_names); {_ADVICE}"
        return ""


def _stands_alone(part: str, name: str) -> bool:
    before, _, after = name.partition(part)
    return not (before[-1:].isalnum() or after[:1].isalnum())
