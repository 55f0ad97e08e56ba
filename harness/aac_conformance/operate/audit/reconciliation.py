"""The spans of an export against the Capsules: what joins, which calls have no Capsule, and where the two disagree."""

import pickle
import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from aac_conformance.operate.audit.findings import DISTINCT_IDS, LOST_CAPSULE, MISSING_CAPSULE, AuditFindings
from aac_conformance.operate.findings import Level, Place
from aac_conformance.operate.join import NO_ID, Call, Join, Match, id_number, key_of
from aac_conformance.privacy.safe_names import is_safe_label
from aac_conformance.privacy.words import Rarity, is_a_given_name, rarity_of
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.profile.findings import Finding as Breach
from aac_conformance.profile.tiers import PARENT_SPAN_ID, TRACE_ID
from aac_conformance.support import zstd
from aac_conformance.traces import Span
from aac_conformance.traces.conventions import Operation, Recogniser, count_once

_CALL_KINDS = ("model", "tool")
_NO_SPAN = -1
_MAX_TOOLS_NAMED = 100
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_MICROSECOND, _MILLISECOND = 10**3, 10**6

# A span's kind, as far as it can be told without the rest of its trace.
_OTHER, _CALL_THAT_RAN, _MAY_NOT_HAVE_RUN = range(3)

_UNJOINED = Breach("OTEL-IDS-JOINABLE", "", "has a block whose ids match no span in the traces")
_WRONG_PARENT = "is not the parent that the exported span has"
_KEY_TO_IDENTITY = "is in clear, and its trace holds end-user identity: lawful only if all readers may see the traces"
_UNKNOWN = Breach("OTEL-REVERSE-JOIN", f"/{SPAN_ATTRIBUTE}", "on this span names a Capsule that is in no ledger")
_MISMATCH = Breach("OTEL-SPAN-ADVISORY", f"/{SPAN_ATTRIBUTE}", "on this span is not the id of the span's Capsule")
_SHARED_IDS = Breach(DISTINCT_IDS.id, "", "a span has the same trace id and span id as a different span")
_SHARED_CAPSULE = Breach(
    DISTINCT_IDS.id, "", "a tool call has the same ids as a different call, and no Capsule of its own"
)
_STOPPED_UNSEALED = Breach("BASE-EVERY-VERDICT", "", "a tool call was deferred or refused, and no Capsule records it")
_SAYS_NOT_RUN = "says that the call did not run, though its span shows a tool call that {}"
_SAYS_RUN = "says that the call ran, though its span shows a call that was only deferred or was refused"


class _Details(NamedTuple):
    trace_id: str
    span_id: str
    start_ns: int
    operation: Operation | None


@dataclass
class SpanRows:
    """What is kept of the spans of one chunk of an export. Each array has an item for each span."""

    file: str
    lines: "array[int]"
    traces: "array[int]"  # These four hold `id_number`s.
    spans: "array[int]"
    parents: "array[int]"
    named: "array[int]"  # By aac.capsule_id.
    kinds: bytes
    packed_details: bytes  # They are large, and most are never looked at again.


def span_rows(spans: Sequence[Span], recogniser: Recogniser) -> SpanRows:
    """This runs in the worker processes."""
    number_of = cache(id_number)
    operations = list(map(recogniser.operation_of, spans))
    details = [(span.trace_id, span.span_id, span.start_ns, one) for span, one in zip(spans, operations, strict=True)]
    return SpanRows(
        file=spans[0].file if spans else "",
        lines=array("Q", [span.line for span in spans]),
        traces=array("Q", [number_of(span.trace_id) for span in spans]),
        spans=array("Q", [number_of(span.span_id) for span in spans]),
        parents=array("Q", [number_of(span.parent_span_id) for span in spans]),
        named=array("Q", [id_number(str(span.attributes.get(SPAN_ATTRIBUTE, ""))) for span in spans]),
        kinds=bytes(map(_kind_of, operations)),
        packed_details=zstd.compress(pickle.dumps(details), level=1),
    )


def _kind_of(operation: Operation | None) -> int:
    if operation and (operation.refused or not operation.ran):
        return _MAY_NOT_HAVE_RUN
    return _CALL_THAT_RAN if operation and operation.kind in _CALL_KINDS else _OTHER


class _Spans:
    """All the spans of an export, numbered by row."""

    def __init__(self) -> None:
        self.traces, self.spans, self.parents, self.named, self._lines = (array("Q") for _ in range(5))
        self.kinds = bytearray()
        self._chunks: list[tuple[str, bytes]] = []
        self._first_rows: list[int] = []
        self._unpacked = lru_cache(maxsize=2)(self._unpack)

    def add(self, rows: SpanRows) -> None:
        self._first_rows.append(len(self.kinds))
        self._chunks.append((rows.file, rows.packed_details))
        self.traces += rows.traces
        self.spans += rows.spans
        self.parents += rows.parents
        self.named += rows.named
        self._lines += rows.lines
        self.kinds += rows.kinds

    def key(self, row: int) -> int:
        return key_of(self.traces[row], self.spans[row])

    def keys(self) -> Iterator[int]:
        return map(key_of, self.traces, self.spans)

    def details(self, row: int) -> _Details:
        """Quick only if the rows are asked for in order."""
        chunk = bisect_right(self._first_rows, row) - 1
        return _Details(*self._unpacked(chunk)[row - self._first_rows[chunk]])

    def place(self, row: int) -> Place:
        file, _ = self._chunks[bisect_right(self._first_rows, row) - 1]
        trace_id, span_id, _, _ = self.details(row)
        return Place(file, self._lines[row], trace_id, span_id)

    def _unpack(self, chunk: int) -> list[tuple[str, str, int, Operation | None]]:
        details: list[tuple[str, str, int, Operation | None]] = pickle.loads(zstd.decompress(self._chunks[chunk][1]))
        return details


class Reconciliation:
    """`add` the spans of every chunk, and then `finish`."""

    def __init__(self, join: Join) -> None:
        self._join, self._spans = join, _Spans()
        self._span_of_capsule = array("q")  # By the Capsule's row.
        self._of_spans: defaultdict[tuple[Breach, Level], list[int]] = defaultdict(list)
        self._of_capsules: defaultdict[tuple[Breach, Level], list[int]] = defaultdict(list)
        self._naming_unknown: set[int] = set()  # Spans whose aac.capsule_id is in no ledger.
        self._tools_named: set[str] = set()
        self.trace_of_row = array("Q")  # For each Capsule, its span's trace, or else the one that its block gives.
        self.model_calls_without_capsule = self.tool_calls_without_capsule = 0

    @property
    def span_count(self) -> int:
        return len(self._spans.kinds)

    @property
    def unknown_ids(self) -> int:
        return len(self._of_spans[_UNKNOWN, "should"])

    @property
    def mismatched_ids(self) -> int:
        return len(self._of_spans[_MISMATCH, "should"])

    def add(self, rows: SpanRows) -> None:
        self._spans.add(rows)

    def joined_rows(self) -> Iterator[int]:
        return (row for row, span in enumerate(self._span_of_capsule) if span != _NO_SPAN)

    def finish(self, findings: AuditFindings, traces_with_identity: Collection[int]) -> None:
        traces_to_judge = self._join_by_blocks()
        self._join_by_named_ids()
        self._check_blocks(traces_with_identity)
        for trace in self._whole_traces(traces_to_judge):
            self._judge_calls(trace)
        for (breach, level), rows in self._of_capsules.items():
            findings.of_records(breach, rows, level)
        for (breach, level), rows in self._of_spans.items():
            findings.elsewhere(breach, map(self._spans.place, sorted(rows)), level, len(rows))

    def _join_by_blocks(self) -> set[int]:
        """Joins Capsules to spans by the ids in their blocks, and returns the traces that need `_judge_calls`.

        In every other trace, each call ran and has a Capsule that says so.
        """
        join, spans = self._join, self._spans
        span_of_capsule = self._span_of_capsule = array("q", [_NO_SPAN]) * len(join.summaries)
        agree = {summary for summary in set(join.summaries) if summary.agrees(ran=True)}
        traces_to_judge, seen = set(), set()
        for span, (key, kind) in enumerate(zip(spans.keys(), spans.kinds, strict=True)):
            is_settled = kind == _OTHER
            for row in join.rows_of(key):
                span_of_capsule[row] = span
                is_settled |= kind == _CALL_THAT_RAN and join.summaries[row] in agree
            if not is_settled or key in seen:
                traces_to_judge.add(spans.traces[span])
            seen.add(key)
        return traces_to_judge

    def _join_by_named_ids(self) -> None:
        """Joins Capsules to the spans that name them in aac.capsule_id. A wrong id is reported, and then ignored."""
        join, spans = self._join, self._spans
        doubtful = [
            span
            for span, number in enumerate(spans.named)
            if number != NO_ID
            and number not in [id_number(join.capsule_id(row)) for row in join.rows_of(spans.key(span))]
        ]
        if not doubtful:
            return
        unjoined_blocks = defaultdict(list)
        for block in join.blocks():
            if self._span_of_capsule[block.row] == _NO_SPAN:
                unjoined_blocks[block.row].append(block)
        has_span = [span != _NO_SPAN for span in self._span_of_capsule]
        for span in doubtful:
            row = join.row_named(spans.named[span])
            if row is not None and not has_span[row]:
                # The block's ids match no span, so they may be pairwise ids, and the join is allowed. But if its trace
                # id or span id is this span's, they are real ids of which one is wrong.
                blocks = unjoined_blocks.get(row, ())
                if not any(one.trace == spans.traces[span] or one.span == spans.spans[span] for one in blocks):
                    self._span_of_capsule[row] = span
                    continue
            spans.named[span] = NO_ID
            own = join.rows_of(spans.key(span))
            # If a record was edited, it is the record that fails, and the span may well be right.
            if all(join.summaries[one].is_intact for one in (own if row is None else [*own, row])):
                is_unknown = not own and row is None
                self._of_spans[_UNKNOWN if is_unknown else _MISMATCH, "should"].append(span)
                if is_unknown:
                    self._naming_unknown.add(span)

    def _check_blocks(self, traces_with_identity: Collection[int]) -> None:
        spans, found = self._spans, self._of_capsules
        self.trace_of_row = array(
            "Q", [NO_ID if span == _NO_SPAN else spans.traces[span] for span in self._span_of_capsule]
        )
        for row, path, trace_id_is_clear, trace, own_id, parent in self._join.blocks():
            span = self._span_of_capsule[row]
            if span == _NO_SPAN:
                if self.trace_of_row[row] == NO_ID:
                    self.trace_of_row[row] = trace
                    found[_UNJOINED, "open"].append(row)
            elif (
                parent not in (NO_ID, spans.parents[span])
                and spans.parents[span] != NO_ID
                and own_id == spans.spans[span]
            ):
                # Only a warning, since a collector may have rewritten the span.
                found[Breach("OTEL-TRUE-TO-SPAN", f"{path}/{PARENT_SPAN_ID.name}", _WRONG_PARENT), "should"].append(row)
            if trace_id_is_clear and trace in traces_with_identity:
                found[Breach("OTEL-ASSESSMENT", f"{path}/{TRACE_ID.name}", _KEY_TO_IDENTITY), "should"].append(row)

    def _whole_traces(self, wanted: set[int]) -> Iterator[dict[int, _Details]]:
        """The spans of each wanted trace, by row.

        A trace is yielded at its last span, so that few are in memory at once.
        """
        traces = self._spans.traces
        last_rows = {trace: row for row, trace in enumerate(traces) if trace in wanted}
        unfinished: defaultdict[int, dict[int, _Details]] = defaultdict(dict)
        for row, trace in enumerate(traces if wanted else ()):
            if trace in wanted:
                unfinished[trace][row] = self._spans.details(row)
                if row == last_rows[trace]:
                    yield unfinished.pop(trace)

    def _judge_calls(self, trace: dict[int, _Details]) -> None:
        spans = self._spans
        rows_by_id = self._distinct_spans(trace)
        rows = [row for same_id in rows_by_id.values() for row in same_id]
        operations = {row: operation for row in rows if (operation := trace[row].operation)}
        count_once(operations, {row: _parent_of(row, rows_by_id.get(spans.parents[row], ()), trace) for row in rows})
        # Several spans may record one call, and a Capsule may be sealed for any of them.
        rows_of_call = defaultdict(list)
        for row, operation in operations.items():
            if operation.kind in _CALL_KINDS and (counted := _counted(operation)).counted:
                rows_of_call[counted].append(row)
        # If different calls share span ids, one that names a Capsule in aac.capsule_id is matched first.
        calls = sorted(rows_of_call.items(), key=lambda item: spans.named[item[1][0]] == NO_ID)
        matches = self._join.match([self._call(operation, its_rows) for operation, its_rows in calls])
        for (operation, its_rows), match in zip(calls, matches, strict=True):
            if match is None:
                self._report_missing(operation, its_rows, shares_ids=len(rows_by_id[spans.spans[its_rows[0]]]) > 1)
            elif not match.agrees:
                self._report_disagreement(operation, match)

    def _distinct_spans(self, trace: dict[int, _Details]) -> dict[int, list[int]]:
        """The rows of each span id, by start time. Of the copies of one span, only one is kept."""
        spans = self._spans
        rows_by_id: dict[int, list[int]] = defaultdict(list)
        for row in sorted(trace, key=lambda row: trace[row].start_ns):
            same_id = rows_by_id[spans.spans[row]]
            if same_id and _is_copy(trace[same_id[-1]], trace[row]):
                kept, dropped = sorted((same_id[-1], row), key=lambda one: -_end_of(trace[one]))
                spans.named[kept] = spans.named[kept] or spans.named[dropped]
                same_id[-1] = kept
                continue
            if same_id:
                self._of_spans[_SHARED_IDS, "should"].append(row)
            same_id.append(row)
        return rows_by_id

    def _call(self, operation: Operation, rows: list[int]) -> Call:
        spans = self._spans
        return Call(operation.ran, [spans.key(row) for row in rows], (), [spans.named[row] for row in rows])

    def _report_missing(self, operation: Operation, rows: list[int], *, shares_ids: bool) -> None:
        row = rows[0]
        if operation.kind == "model":
            self.model_calls_without_capsule += 1  # The drafts ask for none.
            return
        self.tool_calls_without_capsule += 1
        if shares_ids and self._join.rows_of(self._spans.key(row)):
            self._of_spans[_SHARED_CAPSULE, "must"].append(row)
            return
        missing = LOST_CAPSULE if self._naming_unknown.intersection(rows) else MISSING_CAPSULE
        missing = self._naming_the_tool(missing if operation.ran else _STOPPED_UNSEALED, operation.name)
        # Only a warning: the tool may only read, or the ledgers may cover less time than the export.
        self._of_spans[missing, "should"].append(row)

    def _naming_the_tool(self, breach: Breach, name: str) -> Breach:
        """Adds the tool's name to the message, so that users can see which calls matter and waive read-only tools."""
        shown = _shown_name(name)
        if shown and len(self._tools_named) < _MAX_TOOLS_NAMED:
            self._tools_named.add(shown)
        return breach._replace(message=f"{breach.message} (tool {shown})") if shown in self._tools_named else breach

    def _report_disagreement(self, operation: Operation, match: Match) -> None:
        by_verdict = not match.capsule._replace(effect_status="").agrees(ran=operation.ran)
        path = "/disposition/verdict_class" if by_verdict else "/effect/status"
        level: Level = "should"
        if not operation.ran:
            message = _SAYS_RUN  # Only a warning, since frameworks mark such calls in many ways.
        elif operation.kind != "tool":
            return  # A guardrail may block what a model has answered.
        elif operation.outcome == "success":
            message, level = _SAYS_NOT_RUN.format("succeeded"), "must"
        else:
            message = _SAYS_NOT_RUN.format("failed")  # Only a warning, since the error may be the block itself.
        self._of_capsules[Breach("BASE-TRUE-TO-ACTION", path, message), level].append(match.row)


@lru_cache(maxsize=1024)
def _shown_name(name: str) -> str:
    """A tool's name, with * for each word that could be a user's name or id. Empty if nothing can be shown."""

    def shown(found: re.Match[str]) -> str:
        word = found[0].lower()
        return "*" if word.isdecimal() or rarity_of(word) is Rarity.UNUSUAL or is_a_given_name(word) else found[0]

    masked = _WORD.sub(shown, name) if is_safe_label(name) else ""
    return masked if any(map(str.isalpha, masked)) else ""


def _is_copy(first: _Details, second: _Details) -> bool:
    """Whether two records with the same ids are of one span, exported twice. Formats round its start differently."""
    in_milliseconds = first.start_ns % _MILLISECOND == 0 or second.start_ns % _MILLISECOND == 0
    if abs(first.start_ns - second.start_ns) >= (_MILLISECOND if in_milliseconds else _MICROSECOND):
        return False
    one, other = first.operation, second.operation
    if not (one and other):
        return True
    return not any(a and b and a != b for a, b in ((one.call_id, other.call_id), (one.name, other.name)))


def _end_of(span: _Details) -> int:
    """A span may be exported before it ends, and again after. The later copy says more."""
    return span.operation.end_ns if span.operation else -1


def _parent_of(row: int, candidates: Sequence[int], trace: dict[int, _Details]) -> int | None:
    """The row of the span's parent. If several spans have that id, the last one to start before the child."""
    if len(candidates) <= 1:
        return candidates[0] if candidates else None
    after = bisect_right(candidates, trace[row].start_ns, key=lambda one: trace[one].start_ns)
    return candidates[max(after - 1, 0)]


def _counted(call: Operation) -> Operation:
    while call.repeats:
        call = call.repeats
    return call
