"""Detects a file's format from its first bytes, and cuts the file into chunks that workers can read independently."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BufferedIOBase, BufferedReader, BytesIO
from pathlib import Path
from typing import NamedTuple

import msgspec

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import (
    HEAD_BYTES,
    ZSTD_MAGIC,
    Damaged,
    Extent,
    name_of,
    open_input,
    plain_file,
    unpacked,
)
from aac_conformance.traces.members import MAX_RECORD_BYTES, Source
from aac_conformance.traces.otlp_json import request_records
from aac_conformance.traces.records import Gap, Record

CHUNK_BYTES = 2 * 2**20
# A chunk is held in memory whole, so a longer line is parsed as a stream instead.
MAX_LINE_BYTES = 32 * 2**20

# OTLP protobuf starts with 0x0A, and JSON may start with a line feed too. These control bytes tell them apart, since
# JSON never holds them.
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1f]")
# The Collector puts a 4-byte length before each message, unless it writes plain JSON Lines.
_LENGTH_PREFIX = re.compile(rb"[\x00-\x08]...(?:\n|\{|%b)" % re.escape(ZSTD_MAGIC), re.DOTALL)
_ROTATED = (
    "starts with NUL bytes, as after rotation by copy and truncate, and no message can be found after them; "
    "let the exporter rotate its own files"
)
_OPENS_INDENTED_DOCUMENT = re.compile(rb"[\[{]+\s*")


class Lines(NamedTuple):
    """Whole lines of JSON. Those of a plain file are left on disk until they are needed."""

    source: Source
    first_line: int
    content: Extent | list[bytes]
    size: int

    def records(self) -> list[Record]:
        records: list[Record] = []
        lines = self.content.lines() if isinstance(self.content, Extent) else self.content
        for number, line in enumerate(lines, self.first_line):
            if not line.isspace():
                records += _json_records(line, self.source, number)
        return records


class Messages(NamedTuple):
    """Whole messages of a Collector's file, unpacked, each in JSON or protobuf."""

    source: Source
    first_number: int
    messages: list[bytes]
    size: int

    def records(self) -> list[Record]:
        records: list[Record] = []
        for number, message in enumerate(self.messages, self.first_number):
            if message.startswith(b"{"):
                records += _json_records(message, self.source, number)
            else:
                records += protobuf_records(BytesIO(message), self.source, number)
        return records


class SmallFile(NamedTuple):
    """A whole file that is no larger than a chunk, in any format."""

    source: Source
    path: Path
    size: int

    def records(self) -> list[Record]:
        pieces = _pieces_in(self.path, self.source, on_disk=None)
        return [record for piece in pieces for record in (piece if isinstance(piece, list) else piece.records())]


Chunk = Lines | Messages | SmallFile
# Either a chunk that a worker can parse, or records that the main process had to parse as a stream.
Piece = Chunk | list[Record]


def protobuf_records(stream: BufferedIOBase, source: Source, line: int = 0) -> Iterator[Record]:
    # Importing protobuf takes about 40 ms, which only those who have such a file should pay.
    from aac_conformance.traces.otlp_protobuf import ProtobufReader

    return ProtobufReader(stream, source, line).records()


def stepped_records(read: Callable[[int], bytes], source: Source, line: int, *, known_export: bool) -> Iterator[Record]:
    # For start-up time: the readers of the other formats take 10 ms to import, and standard OTLP needs none.
    from aac_conformance.traces.json_text import JsonText

    return JsonText(read, source, line, known_export=known_export).records()


def _json_records(text: bytes, source: Source, line: int) -> Iterable[Record]:
    records = request_records(text, source, line)
    if records is None:
        return stepped_records(BytesIO(text.rstrip()).read, source, line, known_export=True)
    return records


def pieces_of(path: Path, with_metrics: bool = False) -> Iterator[Piece]:
    source, on_disk = Source(name_of(path), with_metrics), None
    with suppress(OSError):  # `open_input` meets the same error below, and reports it.
        on_disk = plain_file(path)
    if on_disk and (size := on_disk.stat().st_size) <= CHUNK_BYTES:
        return iter([SmallFile(source, on_disk, size)])
    return _pieces_in(path, source, on_disk)


def _pieces_in(path: Path, source: Source, on_disk: Path | None) -> Iterator[Piece]:
    with open_input(path) as stream:
        was_rotated = _skip_nuls(stream)
        head = stream.peek()[:4096]
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise CannotRun(f"{source.file} is UTF-16 text; save it as UTF-8")
        if was_rotated and head.strip(b"\0") and not _BINARY.search(text := head.lstrip(b"\0")):
            stream.read(len(head) - len(text))
            yield from _text(stream, source, on_disk)
        elif _LENGTH_PREFIX.match(head):
            yield from _messages(stream, source)
        elif was_rotated:
            raise CannotRun(f"{source.file} {_ROTATED}")
        elif head.startswith(b"\n") and _BINARY.search(head):
            yield from _in_batches(protobuf_records(stream, source), stream.tell)
        else:
            if head.startswith(codecs.BOM_UTF8):
                stream.read(len(codecs.BOM_UTF8))
            yield from _text(stream, source, on_disk)


def _skip_nuls(stream: BufferedReader) -> bool:
    """After rotation by copy and truncate, the writer goes on at its old offset, and NUL bytes fill the start.

    They are skipped in fours, since the length before a binary message may start with up to three.
    """
    while (buffered := stream.peek()).startswith(bytes(4)):
        stream.read((len(buffered) - len(buffered.lstrip(b"\0"))) // 4 * 4)
    return stream.tell() > 0


def _text(stream: BufferedReader, source: Source, on_disk: Path | None) -> Iterator[Piece]:
    """Chunks of lines for as long as each line is a document, and then whatever is left as one stream."""
    number, is_json_lines = 1, False
    while True:
        start, lines, size = stream.tell(), [], 0
        rest: bytes | Gap | None = None
        try:
            while size < CHUNK_BYTES and (line := stream.readline(MAX_LINE_BYTES)):
                if not line.isspace():
                    is_json_lines = is_json_lines or _is_document(line)
                    if not is_json_lines or len(line) == MAX_LINE_BYTES or _OPENS_INDENTED_DOCUMENT.fullmatch(line):
                        rest = line
                        break
                lines.append(line)
                size += len(line)
        except Damaged as damage:
            rest = Gap(source.file, number + len(lines), f"the data {damage.cause}")
        if lines and on_disk:
            yield Lines(source, number, Extent(on_disk, start, size, lines[0][:HEAD_BYTES]), size)
        elif lines:
            yield Lines(source, number, lines, size)
        number += len(lines)
        if rest is not None or not lines:
            break
    if isinstance(rest, Gap):
        yield [rest]
    elif rest:
        taken = BytesIO(rest)
        records = stepped_records(
            lambda size: taken.read(size) or stream.read1(size), source, number, known_export=is_json_lines
        )
        yield from _in_batches(records, lambda: taken.tell() + stream.tell())


def _is_document(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return False
    return line.lstrip().startswith((b"{", b"["))


def _messages(stream: BufferedReader, source: Source) -> Iterator[Piece]:
    file, number, messages, size = source.file, 1, [], 0
    gaps: list[Record] = []
    try:
        while stream.peek(1):
            messages.append(_next_message(stream, file))
            size += len(messages[-1])
            if size >= CHUNK_BYTES:
                yield Messages(source, number, messages, size)
                number, messages, size = number + len(messages), [], 0
    except Damaged as damage:
        gaps.append(Gap(file, 0, f"in message {number + len(messages)}, the data {damage.cause}"))
    yield Messages(source, number, messages, size)
    if gaps:
        yield gaps


def _next_message(stream: BufferedReader, file: str) -> bytes:
    start, prefix = stream.tell(), stream.read(4)
    size = int.from_bytes(prefix, "big")
    message = stream.read(min(size, MAX_RECORD_BYTES + 1))
    if len(prefix) < 4 or len(message) < min(size, MAX_RECORD_BYTES + 1):
        raise Damaged(file, f"is cut short at byte {stream.tell()}")
    if message.startswith(ZSTD_MAGIC) and size <= MAX_RECORD_BYTES:
        message = _unpacked_message(message, file)
    if len(message) > MAX_RECORD_BYTES:
        raise CannotRun(f"{file}, byte {start}: a message is larger than the limit of {MAX_RECORD_BYTES >> 20} MiB")
    return message


def _unpacked_message(packed: bytes, file: str) -> bytes:
    stream, parts, size = unpacked(packed, file), [], 0
    while size <= MAX_RECORD_BYTES and (part := stream.read1(2**16)):
        parts.append(part)
        size += len(part)
    return b"".join(parts)


def _in_batches(records: Iterator[Record], bytes_read: Callable[[], int]) -> Iterator[list[Record]]:
    """Each batch comes from about as many bytes as a chunk has."""
    batch: list[Record] = []
    start = bytes_read()
    for record in records:
        batch.append(record)
        if bytes_read() - start >= CHUNK_BYTES:
            yield batch
            batch, start = [], bytes_read()
    if batch:
        yield batch
