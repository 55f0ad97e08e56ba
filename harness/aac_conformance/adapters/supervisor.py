"""A session with an adapter process that may crash, hang or babble."""

from collections import Counter

from aac_conformance.adapters.exchange import Exchange
from aac_conformance.adapters.launch import Launch
from aac_conformance.adapters.process import Process
from aac_conformance.adapters.protocol import Request
from aac_conformance.adapters.replies import AdapterFault, ErrorReply, decode_reply, encode_request
from aac_conformance.adapters.session import Session
from aac_conformance.profile.revisions import Base
from aac_conformance.support.errors import CannotRun

# For each op, so that one broken op does not cost the claims of the others.
MAX_RESTARTS = 25
MAX_HANGS = 4

_LEAST_START_SECONDS = 5


class ProcessSession(Session):
    """An adapter process, which is started again after each fault, within bounds."""

    def __init__(self, launch: Launch, base: Base | None, timeout: float) -> None:
        super().__init__(base)
        self._launch, self._timeout = launch, timeout
        self._process: Process | None = None
        self._request: Request = {}
        self._unsent: Exchange | None = None
        self._restarts: Counter[str] = Counter()
        self._hangs: Counter[str] = Counter()

    def send(self, request: Request) -> None:
        op = request["op"]
        if self._restarts[op] >= MAX_RESTARTS or self._hangs[op] >= MAX_HANGS:
            self._unsent = Exchange(
                request, {}, fault=f"not sent: the adapter already broke down {self._restarts[op]} times on {op}"
            )
        else:
            self._unsent = self._start(request) if self._process is None else None
        self._request = {"id": next(self._ids), **request}
        if self._process and not self._unsent:
            self._process.send(encode_request(self._request))

    def receive(self) -> Exchange:
        return self._unsent or self._await(self._request, self._request["op"])

    def close(self, *, gently: bool) -> None:
        process, self._process = self._process, None
        if process:
            process.stop(gently=gently)

    def reset_restarts(self) -> None:
        self._restarts.clear()
        self._hangs.clear()

    def _start(self, request: Request) -> Exchange | None:
        op = request["op"]
        try:
            self._process = Process(self._launch)
        except CannotRun as error:
            if op == "hello":
                raise
            self._restarts[op] += 1
            return Exchange(request, {}, fault=str(error))
        if op == "hello":
            return None
        hello: Request = {"id": next(self._ids), **self._hello}
        self._process.send(encode_request(hello))
        greeting = self._await(hello, op)
        if self._process is None:
            return Exchange(request, {}, greeting.stderr, f"after a restart, no answer to hello: {greeting.fault}")
        return None

    def _await(self, request: Request, charged_op: str) -> Exchange:
        assert self._process
        # Starting may mean compiling, or loading large libraries.
        timeout = max(self._timeout * 3, _LEAST_START_SECONDS) if request["op"] == "hello" else self._timeout
        try:
            return Exchange(request, decode_reply(self._process.receive(timeout), request), self._process.take_stderr())
        except ErrorReply as error:
            return Exchange(request, {}, self._process.take_stderr(), str(error))
        except AdapterFault as fault:
            self._restarts[charged_op] += 1
            self._hangs[charged_op] += fault.hung
            stderr = self._process.take_stderr()
            self.close(gently=False)
            return Exchange(request, {}, stderr, str(fault))
