"""What an audit found, and its JSON form."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from aac_conformance.ledger.files import FileKind
from aac_conformance.ledger.rules import Rules
from aac_conformance.operate.audit.advice import advice_for
from aac_conformance.operate.audit.findings import AuditGroup
from aac_conformance.operate.findings import Finding, Outcome, Place
from aac_conformance.privacy.kinds import Searched

FORMAT = 1


class Provenance(NamedTuple):
    """Counts of the live records, or of the backfilled ones."""

    records: int
    failing: int
    joined: int


class Traces(NamedTuple):
    spans: int
    log_records: int
    gaps: int
    tool_calls_without_capsule: int
    model_calls_without_capsule: int
    spans_naming_unknown_capsules: int
    mismatched_ids: int
    searched: Searched


@dataclass(frozen=True)
class Audit:
    """It holds no value from any record or span, but for ids and the public keys that signed."""

    ledgers: list[str]
    rules: Rules
    fail_on: list[str]
    other_files: dict[str, FileKind]  # In the ledger folders, and known to hold no Capsule.
    records: int
    ok: int  # By the base verdict alone, which knows nothing of blocks, leaks or signatures.
    failing: int  # Records that fail the audit, for any reason.
    waived: int  # Records that would fail it, but for a waiver.
    blocks: dict[str, int]
    signatures: dict[str, int]
    keys: dict[str, int]  # How many records each key signed.
    contemporaneous: Provenance
    backfilled: Provenance
    duplicates: int  # Records in neither count above, because the other record of their `duplicates` pair is counted.
    repeated: int
    bookkeeping: int
    traces: Traces | None
    groups: list[AuditGroup]

    @property
    def failed(self) -> int:
        return self.records - self.ok

    @property
    def capsules_without_span(self) -> int:
        return sum(counts.records - counts.joined for counts in (self.contemporaneous, self.backfilled))

    @property
    def passed(self) -> bool:
        return not (self.failing or self.groups_that("fail"))

    @property
    def verdict(self) -> str:
        return "pass" if self.passed else "fail"

    def groups_that(self, *outcomes: Outcome) -> list[AuditGroup]:
        return [group for group in self.groups if group.finding.outcome in outcomes]

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "verdict": self.verdict,
            "base": self.rules.base,
            "fail_on": self.fail_on,
            "records": self.records,
            "failing": self.failing,
            "ok": self.ok,
            "failed": self.failed,
            "blocks": self.blocks,
            "signatures": self.signatures,
            "keys": self.keys,
            "contemporaneous": self._provenance(self.contemporaneous),
            "backfilled": self._provenance(self.backfilled),
            "duplicates": self.duplicates,
            "repeated": self.repeated,
            "bookkeeping": self.bookkeeping,
            "other_files": [{"file": file, "kind": kind} for file, kind in self.other_files.items()],
            **self._of_traces(),
            "groups": [self._group(group) for group in self.groups],
            "findings": _one_by_one(self.groups_that("fail", "warn")),
            "notes": _one_by_one(self.groups_that("note")),
            "waived": _one_by_one(self.groups_that("waived")),
        }

    def _of_traces(self) -> dict[str, Any]:
        if not (traces := self.traces):
            return {"spans": 0}
        return {
            **traces._asdict(),
            "searched": asdict(traces.searched),
            "spans_without_capsule": traces.tool_calls_without_capsule + traces.model_calls_without_capsule,
            "capsules_without_span": self.capsules_without_span,
        }

    def _provenance(self, counts: Provenance) -> dict[str, int]:
        return {"records": counts.records, "joined": counts.joined} if self.traces else {"records": counts.records}

    def _group(self, group: AuditGroup) -> dict[str, Any]:
        return {
            **_finding(group.finding),
            "path": group.finding.attribute,
            "count": group.times,
            "backfilled": group.backfilled,
            "listed": len(group.places),
            "advice": advice_for(group.finding, self.rules.base)._asdict(),
        }


def _finding(finding: Finding) -> dict[str, str]:
    described = {"requirement": finding.check, "level": finding.level, "message": finding.message}
    return {**described, "waiver": finding.waiver} if finding.waiver else described


def _place(place: Place) -> dict[str, Any]:
    ids = {"trace": place.trace_id, "span": place.span_id, "right_id": place.right_id}
    return {"file": place.file, "line": place.line, "path": place.path} | {name: id for name, id in ids.items() if id}


def _one_by_one(groups: list[AuditGroup]) -> list[dict[str, Any]]:
    findings = [_place(place) | _finding(group.finding) for group in groups for place in group.places]
    return sorted(findings, key=lambda finding: (finding["file"], finding["line"]))
