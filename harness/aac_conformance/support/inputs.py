"""Users' large files as streams of bytes: plain or gzip, on disk or on stdin."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from aac_conformance.support.errors import CannotRun

STDIN = Path("-")
# Real exports shrink by 10 to 100 times; gzip can reach 1,000 only on filler.
MAX_EXPANSION = 500
FREE_EXPANSION_BYTES = 64 * 2**20
BUFFER_BYTES = 2 * 2**20

_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Damaged(CannotRun):
    """A file cannot be read at this point. What came before it is good."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(f"{place}: the data {cause}")
        self.cause = cause


def name_of(path: Path) -> str:
    return "stdin" if path == STDIN else str(path)


def plain_file(path: Path) -> Path | None:
    """A name by which another process can read the same content at any offset, if there is one."""
    real = path.resolve()
    if path == STDIN or not real.is_file():
        return None
    with real.open("rb") as file:
        return None if file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC else real


@contextmanager
def open_input(path: Path) -> Iterator[io.BufferedReader]:
    """The content, unpacked. The first `peek` sees a full buffer, even on a pipe."""
    if path == STDIN and sys.stdin is None:
        raise CannotRun("cannot read stdin: it is closed")
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise CannotRun(f"cannot read {path}: {error.strerror}") from error
        stored = _Metered(file, name_of(path))
        stream: io.BufferedReader = io.BufferedReader(stored, BUFFER_BYTES)
        head = stream.peek()[:8]
        # The collector puts a length before each compressed message.
        if _ZSTD_MAGIC in (head[:4], head[4:]):
            raise CannotRun(f"{name_of(path)} is compressed with zstd; only gzip is read")
        if head.startswith(_GZIP_MAGIC):
            stream = io.BufferedReader(_Metered(gzip.GzipFile(fileobj=stream), name_of(path), stored), BUFFER_BYTES)
        yield stream


class _Metered(io.RawIOBase):
    """Fills each buffer, counts what passes, and gives all that is good before it reports damage."""

    def __init__(self, source: Any, name: str, packed: "_Metered | None" = None) -> None:
        self._source, self._name, self._packed = source, name, packed
        self._damaged = self._ended = False
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        filled = 0
        while filled < len(buffer) and not self._ended:
            added = self._fill(memoryview(buffer)[filled:])
            filled += added
            self._ended = not added
        self.count += filled
        if self._damaged and not filled:
            raise Damaged(self._name, "is gzip that is damaged or cut short")
        if self._packed and self.count > max(FREE_EXPANSION_BYTES, self._packed.count * MAX_EXPANSION):
            raise CannotRun(f"{self._name} unpacks to more than the limit of {MAX_EXPANSION} times its size")
        return filled

    def _fill(self, room: memoryview) -> int:
        try:
            added: int = self._source.readinto1(room)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            self._damaged = True
            return 0
        except OSError as error:
            raise CannotRun(f"cannot read {self._name}: {error.strerror}") from error
        return added
