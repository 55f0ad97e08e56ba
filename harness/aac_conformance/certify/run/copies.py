"""Several copies of a slow subject at once. A whole dialogue, and so any stateful sequence, stays on one copy."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event

from aac_conformance.certify.adapters.session import Session
from aac_conformance.certify.run.loop import converse
from aac_conformance.certify.suite.case import Dialogue
from aac_conformance.certify.suite.records import Result


def converse_with_copies(sessions: Sequence[Session], dialogues: Iterable[Dialogue[Result]]) -> Iterator[Result]:
    """Results as they come. Each copy takes the next dialogue when it is free."""
    unopened = iter(list(dialogues))  # Threads can share the iterator of a list.
    finished: SimpleQueue[Result | Future[None]] = SimpleQueue()
    stop = Event()

    def work(session: Session) -> None:
        # A copy that took many dialogues at once would still be busy when the others had finished.
        for result in converse(session, unopened, stop, largest_group=1):
            finished.put(result)

    with ThreadPoolExecutor(len(sessions)) as threads:
        try:
            for session in sessions:
                threads.submit(work, session).add_done_callback(finished.put)
            working = len(sessions)
            while working:
                item = finished.get()
                if isinstance(item, Future):
                    item.result()
                    working -= 1
                else:
                    yield item
        finally:
            stop.set()
