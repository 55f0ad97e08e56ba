"""Text that holds JSON documents end to end. Whatever is damaged, or is no document, becomes a gap.

A document's members tell its format, so one file may mix formats and signals.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import Damaged
from aac_conformance.support.json_cursor import BadJson, JsonCursor
from aac_conformance.traces import go_stdout, jaeger, python_console, zipkin
from aac_conformance.traces.members import MAX_RECORD_BYTES, Source, Unreadable, as_model, shown_name
from aac_conformance.traces.otlp_stream import (
    BATCH_LISTS,
    SCOPE_LISTS,
    OtlpStream,
    attributes_of,
    camel_case,
    pass_over,
)
from aac_conformance.traces.records import Attributes, Gap, Record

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
# How those documents start. Parsing one whole is several times as fast as streaming it.
_ONE_PIECE = re.compile(r'\{\s*"(?:name|Name|body|traceId|traceID)"')
_METRICS_AND_PROFILES = {"resourceMetrics", "scopeMetrics", "ScopeMetrics", "resourceProfiles"}
# Tempo's second API and Jaeger's third put OTLP inside one of these.
_WRAPPERS = ("trace", "result")
_TEMPO_PARTIAL = ("PARTIAL", 1)

# A program may print other things before its first span. After this many lines, the file is taken to be no export.
_MAX_LINES_BEFORE_A_DOCUMENT = 10_000
_DOCUMENT = re.compile(r"\{|\[\s*[\[\]{]")
# Java's exporter writes through a logger, which puts a time, a class's name and a level before each document. The
# default logger puts the level on a second line.
_JAVA_LOG_PREFIX = re.compile(
    r'[^\n{]{0,300}\b(?:OtlpJsonLogging|LoggerJsonWriter)[^\n{]{0,150}(?:\n[^\n{]{0,40})?(?=\{")'
)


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
                yield from self._streamed(line)
            else:
                yield from self._whole(cursor.value(), line)
        except Unreadable as error:
            raise error.on_line(line) from None

    def _streamed(self, line: int) -> Iterator[Record]:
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
            yield from self._rest_of_response(rest, line)
        else:
            yield from self._whole(rest, line)

    def _rest_of_response(self, members: dict[str, Any], line: int) -> Iterator[Record]:
        """What comes beside the spans: metrics, and the gaps that Tempo and Jaeger report."""
        self.recognised = True
        if members.get("status") in _TEMPO_PARTIAL:
            yield Gap(self._source.file, line, "Tempo marks this trace as PARTIAL")
        if members.pop("errors", None) or members.get("error"):
            yield Gap(self._source.file, line, "the server answered with `errors`, so traces may be missing")
        for member, value in members.items():
            if camel_case(member) not in _METRICS_AND_PROFILES:
                pass_over(member, value)
        yield from _metric_points(members, self._source, line)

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
        return _metric_points(document, self._source, line)


def _metric_points(written: Any, source: Source, line: int, metric: object = "") -> Iterator[Record]:
    """OTLP, Python's console and Go's stdoutmetric nest their data points differently, but name them alike."""
    if not source.with_metrics or not isinstance(written, dict):
        return
    members = {member.replace("_", "").lower(): value for member, value in written.items()}
    metric = members.get("name", metric)
    for member, value in members.items():
        items = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
        if member == "datapoints":
            yield from source.metric_points(metric, map(_labels_of, items), line)
        elif member not in ("resource", "scope"):
            for item in items:
                yield from _metric_points(item, source, line, metric)


def _labels_of(point: dict[str, Any]) -> Attributes:
    if "Attributes" in point:
        return go_stdout.attributes_of(as_model(point["Attributes"] or [], list[Attributes], "a data point"))
    labels = point.get("attributes")
    return labels if isinstance(labels, dict) else attributes_of(labels)


class JsonText:
    """`read` gives the bytes from `first_line` on. `known_export` says that the file had a document before them."""

    def __init__(self, read: Callable[[int], bytes], source: Source, first_line: int, *, known_export: bool) -> None:
        self._file, self._known_export = source.file, known_export
        self._read, self._decode = read, codecs.getincrementaldecoder("utf-8")().decode
        self._last_line_decoded = first_line
        self._cursor = JsonCursor(self._read_text, source.file, MAX_RECORD_BYTES, first_line)
        self._documents = DocumentReader(self._cursor, source)

    def records(self) -> Iterator[Record]:
        """Gaps are held back until a document is recognised.

        If none is, the file is not an export, and this raises CannotRun.
        """
        waiting: list[Record] = []
        for record in self._records_and_gaps():
            waiting.append(record)
            if self._is_export():
                yield from waiting
                waiting.clear()
        if waiting and not self._is_export():
            raise CannotRun(f"{waiting[0]}. {FORMATS}")
        yield from waiting

    def _is_export(self) -> bool:
        return self._known_export or self._documents.recognised

    def _records_and_gaps(self) -> Iterator[Record]:
        cursor = self._cursor
        try:
            while cursor.peek():
                line = cursor.line
                try:
                    if not self._at_document():
                        raise BadJson(self._file, line, cursor.column, "is not a JSON object")
                    yield from self._documents.records()
                except BadJson as damage:
                    yield self._gap(damage, line)
                    if not self._find_document_after(line):
                        return
        except Damaged as damage:
            yield Gap(self._file, cursor.line, f"the data {damage.cause}")
        except Unreadable as error:
            raise CannotRun(f"{self._file}, line {error.line}: {error}") from None
        except RecursionError:
            raise CannotRun(f"{self._file}, line {cursor.line}: the data nests too deeply") from None

    def _gap(self, damage: BadJson, document_line: int) -> Gap:
        if damage.line > document_line and damage.column == 1:
            return Gap(self._file, document_line, "the document that starts here is cut short")
        return Gap(self._file, damage.line, f"the data {damage.cause} at column {damage.column}")

    def _at_document(self) -> bool:
        return self._cursor.sees(_DOCUMENT) or self._cursor.skip(_JAVA_LOG_PREFIX)

    def _find_document_after(self, line: int) -> bool:
        """Move to the next document that starts a line. An indented one would be a part of the damaged document."""
        cursor = self._cursor
        while self._is_export() or cursor.line < _MAX_LINES_BEFORE_A_DOCUMENT:
            if cursor.line > line and cursor.column == 1 and self._at_document():
                return True
            if not cursor.skip_to("\n") or not cursor.peek():
                break
        return False

    def _read_text(self, size: int) -> str:
        """A character that the very end cuts in half is left out, and its document is then found to be cut short."""
        while piece := self._read(size):
            try:
                text = self._decode(piece)
            except UnicodeDecodeError as error:
                line = self._last_line_decoded + error.object.count(b"\n", 0, error.start)
                cause = "the data is neither UTF-8 text nor protobuf"
                raise CannotRun(f"{self._file}, line {line}: {cause}. {FORMATS}") from None
            self._last_line_decoded += piece.count(b"\n")
            if text:
                return text
        return ""
