"""The columns of every batch of a ledger. They stay packed, since in a clean ledger few are looked at again."""

import pickle
from array import array
from bisect import bisect_right
from functools import cache

from aac_conformance.privacy.search.columns import Column, Columns

ColumnKey = tuple[int, int]  # The number of a batch, and of a column in it.


class ColumnStore:
    """It numbers the entries of all batches as one series."""

    def __init__(self) -> None:
        self.entry_count = 0
        self._packed: list[bytes] = []
        self._first_entries, self._first_rows = array("Q"), array("Q")
        self._columns_of = cache(self._unpacked)

    def add(self, columns: Columns, first_row: int) -> None:
        self._packed.append(pickle.dumps(columns.columns))
        self._first_entries.append(self.entry_count)
        self._first_rows.append(first_row)
        self.entry_count += columns.entry_count

    def locate(self, entry: int) -> tuple[ColumnKey, int]:
        """An entry's column, and its number within that."""
        batch = bisect_right(self._first_entries, entry) - 1
        in_batch, columns = entry - self._first_entries[batch], self._columns_of(batch)
        number = bisect_right(columns, in_batch, key=lambda column: column.first_entry) - 1
        return (batch, number), in_batch - columns[number].first_entry

    def column(self, key: ColumnKey) -> Column:
        return self._columns_of(key[0])[key[1]]

    def first_row(self, key: ColumnKey) -> int:
        return self._first_rows[key[0]]

    def _unpacked(self, batch: int) -> list[Column]:
        columns: list[Column] = pickle.loads(self._packed[batch])
        return columns
