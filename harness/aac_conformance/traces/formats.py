"""Which format a trace file is in, by its content, and the reader that goes with it."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import name_of, open_input
from aac_conformance.support.json_cursor import JsonCursor
from aac_conformance.support.progress import Progress
from aac_conformance.traces import console, jaeger
from aac_conformance.traces.otlp_json import BATCH_LISTS, OPENING, OtlpReader
from aac_conformance.traces.records import Span
from aac_conformance.traces.span import MAX_SPAN_BYTES

FORMATS = "OTLP (JSON, JSON Lines or protobuf), Tempo and Jaeger JSON exports, and the Python console exporter's output"

# Protobuf opens with the byte of a line feed, as JSON may; but JSON never holds these.
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_LENGTH_PREFIX = re.compile(rb"(?:\0\0\0\0)*[\x00-\x7f]...\n", re.DOTALL)
# Tempo's second API and Jaeger's third put OTLP inside one of these.
_WRAPPERS = ("trace", "result")
# One collector file may hold every signal.
_OTHER_SIGNALS = ("resourceMetrics", "resourceLogs", "resourceProfiles")


def spans_in(traces: Sequence[Path]) -> Iterator[Span]:
    with Progress("spans") as progress:
        for count, span in enumerate(chain.from_iterable(map(read_spans, traces))):
            if not count % 256:
                progress.update(count)
            yield span


def read_spans(path: Path) -> Iterator[Span]:
    """The spans of one export, in its own order. An empty file has none. Raises CannotRun, which quotes no data."""
    file = name_of(path)
    with open_input(path) as stream:
        head = stream.peek()[:4096]
        if _BINARY.search(head) and (head.startswith(b"\n") or _LENGTH_PREFIX.match(head)):
            from aac_conformance.traces.otlp_protobuf import ProtobufReader

            yield from ProtobufReader(stream, file).spans(length_prefixed=not head.startswith(b"\n"))
            return
        try:
            cursor = JsonCursor(io.TextIOWrapper(stream, "utf-8-sig", newline="").read, file, MAX_SPAN_BYTES)
            yield from _JsonExport(cursor, file).spans()
        except UnicodeDecodeError:
            raise CannotRun(f"{file} is neither UTF-8 text nor protobuf. The formats read are {FORMATS}") from None


class _JsonExport:
    """Any number of documents, end to end or in arrays."""

    def __init__(self, cursor: JsonCursor, file: str) -> None:
        self._cursor, self._file = cursor, file
        self._otlp, self._console = OtlpReader(cursor, file), console.ConsoleReader(file)
        self._other_signals = 0

    def spans(self) -> Iterator[Span]:
        documents = 0
        while opening := self._cursor.peek():
            for _ in self._cursor.items() if opening == "[" else [None]:
                documents += 1
                yield from self._document()
        if documents and documents == self._other_signals:
            raise CannotRun(f"{self._file} holds OTLP metrics or logs, but no traces")

    def _document(self, *, wrapped: bool = False) -> Iterator[Span]:
        cursor = self._cursor
        opening, line = cursor.peek(), cursor.line
        if opening != "{":
            raise self._unknown(line)
        if cursor.sees(console.OPENING):
            yield from self._whole(cursor.value(), line)
            return
        if not wrapped and cursor.sees(OPENING) and (request := cursor.rest_of_line()):
            yield from self._otlp.loaded(request["resourceSpans"], line)
            return
        rest, streamed = {}, False
        for member in cursor.members():
            if member in BATCH_LISTS:
                yield from self._otlp.batches()
            elif member in _WRAPPERS and not wrapped:
                yield from self._document(wrapped=True)
            elif member == "data" and cursor.peek() == "[":
                for _ in cursor.items():
                    start = cursor.line
                    yield from self._whole(cursor.value(), start)
            else:
                rest[member] = cursor.value()
                continue
            streamed = True
        if rest and not streamed:
            yield from self._whole(rest, line)

    def _whole(self, document: Any, line: int) -> list[Span]:
        if console.is_span(document):
            return [self._console.span(document, line)]
        if jaeger.is_trace(document):
            return jaeger.spans_of(document, self._file, line)
        if type(document) is dict and any(signal in document for signal in _OTHER_SIGNALS):
            self._other_signals += 1
            return []
        raise self._unknown(line)

    def _unknown(self, line: int) -> CannotRun:
        return CannotRun(f"{self._file}, line {line}: not a known trace format. The formats read are {FORMATS}")
