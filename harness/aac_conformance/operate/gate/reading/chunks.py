"""A worker's job: one chunk of records, reduced to what the gate needs of it."""

import pickle
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.model import ContractEvent, Node
from aac_conformance.operate.gate.reading.exposures import privacy_findings
from aac_conformance.operate.gate.reading.gaps import findings_of_dropped
from aac_conformance.operate.gate.reading.spans import SpanReader
from aac_conformance.operate.gate.reading.summary import ExportSummary
from aac_conformance.privacy.exposure import ExposureCheck
from aac_conformance.support import zstd
from aac_conformance.traces import Gap, Record, Span


class Chunk(NamedTuple):
    packed: bytes  # Its nodes and events. Packed, they take a tenth of the memory.
    tasks_by_trace: dict[str, set[str]]  # Each of its traces, with the task ids that it states.
    tool_call_ids: set[tuple[str, str]]  # Each with its trace.
    summary: ExportSummary


def read_chunk(config: GateConfig, records: Sequence[Record]) -> Chunk:
    reader, exposure_check = _readers_for(config)
    whole = [record for record in records if not isinstance(record, Gap)]
    exposed, telltales = privacy_findings(exposure_check, whole)
    nodes: list[Node] = []
    events: list[ContractEvent] = []
    summary = ExportSummary(telltales=telltales, gaps=[record for record in records if isinstance(record, Gap)])
    for record, findings in zip(whole, exposed, strict=True):
        node, its_events = reader.read_span(record) if isinstance(record, Span) else reader.read_log(record)
        node.findings += findings
        if any(record.dropped):
            node.findings += findings_of_dropped(record.dropped)
            summary.has_dropped_data = True
        if not node.is_log or its_events or node.findings or node.operation:
            nodes.append(node)
            events += its_events
    summary.languages = {str(record.resource.get("telemetry.sdk.language")) for record in whole}
    summary.note(nodes, events)
    packed = zstd.compress(pickle.dumps((nodes, events)), level=1)
    call_ids = {(node.operation.call_id, node.trace_id) for node in nodes if node.operation and node.operation.call_id}
    return Chunk(packed, _tasks_by_trace(nodes, events), call_ids, summary)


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
    """They remember what they have worked out, so a process keeps them from chunk to chunk."""
    return SpanReader(config), ExposureCheck(config.privacy)
