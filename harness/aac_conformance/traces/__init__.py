"""Trace exports, read as a stream of spans. One module a format."""

from aac_conformance.traces.formats import read_spans, spans_in
from aac_conformance.traces.span import Event, Span

__all__ = ["Event", "Span", "read_spans", "spans_in"]
