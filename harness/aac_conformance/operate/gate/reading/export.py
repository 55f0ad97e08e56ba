"""Holds a whole export in packed form, and unpacks it a few whole tasks at a time.

A task may span traces, and a trace may be anywhere in the export. So traces that share a task id or a tool call form
one group, which is handed out once the last chunk that holds any of it has been unpacked.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import groupby

from aac_conformance.operate.gate.model import Node
from aac_conformance.operate.gate.reading.chunks import Chunk, trace_of, unpack
from aac_conformance.operate.gate.reading.summary import ExportSummary
from aac_conformance.traces.conventions import CALL_KINDS
from aac_conformance.traces.conventions.counting import merge_side_by_side

# An id that is in more traces than this is a constant, such as call_0, and ties nothing together.
_MOST_TRACES_OF_A_CALL = 8


class Export:
    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.summary = ExportSummary()
        self._packed: deque[bytes] = deque()
        self._joined_to: dict[str, str] = {}  # Leads from a trace to the one that stands for its group.
        self._last_chunk: dict[str, int] = {}  # By the trace that stands for a group.
        first_trace: dict[str, str] = {}
        traces_of_call: dict[str, tuple[str, ...]] = {}
        for number, chunk in enumerate(chunks):
            self._packed.append(chunk.packed)
            self.summary.update(chunk.summary)
            for trace, task_ids in chunk.tasks_by_trace.items():
                self._last_chunk[self._group_of(trace)] = number
                for task_id in task_ids:
                    self._join(trace, first_trace.setdefault(task_id, trace))
            for call_id, trace in chunk.tool_call_ids:
                traces = traces_of_call.get(call_id, ())
                if len(traces) <= _MOST_TRACES_OF_A_CALL and trace not in traces:
                    traces_of_call[call_id] = (*traces, trace)
        for traces in traces_of_call.values():
            if len(traces) <= _MOST_TRACES_OF_A_CALL:
                for trace in traces[1:]:
                    self._join(trace, traces[0])
        if len(self.summary.scopes) > len(dict(self.summary.scopes)):
            self._join_traces_of_one_call()

    def whole_groups(self) -> Iterator[list[Node]]:
        """Each list holds all of its traces and all of its tasks. It is valid until the next is asked for."""
        waiting: defaultdict[int, list[Node]] = defaultdict(list)
        for number in range(len(self._packed)):
            for trace, nodes in groupby(unpack(self._packed.popleft()), trace_of):
                waiting[self._last_chunk[self._group_of(trace)]] += nodes
            if whole := waiting.pop(number, None):
                yield whole
                _release(whole)

    def _join_traces_of_one_call(self) -> None:
        """Where two instrumentations record one kind of call, each may put the same call in a trace of its own."""
        operations = (node.operation for packed in self._packed for node in unpack(packed) if not node.is_log)
        calls = [operation for operation in operations if operation and operation.kind in CALL_KINDS]
        merge_side_by_side(calls)
        for call in calls:
            if call.repeats:
                self._join(call.trace_id, call.repeats.trace_id)

    def _group_of(self, trace: str) -> str:
        group = trace
        while group in self._joined_to:
            group = self._joined_to[group]
        # Shorten the way for next time.
        while trace != group:
            self._joined_to[trace], trace = group, self._joined_to[trace]
        return group

    def _join(self, trace: str, other: str) -> None:
        group, kept = self._group_of(trace), self._group_of(other)
        if group != kept:
            self._joined_to[group] = kept
            self._last_chunk[kept] = max(self._last_chunk[kept], self._last_chunk.pop(group))


def _release(nodes: list[Node]) -> None:
    """With their cycles broken they are freed at once, and not whenever the garbage collector next looks."""
    for node in nodes:
        node.events, node.task, node.task_span, node.parent = (), None, None, None
