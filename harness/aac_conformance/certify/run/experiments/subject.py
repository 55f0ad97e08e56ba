"""The live subject, with a bound on how much the experiments may ask of it."""

import time
from collections.abc import Sequence
from contextlib import suppress

from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.adapters.session import Session
from aac_conformance.certify.report.verdict import base_of

MAX_SECONDS = 30
MAX_QUESTIONS = 4000
MAX_RESTARTS = 40


class OutOfBudget(Exception):
    """The experiments have had their share of time, questions or restarts."""


class Subject:
    def __init__(self, session: Session, history: Sequence[Request]) -> None:
        self.implementation = session.implementation
        self.base = base_of(self.implementation)
        self.history = history  # The run's requests, in the order sent.
        self._session = session
        self._deadline = time.monotonic() + MAX_SECONDS
        self._questions = self._restarts = 0

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def ask(self, request: Request) -> Exchange:
        self._questions += 1
        if self._questions > MAX_QUESTIONS:
            raise OutOfBudget
        return self._exchange(request)

    def restart(self, replayed: Sequence[Request] = ()) -> list[Exchange]:
        """Start a new process, and send it these requests of the run."""
        self._restarts += 1
        if self._restarts > MAX_RESTARTS or self.seconds_left < 0:
            raise OutOfBudget
        self._session.restart()
        return [self._exchange(request) for request in replayed]

    def stop(self) -> None:
        """End the experiments, as after Ctrl-C."""
        self._deadline = 0
        self._session.close(gently=False)

    def _exchange(self, request: Request) -> Exchange:
        if self.seconds_left < 0:
            raise OutOfBudget
        self._session.reset_restarts()
        request = request.copy()
        request.pop("id", None)
        # An adapter object in this process raises where a program would have crashed.
        with suppress(Exception):
            return self._session.ask(request)
        return Exchange(request, {}, fault="the adapter raised an exception")
