"""The reference pipeline as a span processor of the OpenTelemetry SDK, which only this module needs."""

import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from opentelemetry import baggage, trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor
from opentelemetry.sdk.trace.sampling import Decision, Sampler

from aac_conformance.privacy.own_span import load_libraries
from aac_conformance.producer.block import Policy
from aac_conformance.producer.capsules import Placement, Producer
from aac_conformance.producer.ledger_file import LedgerFile
from aac_conformance.producer.pipeline import Pipeline
from aac_conformance.producer.spans import checked_span, is_agent_action, rfc3339
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.profile.findings import Refused
from aac_conformance.profile.revisions import DEFAULT_BASE, Base

_ANCESTORS_KEPT = 16
_TRIAL_SPAN = {
    "trace_id": "4bf92f3577b34da6a3ce929d0e0e4736",
    "span_id": "00f067aa0ba902b7",
    "end_time": "2026-01-01T00:00:00Z",
    "attributes": {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "trial", "user.id": "u-trial-1042"},
}
_SAMPLER_WARNING = (
    "The tracer provider's sampler drops the spans of a request whose traceparent is not sampled, and a dropped span "
    "gets no Capsule, so any caller can switch sealing off. Use TracerProvider(sampler=ALWAYS_ON), or wrap your "
    "sampler in AlwaysRecordSampler, which exports no more spans than before."
)

logger = logging.getLogger("aac_conformance")


def _is_agent_action(span: ReadableSpan) -> bool:
    return is_agent_action(checked_span(_described(span)))


class _Surroundings(NamedTuple):
    """A span's ancestors and baggage. A user id is often only in these, and must still be kept out of the Capsule."""

    ancestors: tuple[ReadableSpan, ...] = ()  # In this process, outermost first.
    baggage: Mapping[str, object] = {}


class CapsuleSpanProcessor(SpanProcessor):
    """Seals, signs and appends a Capsule as each selected span ends, and names the Capsule on the span.

    `members` gives a span's further top-level members, as for `produce`. A wrong setting raises at once. After that it
    never raises: a span that cannot be sealed is logged, and counted in `failures`.
    """

    def __init__(
        self,
        ledger: str | os.PathLike[str],
        *,
        key: Ed25519PrivateKey,
        operator: str,
        developer: str,
        policy: Policy = "cautious",
        base: Base = DEFAULT_BASE,
        placement: Placement = "top",
        pairwise_key: bytes | None = None,
        select: Callable[[ReadableSpan], bool] = _is_agent_action,
        members: Callable[[ReadableSpan], Mapping[str, Any] | None] | None = None,
    ) -> None:
        if not callable(select) or not (members is None or callable(members)):
            raise TypeError("select and members are to be functions that take a span")
        producer = Producer(operator, developer, policy, base, placement, pairwise_key)
        # Sealing one span that goes nowhere loads all that sealing needs. A later import could deadlock after a fork.
        load_libraries()
        Pipeline(producer, lambda sealed: None).record(_TRIAL_SPAN)
        self._ledger = LedgerFile(Path(ledger), key)
        self._pipeline = Pipeline(producer, self._ledger.append)
        self._select, self._members = select, members
        self._surroundings: WeakKeyDictionary[ReadableSpan, _Surroundings] = WeakKeyDictionary()
        # `on_end` gets a copy of the span, which shares only its context object with the span that was started.
        self._started: WeakValueDictionary[int, ReadableSpan] = WeakValueDictionary()
        self._already_seen: set[tuple[int, int | None]] = set()  # By `_on_ending`, so `on_end` is to skip them.
        self._has_checked_sampler = False
        self.failures = 0

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        ancestors: tuple[ReadableSpan, ...] = ()
        if isinstance(parent := trace.get_current_span(parent_context), ReadableSpan):
            above = self._surroundings.get(parent, _Surroundings()).ancestors
            ancestors = (*above[: _ANCESTORS_KEPT - 1], parent)
        self._surroundings[span] = _Surroundings(ancestors, baggage.get_all(parent_context))
        self._started[id(span.context)] = span
        if not self._has_checked_sampler:
            self._has_checked_sampler = True
            # The SDK has no public way from a processor to its provider's sampler.
            if _obeys_unsampled_callers(getattr(span, "_sampler", None)):
                logger.warning(_SAMPLER_WARNING)

    def _on_ending(self, span: Span) -> None:
        """The SDK's last call before the span is frozen, and so before any processor can export it."""
        self._already_seen.add(_identity_of(span))
        if (capsule_id := self._seal(span)) and span.is_recording():
            span.set_attribute(SPAN_ATTRIBUTE, capsule_id)

    def on_end(self, span: ReadableSpan) -> None:
        """Older SDKs, and processors that wrap this one, make only this call. The span is sealed all the same."""
        try:
            self._already_seen.remove(_identity_of(span))
        except KeyError:
            self._seal(span)

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        """Every Capsule is in the file already."""
        return True

    def shutdown(self) -> None:
        try:
            self._ledger.sync()
        except OSError as error:
            logger.error("The ledger could not be flushed to disk: %s", error)

    def _seal(self, span: ReadableSpan) -> str | None:
        try:
            started = self._started.get(id(span.context), span)
            start = self._surroundings.pop(started, _Surroundings())
            if not self._select(span):
                return None
            described = _described(span)
            limits = getattr(started, "_limits", None)
            described["attribute_length_limit"] = getattr(limits, "max_span_attribute_length", None)
            described["baggage"] = {name: str(value) for name, value in {**start.baggage, **baggage.get_all()}.items()}
            members = self._members(span) if self._members else None
            return self._pipeline.record(described, members=members, ancestors=list(map(_of_ancestor, start.ancestors)))
        except Exception as error:
            self.failures += 1
            # The text of any other error could quote the span.
            cause = error if isinstance(error, Refused | OSError) else type(error).__name__
            logger.error("No Capsule was written for span %016x: %s", span.context and span.context.span_id, cause)
            return None


def _obeys_unsampled_callers(sampler: Sampler | None) -> bool:
    if sampler is None:
        return False
    # The highest trace id, which a sampler by ratio is sure to drop.
    caller = trace.SpanContext(2**128 - 1, 1, is_remote=True, trace_flags=trace.TraceFlags(trace.TraceFlags.DEFAULT))
    context = trace.set_span_in_context(trace.NonRecordingSpan(caller), Context())
    try:
        answer = sampler.should_sample(context, caller.trace_id, "", trace.SpanKind.SERVER, {}, ())
    except Exception:  # It is the application's own sampler, and our question must not break the application.
        return False
    return answer.decision is Decision.DROP


def _identity_of(span: ReadableSpan) -> tuple[int, int | None]:
    """`on_end` gets a copy of the span, with the same context object. Ids would not do, since spans may share them."""
    return id(span.context), span.end_time


def _described(span: ReadableSpan) -> dict[str, Any]:
    """In the shape that `produce` takes, with every part that may hold a private value."""
    assert span.context and span.end_time is not None
    scope = span.instrumentation_scope
    return {
        "name": str(span.name),
        "trace_id": trace.format_trace_id(span.context.trace_id),
        "span_id": trace.format_span_id(span.context.span_id),
        "parent_span_id": trace.format_span_id(span.parent.span_id) if span.parent else None,
        "trace_flags": f"{span.context.trace_flags:02x}",
        "tracestate": span.context.trace_state.to_header() if span.context.trace_state else "",
        "start_time": rfc3339(int(span.start_time or 0)),
        "end_time": rfc3339(int(span.end_time)),
        "attributes": dict(span.attributes or {}),
        "resource": dict(span.resource.attributes),
        "events": [{"name": event.name, "attributes": dict(event.attributes or {})} for event in span.events],
        "links": [{"attributes": dict(link.attributes or {})} for link in span.links],
        "scope": {"name": scope.name, "attributes": dict(scope.attributes or {})} if scope else None,
        "status": {"code": span.status.status_code.name, "message": span.status.description},
    }


def _of_ancestor(span: ReadableSpan) -> dict[str, Any]:
    """Reads an open span without its locks, which this thread may hold if the garbage collector interrupted it."""
    attributes: Any = span.attributes or {}
    return {"name": str(span.name), "attributes": attributes.copy()}
