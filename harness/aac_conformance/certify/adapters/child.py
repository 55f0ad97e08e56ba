"""A process of the subject's: started apart from ours, its stderr kept, and stopped with all that it started."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress

from aac_conformance.certify.adapters.launch import Launch
from aac_conformance.certify.adapters.replies import AdapterFault
from aac_conformance.support.errors import CannotRun

MAX_STDERR_BYTES = 64 * 2**20
# The process shares the file's position with us, and Windows cannot read without moving it.
CAN_DIVIDE_STDERR = hasattr(os, "pread")

_STDERR_TAIL_BYTES = 4000
_STDERR_KEPT_BYTES = 2**22


class Child:
    def __init__(self, launch: Launch, *, piped: bool) -> None:
        """Unless it is `piped`, it has no input, and its stdout is kept with its stderr."""
        # A file, not a pipe: what was written before a reply is then surely there when the reply is.
        self._stderr = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._stderr_taken = 0
        try:
            # In a session of its own, it is spared our Ctrl-C, and its children can be stopped with it.
            self.popen = subprocess.Popen(
                launch.argv,
                cwd=launch.folder,
                env=launch.env,
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else self._stderr,
                stderr=self._stderr,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            self._stderr.close()
            raise CannotRun(f"cannot start {launch.argv[0]}: {getattr(error, 'strerror', error)}") from None

    def check_stderr_size(self) -> None:
        if self._stderr.tell() - self._stderr_taken > MAX_STDERR_BYTES:
            raise AdapterFault(f"the adapter wrote more than {MAX_STDERR_BYTES // 2**20} MiB to stderr")

    def stderr_needs_emptying(self) -> bool:
        return self._stderr_taken > _STDERR_KEPT_BYTES

    def take_stderr(self, end: int | None = None) -> str:
        """The tail of what was written since the last call.

        Give the offset `end` while the process may still write. Without it, all is taken and the file is emptied.
        """
        start = self._stderr_taken
        if end == start or not (size := self._stderr.tell()):
            return ""
        if end is None:
            length = size - start
            self._stderr.seek(max(start, size - _STDERR_TAIL_BYTES))
            tail = self._stderr.read(_STDERR_TAIL_BYTES)
            self._stderr_taken = self._stderr.seek(0)
            self._stderr.truncate()
        else:
            length = max(0, min(end, size) - start)
            self._stderr_taken += length
            kept = min(length, _STDERR_TAIL_BYTES)
            tail = os.pread(self._stderr.fileno(), kept, self._stderr_taken - kept)
        if length > _STDERR_TAIL_BYTES and len(words := tail.split(maxsplit=1)) == 2:
            tail = words[1]  # Half a credential would no longer be recognised as one.
        return tail.decode(errors="backslashreplace").lstrip("\0")

    def stop(self) -> None:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(self.popen.pid)], capture_output=True, check=False)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()
        self._stderr.close()


def how_it_ended(exit_code: int) -> str:
    return f"was ended by signal {-exit_code}" if exit_code < 0 else f"exited with code {exit_code}"
