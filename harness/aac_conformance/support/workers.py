"""The process pool. It spreads work over the cores, once there is enough of it to pay for starting processes."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from aac_conformance.support.worker_pool import WorkerPool

Task = TypeVar("Task")
Result = TypeVar("Result")

# The process that reads the input cannot keep more workers busy, and each costs memory.
MAX_WORKERS = 4
_MAX_BYTES_WITHOUT_WORKERS = 3 * 2**20
_BYTES_PER_BUNDLE = 2**18


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_WORKERS)


class Workers:
    """A context manager. No process outlives it, nor the process that made it.

    `advice` ends the message when workers die or cannot start, such as "try --jobs 1" for a command with that option.
    """

    def __init__(self, jobs: int, advice: str = "") -> None:
        self._jobs = jobs
        self._advice = advice
        self._pool: WorkerPool | None = None
        self._running = ExitStack()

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
        if size and not self._pool:
            first = [] if self._jobs == 1 else _take(tasks, size, _MAX_BYTES_WITHOUT_WORKERS)
            tasks = chain(first, tasks)
            if sum(map(size, first)) <= _MAX_BYTES_WITHOUT_WORKERS:
                return ((task, work(task)) for task in tasks)
        self._pool = self._pool or self._start()
        if not size:
            return self._pool.map(work, tasks, None)
        bundles = self._pool.map(partial(_each, work), _bundled(tasks, size), lambda bundle: sum(map(size, bundle)))
        return (pair for bundle, results in bundles for pair in zip(bundle, results, strict=True))

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        self._running.close()

    def _start(self) -> "WorkerPool":
        # For start-up time: importing multiprocessing and concurrent.futures takes a sixth as long as a short job.
        from aac_conformance.support.worker_pool import WorkerPool

        return WorkerPool(self._jobs, self._advice, self._running)


def _bundled(tasks: Iterator[Task], size: Callable[[Task], int]) -> Iterator[list[Task]]:
    """Sending a very small task to a worker takes longer than doing it, so many are sent together."""
    while bundle := _take(tasks, size, _BYTES_PER_BUNDLE):
        yield bundle


def _each(work: Callable[[Task], Result], bundle: list[Task]) -> list[Result]:
    return [work(task) for task in bundle]


def _take(tasks: Iterator[Task], size: Callable[[Task], int], total: int) -> list[Task]:
    """The next tasks, until their sizes add up to more than `total` or none is left."""
    taken, seen = [], 0
    for task in tasks:
        taken.append(task)
        if (seen := seen + size(task)) > total:
            break
    return taken
