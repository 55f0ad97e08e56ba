"""Telemetry exports, read as spans, log records and gaps."""

from aac_conformance.traces.reading import export_files, map_chunks, records_in
from aac_conformance.traces.records import (
    UNNAMED,
    Attributes,
    Dropped,
    Event,
    Gap,
    Link,
    LogRecord,
    MetricPoint,
    Part,
    Place,
    Record,
    Scope,
    Span,
    own_places,
    places_in,
    shared_places,
)

__all__ = [
    "UNNAMED",
    "Attributes",
    "Dropped",
    "Event",
    "Gap",
    "Link",
    "LogRecord",
    "MetricPoint",
    "Part",
    "Place",
    "Record",
    "Scope",
    "Span",
    "export_files",
    "map_chunks",
    "own_places",
    "places_in",
    "records_in",
    "shared_places",
]
