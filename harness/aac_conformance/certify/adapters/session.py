"""A conversation with one adapter, which answers in order, and the limits on its time and its crashes."""

import math
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Any

from aac_conformance.certify.adapters import PROTOCOL, host
from aac_conformance.certify.adapters.exchange import Driver, Exchange, Implementation
from aac_conformance.certify.adapters.limits import USUAL_PARTIES
from aac_conformance.certify.adapters.protocol import Parties, Reply, Request
from aac_conformance.certify.adapters.replies import AdapterFault, ErrorReply, checked_reply
from aac_conformance.profile.revisions import DEFAULT_BASE, Base
from aac_conformance.support.errors import CannotRun

SPANS_PER_TIMEOUT = 50


def start_timeout(timeout: float) -> float:
    """Starting may mean compiling, or loading large libraries."""
    return max(timeout * 3, 5)


def reply_timeout(request: Request, timeout: float) -> float:
    if request["op"] == "hello":
        return start_timeout(timeout)
    if request["op"] != "export":
        return timeout
    # A pipeline may sync each Capsule to disk, and some requests hold hundreds of spans.
    spans = sum(len(batch["spans"]) for batch in request["batches"])
    return timeout * max(1, math.ceil(spans / SPANS_PER_TIMEOUT))


MAX_RESTARTS = 25
MAX_HANGS = 4


class Breakdowns:
    """Counts crashes and hangs for each op, so that one broken op does not cost the claims of the others."""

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
        """A "not sent" exchange if we have given up on this op, or else None."""
        op = request["op"]
        if op not in self._given_up:
            return None
        return Exchange(request, {}, fault=f"not sent: the adapter already broke down {self._all[op]} times on {op}")


class Session(ABC):
    """A context manager. `send` returns at once, so that the caller can work while the adapter does."""

    driver: Driver | None = None
    parties: Parties | None = None
    caveats: tuple[str, ...] = ()
    features: Sequence[str] = ()  # Those that the user declares for a subject that cannot answer hello.
    seed: int | None = None  # For a challenge written before the run, the seed that it was written with.

    def __init__(self, base: Base | None) -> None:
        """`base` is the revision that the user chose, if any."""
        self._ids = count(1)
        self._unanswered: deque[Request] = deque()
        self._breakdowns = Breakdowns()
        self._hello: Request = {"op": "hello", "protocol": PROTOCOL}
        if base:
            self._hello["base"] = base

    def __enter__(self) -> "Session":
        self.send(self._hello)
        return self

    @cached_property
    def implementation(self) -> Implementation:
        """What the adapter declares in hello. Read this before sending any other request."""
        greeting = self.receive()
        if greeting.fault:
            said = f"\nIts stderr:\n{greeting.stderr}" if greeting.stderr.strip() else ""
            raise CannotRun(f"the adapter did not answer hello: {greeting.fault}{said}")
        hello = greeting.reply
        declared, chosen = hello.get("base"), self._hello.get("base")
        if declared and chosen and declared != chosen:
            raise CannotRun(f"the adapter declares base {declared}, so it cannot be tested with --base {chosen}")
        implementation = Implementation(
            name=hello["name"],
            version=hello["version"],
            ops=hello["ops"],
            features=list(dict.fromkeys([*(hello.get("features") or ()), *self.features])),
            base=declared or chosen or DEFAULT_BASE,
        )
        if self.driver:
            implementation["driver"] = self.driver
        if self.caveats:
            implementation["caveats"] = list(self.caveats)
        if cannot_send := self._limits_in(hello):
            implementation["cannot_send"] = sorted(set(cannot_send))
            if "second_operator" in cannot_send:
                implementation["parties"] = self.parties or USUAL_PARTIES
        return implementation

    def _limits_in(self, hello: Reply) -> list[str]:
        return hello.get("cannot_send") or []

    def __exit__(self, kind: object, *details: object) -> None:
        self.close(gently=kind is None)

    def ask(self, request: Request) -> Exchange:
        self.send(request)
        return self.receive()

    def reset_restarts(self) -> None:
        """Count breakdowns from zero again, for a new piece of work."""
        self._breakdowns = Breakdowns()

    def restart(self) -> None:
        """Restarts the subject so that it has no state from earlier requests, as far as this transport allows."""
        self.close(gently=False)
        self.reset_restarts()

    def send(self, request: Request) -> None:
        self._unanswered.append({"id": next(self._ids), **request})

    @abstractmethod
    def receive(self) -> Exchange:
        """The outcome of the oldest request that is still unanswered."""

    @abstractmethod
    def close(self, *, gently: bool) -> None: ...


class InlineSession(Session):
    """A session whose work is done in this process, during `receive`."""

    def receive(self) -> Exchange:
        return self._answer(self._unanswered.popleft())

    def close(self, *, gently: bool) -> None:
        self._unanswered.clear()

    @abstractmethod
    def _answer(self, request: Request) -> Exchange: ...


class ObjectSession(InlineSession):
    """An adapter object in this process. Its exceptions are not caught, so that a debugger can stop at them."""

    def __init__(self, adapter: Any, base: Base | None = None) -> None:
        super().__init__(base)
        self._given = adapter
        self._adapter = host.instance_of(adapter)

    def restart(self) -> None:
        self._adapter = host.instance_of(self._given)
        self.ask(self._hello)

    def _answer(self, request: Request) -> Exchange:
        try:
            return Exchange(request, checked_reply(host.answer(self._adapter, _copied(request)), request))
        except (AdapterFault, ErrorReply) as fault:
            return Exchange(request, {}, fault=str(fault))


def _copied(value: Any) -> Any:
    """An adapter may change its request, which the judge still needs."""
    if type(value) is dict:
        return {key: _copied(member) for key, member in value.items()}
    return [_copied(item) for item in value] if type(value) is list else value
