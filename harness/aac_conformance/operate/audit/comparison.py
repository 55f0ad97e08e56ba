"""A ledger compared with an export: the Capsules are indexed, and the export is streamed past them.

`index_batch` and `Surveyor` run in the worker processes, and `Comparison` gathers what they return.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from aac_conformance.ledger.checking import Record as LedgerRecord
from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.rules import Rules
from aac_conformance.operate.audit.findings import WHOLE_EXPORT, AuditFindings
from aac_conformance.operate.audit.inspection import Inspected, Rows, inspect_batch
from aac_conformance.operate.audit.reconciliation import Reconciliation, SpanRows, span_rows
from aac_conformance.operate.audit.result import Traces
from aac_conformance.operate.findings import Level, Place
from aac_conformance.operate.join import Join, id_number
from aac_conformance.privacy.index import LedgerIndex, PackedPatterns, patterns_of
from aac_conformance.privacy.safe_names import safe_steps
from aac_conformance.privacy.search import ExportSearch, Matches
from aac_conformance.privacy.team import TeamNames
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import name_of
from aac_conformance.support.workers import Workers
from aac_conformance.traces import Gap, LogRecord, Record, Span, map_chunks, own_places, shared_places
from aac_conformance.traces.conventions import Convention, Recogniser, content_attributes

# A dummy trace id for log records that have none. An empty id would put them in one trace with every Capsule that has
# no block.
_OUTSIDE_ANY_TRACE = "none"
_DROPPED = "a span or log record has lost attributes, events or links"


class Indexed(NamedTuple):
    inspected: Inspected
    join: Join
    patterns: PackedPatterns


def index_batch(batch: Batch, rules: Rules) -> Indexed:
    join = Join()
    capsules: list[JsonObject] = []

    def keep(records: list[LedgerRecord]) -> None:
        for record in records:
            join.add(record)
            capsules.append(record.verification.capsule)

    return Indexed(inspect_batch(batch, rules, keep), join, patterns_of(capsules))


@dataclass
class Surveyed:
    """What a worker found in one chunk of the export, for `Comparison` to gather."""

    spans: SpanRows
    log_records: int
    gaps: dict[tuple[str, str], list[int]]  # The lines, by file and cause.
    matches: Matches


@dataclass
class Surveyor:
    convention: Convention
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
        return Recogniser(self.convention)


class Comparison:
    """First `add` every batch of the ledger, then `read_export`, and then `conclude`."""

    def __init__(self, findings: AuditFindings) -> None:
        self._findings = findings
        self._index = LedgerIndex()
        self._join = Join()
        self._plain_leaks: Rows = defaultdict(list)
        self._log_records = self._gaps = 0
        self._traces_with_identity: set[int] = set()
        self.reconciliation = Reconciliation(self._join)
        self.leaked_names: set[str] = set()

    def add(self, indexed: Indexed) -> None:
        inspected, join, patterns = indexed
        first_row = len(self._join.summaries)
        self._index.add(patterns, first_row)
        self._join.extend(join)
        for finding, rows in inspected.plain_leaks.items():
            self._plain_leaks[finding] += [first_row + row for row in rows]

    def read_export(self, files: Sequence[Path], config: dict[str, Any], workers: Workers) -> None:
        """`config` is the team's TOML file, which has passed its schema."""
        convention = Convention.from_document(config)
        team = TeamNames.from_document(config)._replace(content=content_attributes(convention))
        for surveyed in map_chunks(Surveyor(convention, ExportSearch(self._index.patterns, team)), files, workers):
            self._index.note(surveyed.matches)
            self._traces_with_identity.update(surveyed.matches.traces_with_identity)
            self.reconciliation.add(surveyed.spans)
            self._log_records += surveyed.log_records
            for (file, cause), lines in surveyed.gaps.items():
                self._gaps += len(lines)
                gap = Finding(WHOLE_EXPORT.id, "", f"the export is not whole, so a leak may have been missed: {cause}")
                self._findings.elsewhere(gap, [Place(file, line) for line in lines], "must", len(lines))
        if not (self.reconciliation.span_count or self._log_records or self._gaps):
            raise CannotRun(f"there is no span in {', '.join(map(name_of, files))}")

    def conclude(self) -> Traces:
        reconciliation = self.reconciliation
        reconciliation.finish(self._findings, self._traces_with_identity)
        self._report_leaks()
        return Traces(
            spans=reconciliation.span_count,
            log_records=self._log_records,
            gaps=self._gaps,
            tool_calls_without_capsule=reconciliation.tool_calls_without_capsule,
            model_calls_without_capsule=reconciliation.model_calls_without_capsule,
            spans_naming_unknown_capsules=reconciliation.unknown_ids,
            mismatched_ids=reconciliation.mismatched_ids,
            searched=self._index.searched,
        )

    def _report_leaks(self) -> None:
        rows_of: defaultdict[tuple[Finding, Level], list[int]] = defaultdict(list)
        for row, member, verdict in self._index.leaks(self.reconciliation.trace_of_row):
            rows_of[Finding(verdict.requirement, safe_steps(member.steps), verdict.message), verdict.level].append(row)
            if member.is_key and verdict.level != "info":
                self.leaked_names.add(str(member.steps[-1]))
        failed: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        for (finding, level), rows in rows_of.items():
            self._findings.of_records(finding, rows, level)
            if level == "must":
                failed[finding.requirement, finding.path].update(rows)
        # A plain leak is reported only if the search of the export did not already fail that member.
        for finding, rows in self._plain_leaks.items():
            known = failed[finding.requirement, finding.path]
            self._findings.of_records(finding, [row for row in rows if row not in known])
