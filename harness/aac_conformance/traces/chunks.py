"""Stretches of an export that can be read on their own, in any process."""

from collections.abc import Callable, Iterable, Iterator
from io import BufferedIOBase, BytesIO
from typing import NamedTuple

from aac_conformance.support.extent import Extent
from aac_conformance.traces.members import Source
from aac_conformance.traces.otlp_json import request_records
from aac_conformance.traces.records import Record


class Lines(NamedTuple):
    """Whole lines of JSON. Those of a plain file are left on disk until they are needed."""

    file: str
    first_line: int
    content: Extent | list[bytes]
    size: int

    def records(self) -> list[Record]:
        source = Source(self.file)
        records: list[Record] = []
        lines = self.content.lines() if isinstance(self.content, Extent) else self.content
        for number, line in enumerate(lines, self.first_line):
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


Chunk = Lines | Messages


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
