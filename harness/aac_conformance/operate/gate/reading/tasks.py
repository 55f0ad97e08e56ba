"""Builds the span tree of some whole traces, and gives each span and event to its task."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import ContractEvent, ExportSummary, Node, Task
from aac_conformance.operate.gate.vocabulary import APPROVAL, COMPLETED, DECIDED, EVENTS, RECEIVED, VALIDATED
from aac_conformance.traces.conventions import CALL_KINDS, RUN_KINDS, count_once
from aac_conformance.traces.conventions.counting import parents_first

_RANK = {kind: rank for rank, kind in enumerate(EVENTS)}
_TIME = attrgetter("time_ns")
_LEVELS_INSIDE_A_DECISION = 4
_SNAPSHOT = re.compile(r"[-@]\d{3}[-\d]*$")  # As in gpt-4o-2024-08-06, or gemini-2.0-flash-001.

SpanKey = tuple[str, str]

Tree = dict[Node, Node | None]


class Gathered(NamedTuple):
    spans: list[Node]
    tasks: list[Task]
    outside: Task  # The spans and events that belong to no task.


def gather(nodes: Iterable[Node], summary: ExportSummary, findings: GateFindings) -> Gathered:
    """It also counts the findings that the nodes and their events carry."""
    spans, logs = _merge_copies(nodes)
    parents = {node: spans.get((node.trace_id, node.parent_id)) for node in spans.values()}
    tree = parents_first(parents)
    in_cycles = {node for node, parent in tree.items() if parent is not parents[node]}
    if summary.runs_are_tasks:
        tree = _with_orphans_adopted(tree)
    _count_operations(tree, summary)
    builder = _TaskBuilder(tree, summary)
    for node, parent in tree.items():
        builder.place(node, parent)
        if node.findings and not node.is_log:
            findings.count_carried(node)
        for event in node.events:
            builder.place_event(event)
            if event.findings:
                findings.count_carried(event)
        if node in in_cycles:
            findings.fail("hierarchy", "a span is its own ancestor; parent span ids must form a tree", node)
    _count_log_findings(logs, spans, findings)
    tasks = [*builder.tasks.values()]
    for task in tasks:
        if task.events:
            _order_events(task)
    return Gathered([node for node in tree if not node.is_log], tasks, builder.outside)


def _count_operations(tree: dict[Node, Node | None], summary: ExportSummary) -> None:
    if summary.event_kinds:
        for node in tree:
            if node.operation and node.operation.is_doubtful and summary.has_events_of(node.operation.kind):
                node.operation = None
    operations = {node: node.operation for node in tree if node.operation}
    if not operations:
        return
    count_once(operations, tree)
    for node, operation in operations.items():
        # `count_once` has removed the costs that nested spans repeat. A cost on a span with a task id or a contract
        # event is the team's own figure, and is kept as stated.
        if operation.kind != "tool" and not node.events and not node.task_id:
            node.cost = operation.cost
        if operation.kind == "model" and operation.outcome == "error":
            operation.name = _model_that_would_have_answered(operation.name, summary.models_that_answered)


def _model_that_would_have_answered(asked_for: str, answered: set[str]) -> str:
    """A reply names a model's snapshot, and a failed call has no reply. Under its own name, it would look like a second
    model that always fails.
    """
    if asked_for in answered:
        return asked_for
    snapshots = [name for name in answered if _SNAPSHOT.sub("", name) == asked_for]
    return snapshots[0] if len(snapshots) == 1 else asked_for


def _count_log_findings(logs: list[Node], spans: dict[SpanKey, Node], findings: GateFindings) -> None:
    for log in logs:
        if log.findings:
            log.task = spans.get((log.trace_id, log.span_id), log).task
            findings.count_carried(log)


class _TaskBuilder:
    def __init__(self, tree: Iterable[Node], summary: ExportSummary) -> None:
        self.tasks: dict[str | Node | tuple[str], Task] = {}  # By id, by agent run, or by trace.
        self.outside = Task("")
        self._runs_are_tasks = summary.runs_are_tasks
        self._in_runs: set[Node | None] = set()
        # Where no instrumentation marks a run, each trace that calls a model or a tool is one.
        self._traces_as_runs: set[str] = set()
        if summary.runs_are_tasks and not summary.has_runs:
            operations = filter(None, [node.operation for node in tree])
            self._traces_as_runs = {call.trace_id for call in operations if call.kind in CALL_KINDS and call.counted}

    def place(self, node: Node, parent: Node | None) -> None:
        """Its parent must have been placed."""
        node.parent = parent
        node.task = self._task_of(node, parent)
        (node.task or self.outside).nodes.append(node)
        if parent and parent.task is node.task:
            node.task_span, node.deployment_id = parent.task_span, node.deployment_id or parent.deployment_id
            node.in_stage = parent.in_stage or bool(node.stage)
        else:
            node.task_span, node.in_stage = node, bool(node.stage)

    def place_event(self, event: ContractEvent) -> None:
        task = self._task(event.task_id, event.task_id) if event.task_id else event.node.task or self.outside
        event.task_id = task.id
        task.events.append(event)
        if event.kind == COMPLETED:
            _backdate_enclosing_decisions(event)

    def _task_of(self, node: Node, parent: Node | None) -> Task | None:
        inherited = parent.task if parent else None
        # Frameworks have ids of their own for the steps inside a run, and may well call them task_id.
        if parent in self._in_runs:
            self._in_runs.add(node)
            return inherited
        operation = node.operation
        if inherited and operation and operation.run and not node.events:
            return inherited
        is_run = self._runs_are_tasks and operation and operation.counted and operation.kind in RUN_KINDS
        if is_run:
            self._in_runs.add(node)
        if task_id := node.task_id or (node.events and _id_from_events(node)):
            return self._task(task_id, task_id)
        if inherited:
            return inherited
        if is_run:
            return self._task(node, "")
        return self._task((node.trace_id,), "") if node.trace_id in self._traces_as_runs else None

    def _task(self, key: str | Node | tuple[str], task_id: str) -> Task:
        if key not in self.tasks:
            self.tasks[key] = Task(task_id)
        return self.tasks[key]


def _order_events(task: Task) -> None:
    task.events = _in_order(task.events)
    task.received = next((event for event in task.events if event.kind == RECEIVED), None)
    task.validated = next((event for event in reversed(task.events) if event.kind == VALIDATED), None)


def _in_order(events: list[ContractEvent]) -> list[ContractEvent]:
    """Sorts events by time.

    Ties within one span keep their recorded order, and other ties take the contract's order.
    """
    events.sort(key=_TIME)
    if len(set(map(_TIME, events))) == len(events):
        return events
    ordered: list[ContractEvent] = []
    for _, group in groupby(events, _TIME):
        tied = list(group)
        if any(event.node is not tied[0].node or event.is_span for event in tied):
            tied.sort(key=lambda event: (_RANK[event.kind], event.node.start_ns, event.node.span_id))
        ordered += tied
    return ordered


def _id_from_events(node: Node) -> str:
    """A span that received one task is that task's span."""
    received = {event.task_id for event in node.events if event.kind == RECEIVED}
    return received.pop() if len(received) == 1 else ""


def _backdate_enclosing_decisions(completion: ContractEvent) -> None:
    """Dates a decision or approval span by its start, not its end, if this tool call ran inside it.

    Otherwise the call would seem to have run before it was allowed.
    """
    for node in islice(completion.node.lineage(), _LEVELS_INSIDE_A_DECISION):
        for event in node.events[: len(EVENTS)]:  # Those that the span itself stands for come first.
            if event.is_span and event.kind in (DECIDED, APPROVAL):
                event.time_ns = min(event.time_ns, node.start_ns)


def _merge_copies(nodes: Iterable[Node]) -> tuple[dict[SpanKey, Node], list[Node]]:
    """Makes one node of a span's copies and its log records. A span may be exported before it ends, and again after.

    Returns the spans, and the log records. A log record whose span is not in the export stands in for that span.
    """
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
    """Adds the events that the span does not have yet."""
    unmatched = Counter(event.content() for event in span.events)
    new = []
    for event in events:
        unmatched[event.content()] -= 1
        if unmatched[event.content()] < 0:
            event.node = span
            new.append(event)
    span.events += tuple(new)


def _with_orphans_adopted(tree: Tree) -> Tree:
    """A span whose parent is missing goes under its trace's longest run, if it began and ended within that run."""
    orphans = [node for node, parent in tree.items() if parent is None and node.parent_id]
    if not orphans:
        return tree
    roots: dict[Node, Node] = {}
    longest_runs: dict[str, Node] = {}
    for node, parent in tree.items():
        roots[node] = roots[parent] if parent else node
        if node.operation and node.operation.kind in RUN_KINDS:
            longest_runs[node.trace_id] = max(longest_runs.get(node.trace_id, node), node, key=_duration)
    for orphan in orphans:
        run = longest_runs.get(orphan.trace_id)
        # Spans that lack the same parent are siblings.
        is_apart = run and roots[run].parent_id != orphan.parent_id
        if run and is_apart and run.start_ns <= orphan.start_ns and orphan.end_ns <= run.end_ns:
            tree[orphan] = run
    return parents_first(tree)


def _duration(node: Node) -> int:
    return node.end_ns - node.start_ns
