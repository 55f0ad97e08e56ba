"""A ledger compared with an export: the Capsules are indexed, and the export is streamed past them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from aac_conformance.operate.audit.config import Config
from aac_conformance.operate.audit.findings import WHOLE_EXPORT, AuditFindings
from aac_conformance.operate.audit.indexing import Indexed
from aac_conformance.operate.audit.inspection import Rows
from aac_conformance.operate.audit.reconciliation import Reconciliation
from aac_conformance.operate.audit.result import Searched, Traces
from aac_conformance.operate.audit.survey import Surveyor
from aac_conformance.operate.findings import Level, Place
from aac_conformance.operate.join import Join
from aac_conformance.privacy.index import LedgerIndex
from aac_conformance.privacy.safe_names import safe_steps
from aac_conformance.privacy.search import ExportSearch
from aac_conformance.profile.findings import Finding
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import name_of
from aac_conformance.support.workers import Workers
from aac_conformance.traces import map_chunks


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

    def read_export(self, files: Sequence[Path], config: Config, workers: Workers) -> None:
        for surveyed in map_chunks(Surveyor(config, ExportSearch(self._index.patterns, config.team)), files, workers):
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
        reconciliation, searched = self.reconciliation, self._index.searched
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
            searched=Searched(searched.records, searched.with_content, searched.with_identity, searched.with_secrets),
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
        # A plain leak is reported only where the export did not say more of it.
        for finding, rows in self._plain_leaks.items():
            known = failed[finding.requirement, finding.path]
            self._findings.of_records(finding, [row for row in rows if row not in known])
