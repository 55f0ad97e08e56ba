"""A conversation with one adapter, one request at a time."""

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import count
from typing import Any

from aac_conformance.adapters import DEFAULT_TIMEOUT, PROTOCOL, host
from aac_conformance.adapters.replies import (
    AdapterFault,
    ErrorReply,
    Message,
    checked_reply,
)
from aac_conformance.adapters.target import BUILT_IN, Target
from aac_conformance.support.errors import CannotRun

HELLO = {"op": "hello", "protocol": PROTOCOL}

Received = tuple[Message, str, str]  # The reply, the adapter's stderr, and why there is no reply if there is none.


class Session(ABC):
    """A context manager. `send` returns at once, so that the caller can work while the adapter does."""

    def __init__(self) -> None:
        self._ids = count(1)

    def __enter__(self) -> "Session":
        self.send(HELLO)
        return self

    @cached_property
    def implementation(self) -> Message:
        """The name, version, ops and features that it declares. Ask for this before any other request is sent."""
        hello, stderr, fault = self.receive()
        if fault:
            said = f"\nIts stderr:\n{stderr}" if stderr.strip() else ""
            raise CannotRun(f"the adapter did not answer hello: {fault}{said}")
        return {name: hello[name] for name in ("name", "version", "ops")} | {"features": hello.get("features") or []}

    def __exit__(self, kind: object, *details: object) -> None:
        self.close(gently=kind is None)

    @abstractmethod
    def reset_restarts(self) -> None:
        """Count restarts from zero again, for a new piece of work."""

    @abstractmethod
    def send(self, request: Message) -> Message:
        """Returns the request as sent, with its id."""

    @abstractmethod
    def receive(self) -> Received: ...

    @abstractmethod
    def close(self, *, gently: bool) -> None: ...


class ObjectSession(Session):
    """An adapter object in this process. Its exceptions are not caught, so that a debugger can stop at them."""

    def __init__(self, adapter: Any) -> None:
        super().__init__()
        self._adapter = host.instance_of(adapter)
        self._request: Message = {}

    def send(self, request: Message) -> Message:
        self._request = {"id": next(self._ids), **request}
        return self._request

    def receive(self) -> Received:
        try:
            return checked_reply(host.answer(self._adapter, _copied(self._request)), self._request), "", ""
        except (AdapterFault, ErrorReply) as fault:
            return {}, "", str(fault)

    def close(self, *, gently: bool) -> None:
        """The object is the caller's."""

    def reset_restarts(self) -> None:
        """An object is never restarted."""


def open_session(target: Target, timeout: float = DEFAULT_TIMEOUT) -> Session:
    # Our own code needs no guarding against, and a second interpreter would double a short run.
    if target.is_reference:
        return ObjectSession(host.load(BUILT_IN["reference"]))
    from aac_conformance.adapters.supervisor import ProcessSession

    return ProcessSession(target, timeout)


def _copied(value: Any) -> Any:
    """An adapter may change its request, which the judge still needs."""
    if type(value) is dict:
        return {key: _copied(member) for key, member in value.items()}
    return [_copied(item) for item in value] if type(value) is list else value
