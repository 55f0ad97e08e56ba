"""Telemetry exports, read as spans, log records and gaps."""

from aac_conformance.traces.files import export_files
from aac_conformance.traces.places import UNNAMED, Part, Place, own_places, places_in, shared_places
from aac_conformance.traces.reading import map_chunks, records_in
from aac_conformance.traces.records import Attributes, Dropped, Event, Gap, Link, LogRecord, Record, Scope, Span

__all__ = [
    "UNNAMED",
    "Attributes",
    "Dropped",
    "Event",
    "Gap",
    "Link",
    "LogRecord",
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
