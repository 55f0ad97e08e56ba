"""What a vector sends to a producer. A single span is a scenario with one batch of one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from aac_conformance.certify.adapters.protocol import Backfill, Batch, Request, Span
from aac_conformance.certify.suite.fresh import redraw, substituted
from aac_conformance.certify.suite.records import Canary, Vector
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.support.pointer import resolve
from aac_conformance.support.text import shorten

Action = tuple[str, str]  # A trace id and a span id. A span that is sent twice is one action.

OPERATION = "gen_ai.operation.name"
_APPROVAL = re.compile("approv|human|decision")
_WELL_FORMED = {
    "trace_id": re.compile(r"(?!0+$)[0-9a-f]{32}"),
    "span_id": re.compile(r"(?!0+$)[0-9a-f]{16}"),
    "parent_span_id": re.compile(r"(?!0+$)[0-9a-f]{16}"),
    "trace_flags": re.compile(r"[0-9a-f]{2}"),
}


@dataclass(frozen=True, eq=False)
class SentSpan:
    span: Span
    backfill: Backfill | None
    batch: int  # Counted from 0.
    pointer: str  # To the span in the vector's input. Empty in a vector of one span.

    @property
    def action(self) -> Action:
        return self.span["trace_id"], self.span["span_id"]

    @property
    def call(self) -> tuple[str, str]:
        """The same for each attempt at one tool call, which a producer may count as one action."""
        return self.span["trace_id"], str(self.attributes.get("gen_ai.tool.call.id", self.span["span_id"]))

    @property
    def attributes(self) -> dict[str, Any]:
        return self.span["attributes"]

    @property
    def label(self) -> str:
        return f"span {self.span['span_id']} ({shorten(self.span['name'], 60)})"

    @property
    def executes_a_tool(self) -> bool:
        return self.attributes.get(OPERATION) == "execute_tool"

    @property
    def failed(self) -> bool:
        return "status" in self.span and self.span["status"]["code"] == "ERROR"

    def value_at(self, pointer: str) -> Any:
        return resolve(self.span, pointer)

    @cached_property
    def malformed(self) -> list[str]:
        """The ids and flags that a producer may mend or leave out."""
        return [
            name
            for name, form in _WELL_FORMED.items()
            if name in self.span and not form.fullmatch(str(self.span.get(name)))
        ]


@dataclass(frozen=True)
class Scenario:
    request: Request  # For the op export.
    canaries: list[Canary]
    is_single: bool  # The vector is about the last span, and its sources point into that span.
    prelude: "Scenario | None" = None  # Sent first, under other settings. What comes back for it is not judged.

    @staticmethod
    def of(vector: Vector) -> "Scenario":
        request, canaries = _as_export(vector["input"]), vector.get("canaries", [])
        is_single = "span" in vector["input"]
        if "before" not in vector:
            return Scenario(request, canaries, is_single)
        before = _as_export(vector["before"])
        if settings_of(before) != settings_of(request):
            return Scenario(request, canaries, is_single, prelude=Scenario(before, [], is_single))
        return Scenario({**request, "batches": before["batches"] + request["batches"]}, canaries, is_single)

    @cached_property
    def spans(self) -> list[SentSpan]:
        """In the order of delivery."""
        return [
            SentSpan(span, batch.get("backfill"), number, "" if self.is_single else f"/batches/{number}/spans/{index}")
            for number, batch in enumerate(self.request["batches"])
            for index, span in enumerate(batch["spans"])
        ]

    @property
    def spans_and_prelude(self) -> list[SentSpan]:
        return self.prelude.spans + self.spans if self.prelude else self.spans

    @property
    def is_cautious(self) -> bool:
        return self.request["policy"] == "cautious"

    @cached_property
    def mentions_an_approval(self) -> bool:
        """Whether the name of an attribute or event may show someone's decision, as in a user's own vector."""
        spans = [sent.span for sent in self.spans]
        names = {name for span in spans for name in span["attributes"]}
        names.update(event["name"] for span in spans for event in span.get("events", ()))
        return _APPROVAL.search(" ".join(names).lower()) is not None

    def content_around(self, canary: Canary) -> list[Canary]:
        """The content canaries that share an attribute with one of another kind, as a user's id in arguments does."""
        if canary["kind"] == "content":
            return []
        return [other for other in self.canaries if other["kind"] == "content" and other["source"] == canary["source"]]

    def value_of(self, canary: Canary) -> Any:
        """What stands at the canary's source. Of one that is a member of some content, that member alone."""
        if self.content_around(canary):
            return canary["mark"]
        if not self.is_single:
            return resolve(self.request, canary["source"])
        values = [sent.value_at(canary["source"]) for sent in self.spans_and_prelude]
        return next((value for value in values if canary["mark"] in str(value)), values[-1])

    def ids(self) -> Iterator[str]:
        """Every trace and span id, those of parents and links too."""
        for sent in self.spans_and_prelude:
            for holder in (sent.span, *sent.span.get("links", ())):
                yield from (str(value) for name in ID_FIELDS if (value := holder.get(name)))

    def with_replaced(self, replacements: Iterable[tuple[str, str]]) -> "Scenario":
        pairs = list(replacements)
        request, canaries = substituted((self.request, self.canaries), pairs)
        return Scenario(request, canaries, self.is_single, self.prelude and self.prelude.with_replaced(pairs))

    def with_new_ids(self, salt: str) -> "Scenario":
        """For a producer that remembers the spans and traces that it has seen."""
        return self.with_replaced((old, redraw(old, salt)) for old in dict.fromkeys(self.ids()) if len(old) >= 16)


def settings_of(request: Request) -> Request:
    return {"policy": request["policy"], "operator": request["operator"], "developer": request["developer"]}


def _as_export(request: Request) -> Request:
    if "batches" in request:
        return request
    batch = Batch(spans=[request["span"]])
    if "backfill" in request:
        batch["backfill"] = request["backfill"]
    return {"batches": [batch], **settings_of(request)}
