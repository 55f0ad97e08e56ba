"""The anchors of a whole ledger, with an export's probes streamed past them."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aac_conformance.privacy.search.column_store import ColumnKey, ColumnStore
from aac_conformance.privacy.search.columns import Columns
from aac_conformance.privacy.search.hits import Hits, Traces
from aac_conformance.privacy.search.members import Member
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.probing import Probed, Searched
from aac_conformance.privacy.search.verdicts import Sharing, Verdict, verdict_on
from aac_conformance.privacy.search.words import DIGEST_DIGITS, SHORT_DIGEST_DIGITS

Numbers = NDArray[np.uint64]
# The verdict in any trace and that in a value's own trace, with the traces of the values that they are on.
_Judged = dict[tuple[Verdict | None, Verdict], list[Traces]]


class Leak(NamedTuple):
    row: int
    member: Member
    verdict: Verdict


class LedgerIndex:
    """First `add` every Capsule, then `look_up` every part of the export, then `finish` and ask for the `leaks`."""

    def __init__(self) -> None:
        self.outline = Outline()
        self._columns = ColumnStore()
        self._party_anchors: set[int] = set()
        self._unsorted_anchors, self._unsorted_entries = array("Q"), array("I")
        self._anchors = np.empty(0, np.uint64)
        self._entries = np.empty(0, np.uint32)
        self._is_admitted = np.empty(0, bool)
        self._hits = Hits()
        self.searched = Searched()
        self._judged: dict[ColumnKey, dict[int, _Judged]] = {}

    def add(self, columns: Columns, first_row: int) -> None:
        entries = np.asarray(columns.anchor_entries, np.uint32) + np.uint32(self._columns.entry_count)
        self._unsorted_anchors += columns.anchors
        self._unsorted_entries.frombytes(entries.tobytes())
        self._columns.add(columns, first_row)
        self._party_anchors |= columns.party_anchors
        self.outline.update(columns.outline)

    def look_up(self, probed: Probed) -> None:
        self.searched.add(probed.searched)
        if self._unsorted_anchors:
            self._sort()
        _, places = self._find(np.asarray(probed.admitted, np.uint64))
        self._is_admitted[places] = True
        probes = np.asarray(probed.probes, np.uint64)
        for width in self.outline.digest_widths | {DIGEST_DIGITS}:
            cut_bits = np.uint64(4 * (DIGEST_DIGITS - width))
            found, places = self._find(probes >> cut_bits << cut_bits)
            groups = np.searchsorted(probed.group_ends, found, side="right")
            is_short = self._anchors[places] << np.uint64(4 * SHORT_DIGEST_DIGITS) == 0
            matches = list(zip(groups.tolist(), places.tolist(), is_short.tolist(), strict=True))
            self._hits.add(probed, matches, digests_only=width != DIGEST_DIGITS)

    def finish(self) -> None:
        """Judge the matches, and free the anchors' memory."""
        self._judged = self._judged_entries()
        self._anchors, self._entries = np.empty(0, np.uint64), np.empty(0, np.uint32)

    def leaks(self, trace_of_row: Sequence[int] | Numbers) -> Iterator[Leak]:
        """One for each Capsule, member and requirement, and no warning where a member fails.

        `trace_of_row` has the numbers that stood for the traces.
        """
        best: dict[tuple[int, Member, str], Verdict] = {}
        for key, by_entry in self._judged.items():
            column, first_row = self._columns.column(key), self._columns.first_row(key)
            member = column.member._replace(encoding="")
            for row, entry in zip(column.rows, column.entries or [0] * len(column.rows), strict=True):
                for (anywhere, in_own_trace), traces in by_entry.get(entry, {}).items():
                    trace = int(trace_of_row[first_row + row])
                    is_own = anywhere != in_own_trace and any(trace in some for some in traces)
                    verdict = in_own_trace if is_own else anywhere
                    if verdict:
                        place = (first_row + row, member, verdict.requirement)
                        best[place] = max(verdict, best.get(place, verdict), key=lambda one: (one.rank, one.message))
        failed = {(row, member) for (row, member, _), verdict in best.items() if verdict.level == "must"}
        for (row, member, _), verdict in best.items():
            if verdict.level == "must" or (row, member) not in failed:
                yield Leak(row, member, verdict)

    def _judged_entries(self) -> dict[ColumnKey, dict[int, _Judged]]:
        """By column, and by entry within it."""
        judged: dict[ColumnKey, dict[int, _Judged]] = defaultdict(lambda: defaultdict(dict))
        judge = cache(verdict_on)
        for place, origin, traces in self._hits:
            anchor = self._anchors[place]
            sharing = Sharing(bool(self._is_admitted[place]), int(anchor) in self._party_anchors)
            for entry in self._entries[place : self._anchors.searchsorted(anchor, side="right")].tolist():
                key, entry_in_column = self._columns.locate(entry)
                member = self._columns.column(key).member
                if in_own_trace := judge(origin, member, sharing, same_trace=True):
                    verdicts = (judge(origin, member, sharing, same_trace=False), in_own_trace)
                    judged[key][entry_in_column].setdefault(verdicts, []).append(traces)
        return judged

    def _sort(self) -> None:
        anchors, entries = np.asarray(self._unsorted_anchors), np.asarray(self._unsorted_entries)
        self._unsorted_anchors, self._unsorted_entries = array("Q"), array("I")
        self._entries = entries[anchors.argsort()]
        anchors.sort()
        self._anchors = anchors
        self._is_admitted = np.zeros(len(anchors), bool)

    def _find(self, probes: Numbers) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Which probes equal an anchor, and the place of the first such anchor for each."""
        if not len(self._anchors):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        order = probes.argsort()  # In order, they are found several times as fast.
        places = np.searchsorted(self._anchors, probes[order])
        is_found = self._anchors.take(places, mode="clip") == probes[order]
        return order[is_found], places[is_found]
