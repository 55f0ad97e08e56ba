"""One adapter process: lines in, lines out, and nothing left behind."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO

from aac_conformance.adapters.launch import Launch
from aac_conformance.adapters.replies import AdapterFault
from aac_conformance.support.errors import CannotRun

MAX_REPLY_BYTES = 4 * 2**20
MAX_STDERR_BYTES = 64 * 2**20

_STDERR_TAIL_BYTES = 4000
_SMALLEST_PIPE_BYTES = 4096
_POLL_SECONDS = 0.05
_EXIT_SECONDS = 2.0


class Process:
    def __init__(self, launch: Launch) -> None:
        # A file, not a pipe: what was written before a reply is then surely there when the reply is.
        self._stderr = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        try:
            # In a session of its own, it is spared our Ctrl-C, and its children can be stopped with it.
            self._process = subprocess.Popen(
                launch.argv,
                cwd=launch.folder,
                env=launch.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            self._stderr.close()
            raise CannotRun(f"cannot start {launch.argv[0]}: {getattr(error, 'strerror', error)}") from error
        assert self._process.stdin and self._process.stdout
        self._stdin: IO[bytes] = self._process.stdin
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        # Threads, since Windows cannot wait on a pipe with a time limit.
        self._reader = threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True)
        self._reader.start()
        self._writer: threading.Thread | None = None

    def send(self, line: bytes) -> None:
        if len(line) <= _SMALLEST_PIPE_BYTES and not self._is_writing():
            self._write(line)
        else:
            self._writer = threading.Thread(target=self._write, args=(line,), daemon=True)
            self._writer.start()

    def receive(self, timeout: float) -> bytes:
        deadline = time.monotonic() + timeout
        ended = False
        while True:
            with suppress(Empty):
                line = self._lines.get(timeout=_POLL_SECONDS)
                break
            if ended:
                # A child of the adapter still holds the pipe open.
                raise AdapterFault(self._how_it_ended())
            ended = self._process.poll() is not None
            if self._stderr.tell() > MAX_STDERR_BYTES:
                raise AdapterFault(f"the adapter wrote more than {MAX_STDERR_BYTES // 2**20} MiB to stderr")
            if time.monotonic() > deadline:
                raise AdapterFault(f"no reply line came within {timeout:g} s", hung=True)
        if len(line) > MAX_REPLY_BYTES:
            raise AdapterFault(f"stdout had a line of more than {MAX_REPLY_BYTES // 2**20} MiB")
        if not line:
            raise AdapterFault(self._how_it_ended())
        return line

    def take_stderr(self) -> str:
        """The end of what was written since the last call."""
        written = self._stderr.tell()
        if not written:
            return ""
        self._stderr.seek(max(0, written - _STDERR_TAIL_BYTES))
        tail = self._stderr.read(_STDERR_TAIL_BYTES)
        self._stderr.seek(0)
        self._stderr.truncate()
        return tail.decode(errors="backslashreplace").lstrip("\0")

    def stop(self, *, gently: bool) -> None:
        """A gentle stop first ends its input and lets it finish."""
        try:
            if gently and not self._is_writing():
                self._close_stdin()
                self._reader.join(_EXIT_SECONDS)
        finally:
            self._kill_with_children()
            self._process.wait()
            self._stderr.close()
            if not self._is_writing():
                self._close_stdin()

    def _kill_with_children(self) -> None:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(self._process.pid)], capture_output=True, check=False)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _how_it_ended(self) -> str:
        try:
            code = self._process.wait(_POLL_SECONDS * 10)
        except subprocess.TimeoutExpired:
            return "the adapter closed its stdout"
        return f"the adapter was ended by signal {-code}" if code < 0 else f"the adapter exited with code {code}"

    def _is_writing(self) -> bool:
        if self._writer:
            self._writer.join(_POLL_SECONDS)
            self._writer = self._writer if self._writer.is_alive() else None
        return self._writer is not None

    def _write(self, line: bytes) -> None:
        # If the adapter is gone, `receive` says how it went.
        with suppress(OSError, ValueError):
            self._stdin.write(line)
            self._stdin.flush()

    def _close_stdin(self) -> None:
        with suppress(OSError):
            self._stdin.close()

    def _read(self, stdout: IO[bytes]) -> None:
        with stdout:
            # With one request out at a time, a backlog is a flood, and its first line is fault enough.
            while self._lines.qsize() < 4 and (line := stdout.readline(MAX_REPLY_BYTES + 1)):
                if not line.isspace():
                    self._lines.put(line)
        self._lines.put(b"")
