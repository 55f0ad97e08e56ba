"""The reference pipeline: spans in, a ledger out."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any

from aac_conformance.producer.capsules import Backfill, Producer, Sealed, add_members, as_json, draft, finish
from aac_conformance.producer.guard import leave_out_leaking_members, leave_out_leaks
from aac_conformance.producer.spans import Span, checked_span, is_agent_action
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Refused

# Bounds the memory of a long-lived process. A retried span arrives long before this many newer actions.
REMEMBERED_ACTIONS = 50_000

logger = logging.getLogger("aac_conformance")


class Pipeline:
    """Each span gets one Capsule, however often it is delivered, and one more for each import of it.

    It takes no lock, so it may be entered by several threads, and again by a finalizer that interrupts it.
    """

    def __init__(self, producer: Producer, append: Callable[[Sealed], object]) -> None:
        self._producer = producer
        self._append = append
        # Keyed by the action's id and the import's name, which is None for a live span. Each entry holds Capsule ids
        # by the span's fingerprint, and has more than one only if different spans share their ids and their end time.
        self._written: OrderedDict[tuple[str, str | None], dict[bytes, str]] = OrderedDict()

    def record(
        self,
        span: Span,
        backfill: Backfill | None = None,
        members: Mapping[str, Any] | None = None,
        ancestors: Sequence[Span] = (),
    ) -> str:
        """The id of the span's Capsule, which is in the ledger by then. Raises Refused.

        The private values of `ancestors` are kept out of the Capsule, as the span's own are.
        """
        span = checked_span(span)
        body = draft(span, self._producer, backfill)
        action_id, fingerprint = body["action_id"], _fingerprint(span)
        written = self._written.setdefault((action_id, backfill["import_batch"] if backfill else None), {})
        if len(self._written) > REMEMBERED_ACTIONS:
            self._written.popitem(last=False)
        if fingerprint in written:
            return written[fingerprint]
        if written:
            body["action_id"] = f"{action_id}/{len(written) + 1}"
        elif backfill and (live := self._written.get((action_id, None))):
            link_as_duplicate(body, next(iter(live.values())))

        leave_out_leaks([body], [span, *ancestors])
        if members:
            added = as_json(members)
            if leaks := leave_out_leaking_members(added, [span, *ancestors]):
                logger.warning("Members were left out of the Capsule for span %s: %s", span["span_id"], Refused(leaks))
            add_members(body, added)
        sealed = finish(body, self._producer)
        self._append(sealed)
        written[fingerprint] = sealed.capsule_id
        return sealed.capsule_id


def link_as_duplicate(body: JsonObject, live_capsule_id: str) -> None:
    """Makes readers count an imported action once, though it was also sealed live."""
    body["chain"] = {"parent_capsule_id": live_capsule_id, "relation": "duplicates"}


def export(batches: Iterable[Mapping[str, Any]], producer: Producer) -> list[str]:
    """The ledger of a new pipeline that is given these batches. It seals agent actions, each on its own."""
    ledger: list[Sealed] = []
    pipeline = Pipeline(producer, ledger.append)
    for batch in batches:
        for span in batch["spans"]:
            with suppress(Refused):
                if is_agent_action(checked_span(span)):
                    pipeline.record(span, batch.get("backfill"))
    return [sealed.text for sealed in ledger]


def _fingerprint(span: Span) -> bytes:
    """Tells a span that is delivered again from another span with the same ids. It never leaves memory."""
    attributes = sorted(item for item in span["attributes"].items() if item[0] != SPAN_ATTRIBUTE)
    return sha256(ascii((span.get("name"), span.get("start_time"), span["status"], attributes)).encode()).digest()
