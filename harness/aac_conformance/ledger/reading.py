"""A ledger's files, cut into batches of records. Each record keeps its text as written, for the verifier to judge."""

import codecs
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import BUFFER_BYTES, HEAD_BYTES, Damaged, Extent, name_of, open_input, plain_file
from aac_conformance.support.json_cursor import JsonCursor

MAX_RECORD_BYTES = 8 * 2**20

_LINES_PER_BATCH = 2**15  # Roughly. Each line costs memory, and a file given by mistake may have very short lines.
_WRAPPER = re.compile(r'\{\s*"ledger"\s*:\s*\[')
_MULTI_LINE_START = re.compile(rf'\[\s*\{{|\{{[ \r]*\n\s*"|{_WRAPPER.pattern}')
_OBJECT = re.compile(r"\{")
_FIRST_ITEM = re.compile(r"\[\s*?(\n[ \t]*\{)")


@dataclass
class Batch:
    file: str
    lines: Sequence[int]  # Where each text starts.
    content: Extent | list[bytes]
    damage: str = ""  # If set, why part of the file could not be read. The batch then has one empty text.
    is_unfinished: bool = False  # The batch holds only the file's last line, which has no line break.

    @cached_property
    def texts(self) -> list[bytes]:
        """The text of each record, and each blank line."""
        return self.content.lines() if isinstance(self.content, Extent) else self.content

    def size(self) -> int:
        return self.content.size if isinstance(self.content, Extent) else sum(map(len, self.content))


def read_batches(path: Path) -> Iterator[Batch]:
    """The batches of one file, or of stdin for "-"."""
    try:
        yield from _batches(path)
    except Damaged as damage:  # Before even the first line.
        yield Batch(name_of(path), [1], [b""], damage.cause)


def _batches(path: Path) -> Iterator[Batch]:
    file = name_of(path)
    with open_input(path) as stream:
        if stream.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise CannotRun(f"{file} is UTF-16 text; save it as UTF-8")
        start = len(stream.read(len(codecs.BOM_UTF8))) if stream.peek().startswith(codecs.BOM_UTF8) else 0
        head = _as_text(stream.peek()).strip()
        yield from _lines(stream, path, start) if _is_json_lines(head) else _documents(stream, file, head)


def _as_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _is_json_lines(head: str) -> bool:
    try:
        _, end = json.JSONDecoder().raw_decode(head)
    except (ValueError, RecursionError):
        # A torn first line, or a document that goes on beyond the head.
        return not _MULTI_LINE_START.match(head)
    return "\n" not in head[:end] and "\n" in head[end:] if head.startswith(("{", "[")) else True


def _lines(stream: io.BufferedReader, path: Path, start: int) -> Iterator[Batch]:
    file, on_disk, line, unfinished = name_of(path), plain_file(path), 1, b""
    wanted = _LINES_PER_BATCH
    try:
        while chunk := stream.read1(wanted):
            if len(unfinished) + (chunk.find(b"\n") + 1 or len(chunk)) > MAX_RECORD_BYTES:
                raise CannotRun(
                    f"{file}, line {line}: the line is longer than the limit of {MAX_RECORD_BYTES >> 20} MiB"
                )
            if count := chunk.count(b"\n"):
                cut = chunk.rfind(b"\n") + 1
                size, sample = len(unfinished) + cut, (unfinished + chunk[: min(cut, HEAD_BYTES)])[:HEAD_BYTES]
                extent = on_disk and Extent(on_disk, start, size, sample)
                yield Batch(file, range(line, line + count), extent or io.BytesIO(unfinished + chunk[:cut]).readlines())
                line, start, unfinished = line + count, start + size, chunk[cut:]
            else:
                unfinished += chunk
            wanted = min(BUFFER_BYTES, _LINES_PER_BATCH * len(chunk) // (count or 1))
    except Damaged as damage:
        yield Batch(file, [line], [b""], damage.cause)
    else:
        if unfinished:
            yield Batch(file, [line], [unfinished], is_unfinished=True)


def _documents(stream: io.BufferedReader, file: str, head: str) -> Iterator[Batch]:
    decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
    cursor = JsonCursor(lambda size: decode(stream.read1(size)), file, MAX_RECORD_BYTES)
    # To resume after damage, look for a line that starts with the same indent and "{" as the first record.
    first_item = _FIRST_ITEM.search(head) if head.startswith("[") or _WRAPPER.match(head) else None
    opening = first_item[1] if first_item else "\n{"
    batch, size, stops = Batch(file, lines := [], []), 0, _record_starts(cursor)
    while True:
        in_record = False
        try:
            for _ in stops:
                line, in_record = cursor.line, True
                cursor.value()
                in_record = False
                lines.append(line)
                batch.texts.append(cursor.last_text.encode("utf-8", "surrogateescape"))
                if (size := size + len(batch.texts[-1])) > BUFFER_BYTES:
                    yield batch
                    batch, size = Batch(file, lines := [], []), 0
        except Damaged as damage:
            # Where only a comma is missing, the cursor is already at a record, which must not be passed over.
            line, resumed = cursor.line, (not in_record and cursor.sees(_OBJECT)) or cursor.skip_to(opening)
            yield batch
            yield Batch(file, [line], [b""], damage.cause + ("" if resumed else "; nothing after it was read"))
            if not resumed:
                return
            batch, size, stops = Batch(file, lines := [], []), 0, _record_starts_after_damage(cursor)
        else:
            yield batch
            return


def _record_starts(cursor: JsonCursor) -> Iterator[None]:
    """Moves the cursor to each record: of an array, of {"ledger": [...]}, or standing alone."""
    while opening := cursor.peek():
        if opening == "[":
            yield from cursor.items()
        elif cursor.sees(_WRAPPER):
            for member in cursor.members():
                if member == "ledger":
                    yield from cursor.items()
                else:
                    cursor.value()
        else:
            yield None


def _record_starts_after_damage(cursor: JsonCursor) -> Iterator[None]:
    while token := cursor.peek():
        if token in ",]}":
            cursor.take(token)
        else:
            yield None
