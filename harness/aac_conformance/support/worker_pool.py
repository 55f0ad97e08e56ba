"""Worker processes that are running, each with a thread that waits on it."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count, islice
from queue import SimpleQueue
from typing import Any, TypeVar

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.worker_process import Work, WorkerDied, WorkerProcess, interrupts_held

Task = TypeVar("Task")
Result = TypeVar("Result")


class WorkerPool:
    def __init__(self, jobs: int, advice: str, running: ExitStack) -> None:
        """Closing `running` stops it. `advice` ends the message when workers die or cannot start."""
        self._advice = f"; {advice}" if advice else ""
        self._idle: SimpleQueue[WorkerProcess] = SimpleQueue()
        self._work_numbers = count()
        self._threads = ThreadPoolExecutor(jobs)  # It has no thread before its first task, so forking is safe.
        running.callback(self._threads.shutdown, cancel_futures=True)
        try:
            with interrupts_held():
                for _ in range(jobs):
                    worker = WorkerProcess()
                    running.callback(worker.stop)
                    self._idle.put(worker)
        except OSError as error:
            raise CannotRun(f"cannot start worker processes ({error}){self._advice}") from None

    def map(
        self, work: Callable[[Task], Result], tasks: Iterator[Task], ahead: int | None
    ) -> Iterator[tuple[Task, Result]]:
        """`ahead` is how many tasks may be queued at a time."""
        sent = Work(next(self._work_numbers), pickle.dumps(work))
        submitted = ((task, self._threads.submit(self._call, sent, task)) for task in tasks)
        return _in_order(deque(islice(submitted, ahead)), submitted)

    def _call(self, work: Work, task: object) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(work, task)
        except WorkerDied:
            raise CannotRun(f"a worker process died, perhaps for lack of memory{self._advice}") from None
        finally:
            self._idle.put(worker)


def _in_order(
    pending: deque[tuple[Task, Future[Result]]], later: Iterator[tuple[Task, Future[Result]]]
) -> Iterator[tuple[Task, Result]]:
    while pending:
        pending.extend(islice(later, 1))
        task, future = pending.popleft()
        yield task, future.result()
