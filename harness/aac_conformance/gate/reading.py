"""The one pass over the spans: each becomes a node, with the contract's events that it holds."""

from collections import Counter
from sys import intern
from typing import Any

from aac_conformance.gate.checks import Findings
from aac_conformance.gate.contract import Contract, Fields, amount, word
from aac_conformance.gate.dialect import OTHER_STAGE, Dialect
from aac_conformance.gate.model import Node, Record
from aac_conformance.gate.names import NameCensus
from aac_conformance.gate.privacy import Inspector
from aac_conformance.gate.settings import Settings
from aac_conformance.gate.vocabulary import COMPLETED, MODEL, PROPOSED, RECEIVED
from aac_conformance.traces import Span

VERSIONS = ("workflow_version", "policy_version")

_LATEST_NS = 2**64
# What a span says of the one tool call that it is about holds for its events too.
_SHARED_WITH_EVENTS = frozenset(("tool_call_id", "replay", "replay_of", "owner"))
_COSTS = ("cost", "total_cost")
_ABOUT_THE_SPAN = frozenset((*_COSTS, "resumed", "deployment", *VERSIONS))


class Reader:
    def __init__(self, settings: Settings, findings: Findings) -> None:
        self.nodes: dict[str, Node] = {}
        self.names = NameCensus(settings.max_names, findings)
        self.inspector = Inspector(settings.harmless_attributes, findings)
        self._dialect, self._findings = Dialect(settings), findings
        self._contract = Contract(self._dialect, findings)
        self._resource: dict[str, Any] | None = None
        self._versions: tuple[str, ...] = ()
        self._deployment = ("", "")
        self._copies: dict[Node, Counter[tuple[object, ...]]] = {}

    def add(self, span: Span) -> None:
        parent_key = span.parent_span_id and span.trace_id + span.parent_span_id
        start, end = _time(span.start_ns), _time(span.end_ns)
        node = Node(span.trace_id + span.span_id, parent_key, intern(span.name), start, end, span.file, span.line)
        first = self.nodes.setdefault(node.key, node)
        self.inspector.inspect(span, first, again=first is not node)
        events = self._describe(node, span)
        if first is node:
            self.names.count(span, node)
        else:
            events = self._merge(first, node, events)
        for record, clean in events:
            self._contract.check(record, clean)
            first.records.append(record)

    def _describe(self, node: Node, span: Span) -> list[tuple[Record, Fields]]:
        if span.resource is not self._resource:
            self._enter_resource(span.resource)
        node.deployment, node.versions = self._deployment, self._versions
        own = self._dialect.fields(span.attributes) if span.attributes else {}
        own_kind, stated = self._dialect.kind_of(span.name), ""
        if own:
            node.task_id, node.capsule_id = word(own.get("task_id")), word(own.get("capsule_id"))
            stated = word(own.get("stage"))
            self._note(node, own)
        if not own_kind:
            node.stage = self._dialect.stage_of(stated or span.name) or (stated and OTHER_STAGE)
        events = []
        for kind, fields, time, is_span in self._events(span, own, own_kind, node) if own_kind or span.events else ():
            if not is_span:
                self._note(node, fields)
            events.append(self._contract.read(kind, fields, node, time, is_span))
        if "cost" in own or "total_cost" in own:
            node.total_cost = amount(own.get("total_cost"))
            # A cost on both an operation's span and its events is one cost. On a task's span it is the task's.
            kinds = {record.kind for record, _ in events if not record.is_span}
            if RECEIVED in kinds or all(record.cost is None for record, _ in events):
                node.cost = amount(own.get("cost"))
        return events

    def _enter_resource(self, resource: dict[str, Any]) -> None:
        fields = self._dialect.fields(resource)
        self._resource = resource
        self._deployment = word(resource.get("service.name")), word(fields.get("deployment"))
        self._versions = tuple(name for name in VERSIONS if word(fields.get(name)))

    def _events(self, span: Span, own: Fields, own_kind: str, node: Node) -> list[tuple[str, Fields, int, bool]]:
        """Each event's kind, fields and time, and whether it is the span itself."""
        events = []
        for name, time, attributes in span.events:
            if kind := self._dialect.kind_of(name):
                events.append((kind, self._dialect.fields(attributes), _time(time) or node.start_ns, False))
        if not _SHARED_WITH_EVENTS.isdisjoint(own) and all(kind != RECEIVED for kind, *_ in events):
            shared = {name: own[name] for name in _SHARED_WITH_EVENTS.intersection(own)}
            events = [(kind, shared | fields, time, False) for kind, fields, time, _ in events]
        if not own_kind:
            return events
        if any(kind == own_kind for kind, *_ in events):
            # The span only wraps the event of the same name.
            return [(kind, own | its if kind == own_kind else its, time, False) for kind, its, time, _ in events]
        time = node.start_ns if own_kind in (RECEIVED, PROPOSED) else max(node.start_ns, node.end_ns)
        return [(own_kind, self._as_event(span, own, own_kind, time - node.start_ns), time, True), *events]

    def _as_event(self, span: Span, own: Fields, kind: str, nanoseconds: int) -> Fields:
        """A framework's span, mapped onto an event, gives its status and duration in OpenTelemetry's own way."""
        if not self._dialect.is_own_event(span.name):
            return own
        status = {"status": "error" if span.failed else "success"} if kind in (MODEL, COMPLETED) else {}
        return dict.fromkeys(("latency", "latency_ms", "wait_ms"), nanoseconds / 1e6) | status | own

    def _note(self, node: Node, fields: Fields) -> None:
        if _ABOUT_THE_SPAN.isdisjoint(fields):
            return
        for name in _COSTS:
            if name in fields and amount(fields[name]) is None and word(fields[name]):
                self._findings.add("metrics", f"a {name} is not a number of zero or more, and is left out", node)
        if self._contract.flag(fields.get("resumed")):
            node.resumed = True
        if "deployment" in fields:
            node.deployment_id = word(fields["deployment"])
        for name in VERSIONS:
            if name in fields and name not in node.versions and word(fields[name]):
                node.versions += (name,)

    def _merge(self, first: Node, copy: Node, events: list[tuple[Record, Fields]]) -> list[tuple[Record, Fields]]:
        """The events that only this copy of a span has: a span may be exported before it ends, and again after."""
        first.task_id, first.capsule_id = first.task_id or copy.task_id, first.capsule_id or copy.capsule_id
        first.end_ns, first.versions = max(first.end_ns, copy.end_ns), max(first.versions, copy.versions, key=len)
        if copy.cost is not None:
            first.cost = max(first.cost or 0, copy.cost)
        if copy.total_cost is not None:
            first.total_cost = max(first.total_cost or 0, copy.total_cost)
        if len(events) == len(first.records) and all(
            record.content() == earlier.content() for (record, _), earlier in zip(events, first.records, strict=True)
        ):
            return []
        if first not in self._copies:
            self._copies[first] = Counter(record.content() for record in first.records)
        known, here, new = self._copies[first], Counter[tuple[object, ...]](), []
        for record, clean in events:
            content = record.content()
            here[content] += 1
            if here[content] > known[content]:
                known[content] += 1
                record.node = first
                new.append((record, clean))
        return new


def _time(nanoseconds: int) -> int:
    return nanoseconds if 0 <= nanoseconds < _LATEST_NS else 0
