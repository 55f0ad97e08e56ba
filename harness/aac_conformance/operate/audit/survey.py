"""What an audit takes from each chunk of an export. This runs in the worker processes."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

from aac_conformance.operate.audit.config import Config
from aac_conformance.operate.audit.reconciliation import SpanRows, span_rows
from aac_conformance.operate.join import id_number
from aac_conformance.privacy.search import ExportSearch, Matches
from aac_conformance.traces import Gap, LogRecord, Record, Span, own_places, shared_places
from aac_conformance.traces.conventions import Recogniser

_OUTSIDE_ANY_TRACE = "none"  # So that such a log record shares no trace with the Capsules that have no block.
_DROPPED = "a span or log record has lost attributes, events or links"


@dataclass
class Surveyed:
    """It holds no private value."""

    spans: SpanRows
    log_records: int
    gaps: dict[tuple[str, str], list[int]]  # The lines, by file and cause.
    matches: Matches


@dataclass
class Surveyor:
    config: Config
    search: ExportSearch

    def __call__(self, records: list[Record]) -> Surveyed:
        searched = []
        gaps = defaultdict(list)
        number_of = cache(id_number)
        shared_seen = set()
        for record in records:
            if isinstance(record, Gap):
                gaps[record.file, record.cause].append(record.line)
                continue
            if any(record.dropped):
                gaps[record.file, _DROPPED].append(record.line)
            places = own_places(record)
            if (shared := (record.trace_id, id(record.resource), id(record.scope))) not in shared_seen:
                shared_seen.add(shared)
                places += shared_places(record)
            searched.append(
                (number_of(record.trace_id or _OUTSIDE_ANY_TRACE), (record.trace_id, record.span_id), places)
            )
        spans = [record for record in records if isinstance(record, Span)]
        log_records = sum(isinstance(record, LogRecord) for record in records)
        return Surveyed(span_rows(spans, self._recogniser), log_records, dict(gaps), self.search.search(searched))

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser(self.config.convention)
