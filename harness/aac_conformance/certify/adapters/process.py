"""Writes lines to an adapter process and reads its lines, with a time limit and without blocking."""

import os
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO

from aac_conformance.certify.adapters.child import Child, Launch, how_it_ended
from aac_conformance.certify.adapters.replies import AdapterFault

if sys.platform == "linux":
    import fcntl

_CHUNK_BYTES = 2**16
_PIPE_BYTES = 2**20


def _widen(pipe: IO[bytes]) -> None:
    """Enlarges the pipe's buffer, so that the process can work while we are busy. Only Linux can, and it may refuse."""
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


class PolledPipes:
    """Reads and writes the pipes with poll(). Using no threads halves the cost of a request."""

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


MAX_REPLY_BYTES = 64 * 2**20  # The reply to a burst holds thousands of Capsules.

_POLL_SECONDS = 0.05
_EXIT_SECONDS = 2.0


class Process:
    def __init__(self, launch: Launch) -> None:
        self._child = Child(launch, piped=True)
        assert self._child.popen.stdin and self._child.popen.stdout
        self._pipes = Pipes(self._child.popen.stdin, self._child.popen.stdout)
        self._unread = bytearray()  # What came after the last line that was taken.
        self._searched = 0  # How much of that is known to hold no line break.

    def send(self, lines: bytes) -> None:
        self._pipes.write(lines)

    def receive(self, timeout: float) -> bytes:
        """The next line that is not blank."""
        deadline = time.monotonic() + timeout
        has_exited = False
        while not (line := self._take_line()):
            if time.monotonic() > deadline:
                raise AdapterFault(f"no reply line came within {timeout:g} s", hung=True)
            chunk = self._pipes.read(_POLL_SECONDS)
            if chunk:
                self._unread += chunk
            elif chunk is None and not has_exited:
                # One more read follows its exit, since a child of its own may hold the pipe open for good.
                has_exited = self._child.popen.poll() is not None
                self._child.check_stderr_size()
            elif self._unread:
                self._unread += b"\n"  # Its last line lacked one.
            else:
                raise AdapterFault(self._how_it_ended())
        return line

    def take_stderr(self, end: int | None) -> str:
        return self._child.take_stderr(end)

    def stderr_needs_emptying(self) -> bool:
        return self._child.stderr_needs_emptying()

    def stop(self, *, gently: bool) -> None:
        """A gentle stop first ends its input and lets it finish."""
        try:
            if gently:
                self._pipes.end_input()
                with suppress(subprocess.TimeoutExpired):
                    self._child.popen.wait(_EXIT_SECONDS)
        finally:
            self._child.stop()
            self._pipes.close()

    def _take_line(self) -> bytes:
        """Empty until a whole line has come."""
        while True:
            end = self._unread.find(b"\n", self._searched)
            self._searched = len(self._unread) if end < 0 else 0
            if (len(self._unread) if end < 0 else end) > MAX_REPLY_BYTES:
                raise AdapterFault(f"stdout had a line of more than {MAX_REPLY_BYTES // 2**20} MiB")
            if end < 0:
                return b""
            line = bytes(self._unread[:end]).lstrip()
            del self._unread[: end + 1]
            if line:
                return line

    def _how_it_ended(self) -> str:
        try:
            return f"the adapter {how_it_ended(self._child.popen.wait(_POLL_SECONDS * 10))}"
        except subprocess.TimeoutExpired:
            return "the adapter closed its stdout"
