"""How often a subject may crash or hang before it is asked no more."""

from collections import Counter

from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.protocol import Request

MAX_RESTARTS = 25
MAX_HANGS = 4


class Breakdowns:
    """They are counted for each op, so that one broken op does not cost the claims of the others."""

    def __init__(self) -> None:
        self._all: Counter[str] = Counter()
        self._hangs: Counter[str] = Counter()
        self._given_up: set[str] = set()

    def count(self, op: str, *, hung: bool) -> None:
        self._all[op] += 1
        if hung:
            self._hangs[op] += 1
        if self._all[op] >= MAX_RESTARTS or self._hangs[op] >= MAX_HANGS:
            self._given_up.add(op)

    def refusal(self, request: Request) -> Exchange | None:
        """What stands for the answer, if the request is not to be sent."""
        op = request["op"]
        if op not in self._given_up:
            return None
        return Exchange(request, {}, fault=f"not sent: the adapter already broke down {self._all[op]} times on {op}")
