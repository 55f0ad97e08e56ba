"""The run loop. An adapter has one request at a time, and meanwhile its last answer is judged."""

from collections import deque
from collections.abc import Iterable, Iterator
from hashlib import sha256
from threading import Event

from aac_conformance.adapters.exchange import Exchange
from aac_conformance.adapters.protocol import Request
from aac_conformance.adapters.session import Session
from aac_conformance.suite.case import Dialogue
from aac_conformance.suite.examine import Examiner
from aac_conformance.suite.records import Result, Vector


def shuffled(vectors: Iterable[Vector], seed: int) -> list[Vector]:
    """Within an op the order follows the seed, so a request's position says nothing about it.

    The ops are kept together because then an answer takes about as long to judge as the next takes to come.
    """
    return sorted(vectors, key=lambda vector: (vector["op"], sha256(f"{seed} {vector['id']}".encode()).digest()))


def converse(session: Session, unopened: Iterator[Dialogue[Result]], stop: Event | None = None) -> Iterator[Result]:
    """Results as they come. Two dialogues take turns: one is judged while the adapter answers the other."""
    asking: deque[tuple[Dialogue[Result], list[Request]]] = deque()

    def advance(dialogue: Dialogue[Result] | None, exchanges: list[Exchange] | None) -> Iterator[Result]:
        """Take a dialogue to its next requests. When it ends, open the next in its place."""
        while dialogue:
            try:
                asking.append((dialogue, next(dialogue) if exchanges is None else dialogue.send(exchanges)))
                return
            except StopIteration as ended:
                yield ended.value
                dialogue, exchanges = next(unopened, None), None

    yield from advance(next(unopened, None), None)
    answered: tuple[Dialogue[Result] | None, list[Exchange] | None] = (next(unopened, None), None)
    while asking:
        dialogue, (first, *rest) = asking.popleft()
        session.send(first)
        yield from advance(*answered)
        exchanges = [session.receive()]
        for request in rest:
            if stop and stop.is_set():
                return
            exchanges.append(session.ask(request))
        if stop and stop.is_set():
            return
        answered = (dialogue, exchanges)
        if not asking:
            yield from advance(*answered)
            answered = (None, None)


def run_vectors(session: Session, vectors: Iterable[Vector], seed: int) -> Iterator[Result]:
    return converse(session, map(Examiner(session.implementation, seed).examine, shuffled(vectors, seed)))


def run_vector(session: Session, vector: Vector, seed: int) -> Result:
    [result] = run_vectors(session, [vector], seed)
    return result
