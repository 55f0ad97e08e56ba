"""Summarises a whole ledger. Each list holds positions in it, and only Capsules that verify are counted."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any

from aac_conformance.profile.assurance import is_backfilled, part
from aac_conformance.profile.block import SPAN_ATTRIBUTE, digest_of
from aac_conformance.profile.chains import OPEN_VERDICTS
from aac_conformance.profile.envelope import verify_envelope
from aac_conformance.profile.revisions import Base
from aac_conformance.profile.tiers import SPAN_ID, TRACE_ID
from aac_conformance.profile.verifier import Verification, check_links, verify_each


class History:
    def __init__(self, texts: Sequence[bytes], base: Base) -> None:
        self.results = verify_each(texts, base)
        self._superseded = check_links(self.results, base).superseded

    def count_actions(self, *, backfilled: bool) -> int:
        """A backfill that duplicates an earlier Capsule is not an action of its own."""
        counted = {result.capsule_id for _, result in self._verified() if not _is_duplicate(result)}
        imported = {result.capsule_id for _, result in self._verified() if is_backfilled(result.capsule)}
        return len(counted & imported if backfilled else counted - imported)

    def open_items(self) -> list[int]:
        return [
            position
            for position, result in self._verified()
            if part(result.capsule, "disposition").get("verdict_class") in OPEN_VERDICTS
            and result.capsule_id not in self._superseded
            and not _is_duplicate(result)
        ]

    def outside_epoch(self) -> list[int]:
        """Capsules whose epoch_id is not the one that their operator opened last."""
        prevailing: dict[str, str | None] = {}
        outside = []
        for position, result in self._verified():
            operator, epoch = result.capsule["operator"], result.capsule.get("epoch_id")
            if result.relation == "epoch_opens":
                prevailing[operator] = epoch
            elif prevailing.get(operator, epoch) != epoch:
                outside.append(position)
        return outside

    def authorized(self, keys: Container[bytes]) -> list[int]:
        """Capsules with a valid envelope under one of the keys that the caller trusts."""
        return [position for position, result in self._verified() if _signer(result) in keys]

    def span_defects(self, spans: Iterable[Mapping[str, Any]]) -> list[int]:
        """Positions of the spans that some Capsule's block names, but whose aac.capsule_id is not that Capsule's."""
        naming: dict[tuple[str, str], set[str | None]] = {}
        for result in self.results:
            if result.otel == "accepted":
                for block in result.blocks.values():
                    naming.setdefault((block[TRACE_ID.name], block[SPAN_ID.name]), set()).add(result.capsule_id)
        defects = []
        for position, span in enumerate(spans):
            trace_id, span_id, claimed = span["trace_id"], span["span_id"], span["attributes"].get(SPAN_ATTRIBUTE)
            capsule_ids = naming.get((trace_id, span_id)) or naming.get((digest_of(trace_id), digest_of(span_id)))
            if capsule_ids and claimed is not None and str(claimed) not in capsule_ids:
                defects.append(position)
        return defects

    def corroborated(self) -> list[int]:
        """Capsules that a counterparty has acknowledged. A span never counts, since the producer wrote it too."""
        rungs = ("acknowledged_receipt", "full_bilateral")
        return [position for position, result in self._verified() if result.derived.get("cross_party_rung") in rungs]

    def _verified(self) -> Iterator[tuple[int, Verification]]:
        return ((position, result) for position, result in enumerate(self.results) if result.ok)


def _is_duplicate(result: Verification) -> bool:
    return result.relation == "duplicates" and is_backfilled(result.capsule)


def _signer(result: Verification) -> bytes | None:
    try:
        envelope = bytes.fromhex(result.capsule["signature"])
    except (KeyError, TypeError, ValueError):
        return None
    return verify_envelope(result.capsule_id or "", envelope).public_key
