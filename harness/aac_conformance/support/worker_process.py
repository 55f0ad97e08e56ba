"""One worker process, on a pipe of its own.

ProcessPoolExecutor's workers share their pipes, and it hangs for good if one is killed in the middle of a message.
"""

import gc
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe, Process, get_start_method, parent_process, resource_tracker
from multiprocessing.connection import Connection
from typing import Any

from aac_conformance.support.errors import CannotRun

_INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class WorkerProcess:
    """To be made with `interrupts_held`, which also gives its maker time to arrange for `stop`."""

    def __init__(self) -> None:
        try:
            self._pipe, theirs = Pipe()
            self._process = Process(target=_serve, args=(theirs,))
            with theirs:
                self._process.start()
        except OSError as error:
            raise CannotRun(f"cannot start worker processes ({error}); try --jobs 1") from None

    def call(self, work: Callable[[Any], Any], task: Any) -> Any:
        """`work(task)`, or the error that it raises. For one thread at a time."""
        try:
            self._pipe.send_bytes(pickle.dumps((work, task)))  # A failed `send` complains again at exit.
            result = self._pipe.recv()
        except (EOFError, OSError):
            raise CannotRun("a worker process died, perhaps for lack of memory; try --jobs 1") from None
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        """A call that is under way then fails."""
        self._process.kill()
        self._process.join()


@contextmanager
def interrupts_held() -> Iterator[None]:
    """A worker inherits this, so that Ctrl-C cannot draw a traceback from it while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if get_start_method() != "fork":
        resource_tracker.ensure_running()  # Starting it lets them through again.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection) -> None:
    for interrupt in _INTERRUPTS:
        signal.signal(interrupt, signal.SIG_IGN)  # The parent stops its workers.
    gc.freeze()  # Looking through what a fork shares with its parent would copy it.
    gc.set_threshold(100_000)  # Parsed JSON has no cycles, and looking for them costs a tenth of the time.
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_outcome(*pipe.recv()))


def _outcome(work: Callable[[Any], Any], task: Any) -> Any:
    try:
        return work(task)
    except Exception as error:
        return error


def _leave_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
