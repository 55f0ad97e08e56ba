"""Spreads work over the cores, once there is enough of it to pay for starting processes."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from aac_conformance.support.errors import CannotRun

if TYPE_CHECKING:
    from concurrent.futures import Future, ProcessPoolExecutor

Task = TypeVar("Task")
Result = TypeVar("Result")

# Beyond this the reader cannot keep them busy, and each costs memory.
MAX_WORKERS = 4
_BYTES_DONE_ALONE = 3 * 2**20
_TASKS_PER_WORKER = 3
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_WORKERS)


class Workers:
    """A context manager. No process outlives it, nor the process that made it."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._pool: ProcessPoolExecutor | None = None

    def map(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], size: Callable[[Task], int]
    ) -> Iterator[tuple[Task, Result]]:
        """Each task with its result, in order. It reads only a few tasks ahead. `size` is in bytes.

        If workers are needed, they have been started when this returns.
        """
        tasks = iter(tasks)
        first = [] if self._pool or self._jobs == 1 else _first_few(tasks, size)
        if not self._pool and sum(map(size, first)) <= _BYTES_DONE_ALONE:
            return ((task, work(task)) for task in chain(first, tasks))
        submitted = ((task, self._submit(work, task)) for task in chain(first, tasks))
        return _in_order(deque(islice(submitted, self._jobs * _TASKS_PER_WORKER)), submitted)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            with _interrupts_held():
                self._pool.shutdown(cancel_futures=True)

    def _submit(self, work: Callable[[Task], Result], task: Task) -> "Future[Result]":
        with _failures_explained(), _interrupts_held():
            if not self._pool:
                from concurrent.futures import ProcessPoolExecutor

                self._pool = ProcessPoolExecutor(self._jobs, initializer=_prepare_worker)
                _hold_interrupts()  # Making a pool lets them through again.
            return self._pool.submit(work, task)


def _first_few(tasks: Iterator[Task], size: Callable[[Task], int]) -> list[Task]:
    """All of them, or enough to show that workers will pay."""
    first, seen = [], 0
    for task in tasks:
        first.append(task)
        if (seen := seen + size(task)) > _BYTES_DONE_ALONE:
            break
    return first


def _in_order(
    pending: "deque[tuple[Task, Future[Result]]]", later: "Iterator[tuple[Task, Future[Result]]]"
) -> Iterator[tuple[Task, Result]]:
    while pending:
        pending.extend(islice(later, 1))
        yield _finished(*pending.popleft())


def _finished(task: Task, future: "Future[Result]") -> tuple[Task, Result]:
    with _failures_explained():
        return task, future.result()


@contextmanager
def _failures_explained() -> Iterator[None]:
    from concurrent.futures import BrokenExecutor

    try:
        yield
    except BrokenExecutor:
        raise CannotRun("a worker process died, perhaps for lack of memory; try --jobs 1") from None
    except (OSError, NotImplementedError) as error:
        raise CannotRun(f"cannot start worker processes ({error}); try --jobs 1") from None


def _hold_interrupts() -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *_ENDINGS])


def _release_interrupts() -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, *_ENDINGS])


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker inherits this, so that Ctrl-C cannot draw a traceback from it while it starts."""
    _hold_interrupts()
    try:
        yield
    finally:
        _release_interrupts()


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for ending in _ENDINGS:
        if callable(signal.getsignal(ending)):  # A forked worker has its parent's handler, which raises.
            signal.signal(ending, signal.SIG_DFL)
    _release_interrupts()
    gc.freeze()  # Looking through what a fork shares with its parent would copy it.
    gc.set_threshold(100_000)  # Parsed JSON has no cycles, and looking for them costs a tenth of the time.
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
