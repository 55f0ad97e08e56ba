"""Finds users' large files in folders, and opens each as a stream of bytes, from disk or stdin, compressed or not."""

import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from aac_conformance.support import zstd
from aac_conformance.support.errors import CannotRun

STDIN = Path("-")
# Real exports shrink by 10 to 100 times; much more suggests a decompression bomb.
MAX_EXPANSION = 500
FREE_EXPANSION_BYTES = 64 * 2**20
BUFFER_BYTES = 2 * 2**20
HEAD_BYTES = 4096

_GZIP_MAGIC = b"\x1f\x8b"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_PACKED = (_GZIP_MAGIC, ZSTD_MAGIC)


class Damaged(CannotRun):
    """A file cannot be read at this point. What came before it is good."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(f"{place}: the data {cause}")
        self.cause = cause


@dataclass(frozen=True)
class Extent:
    """A range of a file on disk. A worker reads it itself, which costs far less than being sent the bytes."""

    path: Path
    start: int
    size: int
    head: bytes  # The range's first bytes, up to HEAD_BYTES. If they change, the file was rotated or rewritten.

    def lines(self) -> list[bytes]:
        try:
            with self.path.open("rb") as file:
                file.seek(self.start)
                content = file.read(self.size)
        except OSError as error:
            raise CannotRun(f"cannot read {self.path}: {error.strerror}") from error
        if len(content) != self.size or not content.startswith(self.head):
            raise CannotRun(f"{self.path} was rewritten while it was being read")
        return list(io.BytesIO(content))  # Unlike `readlines`, this does not copy a lone line.


def name_of(path: Path) -> str:
    return "stdin" if path == STDIN else str(path)


def is_folder(path: Path) -> bool:
    return path != STDIN and os.path.isdir(path)


def files_under(path: Path) -> list[Path]:
    """Every file at any depth, hidden ones too, in name order; or `path` itself if it is not a folder.

    Symbolic links are followed. A file that several links lead to is listed once.
    """
    return list(_walk(path, os.path.realpath(path), set())) if is_folder(path) else [path]


def _walk(folder: Path, real_folder: str, visited: set[str]) -> Iterator[Path]:
    visited.add(real_folder)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise CannotRun(f"cannot read {folder}: {error.strerror}") from error
    for entry in entries:
        real = os.path.realpath(entry) if entry.is_symlink() else os.path.join(real_folder, entry.name)
        if real in visited:
            continue
        if os.path.isdir(entry):
            yield from _walk(folder / entry.name, real, visited)
        else:
            visited.add(real)
            yield folder / entry.name


def plain_file(path: Path) -> Path | None:
    """The real path of an uncompressed regular file, which a worker can read at any offset. None for any other."""
    real = path.resolve()
    if path == STDIN or not real.is_file():
        return None
    with real.open("rb") as file:
        return None if file.read(len(ZSTD_MAGIC)).startswith(_PACKED) else real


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
        stream: io.BufferedReader = io.BufferedReader(stored, BUFFER_BYTES if path == STDIN else _buffer_bytes(file))
        yield _unpacked(stream, stored) if stream.peek().startswith(_PACKED) else stream


def _buffer_bytes(file: BinaryIO) -> int:
    """Setting up a large buffer takes longer than reading a small file. A pipe has no size."""
    status = os.fstat(file.fileno())
    size = status.st_size if stat.S_ISREG(status.st_mode) else 0
    return min(size + io.DEFAULT_BUFFER_SIZE, BUFFER_BYTES) if size else BUFFER_BYTES


def unpacked(packed: bytes, name: str) -> io.BufferedReader:
    """The content of gzip or zstd data that is already in memory."""
    stored = _Metered(io.BytesIO(packed), name)
    return _unpacked(io.BufferedReader(stored), stored, io.DEFAULT_BUFFER_SIZE)


def _unpacked(stream: io.BufferedReader, stored: "_Metered", buffer_bytes: int = BUFFER_BYTES) -> io.BufferedReader:
    file = gzip.GzipFile(fileobj=stream) if stream.peek().startswith(_GZIP_MAGIC) else zstd.ZstdFile(stream)
    return io.BufferedReader(_Metered(file, stored.name, stored), buffer_bytes)


class _Metered(io.RawIOBase):
    """Counts the bytes read, to limit how far data may unpack. It returns all good data before it reports damage."""

    def __init__(self, source: Any, name: str, packed: "_Metered | None" = None) -> None:
        self._source, self.name, self._packed = source, name, packed
        self._damaged = self._ended = False
        self.count = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.count

    def readinto(self, buffer: Any) -> int:
        filled = 0
        while filled < len(buffer) and not self._ended:
            added = self._fill(memoryview(buffer)[filled:])
            filled += added
            self._ended = not added
        self.count += filled
        if self._damaged and not filled:
            packing = "gzip" if isinstance(self._source, gzip.GzipFile) else "zstd"
            raise Damaged(self.name, f"is {packing} that is damaged or cut short")
        if self._packed and self.count > max(FREE_EXPANSION_BYTES, self._packed.count * MAX_EXPANSION):
            raise CannotRun(f"{self.name} unpacks to more than the limit of {MAX_EXPANSION} times its size")
        return filled

    def _fill(self, room: memoryview) -> int:
        try:
            added: int = self._source.readinto1(room)
        except (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError):
            self._damaged = True
            return 0
        except OSError as error:
            raise CannotRun(f"cannot read {self.name}: {error.strerror}") from error
        return added
