"""Jaeger and Zipkin have no fields for much of a span, so OpenTelemetry's exporters write those parts as tags."""

from msgspec.structs import replace

from aac_conformance.traces.members import Source, as_model
from aac_conformance.traces.otlp import KINDS, STATUSES
from aac_conformance.traces.records import Attributes, Dropped, Span


def with_fields_from_tags(span: Span, source: Source) -> Span:
    """Moves those tags out of the span's attributes, and into the fields that they stand for."""
    tags = span.attributes
    status = STATUSES.get(_take_text(tags, "otel.status_code"), "unset")
    message = _take_text(tags, "otel.status_description")
    # In Jaeger `error` is a flag. In Zipkin it holds the message, which may be empty.
    if tags.get("error") in (False, "false"):
        del tags["error"]
    elif "error" in tags:
        status = "error"
        if tags["error"] in (True, "true", message):
            del tags["error"]
        elif not message:
            message = _take_text(tags, "error")
    older_name, older_version = _take_text(tags, "otel.library.name"), _take_text(tags, "otel.library.version")
    return replace(
        span,
        status=status,
        status_message=message,
        tracestate=_take_text(tags, "w3c.tracestate"),
        kind=KINDS[_take_text(tags, "span.kind")] if str(tags.get("span.kind")) in KINDS else span.kind,
        scope=source.scope(
            _take_text(tags, "otel.scope.name") or older_name, _take_text(tags, "otel.scope.version") or older_version
        ),
        dropped=Dropped(
            take_count(tags, "otel.dropped_attributes_count"),
            take_count(tags, "otel.dropped_events_count"),
            take_count(tags, "otel.dropped_links_count"),
            sum(event.dropped_attributes for event in span.events),
        ),
    )


def take_count(tags: Attributes, name: str) -> int:
    return as_model(tags.pop(name), int, f"the tag `{name}`") if name in tags else 0


def _take_text(tags: Attributes, name: str) -> str:
    """A tag of another type stays among the attributes."""
    return tags.pop(name) if isinstance(tags.get(name), str) else ""
