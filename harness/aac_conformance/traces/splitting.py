"""Tells a file's framing from its first bytes, and cuts it into chunks where it can."""

import codecs
import re
from collections.abc import Callable, Iterator
from io import BufferedReader, BytesIO
from pathlib import Path

import msgspec

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.extent import HEAD_BYTES, Extent
from aac_conformance.support.inputs import ZSTD_MAGIC, Damaged, name_of, open_input, plain_file, unpacked
from aac_conformance.traces.chunks import Chunk, Lines, Messages, protobuf_records, stepped_records
from aac_conformance.traces.members import MAX_RECORD_BYTES, Source
from aac_conformance.traces.records import Gap, Record

# A chunk for any process to read, or records that had to be read in this one.
Piece = Chunk | list[Record]

CHUNK_BYTES = 2 * 2**20
# A chunk is held in memory whole, so a longer line is stepped through instead.
MAX_LINE_BYTES = 32 * 2**20

# Protobuf opens with the byte of a line feed, as JSON may; but JSON never holds these.
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1f]")
# The Collector puts a 4-byte length before each message, unless it writes plain JSON Lines.
_LENGTH_PREFIX = re.compile(rb"(?:\0\0\0\0)*[\x00-\x08]...(?:\n|\{|%b)" % re.escape(ZSTD_MAGIC), re.DOTALL)
_OPENS_INDENTED_DOCUMENT = re.compile(rb"[\[{]+\s*")


def pieces_of(path: Path) -> Iterator[Piece]:
    source = Source(name_of(path))
    with open_input(path) as stream:
        head = stream.peek()[:4096]
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise CannotRun(f"{source.file} is UTF-16 text; save it as UTF-8")
        if _LENGTH_PREFIX.match(head):
            yield from _messages(stream, source.file)
        elif head.startswith(b"\n") and _BINARY.search(head):
            yield from _in_batches(protobuf_records(stream, source), stream.tell)
        else:
            if head.startswith(codecs.BOM_UTF8):
                stream.read(len(codecs.BOM_UTF8))
            yield from _text(stream, source, plain_file(path))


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
            yield Lines(source.file, number, Extent(on_disk, start, size, lines[0][:HEAD_BYTES]), size)
        elif lines:
            yield Lines(source.file, number, lines, size)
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


def _messages(stream: BufferedReader, file: str) -> Iterator[Piece]:
    number, messages, size = 1, [], 0
    gaps: list[Record] = []
    try:
        while stream.peek(1):
            messages.append(_next_message(stream, file))
            size += len(messages[-1])
            if size >= CHUNK_BYTES:
                yield Messages(file, number, messages, size)
                number, messages, size = number + len(messages), [], 0
    except Damaged as damage:
        gaps.append(Gap(file, 0, f"in message {number + len(messages)}, the data {damage.cause}"))
    yield Messages(file, number, messages, size)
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
