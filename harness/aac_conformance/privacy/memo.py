"""Results that were worked out lately. Spans repeat their tools, their users and the conversation so far."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, TypeVar

Result = TypeVar("Result")

_MAX_BYTES = 2 * 2**20
_ENTRY_BYTES = 300  # What an entry costs beyond its text.


class Memo(Generic[Result]):
    """A table for each context, such as an attribute's name. All are dropped when they take too much memory."""

    def __init__(self) -> None:
        self.tables: defaultdict[Hashable, dict[Hashable, Result]] = defaultdict(dict)
        self._bytes = 0

    def keep(self, table: dict[Hashable, Result], key: Hashable, result: Result, size: int) -> Result:
        self._bytes += size + _ENTRY_BYTES
        if self._bytes > _MAX_BYTES:
            self.tables.clear()
            self._bytes = 0
        else:
            table[key] = result
        return result
