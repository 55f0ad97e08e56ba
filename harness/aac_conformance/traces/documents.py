"""The records of one JSON document. Its members tell its format, so one file may mix formats and signals."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from aac_conformance.support.json_cursor import JsonCursor
from aac_conformance.traces import go_stdout, jaeger, python_console, zipkin
from aac_conformance.traces.members import Source, Unreadable, shown_name
from aac_conformance.traces.otlp_stream import BATCH_LISTS, SCOPE_LISTS, OtlpStream, camel_case, pass_over
from aac_conformance.traces.records import Gap, Record

FORMATS = (
    "The formats read are OTLP (JSON or protobuf), the JSON of Tempo, Jaeger and Zipkin, "
    "and the console output of the Python, Go and Java SDKs"
)

# The formats whose documents are read in one piece, each with the members that mark it.
_READERS: list[tuple[set[str], Callable[[Any, Source, int], Iterator[Record]]]] = [
    ({"name", "context"}, python_console.span_records),
    ({"body", "severity_text"}, python_console.log_records),
    ({"Name", "SpanContext"}, go_stdout.span_records),
    ({"Body", "Severity"}, go_stdout.log_records),
    ({"traceId", "id"}, zipkin.span_records),
    ({"spans", "processes"}, jaeger.trace_records),
    ({"spans", "traceID"}, jaeger.trace_records),
]
# Only those documents open like this, and they are read several times as fast when they are not stepped through.
_ONE_PIECE = re.compile(r'\{\s*"(?:name|Name|body|traceId|traceID)"')
_METRICS_AND_PROFILES = {"resourceMetrics", "scopeMetrics", "ScopeMetrics", "resourceProfiles"}
# Tempo's second API and Jaeger's third put OTLP inside one of these.
_WRAPPERS = ("trace", "result")
_TEMPO_PARTIAL = ("PARTIAL", 1)


class DocumentReader:
    def __init__(self, cursor: JsonCursor, source: Source) -> None:
        self._cursor, self._source = cursor, source
        self._otlp = OtlpStream(cursor, source)
        self.recognised = False  # Whether any document so far was of a known format.

    def records(self) -> Iterator[Record]:
        """Of the document that the cursor is at, or of each document in an array."""
        cursor = self._cursor
        opening, line = cursor.peek(), cursor.line
        try:
            if opening == "[":
                for _ in cursor.items():
                    yield from self.records()
            elif opening == "{" and not cursor.sees(_ONE_PIECE):
                yield from self._stepped(line)
            else:
                yield from self._whole(cursor.value(), line)
        except Unreadable as error:
            raise error.on_line(line) from None

    def _stepped(self, line: int) -> Iterator[Record]:
        cursor = self._cursor
        rest: dict[str, Any] = {}
        streamed = False
        members = cursor.members()
        for member in members:
            name, opening = camel_case(member), cursor.peek()
            if name in BATCH_LISTS:
                self.recognised = True
                yield from self._otlp.batches()
            elif name in SCOPE_LISTS:  # Java's exporter prints each resource's object with nothing around it.
                self.recognised = True
                yield from self._otlp.batch(chain([member], members), rest.pop("resource", None))
            elif (name in _WRAPPERS and opening == "{") or (name == "data" and opening == "["):
                yield from self.records()
            else:
                rest[member] = cursor.value()
                continue
            streamed = True
        if streamed or rest.keys() >= {"data", "errors"}:
            yield from self._gaps_in_response(rest, line)
        else:
            yield from self._whole(rest, line)

    def _gaps_in_response(self, members: dict[str, Any], line: int) -> Iterator[Gap]:
        """What Tempo and Jaeger say of an answer, beside its spans."""
        self.recognised = True
        if members.get("status") in _TEMPO_PARTIAL:
            yield Gap(self._source.file, line, "Tempo marks this trace as PARTIAL")
        if members.pop("errors", None) or members.get("error"):
            yield Gap(self._source.file, line, "the server answered with `errors`, so traces may be missing")
        for member, value in members.items():
            if camel_case(member) not in _METRICS_AND_PROFILES:
                pass_over(member, value)

    def _whole(self, document: Any, line: int) -> Iterator[Record]:
        if not isinstance(document, dict):
            raise Unreadable(f"a list holds something other than objects. {FORMATS}")
        for marks, read in _READERS:
            if document.keys() >= marks:
                self.recognised = True
                return read(document, self._source, line)
        if document and _METRICS_AND_PROFILES.isdisjoint(map(camel_case, document)):
            names = ", ".join(map(shown_name, list(document)[:5]))
            raise Unreadable(f"not a known trace format, with the members {names}. {FORMATS}")
        self.recognised = True
        return iter(())
