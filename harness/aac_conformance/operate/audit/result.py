"""What an audit found, and its JSON form."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from aac_conformance.ledger.file_kinds import FileKind
from aac_conformance.ledger.findings import FindingGroup
from aac_conformance.ledger.rules import Rules

FORMAT = 1


class Provenance(NamedTuple):
    records: int
    joined: int


class Traces(NamedTuple):
    spans: int
    log_records: int
    gaps: int
    spans_without_capsule: int  # Of tool and model calls.
    spans_naming_unknown_capsules: int
    mismatched_ids: int


@dataclass(frozen=True)
class Audit:
    """It holds no value from any record or span, but for the public keys that signed."""

    ledgers: list[str]
    rules: Rules
    other_files: dict[str, FileKind]  # In the ledger folders, and known to hold no Capsule.
    records: int
    ok: int
    blocks: dict[str, int]
    signatures: dict[str, int]
    keys: dict[str, int]  # How many records each key signed.
    contemporaneous: Provenance
    backfilled: Provenance
    duplicates: int  # Records left out of those two, because the other of their pair is in.
    repeated: int
    bookkeeping: int
    traces: Traces | None
    groups: list[FindingGroup]

    @property
    def failed(self) -> int:
        return self.records - self.ok

    @property
    def passed(self) -> bool:
        return not (
            self.failed or self.signatures["invalid"] or any(group.kind.level == "must" for group in self.groups)
        )

    @property
    def verdict(self) -> str:
        return "pass" if self.passed else "fail"

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "verdict": self.verdict,
            "base": self.rules.base,
            "records": self.records,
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
            "groups": [
                {**_kind(group), "path": group.kind.path, "count": group.count, "listed": len(group.places)}
                for group in self.groups
            ],
            "findings": _one_by_one([group for group in self.groups if group.kind.level != "info"]),
            "notes": _one_by_one([group for group in self.groups if group.kind.level == "info"]),
        }

    def _of_traces(self) -> dict[str, int]:
        if not self.traces:
            return {"spans": 0}
        spanless = sum(counts.records - counts.joined for counts in (self.contemporaneous, self.backfilled))
        return {**self.traces._asdict(), "capsules_without_span": spanless}

    def _provenance(self, counts: Provenance) -> dict[str, int]:
        return counts._asdict() if self.traces else {"records": counts.records}


def _kind(group: FindingGroup) -> dict[str, str]:
    return {"requirement": group.kind.requirement, "level": group.kind.level, "message": group.kind.message}


def _one_by_one(groups: list[FindingGroup]) -> list[dict[str, Any]]:
    findings = [{**place._asdict(), **_kind(group)} for group in groups for place in group.places]
    return sorted(findings, key=lambda finding: (finding["file"], finding["line"]))
