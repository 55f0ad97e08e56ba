"""Plays an `export` request through the OpenTelemetry SDK, into the exporter or processor that a factory makes.

host.py loads this file in the subject's environment, so it imports nothing of ours and keeps to Python 3.8.
"""

from __future__ import annotations

import logging
import os
import tempfile
import warnings
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from opentelemetry import baggage, context, trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider, sampling
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import IdGenerator

_NO_LIMITS = SpanLimits(*[SpanLimits.UNSET] * 8)
_AN_HOUR_MS = 3_600_000
_NEVER_SENT = [
    "unsampled_spans",
    "other_trace_flags",
    "missing_trace_flags",
    "malformed_ids",
    "untidy_tracestate",
    "message_without_error",
    "empty_attribute_names",
    "backfill",
]
# Whether these survive depends on the SDK's version, so the SDK is asked.
_UNUSUAL_VALUES: dict[str, Any] = {
    "bytes": b"\xff",
    "null_values": None,
    "nested_maps": {"a": 1},
    "mixed_arrays": (1, "a"),
}


class Player:
    def __init__(self, factory: Callable[..., Any]) -> None:
        self._factory = factory
        os.environ.pop("OTEL_SDK_DISABLED", None)
        # Exporters warn of what they drop. By default only the first such case would show why.
        for category in (RuntimeWarning, UserWarning):
            warnings.simplefilter("always", category)

    def hello(self, request: dict[str, Any]) -> dict[str, Any]:
        name = getattr(self._factory, "__name__", type(self._factory).__name__)
        declared = {"name": name, "version": "", "features": [], **getattr(self._factory, "hello", {})}
        # A factory that cannot work ends the run here, with one message.
        with tempfile.TemporaryDirectory() as folder:
            policy = "assessed" if "assessed_only" in declared["features"] else "cautious"
            trial = {"ledger": Path(folder, "ledger"), "policy": policy, "operator": "trial", "developer": "trial"}
            self._processor_for(trial, 1).shutdown()
        return {**declared, "protocol": 1, "ops": ["export"], "cannot_send": _cannot_send()}

    def export(self, request: dict[str, Any]) -> dict[str, Any]:
        """The suite reads the Capsules from the ledger itself."""
        batches = [batch["spans"] for batch in request["batches"]]
        processor = self._processor_for(request, sum(map(len, batches)))
        try:
            _Application(processor, [span for batch in batches for span in batch]).run(batches)
        finally:
            processor.shutdown()
        return {"capsules": []}

    def _processor_for(self, request: dict[str, Any], spans: int) -> Any:
        options = {name: request[name] for name in ("policy", "operator", "developer")}
        made = self._factory(ledger=Path(request["ledger"]), **options)
        if hasattr(made, "on_end"):
            return made
        if not hasattr(made, "export"):
            raise TypeError(f"the factory returned {type(made).__name__}, not a SpanExporter or a SpanProcessor")
        # Neither size nor time cuts a batch: each ends at a flush.
        room = spans + 1
        return BatchSpanProcessor(
            made, max_queue_size=room, max_export_batch_size=room, schedule_delay_millis=_AN_HOUR_MS
        )


class _Application:
    """Starts parents before their children, and ends spans in the order of the batches."""

    def __init__(self, processor: Any, spans: list[dict[str, Any]]) -> None:
        self._processor = processor
        self._given_ids = _GivenIds()
        self._providers: dict[str, TracerProvider] = {}
        self._unstarted = {(span["trace_id"], span["span_id"]): span for span in reversed(spans)}
        self._by_ids: dict[tuple[str, str], trace.Span] = {}
        self._live: dict[int, trace.Span] = {}  # By id(), since a request may hold the same span twice.

    def run(self, batches: list[list[dict[str, Any]]]) -> None:
        for batch in batches:
            for span in batch:
                if id(span) not in self._live:
                    self._start(span)
        for batch in batches:
            for span in batch:
                with _attached(self._context_of(span)):
                    self._live[id(span)].end(_nanoseconds(span["end_time"]))
            # An application that flushes while it serves a request shows its exporter that request's baggage.
            with _attached(_with_baggage(batch)):
                self._processor.force_flush()

    def _start(self, span: dict[str, Any]) -> None:
        ids = (span["trace_id"], span["span_id"])
        self._unstarted.pop(ids, None)
        if parent := self._unstarted.get((span["trace_id"], span.get("parent_span_id", ""))):
            self._start(parent)
        self._given_ids.follow(span)
        with _attached(self._context_of(span)):
            live = self._tracer_of(span).start_span(
                span["name"],
                context.get_current(),
                kind=trace.SpanKind[span.get("kind", "INTERNAL")],
                attributes=_decoded(span["attributes"]),
                links=[trace.Link(_span_context(link), _decoded(link["attributes"])) for link in span.get("links", ())],
                start_time=_nanoseconds(span["start_time"]),
            )
        for event in span.get("events", ()):
            live.add_event(event["name"], _decoded(event["attributes"]), _nanoseconds(span["start_time"]))
        if status := span.get("status"):
            live.set_status(trace.Status(trace.StatusCode[status["code"]], status.get("message")))
        self._live[id(span)] = self._by_ids[ids] = live

    def _context_of(self, span: dict[str, Any]) -> context.Context:
        parent_id = span.get("parent_span_id")
        if not parent_id:
            return _with_baggage([span])
        parent = self._by_ids.get((span["trace_id"], parent_id))
        parent = parent or trace.NonRecordingSpan(_span_context({**span, "span_id": parent_id}))
        return trace.set_span_in_context(parent, _with_baggage([span]))

    def _tracer_of(self, span: dict[str, Any]) -> trace.Tracer:
        key = repr(span["resource"])
        if key not in self._providers:
            self._providers[key] = TracerProvider(
                sampler=self._given_ids,
                resource=Resource(_decoded(span["resource"])),
                shutdown_on_exit=False,
                id_generator=self._given_ids,
                span_limits=_NO_LIMITS,
            )
            self._providers[key].add_span_processor(self._processor)
        scope = span.get("scope", {"name": "aac-conformance"})
        return self._providers[key].get_tracer(scope["name"], attributes=_decoded(scope.get("attributes", {})))


class _GivenIds(sampling.Sampler, IdGenerator):
    """The SDK asks its id generator for a span's ids, and its sampler for the tracestate. This gives the request's."""

    def follow(self, span: dict[str, Any]) -> None:
        self._context = _span_context(span)
        self._state = trace.TraceState.from_header([span.get("tracestate", "")])

    def generate_trace_id(self) -> int:
        return self._context.trace_id

    def generate_span_id(self) -> int:
        return self._context.span_id

    def is_trace_id_random(self) -> bool:
        return bool(self._context.trace_flags & 0x02)

    def should_sample(self, *span: Any, **options: Any) -> sampling.SamplingResult:
        attributes = span[4]  # Older SDKs keep only the attributes that the sampler hands back.
        return sampling.SamplingResult(sampling.Decision.RECORD_AND_SAMPLE, attributes, self._state)

    def get_description(self) -> str:
        return "aac-conformance"


def _span_context(span: dict[str, Any]) -> trace.SpanContext:
    flags = trace.TraceFlags(int(span.get("trace_flags", "01"), 16))
    return trace.SpanContext(int(span["trace_id"], 16), int(span["span_id"], 16), True, flags)


def _cannot_send() -> list[str]:
    logging.disable(logging.WARNING)  # The SDK logs each value that it drops.
    kept = Resource(_UNUSUAL_VALUES).attributes
    logging.disable(logging.NOTSET)
    dropped = [name for name, value in _UNUSUAL_VALUES.items() if name not in kept or kept[name] != value]
    return _NEVER_SENT + dropped + ([] if hasattr(IdGenerator, "is_trace_id_random") else ["random_trace_flag"])


def _decoded(value: Any) -> Any:
    """A request spells NaN, the infinities and bytes as OTLP/JSON does."""
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    if not isinstance(value, dict):
        return value
    if list(value) == ["doubleValue"]:
        return float(value["doubleValue"])
    if list(value) == ["bytesValue"]:
        return b64decode(value["bytesValue"])
    return {name: _decoded(member) for name, member in value.items()}


def _with_baggage(spans: list[dict[str, Any]]) -> context.Context:
    current = context.Context()
    for span in spans:
        for name, value in span.get("baggage", {}).items():
            current = baggage.set_baggage(name, value, current)
    return current


@contextmanager
def _attached(current: context.Context) -> Iterator[None]:
    token = context.attach(current)
    try:
        yield
    finally:
        context.detach(token)


def _nanoseconds(time: str) -> int:
    seconds, _, fraction = time.rstrip("Z").partition(".")
    return int(datetime.fromisoformat(f"{seconds}+00:00").timestamp()) * 10**9 + int(fraction.ljust(9, "0")[:9])
