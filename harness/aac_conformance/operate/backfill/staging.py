"""Regroups an export by trace. An export is in no useful order and may exceed memory, so this goes through disk."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator

from aac_conformance.traces import Gap, LogRecord, Record, Span

Trace = list[Span | LogRecord]

# A group is cut between traces once it reaches either size. A single trace is cut only at ten times as much.
GROUP_RECORDS, GROUP_BYTES = 2_000, 8 * 2**20
_TRACE_FACTOR = 10
_GAPS_LISTED = 10


class StagedExport:
    def __init__(self, database: sqlite3.Connection, records: Iterable[Record]) -> None:
        self._database = database
        self.spans = self.gap_count = 0
        self.gaps: list[Gap] = []  # The first few.
        database.execute("CREATE TABLE records (trace_id TEXT, time REAL, record BLOB)")
        database.executemany("INSERT INTO records VALUES (?, ?, ?)", self._rows(records))
        database.execute("CREATE INDEX by_trace ON records (trace_id, time)")

    def groups(self) -> Iterator[list[Trace]]:
        """Whole traces in the order in which they began, several at a time, each with its records in time order."""
        group: list[Trace] = []
        records = size = 0
        for trace, trace_size in self._traces():
            group.append(trace)
            records, size = records + len(trace), size + trace_size
            if records >= GROUP_RECORDS or size >= GROUP_BYTES:
                yield group
                group, records, size = [], 0, 0
        if group:
            yield group

    def _rows(self, records: Iterable[Record]) -> Iterator[tuple[str, float, bytes]]:
        for record in records:
            if isinstance(record, Gap):
                self.gap_count += 1
                if len(self.gaps) < _GAPS_LISTED:
                    self.gaps.append(record)
            elif isinstance(record, Span):
                self.spans += 1
                yield record.trace_id, record.start_ns / 1e9, pickle.dumps(record)
            elif record.trace_id:
                yield record.trace_id, record.time_ns / 1e9, pickle.dumps(record)

    def _traces(self) -> Iterator[tuple[Trace, int]]:
        in_order = "SELECT trace_id FROM records GROUP BY trace_id ORDER BY min(time), trace_id"
        of_trace = "SELECT record FROM records WHERE trace_id = ? ORDER BY time"
        for (trace_id,) in self._database.execute(in_order):
            trace: Trace = []
            size = 0
            for (pickled,) in self._database.execute(of_trace, (trace_id,)):
                trace.append(pickle.loads(pickled))
                size += len(pickled)
                if len(trace) >= GROUP_RECORDS * _TRACE_FACTOR or size >= GROUP_BYTES * _TRACE_FACTOR:
                    yield trace, size
                    trace, size = [], 0
            if trace:
                yield trace, size
