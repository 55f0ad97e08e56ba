"""Which spans a ledger already has Capsules for. The index is on disk, so that a ledger may have any size.

`audit` may join a span to a Capsule by ids alone. An import also compares their times: ids can repeat, and a wrong
answer here would leave an action out of the ledger, or count it as another's duplicate, for good.
"""

import sqlite3
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from aac_conformance.ledger.files import JSON_LINES_NAME
from aac_conformance.ledger.reading import read_batches
from aac_conformance.operate.join import span_key
from aac_conformance.producer.capsules import ACTION_ID_PREFIX
from aac_conformance.profile.assurance import is_backfilled
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.profile.tiers import SPAN_ID, TRACE_ID
from aac_conformance.profile.verifier import Verification, verify_each
from aac_conformance.traces import Span

# In seconds. Formats that keep only microseconds round a span's start and duration separately, so its end can differ a
# little between exports.
_TIME_TOLERANCE = 5e-6
# Another producer may date a Capsule by when it was sealed, which is later than its span, and to the whole second.
_LONGEST_SEALING_DELAY, _WHOLE_SECOND = 300.0, 1.0
_RECORDS_VERIFIED_AT_ONCE = 1_000


class LiveCapsule(NamedTuple):
    capsule_id: str
    action_id: str


class SealedSpans:
    def __init__(self, database: sqlite3.Connection, ledger: Path, operator: str) -> None:
        """Indexes the operator's valid Capsules in the ledger, and in the files that rotation made of it."""
        self._database = database
        database.execute("CREATE TABLE live (span TEXT, time REAL, capsule_id TEXT, action_id TEXT)")
        database.execute("CREATE TABLE imported (span TEXT, time REAL)")
        for result in _records_of(ledger):
            if result.ok and result.capsule["operator"] == operator:
                self._add(result)
        database.execute("CREATE INDEX live_by_span ON live (span, time)")
        database.execute("CREATE INDEX live_by_id ON live (capsule_id)")
        database.execute("CREATE INDEX imported_by_span ON imported (span, time)")

    def is_imported(self, span: Span) -> bool:
        query = "SELECT 1 FROM imported WHERE span = ? AND time BETWEEN ? AND ?"
        key = _key(span.trace_id, span.span_id)
        # Another importer may have dated the action by its start.
        times = (span.end_ns / 1e9, span.start_ns / 1e9)
        return any(
            self._database.execute(query, (key, at - _TIME_TOLERANCE, at + _TIME_TOLERANCE)).fetchone() for at in times
        )

    def mark_imported(self, span: Span) -> None:
        self._database.execute(
            "INSERT INTO imported VALUES (?, ?)", (_key(span.trace_id, span.span_id), span.end_ns / 1e9)
        )

    def live_capsule(self, span: Span) -> LiveCapsule | None:
        """The Capsule that the span names, or else the one with its ids that is nearest to its end."""
        start, end = span.start_ns / 1e9, span.end_ns / 1e9
        named = str(span.attributes.get(SPAN_ATTRIBUTE)).encode("ascii", "replace").decode()
        for column, value in (("capsule_id", named), ("span", _key(span.trace_id, span.span_id))):
            query = (
                f"SELECT capsule_id, action_id, time FROM live WHERE {column} = ? AND time BETWEEN ? AND ? "
                "ORDER BY abs(time - ?)"
            )
            rows = self._database.execute(query, (value, start - _WHOLE_SECOND, end + _LONGEST_SEALING_DELAY, end))
            for capsule_id, action_id, time in rows:
                # Our own producer dates a Capsule by its span's end, so for its Capsules the times must agree.
                if abs(time - end) <= _TIME_TOLERANCE or not action_id.startswith(ACTION_ID_PREFIX):
                    return LiveCapsule(capsule_id, action_id)
        return None

    def _add(self, result: Verification) -> None:
        capsule = result.capsule
        block = next(iter(result.blocks.values())) if result.otel == "accepted" else None
        key = _key(block[TRACE_ID.name], block[SPAN_ID.name]) if block else ""
        if is_backfilled(capsule):
            asserted_at = _seconds(capsule["provenance_mode"]["source_asserted_at"])
            self._database.execute("INSERT INTO imported VALUES (?, ?)", (key, asserted_at))
        else:
            row = (key, _seconds(capsule["timestamp"]), result.capsule_id, capsule["action_id"])
            self._database.execute("INSERT INTO live VALUES (?, ?, ?, ?)", row)


def _records_of(ledger: Path) -> Iterator[Verification]:
    names = (JSON_LINES_NAME.fullmatch(path.name) for path in ledger.parent.iterdir() if path != ledger)
    rotated = [ledger.with_name(name[0]) for name in names if name and name["live"] == ledger.name]
    for path in (*rotated, ledger):
        for batch in read_batches(path):
            for start in range(0, len(batch.texts), _RECORDS_VERIFIED_AT_ONCE):
                yield from verify_each(batch.texts[start : start + _RECORDS_VERIFIED_AT_ONCE])


def _key(trace_id: str, span_id: str) -> str:
    return f"{span_key(trace_id, span_id):x}"


def _seconds(time: str) -> float | None:
    try:
        return msgspec.convert(time, datetime).timestamp()
    except msgspec.ValidationError:  # A leap second, or a date that does not exist.
        return None
