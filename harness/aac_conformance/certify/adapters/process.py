"""One adapter process: lines in, lines out, and nothing left behind."""

import subprocess
import time
from contextlib import suppress

from aac_conformance.certify.adapters.child import Child, how_it_ended
from aac_conformance.certify.adapters.launch import Launch
from aac_conformance.certify.adapters.pipes import Pipes
from aac_conformance.certify.adapters.replies import AdapterFault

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
