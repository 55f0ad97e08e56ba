"""The process pool. It spreads work over the cores, once there is enough of it to pay for starting processes."""

import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, count, islice
from queue import SimpleQueue
from typing import Any, TypeVar

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.worker_process import Work, WorkerDied, WorkerProcess, interrupts_held

Task = TypeVar("Task")
Result = TypeVar("Result")

# Beyond this the reader cannot keep them busy, and each costs memory.
MAX_WORKERS = 4
_BYTES_DONE_ALONE = 3 * 2**20
_TASKS_PER_WORKER = 3


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_WORKERS)


class Workers:
    """A context manager. No process outlives it, nor the process that made it.

    `advice` ends the message when workers die or cannot start, such as "try --jobs 1" for a command with that option.
    """

    def __init__(self, jobs: int, advice: str = "") -> None:
        self._jobs = jobs
        self._advice = f"; {advice}" if advice else ""
        self._threads: ThreadPoolExecutor | None = None  # A thread waits on each process.
        self._idle: SimpleQueue[WorkerProcess] = SimpleQueue()
        self._running = ExitStack()
        self._work_numbers = count()

    def map(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], size: Callable[[Task], int] | None = None
    ) -> Iterator[tuple[Task, Result]]:
        """Each task with its result, in order. If workers are needed, they have been started when this returns.

        `work` is pickled once and sent to each worker once, so large read-only state belongs in it, as in
        `partial(search, index)`.

        Give `size`, in bytes, for a stream of small tasks: only a few are read ahead, and a short stream is worked
        through in this process. Without it, every task is queued at once and runs in a worker.
        """
        tasks = iter(tasks)
        if size and not self._threads:
            first = [] if self._jobs == 1 else _first_few(tasks, size)
            tasks = chain(first, tasks)
            if sum(map(size, first)) <= _BYTES_DONE_ALONE:
                return ((task, work(task)) for task in tasks)
        threads = self._threads = self._threads or self._start()
        sent = Work(next(self._work_numbers), pickle.dumps(work))
        submitted = ((task, threads.submit(self._call, sent, task)) for task in tasks)
        ahead = self._jobs * _TASKS_PER_WORKER if size else None
        return _in_order(deque(islice(submitted, ahead)), submitted)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        self._running.close()

    def _start(self) -> ThreadPoolExecutor:
        threads = ThreadPoolExecutor(self._jobs)  # It has no thread before its first task, so forking is safe.
        self._running.callback(threads.shutdown, cancel_futures=True)
        try:
            with interrupts_held():
                for _ in range(self._jobs):
                    worker = WorkerProcess()
                    self._running.callback(worker.stop)
                    self._idle.put(worker)
        except OSError as error:
            raise CannotRun(f"cannot start worker processes ({error}){self._advice}") from None
        return threads

    def _call(self, work: Work, task: object) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(work, task)
        except WorkerDied:
            raise CannotRun(f"a worker process died, perhaps for lack of memory{self._advice}") from None
        finally:
            self._idle.put(worker)


def _first_few(tasks: Iterator[Task], size: Callable[[Task], int]) -> list[Task]:
    """All of them, or enough to show that workers will pay."""
    first, seen = [], 0
    for task in tasks:
        first.append(task)
        if (seen := seen + size(task)) > _BYTES_DONE_ALONE:
            break
    return first


def _in_order(
    pending: deque[tuple[Task, Future[Result]]], later: Iterator[tuple[Task, Future[Result]]]
) -> Iterator[tuple[Task, Result]]:
    while pending:
        pending.extend(islice(later, 1))
        task, future = pending.popleft()
        yield task, future.result()
