"""The memory of a command and all its workers together."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from typing import IO, NamedTuple

# PSS shares each page out among the processes that map it. Only Linux has it, and RSS overstates.
_SIZE = "pss" if sys.platform == "linux" else "rss"
_SECONDS_BETWEEN_SAMPLES = 0.25


class Watched(NamedTuple):
    seconds: float
    megabytes_in_all: float


def watched(argv: Sequence[object], *, expect: int = 0, stdin: IO[bytes] | None = None) -> Watched:
    """One run, with the largest sample of its memory."""
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0.0
        words = [str(word) for word in argv]
        process = subprocess.Popen(words, stdin=stdin, stdout=output, stderr=output, start_new_session=True)
        try:
            while not _ends_soon(process):
                peak = max(peak, _megabytes_of_session(process.pid))
        finally:
            process.terminate()  # In a session of its own, it does not get the terminal's Ctrl-C.
        seconds = time.perf_counter() - start
        if process.returncode != expect:
            output.seek(0)
            raise SystemExit(f"{words} exited {process.returncode}:\n{output.read()[-2000:].decode()}")
    return Watched(seconds, peak)


def _ends_soon(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait(_SECONDS_BETWEEN_SAMPLES)
    except subprocess.TimeoutExpired:
        return False
    return True


def _megabytes_of_session(leader: int) -> float:
    listing = subprocess.run(["ps", "-o", f"{_SIZE}=", "-g", str(leader)], capture_output=True, text=True, check=False)
    return sum(map(int, listing.stdout.split())) * 1024 / 1e6
