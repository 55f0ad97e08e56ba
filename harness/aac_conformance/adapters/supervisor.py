"""A session with an adapter process that may crash, hang or babble."""

from aac_conformance.adapters.exchange import Exchange
from aac_conformance.adapters.launch import Launch
from aac_conformance.adapters.process import Process
from aac_conformance.adapters.protocol import Request
from aac_conformance.adapters.replies import AdapterFault, ErrorReply, decode_reply, encode_request
from aac_conformance.adapters.session import Session
from aac_conformance.adapters.timeouts import reply_timeout
from aac_conformance.profile.revisions import Base
from aac_conformance.support.errors import CannotRun

_SLOW_START = (
    ". If the command compiles first, as `go run` and `cargo run` do, build it beforehand and name the built program."
    " Otherwise check that it flushes stdout after each reply, or raise --timeout"
)


class ProcessSession(Session):
    """An adapter process, which is started again after each fault, within bounds."""

    def __init__(self, launch: Launch, base: Base | None, timeout: float) -> None:
        super().__init__(base)
        self._launch, self._timeout = launch, timeout
        self._process: Process | None = None
        self._request: Request = {}
        self._unsent: Exchange | None = None

    def send(self, request: Request) -> None:
        self._unsent = self._breakdowns.refusal(request)
        if not self._unsent and self._process is None:
            self._unsent = self._start(request)
        self._request = {"id": next(self._ids), **request}
        if self._process and not self._unsent:
            self._process.send(encode_request(self._request))

    def receive(self) -> Exchange:
        return self._unsent or self._await(self._request, self._request["op"])

    def close(self, *, gently: bool) -> None:
        self._stop(gently=gently)

    def _stop(self, *, gently: bool) -> None:
        process, self._process = self._process, None
        if process:
            process.stop(gently=gently)

    def _start(self, request: Request) -> Exchange | None:
        op = request["op"]
        try:
            self._process = Process(self._launch)
        except CannotRun as error:
            if op == "hello":
                raise
            self._breakdowns.count(op, hung=False)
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
        timeout = reply_timeout(request, self._timeout)
        try:
            return Exchange(request, decode_reply(self._process.receive(timeout), request), self._process.take_stderr())
        except ErrorReply as error:
            return Exchange(request, {}, self._process.take_stderr(), str(error))
        except AdapterFault as fault:
            self._breakdowns.count(charged_op, hung=fault.hung)
            stderr = self._process.take_stderr()
            self._stop(gently=False)
            advice = _SLOW_START if fault.hung and request["op"] == "hello" else ""
            return Exchange(request, {}, stderr, f"{fault}{advice}")
