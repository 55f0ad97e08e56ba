"""Every Capsule's and every span's handles, as arrays with a row for each."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from aac_conformance.operate.audit.handles import BLOCK_PATHS, Handles
from aac_conformance.operate.audit.survey import SpanRows

Numbers = NDArray[np.uint64]
Mask = NDArray[np.bool_]


class Origins:
    """The file and line of each row."""

    def __init__(self) -> None:
        self._lines = array("Q")
        self._files: list[str] = []
        self._first_rows: list[int] = []  # Of each file.

    def add(self, file: str, lines: Sequence[int]) -> None:
        if self._files[-1:] != [file]:
            self._files.append(file)
            self._first_rows.append(len(self._lines))
        self._lines.extend(lines)

    def lines_of(self, rows: Iterable[int]) -> Iterator[tuple[str, "array[int]"]]:
        """`rows` are in order."""
        for number, alike in groupby(rows, key=lambda row: bisect_right(self._first_rows, row) - 1):
            yield self._files[number], array("Q", map(self._lines.__getitem__, alike))


class CapsuleTable:
    """The arrays of a block's ids have a column for each of BLOCK_PATHS."""

    def __init__(self, handles: Handles) -> None:
        ids = np.asarray(handles.ids, np.uint64).reshape(-1, len(BLOCK_PATHS), 3)
        self.traces, self.spans, self.parents = ids[:, :, 0], ids[:, :, 1], ids[:, :, 2]
        self.keys = _keys(self.traces, self.spans)
        self.capsule_ids = np.asarray(handles.capsule_ids, np.uint64)
        self.flags = np.asarray(handles.flags, np.uint8)


class SpanTable:
    def __init__(self, rows: SpanRows) -> None:
        self.traces, self.spans, self.parents, self.claims = np.asarray(rows.ids, np.uint64).reshape(-1, 4).T
        self.keys = _keys(self.traces, self.spans)
        self.flags = np.asarray(rows.flags, np.uint8)
        self.operations = rows.operations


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
