"""Makes one node of a span's copies and its log records. A span may be exported before it ends, and again after."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from aac_conformance.operate.gate.model import ContractEvent, Node

SpanKey = tuple[str, str]


def merge_copies(nodes: Iterable[Node]) -> tuple[dict[SpanKey, Node], list[Node]]:
    """The spans, and the log records. A log record whose span is not in the export stands in for that span."""
    spans: dict[SpanKey, Node] = {}
    logs: dict[tuple[object, ...], Node] = {}
    for node in nodes:
        if node.is_log:
            logs.setdefault(_identity_of(node), node)
        elif (first := spans.setdefault((node.trace_id, node.span_id), node)) is not node:
            _merge_span(first, node)
    logged: defaultdict[Node, list[ContractEvent]] = defaultdict(list)
    for number, log in enumerate(logs.values()):
        span = spans.get((log.trace_id, log.span_id)) if log.span_id else None
        if span is None:
            log.operation = None
            spans[log.trace_id, log.span_id or str(number)] = log
            span = log
        else:
            _merge_log(span, log)
        logged[span] += log.events
        log.events = ()
    for span, events in logged.items():
        _add_events(span, events)
    return spans, list(logs.values())


def _identity_of(log: Node) -> tuple[object, ...]:
    """What the copies of one log record share. With no time, nothing shows that two are copies."""
    return log.trace_id, log.span_id, log.start_ns or log, log.findings, *[event.content() for event in log.events]


def _merge_span(first: Node, copy: Node) -> None:
    if first.operation is None or (copy.operation and copy.end_ns > first.end_ns):
        first.operation = copy.operation
    first.task_id, first.capsule_id = first.task_id or copy.task_id, first.capsule_id or copy.capsule_id
    first.end_ns = max(first.end_ns, copy.end_ns)
    first.findings += tuple(finding for finding in copy.findings if finding not in first.findings)
    if copy.cost is not None:
        first.cost = max(first.cost or 0, copy.cost)
    if copy.total_cost is not None:
        first.total_cost = max(first.total_cost or 0, copy.total_cost)
    _merge_versions(first, copy)
    _add_events(first, copy.events)


def _merge_log(span: Node, log: Node) -> None:
    # Logs mostly repeat a model call's tokens, but some instrumentations give them nowhere else.
    if log.operation and span.operation and span.operation.kind == "model":
        span.operation.tokens = span.operation.tokens or log.operation.tokens
    _merge_versions(span, log)


def _merge_versions(span: Node, other: Node) -> None:
    span.workflow_version = span.workflow_version or other.workflow_version
    span.policy_version = span.policy_version or other.policy_version
    span.deployment_id = span.deployment_id or other.deployment_id
    span.resumed |= other.resumed


def _add_events(span: Node, events: Sequence[ContractEvent]) -> None:
    """Those that the span does not have yet."""
    unmatched = Counter(event.content() for event in span.events)
    new = []
    for event in events:
        unmatched[event.content()] -= 1
        if unmatched[event.content()] < 0:
            event.node = span
            new.append(event)
    span.events += tuple(new)
