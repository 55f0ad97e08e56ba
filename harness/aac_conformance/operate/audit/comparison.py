"""A ledger compared with an export: the Capsules are indexed, and the export is streamed past them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from aac_conformance.ledger.findings import Findings, Level
from aac_conformance.ledger.rows import JOINED, Rows
from aac_conformance.operate.audit.checks import WHOLE_EXPORT
from aac_conformance.operate.audit.config import Config
from aac_conformance.operate.audit.handles import Handles
from aac_conformance.operate.audit.indexing import Indexed
from aac_conformance.operate.audit.inspection import Lines
from aac_conformance.operate.audit.join import Join
from aac_conformance.operate.audit.reconciliation import Reconciliation
from aac_conformance.operate.audit.result import Traces
from aac_conformance.operate.audit.survey import SpanRows, Surveyor
from aac_conformance.operate.audit.tables import CapsuleTable, Mask, Origins, SpanTable
from aac_conformance.privacy.safe_names import safe_steps
from aac_conformance.privacy.search.index import LedgerIndex
from aac_conformance.profile.findings import Finding
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import name_of
from aac_conformance.support.workers import Workers
from aac_conformance.traces import map_chunks


class Comparison:
    """First `add` every batch of the ledger and `end_ledger`, then `read_export`, and then `conclude`.

    What is kept of a batch is put into a few long arrays. Small objects among the ledger's ids would stop the memory
    of those from being given back.
    """

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._index = LedgerIndex()
        self._batches: list[Rows] = []
        self._marks = array("H")
        self._handles, self._capsule_origins = Handles(), Origins()
        self._spans, self._span_origins = SpanRows(), Origins()
        self._plain_leaks: list[tuple[str, Lines]] = []
        self._log_records = self._gaps = 0
        self._traces_with_identity = array("Q")
        self.leaked_names: set[str] = set()

    def add(self, indexed: Indexed) -> None:
        inspected, handles, columns = indexed
        rows = inspected.checked.rows
        self._index.add(columns, first_row=len(self._handles.flags))
        self._batches.append(rows)
        self._handles.extend(handles)
        self._capsule_origins.add(rows.file, rows.lines)
        if inspected.plain_leaks:
            self._plain_leaks.append((rows.file, inspected.plain_leaks))

    def end_ledger(self) -> None:
        """Once the checks across records have settled their marks."""
        for batch in self._batches:
            self._marks += batch.marks
        self._batches.clear()

    def read_export(self, files: Sequence[Path], config: Config, workers: Workers) -> None:
        for surveyed in map_chunks(Surveyor(config, self._index.outline), files, workers):
            self._index.look_up(surveyed.probed)
            self._traces_with_identity.extend(surveyed.probed.traces_with_identity)
            self._spans.extend(surveyed.spans)
            self._span_origins.add(surveyed.file, surveyed.lines)
            self._log_records += surveyed.log_records
            for (file, cause), lines in surveyed.gaps.items():
                self._gaps += len(lines)
                message = f"is not whole, so a leak may have been missed: {cause}"
                self._findings.add(Finding(WHOLE_EXPORT.id, "", message), file, lines, "must")
        if not (self._spans.flags or self._log_records or self._gaps):
            raise CannotRun(f"there is no span in {', '.join(map(name_of, files))}")

    def conclude(self) -> Traces:
        self._index.finish()
        capsules, spans = CapsuleTable(self._handles), SpanTable(self._spans)
        join = Join(capsules, spans)
        np.asarray(self._marks)[join.has_span] |= JOINED
        self._report_leaks(join)
        reconciliation = Reconciliation(capsules, spans, join)
        self._warn(self._capsule_origins, join.capsule_findings(np.asarray(self._traces_with_identity, np.uint64)))
        self._warn(self._capsule_origins, reconciliation.capsule_findings())
        self._warn(self._span_origins, join.span_findings())
        self._warn(self._span_origins, reconciliation.span_findings())
        return Traces(
            spans=len(spans.keys),
            log_records=self._log_records,
            gaps=self._gaps,
            spans_without_capsule=reconciliation.spans_without_capsule,
            spans_naming_unknown_capsules=int(join.unknown.sum()),
            mismatched_ids=int(join.mismatched.sum()),
        )

    def tally(self) -> Counter[int]:
        """How many records have each set of marks."""
        return Counter(self._marks)

    def _report_leaks(self, join: Join) -> None:
        rows_of: defaultdict[tuple[Finding, Level], list[int]] = defaultdict(list)
        for row, member, verdict in self._index.leaks(join.trace):
            rows_of[Finding(verdict.requirement, safe_steps(member.steps), verdict.message), verdict.level].append(row)
            if member.is_key:
                self.leaked_names.add(str(member.steps[-1]))
        failed: defaultdict[tuple[str, str, str], set[int]] = defaultdict(set)
        for (finding, level), rows in rows_of.items():
            for file, lines in self._capsule_origins.lines_of(sorted(rows)):
                self._findings.add(finding, file, lines, level)
                if level == "must":
                    failed[file, finding.requirement, finding.path].update(lines)
        for file, plain_leaks in self._plain_leaks:
            for finding, plain_lines in plain_leaks.items():
                known = failed[file, finding.requirement, finding.path]
                if others := [line for line in plain_lines if line not in known]:
                    self._findings.add(finding, file, others)

    def _warn(self, origins: Origins, findings: Iterable[tuple[Finding, Mask]]) -> None:
        """What a span says of a Capsule is the producer's own word, so it fails nothing."""
        for finding, mask in findings:
            level: Level = "open" if finding.requirement == "OTEL-IDS-JOINABLE" else "should"
            for file, lines in origins.lines_of(map(int, np.flatnonzero(mask))):
                self._findings.add(finding, file, lines, level)
