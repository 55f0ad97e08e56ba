"""Following a pipeline's ledger, and knowing when all that it was sent has gone through."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from aac_conformance.certify.adapters.otlp.markers import marks_in, marks_of_marker, marks_of_spans, new_marker
from aac_conformance.certify.adapters.protocol import Span
from aac_conformance.certify.adapters.replies import AdapterFault
from aac_conformance.ledger.texts import Follower
from aac_conformance.profile.assurance import chain_parent
from aac_conformance.profile.canonical import parse_loosely
from aac_conformance.support.folders import files_under
from aac_conformance.support.text import plural

_SHORTEST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.0005, 0.02
_LEAST_PATIENCE_SECONDS = 0.25


class LedgerWatch:
    def __init__(self, ledger: Path, post: Callable[[Span], object]) -> None:
        """`post` delivers a marker."""
        self._follower = Follower(ledger)
        self._post = post
        self._gained_ids: set[str] = set()
        self._has_older_records = any(file.is_file() and file.stat().st_size for file in files_under(ledger))
        self._marker_marks: set[str] = set()
        self._earlier_marks: set[str] = set()  # Of the spans of earlier requests.
        self._current_marks: set[str] = set()
        self._capsules: list[str] = []  # Those since `begin`, but for the markers'.
        self._marks_seen: Counter[str] = Counter()  # In how many Capsules, since `begin`.
        self._late_capsules = 0
        self._marker_is_last = False
        self._capsules_per_span = 1
        self._latency = 0.0  # How long a marker takes to reach the ledger; 0 until one has.

    def calibrate(self, timeout: float) -> None:
        """Learn how long a span takes to reach the ledger, and how many Capsules it gets."""
        for _ in range(2):
            # The first may be slowed by start-up, or come just before a flush. By the second it is written whole.
            started = time.monotonic()
            self._await_marker(timeout)
            self._latency = time.monotonic() - started
        self._capsules_per_span = max(self._marks_seen[mark] for mark in self._marker_marks)

    def begin(self, spans: list[Span]) -> None:
        """Call this before the spans are posted."""
        self._earlier_marks |= self._current_marks
        self._current_marks = set()
        self._capsules, self._marks_seen = [], Counter()
        self._read()
        self._late_capsules += len(self._capsules)
        self._capsules = []
        self._current_marks = marks_of_spans(spans)

    def settle(self, spans: list[Span], timeout: float) -> list[str]:
        """The Capsules for the spans. Only a later marker's Capsule, never silence, shows that some get none."""
        self._await_marker(timeout)
        if not (self._marker_is_last and self._has_enough_for(spans)):
            # That marker may have shared a batch with the spans, and been written first. The next one cannot have.
            self._await_marker(timeout)
            # Parallel workers may let a marker overtake. A missing Capsule fails the subject, so it gets more time.
            owed = [span for span in spans if span["attributes"].get("gen_ai.operation.name") == "execute_tool"]
            self._wait(lambda: self._has_enough_for(owed), time.monotonic() + min(self._patience(), timeout))
        if late := self._late_capsules:
            self._late_capsules = 0
            raise AdapterFault(
                f"the ledger gained {plural(late, 'Capsule')} that this request did not cause: either the pipeline "
                "lets later spans overtake earlier ones, or it has other traffic"
            )
        return self._capsules

    def history(self) -> set[str] | None:
        """The ids of the parents that the settled Capsules have in the rest of the ledger. None if it cannot tell."""
        capsules = [parse_loosely(text.encode()) or {} for text in self._capsules]
        own_ids = {str(capsule.get("capsule_id")) for capsule in capsules}
        parents = {parent for parent in map(chain_parent, capsules) if parent} - own_ids
        if self._has_older_records and not parents <= self._gained_ids:
            return None
        return parents & self._gained_ids

    def _has_enough_for(self, spans: list[Span]) -> bool:
        actions = {(span["trace_id"], span["span_id"]) for span in spans}
        return len(self._capsules) >= len(actions) * self._capsules_per_span

    def _await_marker(self, timeout: float) -> None:
        """A marker that is overdue is followed by another, since a faulty pipeline may lose it from a batch."""
        marks: set[str] = set()
        patience, deadline = self._patience(), time.monotonic() + timeout
        while time.monotonic() < deadline:
            marker = new_marker()
            marks.update(marks_of_marker(marker))
            self._marker_marks |= marks
            self._post(marker)
            if self._wait(lambda: not marks.isdisjoint(self._marks_seen), min(deadline, time.monotonic() + patience)):
                return
            patience *= 2
        if self._capsules and not self._latency:
            raise AdapterFault(
                "the ledger grew, but no Capsule holds a marker span's ids or its tool's name", hung=True
            )
        raise AdapterFault("the endpoint took a tool span, but its Capsule did not reach the ledger in time", hung=True)

    def _patience(self) -> float:
        return max(2 * self._latency, _LEAST_PATIENCE_SECONDS)

    def _wait(self, is_over: Callable[[], bool], deadline: float) -> bool:
        pause = _SHORTEST_POLL_SECONDS
        while True:
            self._read()
            if is_over():
                return True
            if time.monotonic() > deadline:
                return False
            time.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_POLL_SECONDS)

    def _read(self) -> None:
        for line in self._follower.appended():
            self._gained_ids.add(str((parse_loosely(line) or {}).get("capsule_id")))
            marks = marks_in(text := line.decode())
            self._marks_seen.update(marks)
            is_current = not marks.isdisjoint(self._current_marks)
            self._marker_is_last = not is_current and not marks.isdisjoint(self._marker_marks)
            if self._marker_is_last:
                continue
            if not is_current and not marks.isdisjoint(self._earlier_marks):
                self._late_capsules += 1
            else:
                self._capsules.append(text)
