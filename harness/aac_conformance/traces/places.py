"""Every place of a span or log record that can hold a value."""

from typing import Literal, NamedTuple

from aac_conformance.traces.records import Attributes, LogRecord, Span

Part = Literal[
    "attributes",
    "resource",
    "scope",
    "event",
    "link",
    "span name",
    "event name",
    "scope name",
    "scope version",
    "status message",
    "tracestate",
    "body",
    "severity",
]
UNNAMED = ""


class Place(NamedTuple):
    part: Part
    values: Attributes  # A part that is one value, such as a name or a body, has it under the key UNNAMED.
    event_name: str = ""  # Of the span event or log record that the values belong to.


def places_in(record: Span | LogRecord) -> list[Place]:
    """All of them, but for those that are empty."""
    return own_places(record) + shared_places(record)


def own_places(record: Span | LogRecord) -> list[Place]:
    return _span_places(record) if isinstance(record, Span) else _log_places(record)


def shared_places(record: Span | LogRecord) -> list[Place]:
    """The resource and the scope. Neighbouring records share these objects, so a caller can skip repeats with `is`."""
    scope = record.scope
    places = [
        Place("resource", record.resource),
        Place("scope", scope.attributes),
        Place("scope name", _unnamed(scope.name)),
        Place("scope version", _unnamed(scope.version)),
    ]
    return [place for place in places if place.values]


def _span_places(span: Span) -> list[Place]:
    places = [Place("attributes", span.attributes), Place("span name", _unnamed(span.name))]
    if span.status_message:
        places.append(Place("status message", _unnamed(span.status_message)))
    if span.tracestate:
        places.append(Place("tracestate", _unnamed(span.tracestate)))
    for event in span.events:
        places += Place("event", event.attributes, event.name), Place("event name", _unnamed(event.name))
    for link in span.links:
        places += Place("link", link.attributes), Place("tracestate", _unnamed(link.tracestate))
    return [place for place in places if place.values]


def _log_places(log: LogRecord) -> list[Place]:
    places = [
        Place("attributes", log.attributes, log.event_name),
        Place("body", _unnamed(log.body), log.event_name),
        Place("event name", _unnamed(log.event_name)),
        Place("severity", _unnamed(log.severity_text)),
    ]
    return [place for place in places if place.values]


def _unnamed(value: object) -> Attributes:
    return {} if value is None or value == "" else {UNNAMED: value}
