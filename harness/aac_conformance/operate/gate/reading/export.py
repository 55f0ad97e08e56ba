"""Holds a whole export in packed form, and unpacks it a few whole tasks at a time.

A task may span traces, and a trace may be anywhere in the export. So traces that share a task id or a tool call form
one group, which is handed out once the last chunk that holds any of it has been unpacked.
"""

import pickle
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from aac_conformance.operate.findings import Finding
from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.findings import findings_of_dropped, limits_reached
from aac_conformance.operate.gate.model import ContractEvent, ExportSummary, Node
from aac_conformance.operate.gate.reading.exposures import RAW_CONTENT, privacy_findings
from aac_conformance.operate.gate.reading.spans import SpanReader
from aac_conformance.privacy.exposure import ExposureCheck
from aac_conformance.support import zstd
from aac_conformance.traces import Attributes, Gap, MetricPoint, Record, Span
from aac_conformance.traces.conventions import CALL_KINDS, Convention
from aac_conformance.traces.conventions.counting import merge_side_by_side
from aac_conformance.traces.conventions.selectors import fits

# An id that is in more traces than this is a constant, such as call_0, and ties nothing together.
_MOST_TRACES_OF_A_CALL = 8


class Chunk(NamedTuple):
    packed: bytes  # Its nodes and events. Packed, they take a tenth of the memory.
    tasks_by_trace: dict[str, set[str]]  # Each of its traces, with the task ids that it states.
    tool_call_ids: set[tuple[str, str]]  # Each with its trace.
    summary: ExportSummary


def read_chunk(config: GateConfig, records: Sequence[Record]) -> Chunk:
    """A worker's job: reduces some records to what the gate needs of them."""
    reader, exposure_check = _readers_for(config)
    whole = [record for record in records if not isinstance(record, Gap)]
    exposed, private_spellings = privacy_findings(exposure_check, whole)
    nodes: list[Node] = []
    events: list[ContractEvent] = []
    summary = ExportSummary(
        private_spellings=private_spellings, gaps=[record for record in records if isinstance(record, Gap)]
    )
    advised: set[tuple[str, tuple[Finding, ...]]] = set()
    for record, findings in zip(whole, exposed, strict=True):
        node, its_events = reader.read_span(record) if isinstance(record, Span) else reader.read_log(record)
        node.findings += findings
        if findings and (record.scope.name, findings) not in advised:
            advised.add((record.scope.name, findings))
            writer = reader.recogniser.writer_of(record)
            summary.switches.update((one, _framework_with_off_switch(one, writer, config)) for one in findings)
        if any(record.dropped):
            language = _language_of(record.resource)
            node.findings += findings_of_dropped(record.dropped, language)
            summary.limits_reached.update(limits_reached(record.dropped, language).values())
        if isinstance(record, MetricPoint):
            for label, value in record.attributes.items():
                summary.note_label((record.event_name, label), node.location, [str(value)])
        if not node.is_log or its_events or node.findings or node.operation:
            nodes.append(node)
            events += its_events
    summary.languages = {_language_of(record.resource) for record in whole}
    summary.note(nodes, events)
    packed = zstd.compress(pickle.dumps((nodes, events)), level=1)
    call_ids = {(node.operation.call_id, node.trace_id) for node in nodes if node.operation and node.operation.call_id}
    return Chunk(packed, _tasks_by_trace(nodes, events), call_ids, summary)


def _language_of(resource: Attributes) -> str:
    language = str(resource.get("telemetry.sdk.language"))
    return "javascript" if language in ("nodejs", "webjs") else language


def _framework_with_off_switch(finding: Finding, writer: Convention | None, config: GateConfig) -> str:
    """The title of the framework in which turning off content capture removes this finding, or "".

    That setting never removes an error's text.
    """
    if not (writer and writer.content_off):
        return ""
    is_in_message_event = finding.message.startswith(("an event attribute", "a log record's body"))
    is_content = RAW_CONTENT in finding.message and (is_in_message_event or fits(finding.attribute, ("gen_ai.*",)))
    is_captured = is_content or fits(finding.attribute, config.privacy.content)
    return writer.title if is_captured and not fits(finding.attribute, (*writer.content_left, "exception.*")) else ""


def unpack(packed: bytes) -> list[Node]:
    """The nodes, each with its events."""
    unpacked: tuple[list[Node], list[ContractEvent]] = pickle.loads(zstd.decompress(packed))
    nodes, events = unpacked
    by_node: dict[Node, list[ContractEvent]] = {}
    for event in events:
        by_node.setdefault(event.node, []).append(event)
    for node, its_events in by_node.items():
        node.events = tuple(its_events)
    return nodes


def trace_of(node: Node) -> str:
    """A log record that was written outside any span is a trace by itself."""
    return node.trace_id or f"{node.file}:{node.line}"


def _tasks_by_trace(nodes: list[Node], events: list[ContractEvent]) -> dict[str, set[str]]:
    tasks: dict[str, set[str]] = {trace_of(node): set() for node in nodes}
    for node in nodes:
        if node.task_id:
            tasks[trace_of(node)].add(node.task_id)
    for event in events:
        if event.task_id:
            tasks[trace_of(event.node)].add(event.task_id)
    return tasks


@lru_cache(maxsize=1)
def _readers_for(config: GateConfig) -> tuple[SpanReader, ExposureCheck]:
    """Both cache their results, so each process reuses them from chunk to chunk."""
    return SpanReader(config), ExposureCheck(config.privacy)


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
        # Path compression, as in any union-find.
        while trace != group:
            self._joined_to[trace], trace = group, self._joined_to[trace]
        return group

    def _join(self, trace: str, other: str) -> None:
        group, kept = self._group_of(trace), self._group_of(other)
        if group != kept:
            self._joined_to[group] = kept
            self._last_chunk[kept] = max(self._last_chunk[kept], self._last_chunk.pop(group))


def _release(nodes: list[Node]) -> None:
    """Breaks the nodes' reference cycles, so that they are freed at once without the garbage collector."""
    for node in nodes:
        node.events, node.task, node.task_span, node.parent = (), None, None, None
