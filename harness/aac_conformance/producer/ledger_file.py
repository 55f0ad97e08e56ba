"""A JSON Lines ledger that threads and processes append to."""

import os
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from filelock import FileLock

from aac_conformance.producer.capsules import Sealed
from aac_conformance.profile.envelope import sign_envelope

_LOCK_TIMEOUT_SECONDS = 10
_LOCK_POLL_SECONDS = 0.001


class LedgerFile:
    """The file and its lock are opened for each Capsule, so a fork or a rotation finds nothing held."""

    def __init__(self, path: Path, key: Ed25519PrivateKey) -> None:
        self._path = path.absolute()
        self._key = key
        self._key_id = key.public_key().public_bytes_raw().hex()
        # A path that cannot be written is an error at start-up, and not at every span.
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.open("ab").close()

    def append(self, sealed: Sealed) -> None:
        signature = sign_envelope(sealed.capsule_id, self._key).hex()
        line = f'{sealed.text[:-1]},"signature":"{signature}","key_id":"{self._key_id}"}}\n'.encode()
        lock = FileLock(f"{self._path}.lock", timeout=_LOCK_TIMEOUT_SECONDS)
        with lock.acquire(poll_interval=_LOCK_POLL_SECONDS), self._path.open("a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    # A writer died in mid-line. This Capsule must not be lost with that one.
                    line = b"\n" + line
            file.write(line)

    def sync(self) -> None:
        with self._path.open("ab") as file:
            os.fsync(file.fileno())
