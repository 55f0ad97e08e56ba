"""Progress on stderr, with the time left, for jobs that turn out to be long."""

import sys
import threading
import time
from typing import TYPE_CHECKING, NoReturn

from aac_conformance.support.streams import to_stderr

if TYPE_CHECKING:
    from tqdm import tqdm

_COUNT = "... {desc} so far: {n:,}"
_SHARE = _COUNT + " of {total:,}, about {remaining} left"


class Progress:
    """A context manager. A terminal gets one line, redrawn; a log gets a line every few seconds."""

    def __init__(self, noun: str, total: int | None = None) -> None:
        self._noun, self._total = noun, total
        self._on_terminal = bool(sys.stderr and sys.stderr.isatty())
        self._due = time.monotonic() + (1 if self._on_terminal else 3)
        self._bar: tqdm[NoReturn] | None = None

    def update(self, done: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif time.monotonic() > self._due:
            self._bar = self._open_bar(done)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def _open_bar(self, done: int) -> "tqdm[NoReturn]":
        # For start-up time: importing tqdm takes a fifth as long as a short job.
        from tqdm import tqdm

        # Its own thread and process lock would get in the way of workers that are forked later.
        tqdm.monitor_interval = 0
        tqdm.set_lock(threading.RLock())
        return tqdm(
            desc=self._noun,
            total=self._total,
            initial=done,
            bar_format=_SHARE if self._total else _COUNT,
            file=_Stderr(self._on_terminal),
            leave=False,
            miniters=1,
            smoothing=0,
            mininterval=0.1 if self._on_terminal else 5,
            delay=0.1,
        )


class _Stderr:
    def __init__(self, on_terminal: bool) -> None:
        self._on_terminal = on_terminal

    def write(self, text: str) -> None:
        if self._on_terminal:
            to_stderr(text)
        elif line := text.strip():
            to_stderr(line + "\n")

    def flush(self) -> None:
        """Each write is flushed."""
