"""What is kept of each record until the last one is read, in columns that are cheap to send and to keep."""

import struct
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field

from aac_conformance.profile.chains import Step

# A record's marks. They are plain integers, because arithmetic on an enum.Flag is many times as slow.
OK = 1 << 0
READABLE = 1 << 1
BACKFILLED = 1 << 2
SUPERSEDES = 1 << 3
DUPLICATES = 1 << 4
HAS_BLOCK = 1 << 5
BLOCK_REFUSED = 1 << 6
SIGNED = 1 << 7
BADLY_SIGNED = 1 << 8
UNSIGNED = 1 << 9
JOINED = 1 << 10  # To a span.
FOLDED = 1 << 11  # The other record of its `duplicates` pair is counted in its place.

_LINK = struct.Struct("<I32s")  # A row, and its parent's id.


@dataclass
class Rows:
    """The records of one batch."""

    file: str
    lines: "array[int]" = field(default_factory=lambda: array("Q"))
    ids: list[str | None] = field(default_factory=list)  # As recomputed.
    marks: "array[int]" = field(default_factory=lambda: array("H"))
    steps: dict[int, Step] = field(default_factory=dict)  # By row, for the few that check 6 needs more of.
    _links: bytes = b""

    def link(self, parents: list[str | None]) -> None:
        """Keep the links that the batch cannot settle: to a parent outside it, or by a relation that has rules."""
        near, marks = set(self.ids), self.marks
        self._links = b"".join(
            _LINK.pack(row, bytes.fromhex(parent))
            for row, parent in enumerate(parents)
            if parent and (parent not in near or marks[row] & (SUPERSEDES | DUPLICATES))
        )

    def open_links(self) -> Iterator[tuple[int, str]]:
        return ((row, parent.hex()) for row, parent in _LINK.iter_unpack(self._links))


def short_id(capsule_id: str) -> int:
    """Enough of an id to choose the words of a finding by."""
    return int(capsule_id[:14], 16)
