"""The reference pipeline: spans in, a ledger out."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from aac_conformance.producer.capsules import Backfill, Producer, Sealed, body_for, finish
from aac_conformance.producer.spans import Span
from aac_conformance.profile.findings import Refused

# Memory stays flat in a long-lived process. A retry comes long before its action is forgotten.
REMEMBERED_ACTIONS = 50_000


class Pipeline:
    """Each action gets one Capsule, however often its span is delivered, and one more for each import of it."""

    def __init__(self, producer: Producer, append: Callable[[Sealed], object]) -> None:
        self._producer = producer
        self._append = append
        # Capsule ids, by the action's id and the import's name. That name is None for a live span.
        self._written: OrderedDict[tuple[str, str | None], str] = OrderedDict()

    def record(self, span: Span, backfill: Backfill | None = None, members: Mapping[str, Any] | None = None) -> str:
        """The id of the span's Capsule, which is in the ledger by then. Raises Refused."""
        body = body_for(span, self._producer, backfill, members)
        delivery = (body["action_id"], backfill["import_batch"] if backfill else None)
        if capsule_id := self._written.get(delivery):
            return capsule_id
        if backfill and (live_id := self._written.get((body["action_id"], None))):
            body["chain"] = {"parent_capsule_id": live_id, "relation": "duplicates"}
            body["assurance"]["ledger_mode"] = "chained"
        sealed = finish(body, self._producer)
        self._append(sealed)
        self._written[delivery] = sealed.capsule_id
        if len(self._written) > REMEMBERED_ACTIONS:
            self._written.popitem(last=False)
        return sealed.capsule_id


def export(batches: Iterable[Mapping[str, Any]], producer: Producer) -> list[str]:
    """The ledger of a new pipeline that is given these batches. A span that is refused costs no other its Capsule."""
    ledger: list[Sealed] = []
    pipeline = Pipeline(producer, ledger.append)
    for batch in batches:
        for span in batch["spans"]:
            with suppress(Refused):
                pipeline.record(span, batch.get("backfill"))
    return [sealed.text for sealed in ledger]
