"""Builds small exports by hand, straight from the table of events."""

import itertools
import json

import tomli

from aac_conformance.ledger.rules import Rules
from aac_conformance.operate.gate.config import GateConfig, config_from
from aac_conformance.operate.gate.reading.export import Export, read_chunk
from aac_conformance.operate.gate.run import gate
from aac_conformance.operate.join import read_join
from aac_conformance.traces import Event, LogRecord, Span

MS = 10**6
DEFAULTS = GateConfig()  # One for all tests, since the readers are built anew for each configuration.
FIELDS = {
    "task.received": {"workflow_version": "w1", "channel": "web", "risk_class": "low"},
    "evidence.retrieved": {"source_ids": ["d1"], "index_version": "i1", "result_count": 1, "latency_ms": 5},
    "model.completed": {
        "provider": "acme",
        "model": "m1",
        "prompt_version": "p1",
        "usage": 100,
        "latency": 20,
        "status": "ok",
    },
    "tool.proposed": {"tool_name": "send", "target_class": "email", "action_class": "write", "argument_hash": "h1"},
    "policy.decided": {"policy_version": "v1", "decision": "allow", "reason_code": "ok", "approval_required": False},
    "approval.resolved": {"approval_id": "a1", "role": "lead", "decision": "approved", "wait_ms": 50},
    "tool.completed": {"tool_name": "send", "idempotency_key": "k1", "status": "ok", "latency_ms": 10},
    "task.validated": {"acceptance_version": "c1", "result": "accepted", "reviewer": "auto"},
}
_ids = itertools.count(1)


def _maker(name, **fixed):
    """A field that is given as None is left out."""
    return lambda **own: (name, {key: held for key, held in (FIELDS[name] | fixed | own).items() if held is not None})


received, retrieved, model, proposed, allowed, approved, completed, validated = map(_maker, FIELDS)
blocked = _maker("policy.decided", decision="block")
needs_approval = _maker("policy.decided", approval_required=True)
rejected = _maker("task.validated", result="rejected")


# Short names, for writing a call as a list of its events.
P, C = proposed(), completed()
P2, C2 = proposed(argument_hash="h2"), completed(idempotency_key="k2")
OTHER, OTHER_DONE = proposed(tool_name="pay"), completed(tool_name="pay", idempotency_key="k3")
READ = proposed(action_class="read")
ERROR, REPLAY = completed(status="error"), completed(replay=True)
ALLOW, BLOCK, ASK, YES, NO = allowed(), blocked(), needs_approval(), approved(), approved(decision="rejected")


def span(name, parent=None, events=(), *, at=1, until=None, attributes=None, resource=None, **more):
    """`events` are (time in ms, (name, fields)) pairs."""
    number = next(_ids)
    return Span(
        trace_id=parent.trace_id if parent else f"{number:032x}",
        span_id=f"{number:016x}",
        parent_span_id=parent.span_id if parent else "",
        name=name,
        start_ns=at * MS,
        end_ns=(until or at) * MS,
        attributes=attributes or {},
        resource=resource or {},
        events=[Event(kind, time * MS, fields) for time, (kind, fields) in events],
        file="traces.jsonl",
        line=number,
        **more,
    )


def task(*events, id="t1", form="events", start=1, step=1, **span_options):
    """One task that is received and then has `events`, `step` ms apart, as span events or as spans."""
    events = events if events and events[0][0] == "task.received" else (received(), *events)
    timed = [(start + index * step, event) for index, event in enumerate(events)]
    attributes = {"task_id": id, **span_options.pop("attributes", {})}
    root = span("task", None, timed if form == "events" else (), at=start, attributes=attributes, **span_options)
    if form == "events":
        return [root]
    return [root, *(span(name, root, at=time, attributes=fields) for time, (name, fields) in timed)]


def log(event, within=None, *, at=1, body=None):
    name, fields = event
    trace_id, span_id = (within.trace_id, within.span_id) if within else ("", "")
    return LogRecord(trace_id, span_id, at * MS, name, body, fields, {}, file="logs.jsonl", line=next(_ids))


def configured(text):
    return config_from(tomli.loads(text))


def result_of(records, config=None, *, ledgers=(), baseline=None, chunk_size=3):
    """The chunks are tiny, so that most traces and tasks straddle several."""
    config, records = config or DEFAULTS, list(records)
    chunks = (read_chunk(config, records[start : start + chunk_size]) for start in range(0, len(records), chunk_size))
    return gate(Export(chunks), config, read_join(ledgers, Rules()) if ledgers else None, baseline)


def report_of(records, config=None, **options):
    return result_of(records, config, **options).report


def failed(report):
    return {check for check, outcome in report["checks"].items() if outcome == "fail"}


def messages(report, check, level="fail"):
    return [found["message"] for found in report["findings"] if (found["check"], found["level"]) == (check, level)]


def write(path, spans):
    """As OTLP JSON Lines."""
    path.write_text("".join(json.dumps(_otlp(one)) + "\n" for one in spans), encoding="utf-8")
    return path


def _otlp(one):
    written = {
        "traceId": one.trace_id,
        "spanId": one.span_id,
        "parentSpanId": one.parent_span_id,
        "name": one.name,
        "startTimeUnixNano": str(one.start_ns),
        "endTimeUnixNano": str(one.end_ns),
        "attributes": _pairs(one.attributes),
        "events": [
            {"name": event.name, "timeUnixNano": str(event.time_ns), "attributes": _pairs(event.attributes)}
            for event in one.events
        ],
        "status": {"message": one.status_message},
    }
    return {"resourceSpans": [{"resource": {"attributes": _pairs(one.resource)}, "scopeSpans": [{"spans": [written]}]}]}


def _pairs(attributes):
    return [{"key": key, "value": _value(value)} for key, value in attributes.items()]


def _value(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [_value(item) for item in value]}}
    return {{str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}[type(value)]: value}
