"""What the Python SDK's ConsoleSpanExporter prints."""

import re
from datetime import datetime, timedelta, timezone
from typing import Any

from aac_conformance.traces.records import Attributes, Event, Link, Span
from aac_conformance.traces.span import (
    SPAN_ID_DIGITS,
    TRACE_ID_DIGITS,
    WRONG_SHAPE,
    hex_id,
    malformed,
    parent_id,
    text,
)

OPENING = re.compile(r'\{\s*"name"')

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MICROSECOND = timedelta(microseconds=1)
# The exporter prints the repr of its TraceState. A tracestate value holds no comma.
_TRACESTATE_ENTRY = re.compile(r"\{key=([^,{]*), value=([^,]*)\}['\"]")


def is_span(document: Any) -> bool:
    context = document.get("context") if type(document) is dict else None
    return type(context) is dict and type(context.get("trace_id")) is str


class ConsoleReader:
    def __init__(self, file: str) -> None:
        self._file = file
        self._resource: Attributes = {}

    def span(self, span: dict[str, Any], line: int) -> Span:
        try:
            context, status = span["context"], span.get("status") or {}
            resource = {**((span.get("resource") or {}).get("attributes") or {})}
            if resource != self._resource:
                self._resource = resource
            return Span(
                hex_id(context["trace_id"], TRACE_ID_DIGITS),
                hex_id(context.get("span_id"), SPAN_ID_DIGITS),
                parent_id(span.get("parent_id")),
                text(span.get("name")),
                _nanoseconds(span.get("start_time")),
                _nanoseconds(span.get("end_time")),
                {**(span.get("attributes") or {})},
                self._resource,
                [_event(event) for event in span.get("events") or ()],
                "error" if status.get("status_code") == "ERROR" else "unset",
                text(status.get("description")),
                ",".join(map("=".join, _TRACESTATE_ENTRY.findall(text(context.get("trace_state"))))),
                self._file,
                line,
                [Link("", "", {**(link.get("attributes") or {})}) for link in span.get("links") or ()] or (),
            )
        except WRONG_SHAPE as error:
            raise malformed(f"{self._file}, line {line}", "a console span", error) from None


def _event(event: dict[str, Any]) -> Event:
    return Event(text(event.get("name")), _nanoseconds(event.get("timestamp")), {**(event.get("attributes") or {})})


def _nanoseconds(time: Any) -> int:
    return (datetime.fromisoformat(time.replace("Z", "+00:00")) - _EPOCH) // _MICROSECOND * 1000 if time else 0
