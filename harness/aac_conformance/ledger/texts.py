"""The text of each Capsule in a ledger, in ledger order: all at once, or as they are appended.

Valid bookkeeping lines are left out, and nothing else is checked.
"""

import zlib
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from aac_conformance.ledger.bookkeeping import bookkeeping_label, check_bookkeeping
from aac_conformance.ledger.files import in_ledger_order, kind_of, ledger_files
from aac_conformance.ledger.reading import read_batches
from aac_conformance.ledger.rules import Rules
from aac_conformance.profile.canonical import parse_loosely
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import Extent, files_under

_TAIL_BYTES = 4096  # A checksum of this many bytes before the read offset shows whether a file was rewritten.


def capsule_texts(ledger: Path) -> list[bytes]:
    """The text of each Capsule in a ledger file or folder, or [] if it does not exist.

    The writer is taken to have finished, so a last line counts even without its line break. Raises CannotRun if part of
    the ledger cannot be read.
    """
    if not ledger.exists():
        return []
    batches = [batch for path in ledger_files(ledger).ledgers for batch in read_batches(path)]
    for batch in batches:
        if batch.damage:
            raise CannotRun(f"{batch.file}, line {batch.lines[0]}: the data {batch.damage}")
    return _without_bookkeeping(text for batch in batches for text in batch.texts)


class _Position(NamedTuple):
    """How far a plain file of JSON Lines has been read."""

    offset: int
    tail_checksum: int


class Follower:
    """Follows a ledger as `tail -f` does, giving the Capsules that are appended from now on.

    The ledger need not exist yet. A last line is not given until it has its line break.

    In an uncompressed JSON Lines file, only the appended bytes are read. Any other file is read again whenever it
    changes, as is a rotated or rewritten one, and the Capsules that were seen before are skipped.
    """

    def __init__(self, ledger: Path) -> None:
        self._ledger = ledger
        self._versions: dict[Path, tuple[int, int, int]] = {}
        self._positions: dict[Path, _Position] = {}
        self._seen: set[int] = set()
        self.appended()

    def appended(self) -> list[bytes]:
        """The Capsules that were added since the last call."""
        texts = []
        for path in in_ledger_order(files_under(self._ledger)):
            try:
                status = path.stat()
            except FileNotFoundError:
                continue  # Not made yet, or just rotated away.
            version = (status.st_ino, status.st_size, status.st_mtime_ns)
            if self._versions.get(path) != version:
                texts += self._read_changed(path)
                self._versions[path] = version
        self._seen.update(map(hash, texts))
        return texts

    def _read_changed(self, path: Path) -> list[bytes]:
        try:
            position = self._positions.pop(path, None)
            if position and position == _position_at(path, position.offset):
                return self._read_on(path, position.offset)
            if path != self._ledger and kind_of(path) != "ledger":
                return []
            return self._read_again(path)
        except (CannotRun, FileNotFoundError):
            if path.exists():
                raise
            return []  # A writer's temporary file.

    def _read_on(self, path: Path, offset: int) -> list[bytes]:
        with path.open("rb") as file:
            file.seek(offset)
            # Reading on past an unfinished line would take its rest, once written, for a line of its own.
            lines = list(takewhile(lambda line: line.endswith(b"\n"), file))
        self._positions[path] = _position_at(path, offset + sum(map(len, lines)))
        return _without_bookkeeping(lines)

    def _read_again(self, path: Path) -> list[bytes]:
        # Damage may only mean that the writer has not finished; the file is read again when it has.
        batches = [batch for batch in read_batches(path) if not (batch.damage or batch.is_unfinished)]
        if batches and isinstance(extent := batches[-1].content, Extent):
            self._positions[path] = _position_at(path, extent.start + extent.size)
        texts = _without_bookkeeping(text for batch in batches for text in batch.texts)
        return [text for text in texts if hash(text) not in self._seen]


def _position_at(path: Path, offset: int) -> _Position:
    start = max(0, offset - _TAIL_BYTES)
    with path.open("rb") as file:
        file.seek(start)
        return _Position(offset, zlib.crc32(file.read(offset - start)))


def _without_bookkeeping(lines: Iterable[bytes]) -> list[bytes]:
    texts = (line.rstrip(b"\r\n") for line in lines if not line.isspace())
    return [text for text in texts if not _is_bookkeeping(text)]


def _is_bookkeeping(text: bytes) -> bool:
    label = bookkeeping_label(parse_loosely(text) or {})
    return label is not None and not check_bookkeeping(text, label, Rules())
