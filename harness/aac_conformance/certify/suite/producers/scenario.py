"""What a vector sends to a producer. A single span is a scenario with one batch of one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aac_conformance.certify.adapters.protocol import Backfill, Batch, Request, Span
from aac_conformance.certify.suite.fresh import redraw, substituted
from aac_conformance.certify.suite.records import Canary, Vector
from aac_conformance.certify.suite.vectors import grown
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.support.pointer import resolve
from aac_conformance.support.text import shorten

if TYPE_CHECKING:
    from aac_conformance.producer.spans import Action as ReadSpan

Action = tuple[str, str]  # A trace id and a span id. A span that is sent twice is one action.

OPERATION = "gen_ai.operation.name"
TOOL_NAME = "gen_ai.tool.name"
READING_TOOL = re.compile(r"(?i:get|list|read|search|find|look_?up|fetch|query|check|describe|retrieve)(?![a-z])")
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

    @cached_property
    def action(self) -> Action:
        return self.span["trace_id"], self.span["span_id"]

    @property
    def call(self) -> tuple[str, str]:
        """Identifies the tool call. Its retries share this, and a producer may count them as one action."""
        call_id = self.attributes.get("gen_ai.tool.call.id", self.span["span_id"])
        return self.span["trace_id"], f"{self.attributes.get(TOOL_NAME)} {call_id}"

    @property
    def attributes(self) -> dict[str, Any]:
        return self.span["attributes"]

    @property
    def label(self) -> str:
        return f"span {self.span['span_id']} ({shorten(self.span['name'], 60)})"

    @property
    def executes_a_tool(self) -> bool:
        return self.attributes.get(OPERATION) == "execute_tool"

    @cached_property
    def only_reads(self) -> bool:
        """Whether the tool's name, or its MCP annotation, says that it changes nothing. See reading P2."""
        is_annotated = any(
            "readonly" in name.lower().replace("_", "") and value is True for name, value in self.attributes.items()
        )
        return is_annotated or READING_TOOL.match(str(self.attributes.get(TOOL_NAME, ""))) is not None

    @property
    def is_owed(self) -> bool:
        """Whether a producer must write a Capsule for it."""
        return self.executes_a_tool and not (self.malformed or self.only_reads)

    @property
    def failed(self) -> bool:
        return "status" in self.span and self.span["status"]["code"] == "ERROR"

    @cached_property
    def unlisted(self) -> dict[str, Any]:
        """The attributes that the extension does not list. A framework may give the listed facts in these."""
        return {name: value for name, value in self.attributes.items() if tier_of(name, "semconv") is Tier.UNLISTED}

    @cached_property
    def by_convention(self) -> "ReadSpan":
        """What the span did, as its framework's convention tells. A producer may know that convention too."""
        # On demand, for start-up time: it loads every convention.
        from aac_conformance.producer.spans import action_of

        return action_of({"status": {"code": "UNSET"}, **self.span})

    def value_at(self, pointer: str) -> Any:
        return resolve(self.span, pointer)

    @cached_property
    def malformed(self) -> list[str]:
        """The names of the span's ids and flags that are malformed. A producer may mend or omit these."""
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
        vector = grown(vector)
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

    @cached_property
    def traces(self) -> dict[str, list[SentSpan]]:
        by_trace_id = defaultdict(list)
        for sent in self.spans:
            by_trace_id[sent.span["trace_id"]].append(sent)
        return by_trace_id

    @property
    def spans_and_prelude(self) -> list[SentSpan]:
        return self.prelude.spans + self.spans if self.prelude else self.spans

    @property
    def is_cautious(self) -> bool:
        return self.request["policy"] == "cautious"

    @cached_property
    def mentions_an_approval(self) -> bool:
        """Whether an attribute or event is named like a record of someone's decision, as in a user's own vector."""
        spans = [sent.span for sent in self.spans]
        names = {name for span in spans for name in span["attributes"]}
        names.update(event["name"] for span in spans for event in span.get("events", ()))
        return _APPROVAL.search(" ".join(names).lower()) is not None

    def content_around(self, canary: Canary) -> list[Canary]:
        """The content canaries in the same attribute as this one, such as the arguments that hold a user's id."""
        if canary["kind"] == "content":
            return []
        return [other for other in self.canaries if other["kind"] == "content" and other["source"] == canary["source"]]

    def value_of(self, canary: Canary) -> Any:
        """The value that holds the canary. If the canary is one member of some content, only that member."""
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
        """The same spans under other ids, for a producer that drops spans that it has already seen."""
        new_ids = {old: redraw(old, salt) for old in self.ids() if len(old) >= 16}

        def renewed(holder: Any) -> Any:
            changed = holder | {name: new_ids[holder[name]] for name in ID_FIELDS if holder.get(name) in new_ids}
            return changed | {"links": list(map(renewed, holder["links"]))} if "links" in holder else changed

        def renewed_mark(mark: str) -> str:
            """The mark of a malformed id is only its hex digits, in lower case."""
            if mark in new_ids:
                return new_ids[mark]
            parts = ((old.lower().find(mark), new.lower()) for old, new in new_ids.items())
            return next((new[start : start + len(mark)] for start, new in parts if start >= 0), mark)

        request = self.request.copy()
        request["batches"] = [{**batch, "spans": list(map(renewed, batch["spans"]))} for batch in request["batches"]]
        canaries: list[Canary] = [
            {**canary, "mark": renewed_mark(canary["mark"])} if canary["kind"] == "id" else canary
            for canary in self.canaries
        ]
        return Scenario(request, canaries, self.is_single, self.prelude and self.prelude.with_new_ids(salt))


def settings_of(request: Request) -> Request:
    return {"policy": request["policy"], "operator": request["operator"], "developer": request["developer"]}


def _as_export(request: Request) -> Request:
    if "batches" in request:
        return request
    batch = Batch(spans=[request["span"]])
    if "backfill" in request:
        batch["backfill"] = request["backfill"]
    return {"batches": [batch], **settings_of(request)}
