"""Exports with all eight events: as many ordinary tasks, as one task, and as one chain of parents."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from benchmarks.grown_export import SPANS_A_LINE

SPANS_A_ROUND = 12
SHAPES = ("many tasks", "one task", "one chain")
RESOURCE = {"service.name": "support-agent", "service.version": "2.1.0", "telemetry.sdk.language": "python"}


def write_export(path: Path, shape: str, spans: int) -> int:
    """OTLP JSON Lines, in whole rounds of work. Returns how many rounds."""
    rounds = -(-spans // SPANS_A_ROUND)
    stream = (span for number in range(rounds) for span in _round(number, shape))
    with path.open("wb") as file:
        while batch := list(islice(stream, SPANS_A_LINE)):
            entry = {"resource": {"attributes": _pairs(RESOURCE)}, "scopeSpans": [{"spans": batch}]}
            file.write(orjson.dumps({"resourceSpans": [entry]}, option=orjson.OPT_APPEND_NEWLINE))
    return rounds


def _round(number: int, shape: str) -> Iterator[dict[str, Any]]:
    """One pass through all eight events. One round in a hundred executes a call that was blocked."""
    alone, first = shape == "many tasks", number * SPANS_A_ROUND + 1
    received = {"workflow_version": f"w{number % 3}", "channel": "web", "risk_class": "low"}
    retrieved = {"source_ids": f"doc-{number}", "index_version": "i4", "result_count": 3, "latency_ms": number % 90}
    model = {"provider": "acme", "model": "m1", "prompt_version": f"p{number % 2}", "usage": 900, "status": "ok"}
    proposed = {"tool_name": "refund", "target_class": "payment", "action_class": "write"}
    decided = {"policy_version": "v1", "decision": "allow" if number % 100 else "block", "reason_code": "limit"}
    approval = {"approval_id": f"approval-{number}", "role": "lead", "decision": "approved", "wait_ms": number % 9000}
    completed = {"tool_name": "refund", "idempotency_key": f"refund-{number}", "status": "ok", "latency_ms": 80}
    validated = {"acceptance_version": "a1", "result": "accepted", "reviewer": "auto"}
    chat = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m1", "gen_ai.response.id": f"reply-{number}"}
    # Each span's name, its parent's place in this list, its attributes and its events.
    layout: list[tuple[str, int, dict[str, Any], dict[str, dict[str, Any]]]] = [
        ("task", -1, {"task_id": f"task-{number * alone}"}, {"task.received": received}),
        ("retrieval", 0, {}, {}),
        ("search", 1, {"url.full": f"https://search.example.org/v1/{number}"}, {"evidence.retrieved": retrieved}),
        ("planning", 0, {}, {}),
        ("chat m1", 3, chat, {"model.completed": {**model, "latency": number % 700, "cost": 0.01}}),
        ("propose", 3, {}, {"tool.proposed": {**proposed, "argument_hash": f"{number * 7919:064x}"}}),
        ("authorize", 3, {}, {"policy.decided": {**decided, "approval_required": True}}),
        ("escalation", 0, {}, {}),
        ("await approval", 7, {}, {"approval.resolved": approval}),
        ("execution", 0, {}, {}),
        ("execute_tool refund", 9, {"gen_ai.tool.name": "refund"}, {"tool.completed": completed}),
        ("validation", 0, {}, {"task.validated": validated}),
    ]
    for place, (name, above, attributes, events) in enumerate(layout):
        own = first + place
        parent = own - 1 if shape == "one chain" else first + above if above >= 0 else int(number > 0 and not alone)
        time = str(1_772_000_000 * 10**9 + own * 10**6)
        yield {
            "traceId": f"{number * alone + 1:032x}",
            "spanId": f"{own:016x}",
            "parentSpanId": f"{parent:016x}",
            "name": name,
            "startTimeUnixNano": time,
            "endTimeUnixNano": time,
            "attributes": _pairs(attributes),
            "events": [
                {"name": kind, "timeUnixNano": time, "attributes": _pairs(held)} for kind, held in events.items()
            ],
        }


def _pairs(attributes: dict[str, Any]) -> list[dict[str, Any]]:
    kinds = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}
    return [{"key": key, "value": {kinds[type(value)]: value}} for key, value in attributes.items()]
