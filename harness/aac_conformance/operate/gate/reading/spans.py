"""Reduces one span or log record to a node, and to the contract's events that it holds."""

from sys import intern

from aac_conformance.operate.findings import Finding
from aac_conformance.operate.gate.config import GateConfig
from aac_conformance.operate.gate.model import ContractEvent, Node
from aac_conformance.operate.gate.reading.contract import Contract, Dialect, plausible_time, word
from aac_conformance.operate.gate.vocabulary import COMPLETED, MODEL, OTHER_STAGE, PROPOSED, RECEIVED
from aac_conformance.traces import Attributes, LogRecord, MetricPoint, Span
from aac_conformance.traces.conventions import Operation, Recogniser
from aac_conformance.traces.conventions.fields import Fields, amount
from aac_conformance.traces.conventions.recogniser import tokens_among

# Fields that a span's events inherit from the span, since the span describes a single tool call.
_SHARED_WITH_EVENTS = (
    "tool_call_id",
    "replay",
    "replay_of",
    "owner",
    "tool_version",
    "target_scope",
    "external_reference",
)
# A constant or a resource attribute may give these to a span that is no event.
_DEFAULTS_FOR_SPANS = ("task_id", "workflow_version", "policy_version", "risk_class", "input_class")
_COSTS = ("cost", "total_cost")
_ABOUT_THE_SPAN = frozenset((*_COSTS, "resumed", "deployment", "workflow_version", "policy_version"))
_DURATIONS = ("latency", "latency_ms", "wait_ms")
_LONGEST_EVENT_NAME = 100


class SpanReader:
    def __init__(self, config: GateConfig) -> None:
        self._dialect = Dialect(config)
        self._contract = Contract(self._dialect)
        self.recogniser = Recogniser(config.convention)
        self._resource: Attributes | None = None
        self._enter_resource({})

    def read_span(self, span: Span) -> tuple[Node, list[ContractEvent]]:
        start, end = plausible_time(span.start_ns), plausible_time(span.end_ns)
        trace_id, name = intern(span.trace_id), intern(span.name)
        node = Node(trace_id, span.span_id, span.parent_span_id, name, start, end, span.file, span.line)
        own = self._describe(node, span)
        kinds = self._dialect.kinds_of(span.name, span.attributes, span.events, span.scope.name)
        operation = self.recogniser.operation_of(span)
        if operation and kinds and operation.is_guess and operation.kind == "workflow":
            operation = None  # A contract event with token counts can look like a workflow step, but is not one.
        if operation:
            node.operation, operation.start_ns, operation.end_ns = operation, start, end
        if not kinds:
            stated = word(own["stage"]) if "stage" in own else ""
            node.stage = self._dialect.stage_of(stated or span.name) or (stated and OTHER_STAGE)
        events = self._events_of(span, kinds, node) if kinds or span.events else []
        if "cost" in own or "total_cost" in own:
            node.total_cost = amount(own.get("total_cost"))
            # A cost on both an operation's span and its events is one cost. On a task's span it is the task's.
            receives_a_task = any(event.kind == RECEIVED and not event.is_span for event in events)
            if receives_a_task or all(event.cost is None for event in events):
                node.cost = amount(own.get("cost"))
            if operation and operation.kind != "tool":
                operation.cost = node.cost
        return node, events

    def read_log(self, log: LogRecord) -> tuple[Node, list[ContractEvent]]:
        time = plausible_time(log.time_ns)
        node = Node(intern(log.trace_id), log.span_id, "", "", time, time, log.file, log.line, is_log=True)
        attributes = log.body | log.attributes if type(log.body) is dict else log.attributes
        # A logging library puts the event's name where the message goes.
        name = log.event_name or (log.body if type(log.body) is str and len(log.body) < _LONGEST_EVENT_NAME else "")
        if isinstance(log, MetricPoint):
            return node, []
        kinds = self._dialect.kinds_of(name, attributes)
        fields = self._dialect.fields(attributes)
        if not kinds:
            if tokens := tokens_among(fields):
                node.operation = Operation("model", "success", time, time, tokens=tokens)
            return node, []
        self._describe(node, log)
        self._note(node, fields)
        return node, self._read_events(kinds, fields, node, time)

    def _describe(self, node: Node, record: Span | LogRecord) -> Fields:
        if record.resource is not self._resource:
            self._enter_resource(record.resource)
        own = self._span_defaults
        if record.attributes:
            own = own | self._dialect.span_fields(record.attributes)
        node.deployment = self._deployment
        if own:
            node.task_id, node.capsule_id = word(own.get("task_id")), word(own.get("capsule_id"))
            node.risk_class, node.input_class = word(own.get("risk_class")), word(own.get("input_class"))
            node.prompt_version = word(own.get("prompt_version"))
            self._note(node, own)
        return own

    def _enter_resource(self, resource: Attributes) -> None:
        fields = self._dialect.span_fields(resource)
        self._resource = resource
        self._deployment = word(resource.get("service.name")), word(fields.get("deployment"))
        self._defaults = self._dialect.defaults(resource)
        versions = {name: fields[name] for name in ("workflow_version", "policy_version") if name in fields}
        self._span_defaults = versions | _only(self._defaults, _DEFAULTS_FOR_SPANS)

    def _note(self, node: Node, fields: Fields) -> None:
        """What a span's own fields, or one of its events', say about the span."""
        if _ABOUT_THE_SPAN.isdisjoint(fields):
            return
        for name in _COSTS:
            if name in fields and amount(fields[name]) is None and word(fields[name]):
                finding = Finding("metrics", f"a {name} is not a number of zero or more, and is left out")
                node.findings += (finding,)
        if "resumed" in fields and self._contract.flag(fields["resumed"]):
            node.resumed = True
        if "deployment" in fields:
            node.deployment_id = word(fields["deployment"])
        if "workflow_version" in fields:
            node.workflow_version = word(fields["workflow_version"]) or node.workflow_version
        if "policy_version" in fields:
            node.policy_version = word(fields["policy_version"]) or node.policy_version

    def _events_of(self, span: Span, own_kinds: list[str], node: Node) -> list[ContractEvent]:
        node.event_names = tuple([intern(event.name) for event in span.events])
        held = [
            (kinds, event) for event in span.events if (kinds := self._dialect.kinds_of(event.name, event.attributes))
        ]
        if not held and not own_kinds:
            return []
        own = self._dialect.fields(span.attributes) if span.attributes else {}
        held_kinds = {kind for kinds, _ in held for kind in kinds}
        shared = _only(own, _SHARED_WITH_EVENTS) if own and RECEIVED not in held_kinds else {}
        # If a span is itself an event and also holds a span event of that kind, only the span event is read.
        unheld = [kind for kind in own_kinds if kind not in held_kinds]
        events = self._span_as_events(span, unheld, own, node) if unheld else []
        for kinds, event in held:
            inherited = own if own_kinds and not set(kinds).isdisjoint(own_kinds) else shared
            fields = self._dialect.fields(event.attributes)
            self._note(node, fields)
            events += self._read_events(kinds, inherited | fields, node, plausible_time(event.time_ns) or node.start_ns)
        return events

    def _span_as_events(self, span: Span, kinds: list[str], own: Fields, node: Node) -> list[ContractEvent]:
        events = []
        for kind in kinds:
            time = node.start_ns if kind in (RECEIVED, PROPOSED) else max(node.start_ns, node.end_ns)
            implied: Fields = {}
            if kind != self._dialect.named_kind(span.name):
                # A framework's span gives its status and duration in OpenTelemetry's own way.
                implied = dict.fromkeys(_DURATIONS, (time - node.start_ns) / 1e6)
                if kind in (MODEL, COMPLETED):
                    implied["status"] = _status_of(span, node.operation)
            events.append(self._contract.read(kind, self._defaults | implied | own, node, time, is_span=True))
        return _costed_once(events)

    def _read_events(self, kinds: list[str], fields: Fields, node: Node, time_ns: int) -> list[ContractEvent]:
        read = self._contract.read
        if len(kinds) == 1:
            return [read(kinds[0], self._defaults | fields, node, time_ns, is_span=False)]
        return _costed_once([read(kind, self._defaults | fields, node, time_ns, is_span=False) for kind in kinds])


def _only(fields: Fields, names: tuple[str, ...]) -> Fields:
    return {name: fields[name] for name in names if name in fields}


def _status_of(span: Span, operation: Operation | None) -> str:
    if operation:
        return operation.outcome if operation.ran else "not_run"
    return "error" if span.failed else "success"


def _costed_once(events: list[ContractEvent]) -> list[ContractEvent]:
    """Where one record stands for several events, its cost and its corrections go to the last."""
    for event in events[:-1]:
        event.cost, event.corrections = None, 0
    return events
