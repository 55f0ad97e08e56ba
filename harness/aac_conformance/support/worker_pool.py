"""Worker processes that are running, each with a thread that waits on it."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from queue import SimpleQueue
from typing import Any, TypeVar

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.worker_process import Work, WorkerDied, WorkerProcess, interrupts_held

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_PER_WORKER = 2
_BYTES_PER_WORKER = 4 * 2**20


class WorkerPool:
    def __init__(self, jobs: int, advice: str, running: ExitStack) -> None:
        """Closing `running` stops it. `advice` ends the message when workers die or cannot start."""
        self._jobs = jobs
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
        self, work: Callable[[Task], Result], tasks: Iterator[Task], size: Callable[[Task], int] | None
    ) -> Iterator[tuple[Task, Result]]:
        """As `Workers.map`. The first tasks are under way when this returns."""
        sent = Work(next(self._work_numbers), pickle.dumps(work))
        pending: deque[tuple[Task, int, Future[Result]]] = deque()

        def has_room() -> bool:
            return not size or not self._is_enough([its_size for _, its_size, _ in pending])

        def read_ahead() -> None:
            for task in tasks:
                pending.append((task, size(task) if size else 0, self._threads.submit(self._call, sent, task)))
                if not has_room():
                    return

        def in_order() -> Iterator[tuple[Task, Result]]:
            while pending:
                task, _, future = pending.popleft()
                result = future.result()
                if has_room():
                    read_ahead()
                yield task, result

        read_ahead()
        return in_order()

    def _is_enough(self, sizes: list[int]) -> bool:
        """Small tasks are queued, so that no worker waits. Large ones would take too much memory."""
        if len(sizes) >= self._jobs * _TASKS_PER_WORKER:
            return True
        return len(sizes) >= self._jobs and sum(sizes) >= self._jobs * _BYTES_PER_WORKER

    def _call(self, work: Work, task: object) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(work, task)
        except WorkerDied:
            raise CannotRun(f"a worker process died, perhaps for lack of memory{self._advice}") from None
        finally:
            self._idle.put(worker)
