"""One recorded trace in the protocol's form. Ids, times and values are made anew, and none is derived from the old."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import Any, TypeVar, cast

from aac_conformance import traces
from aac_conformance.certify.adapters.protocol import Attributes, Policy, Span
from aac_conformance.certify.suite.canaries import new_id, new_mark, new_number, private_attributes
from aac_conformance.certify.suite.recorded.names import Names, without_indices, words_of
from aac_conformance.certify.suite.records import Canary
from aac_conformance.privacy.classifier import Classifier
from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind
from aac_conformance.privacy.names import kind_of_name
from aac_conformance.producer.spans import recogniser
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.support.pointer import child

_FIRST_START = datetime.fromisoformat("2026-10-12T14:03:07")
_LONGEST_TRACE_NS = 86_400 * 10**9
_MOST_ITEMS = 10  # Of an array or an object inside a value. More would show nothing new.
_DEEPEST = 10
# Members of a message whose values say what kind of message it is.
_STRUCTURAL_KEYS = ("role", "type", "finish_reason")
# Kinds of value. An assessed one may enter a Capsule after a privacy assessment; we cannot know that one was made, so
# it is replaced anyway.
_ADMITTED, _ASSESSED, _UNCLASSIFIED = "admitted", "assessed", "unclassified"
_GONE = "\0"
_SMALLEST_ID = 10_000

Part = TypeVar("Part", traces.Event, traces.Link)


class Anonymiser:
    def __init__(self, trace: list[traces.Span], names: Names, seed: str, policy: Policy) -> None:
        self.canaries: list[Canary] = []
        self._seed, self._is_cautious = seed, policy == "cautious"
        self._classifier = Classifier()
        self._names = names
        self._labels = {label: names.label(label) for span in trace for label in _labels_of(span)}
        operations = filter(None, map(recogniser().operation_of, trace))
        self._call_ids = {operation.call_id for operation in operations if operation.call_id}
        self._first_start = min(span.start_ns for span in trace)
        self._ids: dict[str, str] = {}
        self._marks: dict[tuple[str, str], str] = {}
        self._variants: dict[str, dict[str, int]] = {}

    @property
    def drawn_values(self) -> list[str]:
        """The ids and marks, which a run redraws."""
        return [*self._ids.values(), *self._marks.values()]

    def span(self, recorded: traces.Span, pointer: str) -> Span:
        span_name_kind = "conditional" if self._is_cautious else None
        span: dict[str, Any] = {"name": self._phrase(recorded.name, span_name_kind, f"{pointer}/name")}
        span |= self._ids_of(recorded, pointer, "trace_id", "span_id", "parent_span_id")
        span |= {
            "trace_flags": "01",
            "start_time": self._time(recorded.start_ns),
            "end_time": self._time(max(recorded.start_ns, recorded.end_ns)),
            "kind": recorded.kind.upper().replace("UNSPECIFIED", "INTERNAL"),
            "attributes": self._attributes("attributes", recorded.attributes, f"{pointer}/attributes"),
            "resource": self._attributes("resource", recorded.resource, f"{pointer}/resource"),
            "status": {"code": recorded.status.upper()},
        }
        if recorded.failed and recorded.status_message:
            span["status"]["message"] = self._mark("content", "status", f"{pointer}/status/message")
        if recorded.tracestate:
            span["tracestate"] = "vendor=" + self._mark("tracestate", "tracestate", f"{pointer}/tracestate")
        if recorded.scope.name:
            span["scope"] = {"name": self._names.library(recorded.scope.name)}
            if attributes := recorded.scope.attributes:
                span["scope"]["attributes"] = self._attributes("scope", attributes, f"{pointer}/scope/attributes")
        for index, event in enumerate(_varied(recorded.events)):
            at = f"{pointer}/events/{index}"
            name = self._phrase(event.name, _UNCLASSIFIED, f"{at}/name")
            attributes = self._attributes("event", event.attributes, f"{at}/attributes", event.name)
            span.setdefault("events", []).append({"name": name, "attributes": attributes})
        for index, link in enumerate(_varied(recorded.links)):
            at = f"{pointer}/links/{index}"
            attributes = self._attributes("link", link.attributes, f"{at}/attributes")
            span.setdefault("links", []).append(
                self._ids_of(link, at, "trace_id", "span_id") | {"attributes": attributes}
            )
        return cast(Span, span)

    def _ids_of(self, holder: traces.Span | traces.Link, pointer: str, *fields: str) -> dict[str, Any]:
        ids = {}
        for field in fields:
            old, digits = getattr(holder, field), 32 if field == "trace_id" else 16
            if field == "parent_span_id" and not old.strip("0"):
                continue
            if (key := f"{digits} {old}") not in self._ids:
                self._ids[key] = new_id(f"{self._seed} {len(self._ids)}", digits)
                if self._is_cautious:
                    self.canaries.append(Canary(source=f"{pointer}/{field}", kind="id", mark=self._ids[key]))
            ids[field] = self._ids[key]
        return ids

    def _time(self, nanoseconds: int) -> str:
        since_start = timedelta(microseconds=min(nanoseconds - self._first_start, _LONGEST_TRACE_NS) // 1000)
        return (_FIRST_START + since_start).isoformat(timespec="microseconds") + "Z"

    def _phrase(self, text: str, kind: str | None, source: str) -> str:
        """The name of a span or an event. A word stays only if it is public, or one of the trace's admitted values."""

        def kept(word: str) -> str:
            if word in self._labels or self._names.is_harmless(word):
                return self._labels.get(word, word)
            return _GONE

        # As in "GET /users/ann" and "issue_refund.tool", a word may have parts that could stay.
        words = [
            self._labels.get(word) or (_GONE if "@" in word else re.sub(r"[^/.]+", lambda part: kept(part[0]), word))
            for word in text.split(" ")[:_MOST_ITEMS]
        ]
        phrase = " ".join(words)
        if kind and _GONE in phrase:
            phrase = phrase.replace(_GONE, self._mark(kind, "name", source), 1)
        return phrase.replace(_GONE, "x")

    def _attributes(self, part: str, attributes: Attributes, pointer: str, event: str = "") -> Attributes:
        result = {}
        for name, value in attributes.items():
            new_name, kind = self._names.attribute(name), self._kind_of(part, name, value, event)
            if kind == "call-id":
                result[new_name] = self._call_id(str(value), child(pointer, new_name))
            elif kind == _ASSESSED:
                result[new_name] = self._names.stand_in(str(value))
            elif kind == _ADMITTED:
                result[new_name] = self._admitted(value)
            elif kind == _UNCLASSIFIED and (plain := self._harmless(name, value)) is not None:
                result[new_name] = plain
            else:
                result[new_name] = self._replaced(value, kind, new_name, child(pointer, new_name))
        return result

    def _kind_of(self, part: str, name: str, value: Any, event: str) -> str:
        """The kind of canary that takes the value's place, unless a Capsule may hold the value."""
        tier = _tier_of(name)
        if name == "gen_ai.tool.call.id" or (tier is Tier.UNLISTED and str(value) in self._call_ids):
            return "call-id"
        if tier is Tier.CONDITIONAL and self._is_cautious:
            return "conditional"
        if tier in (Tier.CLEAR, Tier.CONDITIONAL):
            return _ADMITTED if tier is Tier.CLEAR else _ASSESSED
        if kind := _kinds_by_name().get(without_indices(name)):
            return kind
        by_name = kind_of_name(name, event)
        if by_name in (*PERSONAL_KINDS, Kind.MACHINE, Kind.RESPONSE_ID, Kind.BAGGAGE, Kind.TRACESTATE):
            return by_name.value
        found = [piece for one in self._classifier.classify([(part, {name: value}, event)]) for piece in one.values]
        kinds = {piece.kind for piece in found if piece.text not in name}
        # A tool's description is the developer's text, and only an allow-list keeps it out.
        is_content = by_name is not Kind.DEFINITION and kinds & (PERSONAL_KINDS | CONTENT_KINDS)
        return "content" if is_content and str(value) not in self._labels else _UNCLASSIFIED

    def _admitted(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._admitted(item) for item in value[:_MOST_ITEMS]]
        if isinstance(value, str):
            return self._names.label(value)
        if isinstance(value, float) and not math.isfinite(value):
            return {"doubleValue": json.dumps(value)}
        return {} if isinstance(value, dict) else value

    def _harmless(self, name: str, value: Any) -> Any:
        """The value to keep for an unclassified attribute that may identify the kind of span, or None to replace it."""
        if isinstance(value, str):
            return self._labels.get(value, value if self._names.is_harmless(value) else None)
        is_a_hint = isinstance(value, bool) and "hint" in words_of(name)
        return value if is_a_hint or (type(value) is int and name.endswith("status_code")) else None

    def _replaced(self, value: Any, kind: str, name: str, source: str) -> Any:
        """A value of the same type and form, with the attribute's canary in place of every text."""
        if type(value) is float and kind == "identity":
            return float("0." + self._mark(kind, name, source, is_numeric=True))
        if type(value) is int and (kind != _UNCLASSIFIED or (value >= _SMALLEST_ID and "token" not in name)):
            return int(self._mark(kind, name, source, is_numeric=True))
        # Values that differed still differ, so that their digests do.
        variants = self._variants.setdefault(without_indices(name), {})
        variant = variants.setdefault(repr(value), len(variants))

        def replaced(part: Any, key: str, depth: int) -> Any:
            if isinstance(part, str):
                if key in _STRUCTURAL_KEYS and self._names.is_harmless(part):
                    return part
                if depth and part in self._labels:
                    return self._labels[part]
                if depth and part in self._call_ids:
                    return self._call_id(part, source)
                if (spelt := _json_in(part)) is not None and depth < _DEEPEST:
                    return json.dumps(replaced(spelt, key, depth + 1))
                mark = self._mark(kind, name, source) + (f"-{variant}" if variant else "")
                return _form_of(part).format(mark)
            if isinstance(part, list):
                return [replaced(item, key, depth + 1) for item in part[: _MOST_ITEMS if depth < _DEEPEST else 0]]
            if isinstance(part, dict):
                members = list(part.items())[: _MOST_ITEMS if depth < _DEEPEST else 0]
                return {
                    key if self._names.is_harmless(key) else self._names.stand_in(key): replaced(member, key, depth + 1)
                    for key, member in members
                }
            return _neutral(part)

        return replaced(value, "", 0)

    def _call_id(self, old: str, source: str) -> str:
        """The same wherever the call is named, so that a producer may take it from any of those places."""
        start = self._mark("call-id", "", source) if self._is_cautious else "call"
        return f"{start}-{self._names.stand_in(old)}"

    def _mark(self, kind: str, name: str, source: str, *, is_numeric: bool = False) -> str:
        """All the attributes of one name share a canary, which is listed where it first comes."""
        key = (f"{kind} {is_numeric}", without_indices(name))
        if key not in self._marks:
            self._marks[key] = (new_number if is_numeric else new_mark)(f"{self._seed} mark {len(self._marks)}")
            self.canaries.append(Canary(source=source, kind=kind, mark=self._marks[key]))
        return self._marks[key]


def _labels_of(span: traces.Span) -> Iterator[str]:
    """Its admitted texts, with the tool, model and provider that a framework gives under names of its own."""
    values = [value for name, value in (span.resource | span.attributes).items() if _tier_of(name) is Tier.CLEAR]
    if operation := recogniser().operation_of(span):
        values += [operation.name, recogniser().field(span, "provider")]
    return (value for value in values if isinstance(value, str) and value)


def _varied(parts: Sequence[Part]) -> list[Part]:
    """The first few events or links, and each later one that has other attribute names."""
    first_alike: dict[frozenset[str], int] = {
        frozenset(part.attributes): index for index, part in reversed(list(enumerate(parts)))
    }
    indices = {*range(min(len(parts), _MOST_ITEMS)), *first_alike.values()}
    return [parts[index] for index in sorted(indices)]


@cache
def _kinds_by_name() -> dict[str, str]:
    return {
        without_indices(attribute.name): attribute.kind
        for attributes in private_attributes().values()
        for attribute in attributes
    }


def _tier_of(name: str) -> Tier:
    tier = tier_of(name, "semconv")
    return tier_of(name, "resource") if tier is Tier.UNLISTED else tier


def _json_in(text: str) -> Any:
    """The object or array that the text spells, or None."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def _form_of(text: str) -> str:
    if re.match(r"https?://", text):
        return "https://example.com/{}"
    return "{}@example.com" if re.fullmatch(r"[^@\s]+@[^@\s]+", text) else "{}"


def _neutral(value: Any) -> Any:
    """A number or a boolean can be private too, and is too short for a canary."""
    return {bool: True, int: 1, float: 0.5}.get(type(value))
