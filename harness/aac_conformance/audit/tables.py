"""Every Capsule's and every span's handles, as arrays with a row for each."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from aac_conformance.audit.handles import BLOCK_PATHS, Handles
from aac_conformance.audit.survey import SpanRows
from aac_conformance.ledger.rows import Rows

Numbers = NDArray[np.uint64]
Mask = NDArray[np.bool_]


class _FromOneFile(Protocol):
    @property
    def file(self) -> str: ...
    @property
    def lines(self) -> Sequence[int]: ...


class Origins:
    """The file and line of each row."""

    def __init__(self, batches: Sequence[_FromOneFile]) -> None:
        self._batches = batches
        self.first_rows = [0, *accumulate(len(batch.lines) for batch in batches)]

    def lines_of(self, rows: Sequence[int]) -> Iterator[tuple[str, list[int]]]:
        """`rows` are in order. A file may come more than once."""
        for number, alike in groupby(rows, key=lambda row: bisect_right(self.first_rows, row) - 1):
            batch, first_row = self._batches[number], self.first_rows[number]
            yield batch.file, [batch.lines[row - first_row] for row in alike]


class CapsuleTable:
    """The arrays of ids have a column for each of BLOCK_PATHS."""

    def __init__(self, batches: list[Rows], handles: Handles) -> None:
        self.origins = Origins(batches)
        ids = np.asarray(handles.ids, np.uint64).reshape(-1, len(BLOCK_PATHS), 3)
        self.traces, self.spans, self.parents = ids[:, :, 0], ids[:, :, 1], ids[:, :, 2]
        self.keys = _keys(self.traces, self.spans)
        self.capsule_ids = np.asarray(handles.capsule_ids, np.uint64)
        self.flags = np.asarray(handles.flags, np.uint8)


class SpanTable:
    def __init__(self, chunks: list[SpanRows], ids: Sequence[int]) -> None:
        """`ids` are those of all the chunks, end to end."""
        self.chunks = chunks
        self.origins = Origins(chunks)
        self.traces, self.spans, self.parents, self.claims = np.asarray(ids, np.uint64).reshape(-1, 4).T
        self.keys = _keys(self.traces, self.spans)
        self.flags = np.frombuffer(b"".join(chunk.flags for chunk in chunks), np.uint8)


def rows_among(wanted: Numbers, column: Numbers) -> tuple[Mask, NDArray[np.intp]]:
    """Whether each wanted number is in `column`, and if it is, a row that has it."""
    if not len(column):
        return np.zeros(wanted.shape, np.bool_), np.zeros(wanted.shape, np.intp)
    order = column.argsort()
    rows = order.take(np.searchsorted(column, wanted, sorter=order), mode="clip")
    return column[rows] == wanted, rows


def _keys(traces: Numbers, spans: Numbers) -> Numbers:
    """One number for both ids. Where there is no block it is 0, which no span has."""
    keys: Numbers = traces * np.uint64(3) + spans
    return keys
