"""Capsules joined to spans: forward by the block's ids, clear or digested, and back by aac.capsule_id.

A span is the producer's own word, so a join corroborates nothing and a mismatch fails no Capsule.
"""

from collections.abc import Iterator

import numpy as np

from aac_conformance.operate.audit.handles import BLOCK_PATHS, CLEAR_TRACE_ID, NO_ID
from aac_conformance.operate.audit.tables import CapsuleTable, Mask, Numbers, SpanTable, rows_among
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.profile.findings import Finding

_NO_SPAN = Finding("OTEL-IDS-JOINABLE", "", "has a block whose ids match no span in the traces")
_UNKNOWN = Finding("OTEL-REVERSE-JOIN", f"/{SPAN_ATTRIBUTE}", "on this span names no Capsule in the ledgers")
_MISMATCH = Finding(
    "OTEL-SPAN-ADVISORY", f"/{SPAN_ATTRIBUTE}", "is not the id of this span's Capsule: a defect in the span"
)
_WRONG_PARENT = "is not the parent that the exported span has"
_KEY_TO_IDENTITY = "is in clear, and its trace holds end-user identity: lawful only if all readers may see the traces"


class Join:
    def __init__(self, capsules: CapsuleTable, spans: SpanTable) -> None:
        self._capsules, self._spans = capsules, spans
        self._block_has_span, self._span_of_block = rows_among(capsules.keys, spans.keys)
        self.has_span: Mask = np.logical_or.reduce(self._block_has_span, axis=1)
        self.has_capsule: Mask = rows_among(spans.keys, capsules.keys.ravel())[0]
        # The key and the trace of each Capsule's span, or else what its block says of them.
        rows, joined_block = (
            np.arange(len(capsules.keys)),
            (self._block_has_span * 2 + (capsules.keys != 0)).argmax(axis=1),
        )
        self.span_key: Numbers = capsules.keys[rows, joined_block]
        self.trace: Numbers = capsules.traces[rows, joined_block]
        self.mismatched: Mask = np.zeros(len(spans.keys), np.bool_)
        self.unknown: Mask = spans.claims != NO_ID
        if self.unknown.any() and len(rows):
            self._judge_claims()

    def capsule_findings(self, traces_with_identity: Numbers) -> Iterator[tuple[Finding, Mask]]:
        capsules = self._capsules
        yield _NO_SPAN, capsules.keys.any(axis=1) & ~self.has_span
        for column, path in enumerate(BLOCK_PATHS):
            parents = capsules.parents[:, column]
            if self._block_has_span[:, column].any():
                exported = self._spans.parents[self._span_of_block[:, column]]
                differs = (parents != NO_ID) & (exported != NO_ID) & (parents != exported)
                finding = Finding("OTEL-TRUE-TO-SPAN", f"{path}/parent_span_id", _WRONG_PARENT)
                yield finding, self._block_has_span[:, column] & differs
            is_clear = capsules.flags & CLEAR_TRACE_ID[column] != 0
            holds_identity, _ = rows_among(capsules.traces[:, column], traces_with_identity)
            yield Finding("OTEL-ASSESSMENT", f"{path}/trace_id", _KEY_TO_IDENTITY), is_clear & holds_identity

    def span_findings(self) -> Iterator[tuple[Finding, Mask]]:
        yield _MISMATCH, self.mismatched
        yield _UNKNOWN, self.unknown

    def _judge_claims(self) -> None:
        capsules, spans = self._capsules, self._spans
        claims = spans.claims != NO_ID
        is_known, rows = rows_among(spans.claims, capsules.capsule_ids)
        is_known &= claims
        is_own = (capsules.keys[rows] == spans.keys[:, None]).any(axis=1)
        # Ids that match no span may be pairwise ones. They are not, if one of the two is this span's.
        shares_an_id = (capsules.traces[rows] == spans.traces[:, None]) | (capsules.spans[rows] == spans.spans[:, None])
        is_upheld = is_known & (is_own | ~(self.has_span[rows] | shares_an_id.any(axis=1)))
        self.mismatched = claims & ~is_upheld & (is_known | self.has_capsule)
        self.unknown = claims & ~is_upheld & ~self.mismatched
        self.has_capsule |= rows_among(spans.keys, spans.keys[is_upheld])[0]
        is_claimed, claimant = rows_among(capsules.capsule_ids, spans.claims[is_upheld])
        self.span_key[is_claimed] = spans.keys[is_upheld][claimant[is_claimed]]
        self.trace[is_claimed] = spans.traces[is_upheld][claimant[is_claimed]]
        self.has_span |= is_claimed
