"""Starting a subject's process, keeping its stderr, and stopping it with all its children."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aac_conformance.certify.adapters.replies import AdapterFault
from aac_conformance.certify.adapters.target import Target
from aac_conformance.support.errors import CannotRun


class Launch(NamedTuple):
    argv: list[str]
    folder: Path | None
    env: dict[str, str]


def launch_command(target: Target) -> Launch:
    """The target's own command line. No shell runs it."""
    return launch(target, split_command(target.subject))


def launch_host(target: Target, *arguments: str) -> Launch:
    """host.py, in the interpreter that has the subject installed."""
    python = target.settings.get("python", sys.executable)
    return launch(target, [python, str(Path(__file__).with_name("host.py")), *arguments])


def split_command(command: str) -> list[str]:
    """Splits a command into words. Errors never quote the command, which may hold a credential."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        # There a backslash is part of a path, and only double quotes group words.
        lexer.escape, lexer.quotes = "", '"'
    try:
        words = list(lexer)
    except ValueError as error:
        raise CannotRun(f"cannot split the command: {error}") from None
    if not words:
        raise CannotRun("the command is empty")
    if re.match(r"\w+=", words[0]):
        raise CannotRun("no shell runs the command, so it cannot start with NAME=VALUE; export the variable instead")
    return words


def launch(target: Target, argv: list[str]) -> Launch:
    env = {**os.environ, **target.env}
    if target.folder and not target.folder.is_dir():
        raise CannotRun(f"cannot run in {target.folder}: there is no such folder")
    return Launch([_located(argv[0], target.folder, env), *argv[1:]], target.folder, env)


def _located(program: str, folder: Path | None, env: dict[str, str]) -> str:
    """Resolves the program's path ourselves.

    Windows would search our interpreter's folder before PATH, and would not resolve a relative path against `folder`.
    """
    if os.path.dirname(program):
        return str((folder / program).absolute()) if folder else program
    found = shutil.which(program, path=env.get("PATH"))
    return found if found and os.path.isabs(found) else program


MAX_STDERR_BYTES = 64 * 2**20
# Splitting stderr by request needs `pread`, which Windows lacks: a plain read would move the file position that we
# share with the process.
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
            tail = words[1]  # Drop the first word, which may be cut: the scrubber would miss half a credential.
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
