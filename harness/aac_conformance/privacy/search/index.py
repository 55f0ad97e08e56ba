"""The anchors of a whole ledger, with an export's probes streamed past them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aac_conformance.privacy.search.clues import DIGESTED, Strength
from aac_conformance.privacy.search.columns import Column, Columns
from aac_conformance.privacy.search.members import Member
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.probing import Origin, Probed
from aac_conformance.privacy.search.verdicts import Sharing, Verdict, gravest, verdict_on
from aac_conformance.privacy.search.words import DIGEST_DIGITS, SHORT_DIGEST_DIGITS

Numbers = NDArray[np.uint64]
# The verdict in any trace, the verdict in one of the value's own, and those traces.
_Judged = tuple[Verdict | None, Verdict | None, set[int]]


class Leak(NamedTuple):
    row: int
    member: Member
    verdict: Verdict


class LedgerIndex:
    """First `add` every Capsule, then `look_up` every part of the export, then `finish` and ask for the `leaks`."""

    def __init__(self) -> None:
        self.outline = Outline()
        self._columns: list[Column] = []
        self._first_entries: list[int] = []
        self._first_rows: list[int] = []
        self._entry_count = 0
        self._party_anchors: set[int] = set()
        self._unsorted: list[tuple[Numbers, NDArray[np.uint32]]] = []
        self._anchors = np.empty(0, np.uint64)
        self._entries = np.empty(0, np.uint32)
        self._is_admitted = np.empty(0, bool)
        # By the place of the first equal anchor. Only a clue that could match by chance has its traces noted.
        self._hits: defaultdict[int, dict[Origin, set[int]]] = defaultdict(dict)
        self._judged: dict[int, dict[int, list[_Judged]]] = {}

    def add(self, columns: Columns, first_row: int) -> None:
        self._columns += columns.columns
        self._first_entries += [self._entry_count + column.first_entry for column in columns.columns]
        self._first_rows += [first_row] * len(columns.columns)
        entries = np.asarray(columns.anchor_entries, np.uint32) + np.uint32(self._entry_count)
        self._unsorted.append((np.asarray(columns.anchors, np.uint64), entries))
        self._entry_count += columns.entry_count
        self._party_anchors |= columns.party_anchors
        self.outline.update(columns.outline)

    def look_up(self, probed: Probed) -> None:
        if self._unsorted:
            self._sort()
        _, places = self._find(np.asarray(probed.admitted, np.uint64))
        self._is_admitted[places] = True
        probes = np.asarray(probed.probes, np.uint64)
        traces_of = _TracesOfValues(probed)
        for width in self.outline.digest_widths | {DIGEST_DIGITS}:
            cut_bits = np.uint64(4 * (DIGEST_DIGITS - width))
            found, places = self._find(probes >> cut_bits << cut_bits)
            groups = np.searchsorted(probed.group_ends, found, side="right")
            for group, place in zip(groups.tolist(), places.tolist(), strict=True):
                origin = probed.origin_of(group)
                if width != DIGEST_DIGITS and origin.clue.form != DIGESTED:
                    continue
                if width == SHORT_DIGEST_DIGITS:
                    origin = origin._replace(clue=origin.clue._replace(strength=Strength.LIKELY))
                traces = self._hits[place].setdefault(origin, set())
                if origin.clue.strength is Strength.LIKELY:
                    traces.update(traces_of[probed.group_values[group]])

    def finish(self) -> None:
        """Judge the matches, and free the anchors' memory."""
        self._judged = self._judged_entries()
        self._anchors, self._entries = np.empty(0, np.uint64), np.empty(0, np.uint32)

    def leaks(self, trace_of_row: Sequence[int] | Numbers) -> Iterator[Leak]:
        """One for each Capsule, member and requirement, and no warning where a member fails.

        `trace_of_row` has the numbers that stood for the traces.
        """
        best: dict[tuple[int, Member, str], Verdict] = {}
        for number, by_entry in self._judged.items():
            column, first_row = self._columns[number], self._first_rows[number]
            member = column.member._replace(encoding="")
            for row, entry in zip(column.rows, column.entries or [0] * len(column.rows), strict=True):
                for anywhere, in_own_trace, traces in by_entry.get(entry, ()):
                    verdict = in_own_trace if int(trace_of_row[first_row + row]) in traces else anywhere
                    if verdict:
                        key = (first_row + row, member, verdict.requirement)
                        best[key] = max(verdict, best.get(key, verdict), key=lambda one: (one.rank, one.message))
        failed = {(row, member) for (row, member, _), verdict in best.items() if verdict.level == "must"}
        for (row, member, _), verdict in best.items():
            if verdict.level == "must" or (row, member) not in failed:
                yield Leak(row, member, verdict)

    def _judged_entries(self) -> dict[int, dict[int, list[_Judged]]]:
        """By column, and by entry within it."""
        judged: dict[int, dict[int, list[_Judged]]] = defaultdict(lambda: defaultdict(list))
        verdicts: dict[tuple[Origin, Member, Sharing], tuple[Verdict | None, Verdict | None]] = {}
        for place, origins in self._hits.items():
            anchor = self._anchors[place]
            sharing = Sharing(bool(self._is_admitted[place]), int(anchor) in self._party_anchors)
            for entry in self._entries[place : np.searchsorted(self._anchors, anchor, side="right")].tolist():
                number = bisect_right(self._first_entries, entry) - 1
                for origin, traces in gravest(origins).items():
                    case = (origin, self._columns[number].member, sharing)
                    if case not in verdicts:
                        verdicts[case] = verdict_on(*case, same_trace=False), verdict_on(*case, same_trace=True)
                    if any(verdicts[case]):
                        judged[number][entry - self._first_entries[number]].append((*verdicts[case], traces))
        return judged

    def _sort(self) -> None:
        anchors = np.concatenate([anchors for anchors, _ in self._unsorted])
        entries = np.concatenate([entries for _, entries in self._unsorted])
        self._unsorted.clear()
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


class _TracesOfValues:
    """Turned round from the values of each trace, and only if a match needs it."""

    def __init__(self, probed: Probed) -> None:
        self._probed = probed
        self._traces: defaultdict[int, list[int]] = defaultdict(list)

    def __getitem__(self, value: int) -> list[int]:
        if not self._traces:
            values_of = self._probed.values_of_attributes
            for trace, attributes in self._probed.attributes_of_traces.items():
                for one in {one for attribute in attributes for one in values_of[attribute]}:
                    self._traces[one].append(trace)
        return self._traces[value]
