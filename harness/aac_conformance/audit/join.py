"""Capsules joined to spans: forward by the block's ids, clear or digested, and back by aac.capsule_id.

A span is the producer's own word, so a join corroborates nothing and a mismatch fails no Capsule.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from aac_conformance.audit.leaks import find_leaks
from aac_conformance.audit.private import Private, PrivateValues, SpanFacts
from aac_conformance.ledger.findings import Findings
from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.records import JOINED, Checked, Lines, note
from aac_conformance.profile.block import SPAN_ATTRIBUTE, digest_of, find_blocks
from aac_conformance.profile.canonical import JsonObject, parse_loosely
from aac_conformance.profile.findings import Finding
from aac_conformance.traces import Span

# A trace's user is often named on its root span alone. The bound keeps a huge trace's search linear.
MAX_SHARED_PER_TRACE = 32

_MAX_MERGED = 1024
_NO_SPAN = Finding("OTEL-IDS-JOINABLE", "", "has a block whose ids match no span in the traces")
_UNKNOWN = Finding("OTEL-REVERSE-JOIN", f"/{SPAN_ATTRIBUTE}", "on this span names no Capsule in the ledgers")
_MISMATCH = Finding(
    "OTEL-SPAN-ADVISORY", f"/{SPAN_ATTRIBUTE}", "is not the id of this span's Capsule: a defect in the span"
)


class Pairs(NamedTuple):
    """Records of one file, each with its line, its text and its spans."""

    file: str
    records: list[tuple[int, bytes, list[SpanFacts]]]

    def size(self) -> int:
        return sum(len(text) for _, text, _ in self.records)


@dataclass(slots=True)
class _Claim:
    """A span's aac.capsule_id."""

    span: str
    file: str
    line: int
    upheld: bool = False
    contradicted: bool = False  # The Capsule that it names belongs to another span.


class Join:
    def __init__(self, spans: Iterable[Span]) -> None:
        self.spans_read = self.unknown = self.mismatched = 0
        self._spans: dict[str, SpanFacts] = {}
        self._shared: dict[str, dict[Private, None]] = {}
        self._claims: defaultdict[str, list[_Claim]] = defaultdict(list)
        self._pointed_at: set[str] = set()
        values = PrivateValues()
        for span in spans:
            self._add(span, values.facts_of(span))

    def match(self, batch: Batch, checked: Checked, findings: Findings) -> Pairs:
        """Mark the records that have a span, and pair them up for `compare`."""
        pairs = Pairs(batch.file, [])
        for row, index, ids in checked.handles:
            capsule_id, line = checked.rows.ids[row], checked.rows.lines[row]
            own = {key for pair in ids if (key := span_key(*pair)) in self._spans}
            self._pointed_at |= own
            keys = set(own)
            for claim in self._claims.get(capsule_id, ()) if capsule_id else ():
                facts = self._spans[claim.span]
                if claim.span in own or not (own or _names_another_span(ids, facts)):
                    claim.upheld = True
                    keys.add(claim.span)
                else:
                    claim.contradicted = True
            if keys:
                checked.rows.marks[row] |= JOINED
                pairs.records.append((line, batch.texts[index], [self._with_trace(key) for key in sorted(keys)]))
            elif ids:
                findings.add(_NO_SPAN, batch.file, [line])
        return pairs

    def judge_claims(self, findings: Findings) -> None:
        """Once every record has been matched."""
        for claims in self._claims.values():
            for claim in claims:
                if claim.upheld:
                    continue
                mismatched = claim.contradicted or claim.span in self._pointed_at
                self.mismatched += mismatched
                self.unknown += not mismatched
                findings.add(_MISMATCH if mismatched else _UNKNOWN, claim.file, [claim.line])

    def _add(self, span: Span, facts: SpanFacts) -> None:
        self.spans_read += 1
        key = span_key(span.trace_id, span.span_id)
        # Two exports of one span may have been scrubbed differently.
        if (earlier := self._spans.get(key)) and earlier.private:
            facts = facts._replace(private=tuple(dict.fromkeys(facts.private + earlier.private[:_MAX_MERGED])))
        self._spans[key] = facts
        for private in facts.private:
            if private.is_personal and len(shared := self._shared.setdefault(span.trace_id, {})) < MAX_SHARED_PER_TRACE:
                shared[private] = None
        if SPAN_ATTRIBUTE in span.attributes:
            self._claims[str(span.attributes[SPAN_ATTRIBUTE])].append(_Claim(key, span.file, span.line))

    def _with_trace(self, key: str) -> SpanFacts:
        facts = self._spans[key]
        shared = self._shared.get(facts.trace_id)
        return facts._replace(private=tuple(dict.fromkeys((*facts.private, *shared)))) if shared else facts


def compare(pairs: Pairs) -> Lines:
    """What each record's spans show of it. This runs in the worker processes."""
    lines: Lines = defaultdict(list)
    for line, text, spans in pairs.records:
        capsule = parse_loosely(text) or {}
        findings = find_leaks(capsule, spans) + _wrong_parents(capsule, spans)
        note(lines, findings, capsule, line)
    return lines


def _digested(written: str) -> str:
    return written if len(written) == 64 else digest_of(written)


def span_key(trace_id: str, span_id: str) -> str:
    """The same for ids in clear and digested."""
    return _digested(trace_id) + _digested(span_id)


def _names_another_span(ids: list[tuple[str, str]], span: SpanFacts) -> bool:
    """Ids that match no span may be pairwise ones. They are not, if one of the two is this span's."""
    return any(
        _digested(trace_id) == digest_of(span.trace_id) or _digested(span_id) == digest_of(span.span_id)
        for trace_id, span_id in ids
    )


def _wrong_parents(capsule: JsonObject, spans: list[SpanFacts]) -> list[Finding]:
    return [
        Finding("OTEL-TRUE-TO-SPAN", f"{path}/parent_span_id", "is not the parent that the exported span has")
        for path, block in find_blocks(capsule).items()
        if type(block) is dict and type(block.get("parent_span_id")) is str
        for span in spans
        if span.parent_span_id
        and _digested(block["parent_span_id"]) != digest_of(span.parent_span_id)
        and _digested(str(block.get("span_id"))) == digest_of(span.span_id)
    ]
