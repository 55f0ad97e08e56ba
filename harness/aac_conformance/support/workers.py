"""Spreads work over the cores, once there is enough of it to pay for starting processes."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from queue import SimpleQueue
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

    from aac_conformance.support.worker_process import WorkerProcess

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
    """A context manager. No process outlives it, nor the process that made it."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._pool: ThreadPoolExecutor | None = None  # A thread waits on each process.
        self._idle: SimpleQueue[WorkerProcess] = SimpleQueue()
        self._running = ExitStack()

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
        pool = self._pool = self._pool or self._start()
        submitted = ((task, pool.submit(self._call, work, task)) for task in chain(first, tasks))
        return _in_order(deque(islice(submitted, self._jobs * _TASKS_PER_WORKER)), submitted)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        self._running.close()

    def _start(self) -> "ThreadPoolExecutor":
        from concurrent.futures import ThreadPoolExecutor

        from aac_conformance.support.worker_process import WorkerProcess, interrupts_held

        pool = ThreadPoolExecutor(self._jobs)  # It has no thread before its first task, so forking is safe.
        self._running.callback(pool.shutdown, cancel_futures=True)
        with interrupts_held():
            for _ in range(self._jobs):
                worker = WorkerProcess()
                self._running.callback(worker.stop)
                self._idle.put(worker)
        return pool

    def _call(self, work: Callable[[Task], Result], task: Task) -> Result:
        worker = self._idle.get()
        try:
            result: Result = worker.call(work, task)
        finally:
            self._idle.put(worker)
        return result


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
        task, future = pending.popleft()
        yield task, future.result()
