"""One deployment's tracer and ledger. The clock is scripted too, so that an hour's wait takes no time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.util.types import AttributeValue

from aac_conformance import api

VERDICT = "refund.verdict"


@dataclass
class Recording:
    """What every deployment writes to."""

    ledger: Path
    key: Ed25519PrivateKey = field(default_factory=Ed25519PrivateKey.generate)
    exporter: InMemorySpanExporter = field(default_factory=InMemorySpanExporter)
    now_ns: int = int(datetime(2026, 3, 2, 9, tzinfo=timezone.utc).timestamp()) * 10**9


class Telemetry:
    def __init__(self, recording: Recording, service_version: str) -> None:
        self._recording = recording
        resource = Resource({"service.name": "refund-agent", "service.version": service_version})
        provider = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False)
        sealer = api.CapsuleSpanProcessor(
            recording.ledger,
            key=recording.key,
            operator="example-shop",
            developer="refund-agent",
            select=lambda span: bool(_verdict_of(span)),
            members=lambda span: members_for(_verdict_of(span)),
        )
        provider.add_span_processor(sealer)
        provider.add_span_processor(SimpleSpanProcessor(recording.exporter))
        self._tracer = provider.get_tracer("refund-agent")

    def spend(self, milliseconds: int) -> int:
        self._recording.now_ns += milliseconds * 10**6
        return milliseconds

    @contextmanager
    def span(self, name: str, attributes: Mapping[str, AttributeValue] | None = None) -> Iterator[None]:
        span = self._tracer.start_span(name, attributes=attributes, start_time=self._recording.now_ns)
        try:
            # An exception's text could hold a customer's words.
            with trace.use_span(span, record_exception=False, set_status_on_exception=False):
                yield
        finally:
            span.end(self._recording.now_ns)

    def event(self, name: str, **fields: AttributeValue) -> None:
        self.spend(1)
        trace.get_current_span().add_event(name, fields, self._recording.now_ns)

    def seal(self, verdict: str) -> None:
        """Have the span processor seal a Capsule when the current span ends."""
        span = trace.get_current_span()
        span.set_attribute(VERDICT, verdict)
        if verdict == "errored":
            span.set_status(trace.StatusCode.ERROR)


def _verdict_of(span: ReadableSpan) -> str:
    return str((span.attributes or {}).get(VERDICT, ""))


def members_for(verdict: str) -> dict[str, Any]:
    disposition = {"decision": "accept", "approver": "policy", "human_disposed": False, "verdict_class": verdict}
    if verdict != "blocked":
        return {"action_type": "decide", "disposition": disposition}
    return {
        "action_type": "decide",
        "disposition": {**disposition, "decision": "reject"},
        "effect": {"status": "planned"},
        "assurance": {
            "attestation_mode": "self_attested",
            "effect_mode": "not_applicable",
            "ledger_mode": "standalone",
        },
    }
