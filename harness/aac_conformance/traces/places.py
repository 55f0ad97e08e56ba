"""Every place of a span or log record that can hold a value."""

from typing import Literal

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


# A part, its values, and the name of the span event or log record that they belong to. A part that is one value, such
# as a name or a body, has it under the key UNNAMED.
Place = tuple[Part, Attributes, str]


def places_in(record: Span | LogRecord) -> list[Place]:
    """All of them, but for those that are empty."""
    return own_places(record) + shared_places(record)


def own_places(record: Span | LogRecord) -> list[Place]:
    return _span_places(record) if isinstance(record, Span) else _log_places(record)


def shared_places(record: Span | LogRecord) -> list[Place]:
    """The resource and the scope. Neighbouring records share these objects, so a caller can skip repeats with `is`."""
    scope = record.scope
    return _filled(
        ("resource", record.resource, ""),
        ("scope", scope.attributes, ""),
        ("scope name", _unnamed(scope.name), ""),
        ("scope version", _unnamed(scope.version), ""),
    )


def _span_places(span: Span) -> list[Place]:
    places: list[Place] = []
    if span.attributes:
        places.append(("attributes", span.attributes, ""))
    if span.name:
        places.append(("span name", {UNNAMED: span.name}, ""))
    if span.status_message:
        places.append(("status message", {UNNAMED: span.status_message}, ""))
    if span.tracestate:
        places.append(("tracestate", {UNNAMED: span.tracestate}, ""))
    for event in span.events:
        if event.attributes:
            places.append(("event", event.attributes, event.name))
        if event.name:
            places.append(("event name", {UNNAMED: event.name}, ""))
    for link in span.links:
        places += _filled(("link", link.attributes, ""), ("tracestate", _unnamed(link.tracestate), ""))
    return places


def _log_places(log: LogRecord) -> list[Place]:
    return _filled(
        ("attributes", log.attributes, log.event_name),
        ("body", _unnamed(log.body), log.event_name),
        ("event name", _unnamed(log.event_name), ""),
        ("severity", _unnamed(log.severity_text), ""),
    )


def _filled(*places: Place) -> list[Place]:
    return [(part, values, event_name) for part, values, event_name in places if values]


def _unnamed(value: object) -> Attributes:
    return {} if value is None or value == "" else {UNNAMED: value}
