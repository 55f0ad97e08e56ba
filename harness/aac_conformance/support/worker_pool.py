"""Worker processes, each on a pipe of its own and with a thread that waits on it.

The workers of concurrent.futures, loky and pebble share their pipes, so each of those pools can hang when a worker is
killed in the middle of a message: the first two as it sends a result, and pebble as it takes a task.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from multiprocessing import Pipe, Process, get_start_method, parent_process, resource_tracker
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from aac_conformance.support.errors import CannotRun

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_PER_WORKER = 2
_BYTES_PER_WORKER = 4 * 2**20

_INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SECONDS_TO_CLEAN_UP = 5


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
        """Whether enough tasks are pending.

        Extra small tasks keep the workers busy, but extra large ones would take too much memory.
        """
        if len(sizes) >= self._jobs * _TASKS_PER_WORKER:
            return True
        return len(sizes) >= self._jobs and sum(sizes) >= self._jobs * _BYTES_PER_WORKER

    def _call(self, work: "Work", task: object) -> Any:
        worker = self._idle.get()
        try:
            return worker.call(work, task)
        except WorkerDied:
            raise CannotRun(f"a worker process died, perhaps for lack of memory{self._advice}") from None
        finally:
            self._idle.put(worker)


class Work(NamedTuple):
    """A function with all that is bound to it. It may be large, so each worker is sent it only once."""

    number: int
    pickled: bytes


class WorkerDied(Exception):
    pass


class WorkerProcess:
    """Create it inside `interrupts_held`, and register `stop` there too, so that Ctrl-C cannot leave it running."""

    def __init__(self) -> None:
        self._has_work: set[int] = set()
        self._pipe, theirs = Pipe()
        self._process = Process(target=_serve, args=(theirs,))
        with theirs:
            self._process.start()

    def call(self, work: Work, task: Any) -> Any:
        """The work's result for the task, or the error that it raises. For one thread at a time."""
        request = pickle.dumps((work.number, task))
        try:
            self._pipe.send_bytes(b"" if work.number in self._has_work else work.pickled)
            self._pipe.send_bytes(request)
            reply = self._pipe.recv_bytes()
        except (EOFError, OSError):
            raise WorkerDied from None
        self._has_work.add(work.number)
        result = pickle.loads(reply)
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        """Ends the process. A running task gets a few seconds for its `with` and `finally` blocks to clean up."""
        try:
            self._process.terminate()
            self._process.join(_SECONDS_TO_CLEAN_UP)
        finally:
            self._process.kill()
            self._process.join()


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Blocks Ctrl-C and similar signals.

    A new worker inherits the block, so it prints no traceback if interrupted while it starts.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if get_start_method() != "fork":
        resource_tracker.ensure_running()  # Starting it later would unblock the signals.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection) -> None:
    gc.freeze()  # A collection would touch, and so copy, the memory that a fork shares with its parent.
    gc.set_threshold(100_000)  # Parsed JSON has no cycles, and looking for them costs a tenth of the time.
    # Started while the signals are still blocked, so that they all go to the main thread.
    threading.Thread(target=_exit_when_parent_dies, daemon=True).start()
    functions: dict[int, Callable[[Any], Any]] = {}
    try:
        _handle_interrupts()
        while True:
            pipe.send_bytes(_reply(functions, new_work=pipe.recv_bytes(), request=pipe.recv_bytes()))
    finally:
        os._exit(0)  # Told to stop, or the parent has gone. Freeing a large index first would only take time.


def _handle_interrupts() -> None:
    """Ctrl-C is for the parent, which then stops its workers with SIGTERM."""
    for interrupt in _INTERRUPTS:
        signal.signal(interrupt, _ignore)
    signal.signal(signal.SIGTERM, _exit_with_clean_up)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _INTERRUPTS)


def _ignore(*_: object) -> None:
    """Unlike SIG_IGN, this is not inherited by the programs that a task starts."""


def _exit_with_clean_up(*_: object) -> None:
    signal.signal(signal.SIGTERM, _ignore)  # A second signal must not cut the clean-up short.
    sys.exit()


def _reply(functions: dict[int, Callable[[Any], Any]], new_work: bytes, request: bytes) -> bytes:
    try:
        number, task = pickle.loads(request)
        if new_work:
            functions[number] = pickle.loads(new_work)
        return pickle.dumps(functions[number](task))
    except CannotRun as refusal:
        return pickle.dumps(CannotRun(str(refusal)))  # A subclass with arguments of its own cannot be unpickled.
    except Exception as error:
        return pickle.dumps(error)


def _exit_when_parent_dies() -> None:
    if parent := parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_SECONDS_TO_CLEAN_UP)
        os._exit(1)
