"""Seals each agent run and each call of an export once, and appends the Capsules to a ledger."""

import codecs
import secrets
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance.operate.backfill.sealed import LiveCapsule, SealedSpans
from aac_conformance.operate.backfill.staging import StagedExport, Trace
from aac_conformance.producer.capsules import Producer, draft, finish
from aac_conformance.producer.guard import leave_out_leaking_members, leave_out_leaks
from aac_conformance.producer.ledger_file import LedgerFile, is_ledger_line
from aac_conformance.producer.pipeline import link_as_duplicate
from aac_conformance.producer.spans import from_export, recogniser, rfc3339
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding, Refused
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.progress import Progress
from aac_conformance.traces import Gap, Span, records_in
from aac_conformance.traces.conventions import RUN_KINDS, Operation, count_once

_LONGEST_FIRST_LINE = 8 * 2**20


@dataclass
class Result:
    spans: int = 0
    gaps: list[Gap] = field(default_factory=list)  # The first few of `gap_count`.
    gap_count: int = 0
    sealed: Counter[str] = field(default_factory=Counter)  # By what `_noun_for` calls them.
    duplicates: int = 0  # Of those sealed.
    already_imported: int = 0
    refused: Counter[str] = field(default_factory=Counter)  # By cause.
    has_tool_spans: bool = False
    unrecorded: set[str] = field(default_factory=set)  # Why some calls may have no span of their own.

    def note(self, operation: Operation) -> None:
        self.has_tool_spans |= operation.kind == "tool"
        self.unrecorded.update(one.reason for one in operation.blind_spots if f"{one.kind}_calls" in one.totals)

    @property
    def actions(self) -> int:
        return self.sealed.total() + self.already_imported + self.refused.total()

    @property
    def is_complete(self) -> bool:
        return self.actions > 0 and not self.gap_count and not self.refused


def backfill(exports: Sequence[Path], ledger: Path, key: Ed25519PrivateKey, producer: Producer) -> Result:
    """The ledger is the only state, so a run that was interrupted is completed by running it again."""
    _check_ledger(ledger)
    try:
        # With no name, SQLite keeps the database in a temporary file that no other process can open.
        with closing(sqlite3.connect("")) as database:
            # All is read first, so that an unreadable export leaves the ledger as it was.
            export = StagedExport(database, records_in(exports))
            file = LedgerFile(ledger, key)
            with _import_lock(ledger), Progress("spans", export.spans) as progress:
                result = Result(export.spans, export.gaps, export.gap_count)
                importer = _Importer(producer, file, SealedSpans(database, ledger, producer.operator), result)
                done = 0
                for group in export.groups():
                    for trace, operations in zip(group, _operations_in(group), strict=True):
                        importer.seal(trace, operations)
                        done += sum(isinstance(record, Span) for record in trace)
                        progress.update(done)
                file.sync()
    except sqlite3.OperationalError as error:
        raise CannotRun(f"cannot sort the export in a temporary file ({error}); set TMPDIR to a larger disk") from error
    return result


class _Importer:
    def __init__(self, producer: Producer, file: LedgerFile, sealed: SealedSpans, result: Result) -> None:
        self._producer, self._file, self._sealed, self._result = producer, file, sealed, result
        self._batch = f"backfill-{secrets.token_hex(8)}"

    def seal(self, trace: Trace, operations: list[tuple[Span, Operation]]) -> None:
        """Seals every agent, and each top-level workflow and call once."""
        drafts: list[tuple[JsonObject, str, LiveCapsule | None]] = []
        for span, operation in operations:
            self._result.note(operation)
            if not operation.counted and operation.kind != "agent":
                continue
            if self._sealed.is_imported(span):
                self._result.already_imported += 1
                continue
            with self._counting_refusals():
                drafts.append((self._draft(span, operation), _noun_for(operation), self._sealed.live_capsule(span)))
                self._sealed.mark_imported(span)
        if not drafts:
            return
        records = [from_export(record) for record in trace]
        leave_out_leaks([body for body, _, _ in drafts], records)
        # A backfilled duplicate reuses the live Capsule's action_id, unless that id holds a private value.
        shared_ids = {str(number): live.action_id for number, (_, _, live) in enumerate(drafts) if live}
        if shared_ids:
            leave_out_leaking_members(shared_ids, records)
        for number, (body, noun, live) in enumerate(drafts):
            if live:
                link_as_duplicate(body, live.capsule_id)
                body["action_id"] = shared_ids.get(str(number), body["action_id"])
            with self._counting_refusals():
                self._file.append(finish(body, self._producer))
                self._result.sealed[noun] += 1
                self._result.duplicates += live is not None

    def _draft(self, span: Span, operation: Operation) -> JsonObject:
        if not 0 < span.end_ns < 2**63:
            raise Refused([Finding("BASE-TIMESTAMP", "/end_time", "is missing from the span, or out of range")])
        imported_at = rfc3339(time.time_ns())
        return draft(
            from_export(span), self._producer, {"import_batch": self._batch, "imported_at": imported_at}, operation
        )

    @contextmanager
    def _counting_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self._result.refused[str(refusal)] += 1


def _noun_for(operation: Operation) -> str:
    if operation.kind in RUN_KINDS:
        return f"{operation.kind} run" if operation.counted else "nested agent"
    if operation.kind == "tool":
        return "tool call" if operation.ran else "paused or refused tool call"
    return "model call" if operation.kind == "model" else "retrieval"


def _operations_in(group: list[Trace]) -> list[list[tuple[Span, Operation]]]:
    """For each trace, the spans that a convention recognises.

    Traces are counted together, because a call that paused for an approval resumes in another trace.
    """
    spans = [_distinct_spans(trace) for trace in group]
    operations: dict[int, Operation] = {}
    parents: dict[int, int | None] = {}
    for of_trace in spans:
        # Span ids can repeat, so spans are keyed by Python's id(). Of several spans with the parent's id, the last one
        # to start before the child is taken.
        latest = {span.span_id: id(span) for span in reversed(of_trace)}
        for span in of_trace:
            parents[id(span)] = latest.get(span.parent_span_id)
            latest[span.span_id] = id(span)
            if operation := recogniser().operation_of(span):
                operations[id(span)] = operation
    count_once(operations, parents)
    return [[(span, operations[id(span)]) for span in of_trace if id(span) in operations] for of_trace in spans]


def _distinct_spans(trace: Trace) -> list[Span]:
    """Each span once. Copies come from exports that overlap, and from exporters that retry."""
    return list({(span.span_id, span.end_ns): span for span in trace if isinstance(span, Span)}.values())


def _check_ledger(ledger: Path) -> None:
    """Appending a line would damage any file but a JSON Lines ledger, such as an export named by mistake."""
    if not ledger.exists():
        return
    if not ledger.is_file():
        raise CannotRun(f"{ledger} is not a regular file; give --ledger the file to append to, such as ledger.jsonl")
    with ledger.open("rb") as file:
        lines = iter(lambda: file.readline(_LONGEST_FIRST_LINE), b"")
        first = next((line for line in lines if line.removeprefix(codecs.BOM_UTF8).strip()), None)
    if first is not None and not is_ledger_line(first):
        raise CannotRun(f"{ledger} is not a ledger with one Capsule on each line, so nothing is appended to it")


@contextmanager
def _import_lock(ledger: Path) -> Iterator[None]:
    """Locks the ledger, since two imports at once would each seal the same spans.

    A live span processor does not take this lock, and can keep appending.
    """
    with ledger.open("ab") as file:
        with suppress(ImportError):  # Windows has no such lock.
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise CannotRun(f"another backfill is writing to {ledger}; run this one when it has ended") from None
        yield
