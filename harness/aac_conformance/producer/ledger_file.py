"""A signed JSON Lines ledger that the threads and processes of one host append to.

It takes no lock. Each line is one write to a file opened for appending, which the kernel never interleaves with
another. So nothing can deadlock, and a fork, a kill or a finalizer that interrupts a write finds nothing held.
"""

import codecs
import errno
import json
import logging
import os
from io import FileIO
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance.producer.capsules import Sealed
from aac_conformance.profile.canonical import parse_loosely
from aac_conformance.profile.cose import Signer
from aac_conformance.profile.envelope import CONTENT_TYPE

_OPENING = b'{"spec_version":"draft-'  # How every line that this class writes begins.
_LONGEST_UNFINISHED_LINE = 2**20

logger = logging.getLogger("aac_conformance")


class LedgerFile:
    def __init__(self, path: Path, key: Ed25519PrivateKey) -> None:
        """Raises OSError if the path cannot be written, so that this shows at start-up and not at every span."""
        if not isinstance(key, Ed25519PrivateKey):
            raise TypeError(f"the key is to be an Ed25519PrivateKey, not a {type(key).__name__}")
        self._path = path.absolute()
        self._signer = Signer(key, CONTENT_TYPE)
        # cbor2 imports modules when it is first used, which could deadlock in a child that a thread has forked.
        self._signer.sign(bytes(32))
        self._key_id = key.public_key().public_bytes_raw().hex()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        FileIO(self._path, "a+").close()

    def append(self, sealed: Sealed) -> None:
        """Raises OSError if the line is not in the file. No part of it is then left there."""
        signature = self._signer.sign(bytes.fromhex(sealed.capsule_id)).hex()
        line = f'{sealed.text[:-1]},"signature":"{signature}","key_id":"{self._key_id}"}}\n'.encode()
        # Opened for each line, so that the line goes to the new file after a rotation.
        with FileIO(self._path, "a+") as file:
            start = self._write(file, line)
            # Check for an unfinished line before ours only after writing, since other writers may append first.
            if not (unfinished := _unfinished_line(file, start)):
                return
            if _is_torn_capsule(unfinished):
                logger.warning("Erased the start of a Capsule that a writer left unfinished in %s", self._path)
                self._erase(file, start - len(unfinished), len(unfinished))
            else:
                # The text is not ours to erase. Our line is moved to a line of its own.
                self._erase(file, start, len(line))
                self._write(file, line)

    def sync(self) -> None:
        with FileIO(self._path, "a") as file:
            os.fsync(file.fileno())

    def _write(self, file: FileIO, line: bytes) -> int:
        """Returns where in the file the line starts."""
        written = file.write(line) or 0
        start = file.tell() - written
        if written < len(line):
            self._erase(file, start, written)
            raise OSError(errno.ENOSPC, "the disk or the file is full", str(self._path))
        return start

    def _erase(self, file: FileIO, start: int, length: int) -> None:
        """Overwrites with a blank line, which readers skip. Truncating could cut off what another has appended."""
        with FileIO(self._path, "r+") as overwriting:
            is_rotated = not os.path.sameopenfile(file.fileno(), overwriting.fileno())
            if length and not is_rotated:
                overwriting.seek(start)
                overwriting.write(b" " * (length - 1) + b"\n")


def is_ledger_line(line: bytes) -> bool:
    """Whether the line is a whole record of a ledger, or the start of a Capsule that a writer left unfinished."""
    text = line.removeprefix(codecs.BOM_UTF8).lstrip(b" ")
    return "capsule_id" in (parse_loosely(text) or ()) or _is_torn_capsule(text)


def _unfinished_line(file: FileIO, end: int) -> bytes:
    """The bytes between the last line break and `end`."""
    file.seek(max(end - 1, 0))
    if end == 0 or file.read(1) in (b"\n", b""):
        return b""
    start = file.seek(max(end - _LONGEST_UNFINISHED_LINE, 0))
    return file.read(end - start).rpartition(b"\n")[2]


def _is_torn_capsule(text: bytes) -> bool:
    """It starts as our lines do, and holds no complete Capsule."""
    if not _OPENING.startswith(text[: len(_OPENING)]):
        return False
    try:
        json.JSONDecoder().raw_decode(text.decode(errors="replace"))
    except (ValueError, RecursionError):
        return True
    return False
