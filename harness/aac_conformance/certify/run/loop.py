"""The run loop. It keeps two groups of vectors open, and judges one while the adapter answers the other."""

from abc import abstractmethod
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import sha256
from itertools import count
from queue import SimpleQueue
from threading import Event
from typing import NamedTuple

from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.protocol import Reply, Request
from aac_conformance.certify.adapters.session import InlineSession, Session
from aac_conformance.certify.suite.case import Dialogue
from aac_conformance.certify.suite.examine import Examiner
from aac_conformance.certify.suite.records import Result, Vector

# Large groups even out quick and slow answers, and keep the code of either side in the processor's cache.
LARGEST_GROUP = 128
# Groups grow by one in this many turns, so that a slow subject's first results come soon.
_TURNS_TO_GROW = 2
_STRETCHES = 20


class OneRoundSession(InlineSession):
    """A subject that is given all its questions at once, and not request by request."""

    @abstractmethod
    def examiner(self, vectors: list[Vector], seed: int) -> Examiner:
        """An examiner that already holds the answers for these vectors, and so sends no request."""

    @abstractmethod
    def _greeting(self) -> Reply: ...

    def _answer(self, request: Request) -> Exchange:
        if request["op"] == "hello":
            return Exchange(request, self._greeting())
        return Exchange(request, {}, fault="this subject answers only a whole challenge")


def examiner_for(session: Session, vectors: list[Vector], seed: int) -> Examiner:
    if isinstance(session, OneRoundSession):
        return session.examiner(vectors, seed)
    return Examiner(session.implementation, seed)


class _Waiting(NamedTuple):
    dialogue: Dialogue[Result]
    requests: int


def shuffled(vectors: Iterable[Vector], seed: int) -> list[Vector]:
    """Within an op the order follows the seed, so a request's position says nothing about it.

    Each stretch of the run has an equal share of every op, so the pace so far foretells the rest. Within a stretch
    the ops are kept together, because then an answer takes about as long to judge as the next takes to come.
    """
    by_op = defaultdict(list)
    for vector in sorted(vectors, key=lambda vector: sha256(f"{seed} {vector['id']}".encode()).digest()):
        by_op[vector["op"]].append(vector)
    ops = sorted(by_op)
    return [vector for stretch in range(_STRETCHES) for op in ops for vector in by_op[op][stretch::_STRETCHES]]


def converse(
    session: Session,
    unopened: Iterator[Dialogue[Result]],
    stop: Event | None = None,
    largest_group: int = LARGEST_GROUP,
) -> Iterator[Result]:
    """Results as they come. The order of the requests depends on the answers alone, never on their timing."""
    waiting: deque[_Waiting] = deque()

    def advance(dialogue: Dialogue[Result], exchanges: list[Exchange] | None) -> Iterator[Result]:
        """Send the dialogue's next requests, or yield its result."""
        try:
            requests = next(dialogue) if exchanges is None else dialogue.send(exchanges)
        except StopIteration as ended:
            yield ended.value
        else:
            for request in requests:
                session.send(request)
            waiting.append(_Waiting(dialogue, len(requests)))

    for turn in count():
        group_size = min(1 + turn // _TURNS_TO_GROW, largest_group)
        while len(waiting) < 2 * group_size and (dialogue := next(unopened, None)):
            yield from advance(dialogue, None)
        if not waiting:
            return
        answered = []
        for _ in range(min(group_size, len(waiting))):
            dialogue, requests = waiting.popleft()
            exchanges = []
            for _ in range(requests):
                exchanges.append(session.receive())
                if stop and stop.is_set():
                    return
            answered.append((dialogue, exchanges))
        for dialogue, exchanges in answered:
            yield from advance(dialogue, exchanges)


def run_vectors(session: Session, vectors: Iterable[Vector], seed: int) -> Iterator[Result]:
    ordered = shuffled(vectors, seed)
    return converse(session, map(examiner_for(session, ordered, seed).examine, ordered))


def run_vector(session: Session, vector: Vector, seed: int) -> Result:
    [result] = run_vectors(session, [vector], seed)
    return result


def converse_with_copies(sessions: Sequence[Session], dialogues: Iterable[Dialogue[Result]]) -> Iterator[Result]:
    """For `--jobs`. Each copy of the subject takes the next dialogue when it is free, and keeps it to its end."""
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


def with_twin_considered(result: Result, vector: Vector, twin: Result | None) -> Result:
    """A refusal counts only if its twin, the same input without the fault, was accepted. Else it is inconclusive."""
    if result["outcome"] != "pass" or twin is None or not _was_refused_alike(vector, twin):
        return result
    inconclusive = result.copy()
    del inconclusive["checked"]
    inconclusive["outcome"], inconclusive["skipped"] = "skip", "inconclusive"
    inconclusive["expected"], inconclusive["got"] = f"its valid twin {twin['vector']} accepted", "both refused"
    return inconclusive


def _was_refused_alike(vector: Vector, twin: Result) -> bool:
    """Whether the valid twin was refused in the same way. A twin that passed has no stored reply, so gives False."""
    expect, reply = vector["expect"], twin.get("reply", {})
    if expect.get("ok") is False:
        return reply.get("ok") is False
    if expect.get("otel") == "refused":
        return reply.get("otel") == "refused"
    return expect.get("sealed") is False and reply.get("refused") is not None
