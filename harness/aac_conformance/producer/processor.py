"""The reference pipeline as a span processor of the OpenTelemetry SDK, which only this module needs."""

import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from opentelemetry import baggage
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor
from opentelemetry.trace import format_span_id, format_trace_id

from aac_conformance.producer.block import Policy, check_policy
from aac_conformance.producer.capsules import Producer
from aac_conformance.producer.ledger_file import LedgerFile
from aac_conformance.producer.pipeline import Pipeline
from aac_conformance.producer.spans import rfc3339
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.profile.findings import Refused
from aac_conformance.profile.revisions import DEFAULT_BASE, Base

logger = logging.getLogger("aac_conformance")


def is_gen_ai(span: ReadableSpan) -> bool:
    return any(name.startswith("gen_ai.") for name in span.attributes or ())


class CapsuleSpanProcessor(SpanProcessor):
    """Seals, signs and appends a Capsule as each selected span ends, and names the Capsule on the span.

    `members` gives a span's further top-level members, as for `produce`. Once it is made, it never raises: a span that
    cannot be sealed is logged, and counted in `failures`.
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
        select: Callable[[ReadableSpan], bool] = is_gen_ai,
        members: Callable[[ReadableSpan], Mapping[str, Any] | None] = lambda span: None,
    ) -> None:
        check_policy(policy)
        self._ledger = LedgerFile(Path(ledger), key)
        self._pipeline = Pipeline(Producer(operator, developer, policy, base), self._ledger.append)
        self._select, self._members = select, members
        self._ending: set[tuple[int, int]] = set()  # The ids of spans that `on_end` is to leave alone.
        self.failures = 0

    def _on_ending(self, span: Span) -> None:
        """The SDK's last call before the span is frozen, and so before any processor can export it."""
        self._ending.add(_ids_of(span))
        if (capsule_id := self._seal(span)) and span.is_recording():
            span.set_attribute(SPAN_ATTRIBUTE, capsule_id)

    def on_end(self, span: ReadableSpan) -> None:
        """Older SDKs, and processors that wrap this one, make only this call. The span is sealed all the same."""
        try:
            self._ending.remove(_ids_of(span))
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
            if self._select(span):
                return self._pipeline.record(_described(span), members=self._members(span))
        except Exception as error:
            self.failures += 1
            # The text of any other error could quote the span.
            cause = error if isinstance(error, Refused | OSError) else type(error).__name__
            logger.error("No Capsule was written for span %016x: %s", _ids_of(span)[1], cause)
        return None


def _ids_of(span: ReadableSpan) -> tuple[int, int]:
    return (span.context.trace_id, span.context.span_id) if span.context else (0, 0)


def _described(span: ReadableSpan) -> dict[str, Any]:
    """In the shape that `produce` takes, with all that `members` must be kept from copying."""
    assert span.context and span.end_time is not None
    scope = span.instrumentation_scope
    return {
        "name": span.name,
        "trace_id": format_trace_id(span.context.trace_id),
        "span_id": format_span_id(span.context.span_id),
        "parent_span_id": format_span_id(span.parent.span_id) if span.parent else None,
        "trace_flags": f"{span.context.trace_flags:02x}",
        "tracestate": span.context.trace_state.to_header(),
        "end_time": rfc3339(span.end_time),
        "attributes": dict(span.attributes or {}),
        "resource": dict(span.resource.attributes),
        "events": [{"name": event.name, "attributes": dict(event.attributes or {})} for event in span.events],
        "links": [{"attributes": dict(link.attributes or {})} for link in span.links],
        "scope": {"name": scope.name, "attributes": dict(scope.attributes or {})} if scope else None,
        "baggage": {name: str(value) for name, value in baggage.get_all().items()},
        "status": {"code": span.status.status_code.name, "message": span.status.description},
    }
