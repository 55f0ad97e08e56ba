"""A digest or pairwise id cannot always be recomputed, but it can stand for only one value."""

from collections.abc import Iterator
from functools import cached_property

from aac_conformance.certify.suite.producers.block_truth import attributes_for
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.faults import Fault
from aac_conformance.certify.suite.producers.matching import KnownIds
from aac_conformance.certify.suite.producers.scenario import Scenario, SentSpan
from aac_conformance.profile.assurance import part
from aac_conformance.profile.block import ID_FIELDS, digest_of
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.support.pointer import child
from aac_conformance.support.text import quote

_SHORTEST_STAND_IN = 16


class StandIns:
    """Those of one ledger, each with the value that it was first seen to stand for."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._meanings: dict[str, str] = {}

    def faults(self, written: Written, sent: SentSpan) -> Iterator[Fault]:
        for root, block in written.verification.blocks.items():
            for path, carried, true in _stand_ins_in(block, sent):
                meaning = self._ids.behind(carried) or self._digested.get(carried)
                meaning = meaning or self._meanings.setdefault(carried, true)
                if meaning != true:
                    message = f"stands for {quote(meaning)}, which is not this span's value"
                    yield Fault("OTEL-TRUE-TO-SPAN", root + path, message, f"{quote(true)}, or a stand-in for it")

    def foreign_ids(self, written: Written) -> Iterator[Fault]:
        """For a Capsule whose span is not certain: ids that are known to belong to none of its candidates."""
        for root, block in written.verification.blocks.items():
            for name in ID_FIELDS:
                meaning = self._ids.behind(block.get(name)) if isinstance(block, dict) else None
                if meaning and all(sent.span.get(name) != meaning for sent in written.candidates):
                    message = f"stands for {meaning}, which is not the {name} of a span that the block fits"
                    yield Fault("OTEL-TRUE-TO-SPAN", f"{root}/{name}", message)

    @cached_property
    def _ids(self) -> KnownIds:
        return KnownIds(self._scenario)

    @cached_property
    def _digested(self) -> dict[str, str]:
        spans = [sent.span for sent in self._scenario.spans_and_prelude]
        values = [value for span in spans for value in (span["name"], *span["attributes"].values())]
        return {digest_of(value): value for value in values if isinstance(value, str)}


def _stand_ins_in(block: JsonObject, sent: SentSpan) -> Iterator[tuple[str, str, str]]:
    """The path, the stand-in and the true value, wherever the block has neither the value nor its SHA-256."""
    if not isinstance(block, dict):
        return
    members = {name: sent.span.get(name) for name in ID_FIELDS if name not in sent.malformed}
    members["span_name"] = sent.span["name"]
    for root, carried, true in (
        ("", block, members),
        ("/semconv", part(block, "semconv"), attributes_for("semconv", sent)),
    ):
        for name, value in carried.items():
            own = true.get(name)
            is_text = isinstance(own, str) and isinstance(value, str) and len(value) >= _SHORTEST_STAND_IN
            if is_text and value not in (own, digest_of(str(own))):
                yield child(root, name), value, str(own)
