"""Stretches of an export that can be read on their own, in any process."""

import zlib
from collections.abc import Iterable, Iterator
from io import BufferedIOBase, BytesIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import BUFFER_BYTES
from aac_conformance.traces.json_text import JsonText
from aac_conformance.traces.members import Source
from aac_conformance.traces.otlp_json import request_records
from aac_conformance.traces.records import Record

_CHECKED_BYTES = 4096  # Enough of a range to notice that the file was rotated.


class LineRange(NamedTuple):
    """Whole lines of a file on disk. A worker reads them itself, which costs far less than being sent them."""

    file: str
    path: Path
    first_line: int
    line_count: int
    start: int
    size: int
    checksum: int

    def records(self) -> list[Record]:
        try:
            with self.path.open("rb", buffering=BUFFER_BYTES // 8) as stream:
                stream.seek(self.start)
                lines = list(islice(stream, self.line_count))
        except OSError as error:
            raise CannotRun(f"cannot read {self.file}: {error.strerror}") from error
        # The last line may have grown since, if the file is still being written.
        if not lines or sum(map(len, lines)) < self.size or checksum(lines[0][: self.size]) != self.checksum:
            raise CannotRun(f"{self.file} was rewritten while it was being read")
        return Lines(self.file, self.first_line, lines, self.size).records()


class Lines(NamedTuple):
    """Whole lines of JSON that came from a pipe or a compressed file."""

    file: str
    first_line: int
    lines: list[bytes]
    size: int

    def records(self) -> list[Record]:
        source = Source(self.file)
        records: list[Record] = []
        for number, line in enumerate(self.lines, self.first_line):
            if not line.isspace():
                records += _json_records(line, source, number)
        return records


class Messages(NamedTuple):
    """Whole messages of a Collector's file, unpacked, each in JSON or protobuf."""

    file: str
    first_number: int
    messages: list[bytes]
    size: int

    def records(self) -> list[Record]:
        source = Source(self.file)
        records: list[Record] = []
        for number, message in enumerate(self.messages, self.first_number):
            if message.startswith(b"{"):
                records += _json_records(message, source, number)
            else:
                records += protobuf_records(BytesIO(message), source, number)
        return records


Chunk = LineRange | Lines | Messages


def checksum(first_line: bytes) -> int:
    return zlib.crc32(first_line[:_CHECKED_BYTES])


def protobuf_records(stream: BufferedIOBase, source: Source, line: int = 0) -> Iterator[Record]:
    # Importing protobuf takes about 40 ms, which only those who have such a file should pay.
    from aac_conformance.traces.otlp_protobuf import ProtobufReader

    return ProtobufReader(stream, source, line).records()


def _json_records(text: bytes, source: Source, line: int) -> Iterable[Record]:
    records = request_records(text, source, line)
    if records is None:
        return JsonText(BytesIO(text.rstrip()).read, source, line, known_export=True).records()
    return records
