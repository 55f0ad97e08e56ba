"""Standard streams that may be closed, full, or gone."""

import os
import sys
from typing import TextIO


def to_stderr(text: str) -> None:
    """A message that cannot be written is dropped, so that a closed or full stderr never fails the job."""
    try:
        if sys.stderr:
            print(text, end="", file=sys.stderr, flush=True)
    except OSError:
        abandon(sys.stderr)


def abandon(stream: TextIO | None) -> None:
    """Redirects a broken stream to the null device.

    Python flushes it again at exit, and a failure then would change the exit code.
    """
    if stream:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
