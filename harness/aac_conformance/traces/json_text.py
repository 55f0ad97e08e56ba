"""Text that holds JSON documents end to end. Whatever is damaged, or is no document, becomes a gap."""

import codecs
import re
from collections.abc import Callable, Iterator

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import Damaged
from aac_conformance.support.json_cursor import BadJson, JsonCursor
from aac_conformance.traces.documents import FORMATS, DocumentReader
from aac_conformance.traces.members import MAX_RECORD_BYTES, Source, Unreadable
from aac_conformance.traces.records import Gap, Record

# A program may print other things before its first span. After this many lines, the file is taken to be no export.
_MAX_LINES_BEFORE_A_DOCUMENT = 10_000
_DOCUMENT = re.compile(r"\{|\[\s*[\[\]{]")
# Java's exporter writes through a logger, which puts a time, the exporter's name and a level before each document.
_JAVA_LOG_PREFIX = re.compile(r'[^\n{]{0,300}\bOtlpJsonLogging\w+[^\n{]{0,100}(?:\n[^\n{]{0,40})?(?=\{")')


class JsonText:
    """`read` gives the bytes from `first_line` on. `known_export` says that the file had a document before them."""

    def __init__(self, read: Callable[[int], bytes], source: Source, first_line: int, *, known_export: bool) -> None:
        self._file, self._known_export = source.file, known_export
        self._read, self._decode = read, codecs.getincrementaldecoder("utf-8")().decode
        self._last_line_decoded = first_line
        self._cursor = JsonCursor(self._read_text, source.file, MAX_RECORD_BYTES, first_line)
        self._documents = DocumentReader(self._cursor, source)

    def records(self) -> Iterator[Record]:
        """A file with nothing but gaps is no export at all, so gaps wait until a document has been recognised."""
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
