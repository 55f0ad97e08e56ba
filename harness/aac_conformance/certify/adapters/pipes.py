"""A process's stdin and stdout, written without blocking and read with a time limit."""

import os
import select
import sys
import threading
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO

if sys.platform == "linux":
    import fcntl

_CHUNK_BYTES = 2**16
_PIPE_BYTES = 2**20


def _widen(pipe: IO[bytes]) -> None:
    """A wide pipe lets the process go on while we are busy. Only Linux has the choice, and it may refuse."""
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


class PolledPipes:
    """No thread stands between a reply and its reader, which halves the cost of a request."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._stdin, self._stdout = stdin, stdout
        self._unwritten = memoryview(b"")
        os.set_blocking(stdin.fileno(), False)
        _widen(stdin)
        _widen(stdout)
        self._poll = select.poll()
        self._poll.register(stdout, select.POLLIN)

    def write(self, data: bytes) -> None:
        """What the pipe has no room for is written during `read`."""
        if self._unwritten:
            self._unwritten = memoryview(bytes(self._unwritten) + data)
        elif (written := self._write_some(data)) < len(data):
            self._unwritten = memoryview(data)[written:]
            self._poll.register(self._stdin, select.POLLOUT)

    def read(self, seconds: float) -> bytes | None:
        """None if nothing came, and b"" at the end of the stream."""
        ready = dict(self._poll.poll(seconds * 1000))
        if self._unwritten and self._stdin.fileno() in ready:
            self._unwritten = self._unwritten[self._write_some(self._unwritten) :]
            if not self._unwritten:
                self._poll.unregister(self._stdin)
        return os.read(self._stdout.fileno(), _CHUNK_BYTES) if self._stdout.fileno() in ready else None

    def end_input(self) -> None:
        if self._unwritten:
            self._poll.unregister(self._stdin)
            self._unwritten = memoryview(b"")
        self._stdin.close()

    def close(self) -> None:
        self.end_input()
        self._stdout.close()

    def _write_some(self, data: bytes | memoryview) -> int:
        try:
            return os.write(self._stdin.fileno(), data)
        except BlockingIOError:
            return 0
        except OSError:
            return len(data)  # The process is gone, and the end of its stdout will show it.


class ThreadedPipes:
    """The same for Windows, which cannot poll a pipe. Each thread closes its own stream."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._incoming: Queue[bytes] = Queue(maxsize=1)
        self._closed = False
        threading.Thread(target=self._keep_writing, args=(stdin,), daemon=True).start()
        threading.Thread(target=self._keep_reading, args=(stdout,), daemon=True).start()

    def write(self, data: bytes) -> None:
        self._outgoing.put(data)

    def read(self, seconds: float) -> bytes | None:
        try:
            return self._incoming.get(timeout=seconds)
        except Empty:
            return None

    def end_input(self) -> None:
        self._outgoing.put(b"")

    def close(self) -> None:
        self.end_input()
        self._closed = True
        self.read(0)  # The reader may be waiting for room.

    def _keep_writing(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:
            while data := self._outgoing.get():
                stdin.write(data)
                stdin.flush()

    def _keep_reading(self, stdout: IO[bytes]) -> None:
        with stdout:
            while not self._closed:
                chunk = os.read(stdout.fileno(), _CHUNK_BYTES)
                self._incoming.put(chunk)
                if not chunk:
                    return


Pipes: type[PolledPipes | ThreadedPipes] = ThreadedPipes if sys.platform == "win32" else PolledPipes
