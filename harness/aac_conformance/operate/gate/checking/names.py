"""The check that names and metric labels have low cardinality. It never shows a span's name, which may be private."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from aac_conformance.operate.findings import Finding
from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import MAX_LABEL_VALUES, LabelValues, Node, Task
from aac_conformance.support.text import UUID_PATTERN

MAX_NUMBERED = 50

# Eight digits may be the date in a model's name.
_ID = re.compile(UUID_PATTERN + r"|[0-9a-f]{16}|\d{9}", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
# Labels that identify one request always fail. Those that identify a machine or a deployment may hold ids, since there
# are few of them.
_PER_REQUEST = re.compile(r"(?:task|trace|span|request|response|call|run|message|order)[._]?id$", re.IGNORECASE)
_PER_DEPLOYMENT = re.compile(r"instance|host|pod|container|process|version|revision|commit|tenant", re.IGNORECASE)
_IDS_TOLERATED = 2
_ADVICE = "keep the name fixed, and put the value in an attribute"


class NameCheck:
    def __init__(self, max_names: int, findings: GateFindings) -> None:
        self._max_names, self._findings = max_names, findings
        self._good_names: set[str] = set()
        self._numbered: Counter[str] = Counter()

    def count(self, spans: Iterable[Node]) -> None:
        for span in spans:
            if span.name not in self._good_names or span.event_names:
                for name in (span.name, *span.event_names):
                    self._count(name, span)

    def check_task(self, task: Task) -> None:
        # An id that is a plain word or a small number could be in a name by chance.
        if not task.id or task.id.isalpha() or (task.id.isdigit() and len(task.id) < 5):
            return
        for node in task.nodes:
            if task.id in node.name and node.name in self._good_names and _stands_alone(task.id, node.name):
                self._findings.fail("names", f"a span name holds its task's id; {_ADVICE}", node)

    def check_labels(self, labels: Mapping[tuple[str, str], LabelValues]) -> None:
        for (_, label), (place, values) in labels.items():
            ids = 0 if _PER_DEPLOYMENT.search(label) else sum(1 for value in values if _ID.search(value))
            if _PER_REQUEST.search(label) or ids > _IDS_TOLERATED:
                fault = "holds unique ids"
            elif len(values) > MAX_LABEL_VALUES:
                fault = f"has more than {MAX_LABEL_VALUES} values"
            else:
                continue
            message = f"a metric label {fault}; use a bounded category, and keep the value on the span"
            self._findings.count(Finding("names", message, attribute=label), [place])

    def _count(self, name: str, node: Node) -> None:
        if name in self._good_names:
            return
        if fault := self._judge(name):
            self._findings.fail("names", fault, node)
        else:
            self._good_names.add(name)
            self._numbered[_shape_of(name)] += 1

    def _judge(self, name: str) -> str:
        if _ID.search(name):
            return f"a span or event name holds a unique id; {_ADVICE}"
        if self._numbered[_shape_of(name)] >= MAX_NUMBERED:
            return f"more than {MAX_NUMBERED} names differ only in their numbers; {_ADVICE}"
        if len(self._good_names) >= self._max_names:
            return f"there are more than {self._max_names:,} different names (max_names); {_ADVICE}"
        return ""


def _shape_of(name: str) -> str:
    return _DIGITS.sub("0", name)


def _stands_alone(part: str, name: str) -> bool:
    before, _, after = name.partition(part)
    return not (before[-1:].isalnum() or after[:1].isalnum())
