"""What is kept of a span until its Capsule turns up: its ids, its never-enters values, and what it may show."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar

from aac_conformance.privacy.names import sensitivity_of
from aac_conformance.privacy.redact import safe_name
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.traces import Span

Kind = Literal["identity", "secret", "content", "baggage", "tracestate"]
Shared = TypeVar("Shared")

# Many people share one of these, and Capsules use the same words.
_CATEGORIES = (".role", ".roles", ".scope")


class Private(NamedTuple):
    kind: Kind
    source: str  # Safe to show.
    value: str

    @property
    def is_personal(self) -> bool:
        return self.kind in ("identity", "secret")


class SpanFacts(NamedTuple):
    trace_id: str
    span_id: str
    parent_span_id: str
    private: tuple[Private, ...]
    public: str  # The values that a Capsule may repeat, a line each, in lower case.


class PrivateValues:
    """Spans repeat their prompts, users and resources; each is kept once."""

    def __init__(self) -> None:
        self._kept: dict[Any, Any] = {}
        self._resource: dict[str, Any] | None = None
        self._of_resource: tuple[list[Private], list[str]] = [], []

    def facts_of(self, span: Span) -> SpanFacts:
        if span.resource is not self._resource:
            self._resource, self._of_resource = span.resource, _sort_out(span.resource, "resource")
        private, public = _sort_out(span.attributes, "semconv")
        private += self._of_resource[0]
        for event in span.events:
            private += _sort_out(event.attributes, "semconv", event.name)[0]
        for link in span.links:
            private += _sort_out(link, "semconv")[0]
        if span.status_message:
            private.append(Private("content", "status message", span.status_message))
        if span.tracestate:
            private.append(Private("tracestate", "tracestate", span.tracestate))
        shown = self._once("\n".join(public + self._of_resource[1]).lower()) if private else ""
        return SpanFacts(
            self._once(span.trace_id), span.span_id, span.parent_span_id, tuple(map(self._once, private)), shown
        )

    def _once(self, value: Shared) -> Shared:
        kept: Shared = self._kept.setdefault(value, value)
        return kept


def _sort_out(attributes: dict[str, Any], container: str, event: str = "") -> tuple[list[Private], list[str]]:
    private, public = [], []
    for name, value in attributes.items():
        kind = _kind_of(name, container, event)
        if kind == "public":
            if type(value) is str:
                public.append(value)
        elif kind:
            private += [Private(kind, safe_name(name), text) for text in _texts(value, whole=kind == "content")]
    return private, public


@lru_cache(maxsize=8192)
def _kind_of(name: str, container: str, event: str) -> Kind | Literal["public"] | None:
    if tier_of(name, container) in (Tier.CLEAR, Tier.CONDITIONAL):
        return "public"
    if sensitivity := sensitivity_of(name, event):
        return None if name.endswith(_CATEGORIES) else sensitivity.value
    if name == "exception.message":
        return "content"
    return "baggage" if tier_of(name.partition(".")[0], container) is Tier.BAGGAGE else None


def _texts(value: Any, *, whole: bool) -> Iterator[str]:
    """Structured content stays whole, as JSON. Anything else is taken apart."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if type(value) in (str, int):
            yield str(value)
        elif type(value) in (list, dict) and whole:
            yield json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        elif type(value) in (list, dict):
            waiting += value.values() if type(value) is dict else value
