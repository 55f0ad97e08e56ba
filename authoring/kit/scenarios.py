"""Whole traces, as an OpenTelemetry SDK would hand them over in batches."""

import json
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from authoring.kit.spans import Span
from authoring.kit.values import hex_value, mark

_FIRST_START = datetime.fromisoformat("2026-10-12T14:03:07")
# Far enough apart that no span's time can be taken for its neighbour's.
_SECONDS_APART = 7


class Scenario:
    def __init__(self, label: str, policy: str) -> None:
        self.label, self.policy = label, policy
        self.parties = {"operator": "example-org", "developer": "refund-agent@1.4.2"}
        self.batches: list[tuple[tuple[Span, ...], dict[str, str] | None]] = []
        self.before: dict[str, Any] | None = None
        self._spans_made = 0

    def trace(self, name: str, service: str = "refund-agent", version: str = "1.4.2") -> "Trace":
        return Trace(self, f"{self.label} {name}", {"service.name": service, "service.version": version})

    def send(self, *spans: Span, backfill: dict[str, str] | None = None) -> None:
        self.batches.append((spans, backfill))

    def next_span(self) -> Span:
        """Each starts after the one before it has ended."""
        self._spans_made += 1
        span = Span(f"{self.label} {self._spans_made}", self.policy)
        return at_step(span, self._spans_made)

    def input(self) -> dict[str, Any]:
        batches = [
            {"spans": [span.fields for span in spans], **({"backfill": backfill} if backfill else {})}
            for spans, backfill in self.batches
        ]
        return {"batches": batches, "policy": self.policy, **self.parties}

    def places(self) -> list[tuple[str, Span]]:
        """Each span, with the pointer to it in the input."""
        return [
            (f"/batches/{number}/spans/{index}", span)
            for number, (spans, _) in enumerate(self.batches)
            for index, span in enumerate(spans)
        ]


class Trace:
    """A span made with no parent has one that is not in the scenario, as when a request came from another service."""

    def __init__(self, scenario: Scenario, label: str, resource: dict[str, Any]) -> None:
        self._scenario, self._label = scenario, label
        self.trace_id = hex_value(f"{label} trace", 32)
        self.resource = resource

    def span(self, name: str, kind: str, attributes: dict[str, Any], parent: Span | None = None) -> Span:
        span = self._scenario.next_span()
        parent_id = parent.fields["span_id"] if parent else hex_value(f"{self._label} caller", 16)
        span.fields.update(name=name, kind=kind, attributes=attributes, resource=dict(self.resource))
        span.fields.update(trace_id=self.trace_id, parent_span_id=parent_id)
        return span

    def request(self) -> Span:
        span = self.span("POST /chat", "SERVER", {"http.request.method": "POST", "http.route": "/chat"})
        return as_root(span)

    def agent(self, parent: Span | None = None, name: str = "refunds") -> Span:
        attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}
        return self.span(f"invoke_agent {name}", "INTERNAL", attributes, parent)

    def chat(self, parent: Span | None = None, model: str = "model-small", provider: str = "openai") -> Span:
        attributes = {"gen_ai.operation.name": "chat", "gen_ai.provider.name": provider, "gen_ai.request.model": model}
        return self.span(f"chat {model}", "CLIENT", attributes, parent)

    def tool(self, name: str, parent: Span | None = None) -> Span:
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
        return self.span(f"execute_tool {name}", "INTERNAL", attributes, parent)

    def plant_shared(self, kind: str, path: str, spans: Iterable[Span]) -> None:
        """One value in all these spans, as a processor that copies it from the context would leave it."""
        for span in spans:
            span.plant(kind, path, draw=lambda _: mark(f"{self._label} {path}"))


def at_step(span: Span, step: int) -> Span:
    """Give it the times of the scenario's nth span. A negative step lies before the first."""
    start = _FIRST_START + timedelta(seconds=step * _SECONDS_APART, microseconds=abs(step) % 400 * 1013)
    for member, moment in (("start_time", start), ("end_time", start + timedelta(seconds=2.5))):
        span.fields[member] = f"{moment.isoformat(timespec='microseconds')}Z"
    return span


def as_root(span: Span) -> Span:
    del span.fields["parent_span_id"]
    return span


def with_content(span: Span) -> Span:
    """A tool's arguments and result, or the messages of a model or agent, as the JSON text that SDKs record."""
    if "gen_ai.tool.name" in span.fields["attributes"]:
        span.plant("content", "/attributes/gen_ai.tool.call.arguments", json.dumps({"order": "{}", "amount": 12}))
        span.plant("content", "/attributes/gen_ai.tool.call.result", json.dumps({"state": "done", "note": "{}"}))
        return span
    for name, role in (("input", "user"), ("output", "assistant")):
        messages = [{"role": role, "parts": [{"type": "text", "content": "{}"}]}]
        span.plant("content", f"/attributes/gen_ai.{name}.messages", json.dumps(messages))
    return span


def with_failure(span: Span) -> Span:
    span.put_each({"/status": {"code": "ERROR"}, "/attributes/error.type": "TimeoutError"})
    span.plant("content", "/status/message")
    exception = span.add_event("exception")
    span.put(f"{exception}/exception.type", "TimeoutError")
    span.plant("content", f"{exception}/exception.message")
    return span
