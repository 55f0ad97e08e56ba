"""Sessions with adapters that speak the protocol themselves. One that crashes or hangs is started again."""

from itertools import islice

from aac_conformance.certify.adapters import host
from aac_conformance.certify.adapters.builtin import BUILT_IN, import_spec
from aac_conformance.certify.adapters.child import CAN_DIVIDE_STDERR, Launch, launch_command, launch_host
from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.process import Process
from aac_conformance.certify.adapters.protocol import Reply, Request
from aac_conformance.certify.adapters.replies import (
    AdapterFault,
    ErrorReply,
    decode_reply,
    encode_request,
    stderr_bytes_in,
)
from aac_conformance.certify.adapters.session import ObjectSession, Session, reply_timeout
from aac_conformance.certify.adapters.target import Target
from aac_conformance.profile.revisions import Base
from aac_conformance.support.errors import CannotRun

_SLOW_START = (
    ". If the command compiles first, as `go run` and `cargo run` do, build it beforehand and name the built program."
    " Otherwise check that it flushes stdout after each reply, or raise --timeout"
)


class ProcessSession(Session):
    """An adapter process, which is started again after each fault, within bounds.

    It gets one request at a time, unless it takes up the offer to send requests ahead.
    """

    def __init__(self, launch: Launch, base: Base | None, timeout: float) -> None:
        super().__init__(base)
        self._launch, self._timeout = launch, timeout
        self._process: Process | None = None
        self._written = 0  # How many of the unanswered requests the process has been given.
        self._sends_ahead = False
        if CAN_DIVIDE_STDERR:
            self._hello["send_ahead"] = True

    def send(self, request: Request) -> None:
        super().send(request)
        if request["op"] == "hello" and self._process is None:
            self._process = Process(self._launch)
        # Otherwise the process has work, and `receive` writes all that has gathered in one piece.
        if not self._written:
            self._write()

    def receive(self) -> Exchange:
        request = self._unanswered[0]
        if not self._written and (unsent := self._breakdowns.refusal(request) or self._restart(request)):
            self._unanswered.popleft()
            return unsent
        self._write()
        self._unanswered.popleft()
        self._written -= 1
        exchange = self._await(request, request["op"])
        self._write()
        return exchange

    def close(self, *, gently: bool) -> None:
        self._unanswered.clear()
        self._stop(gently=gently)

    def _limits_in(self, hello: Reply) -> list[str]:
        if hello.get("cannot_send") is None and not {"produce", "export"}.isdisjoint(hello["ops"]):
            # A lone surrogate crashes some JSON parsers, so send one only to an adapter that declares `cannot_send`.
            return ["lone_surrogates"]
        return super()._limits_in(hello)

    def _write(self) -> None:
        """Give the process as many of the unanswered requests as it may have."""
        if self._process is None or self._written == len(self._unanswered):
            return
        limit = None if self._sends_ahead and not self._process.stderr_needs_emptying() else 1
        lines = []
        for request in islice(self._unanswered, self._written, limit):
            if self._breakdowns.refusal(request):
                break
            lines.append(encode_request(request))
        if lines:
            self._process.send(b"".join(lines))
            self._written += len(lines)

    def _stop(self, *, gently: bool) -> None:
        process, self._process, self._written = self._process, None, 0
        if process:
            process.stop(gently=gently)

    def _restart(self, request: Request) -> Exchange | None:
        """Starts a process if none is running. Returns None, or a failed exchange if it could not be started."""
        if self._process:
            return None
        op = request["op"]
        try:
            self._process = Process(self._launch)
        except CannotRun as error:
            self._breakdowns.count(op, hung=False)
            return Exchange(request, {}, fault=str(error))
        hello: Request = {"id": next(self._ids), **self._hello}
        self._process.send(encode_request(hello))
        greeting = self._await(hello, op)
        if self._process is None:
            return Exchange(request, {}, greeting.stderr, f"after a restart, no answer to hello: {greeting.fault}")
        return None

    def _await(self, request: Request, charged_op: str) -> Exchange:
        assert self._process
        line = b""
        try:
            line = self._process.receive(reply_timeout(request, self._timeout))
            reply = decode_reply(line, request)
        except ErrorReply as error:
            return Exchange(request, {}, self._stderr_up_to(stderr_bytes_in(line)), str(error))
        except AdapterFault as fault:
            self._breakdowns.count(charged_op, hung=fault.hung)
            stderr = self._stderr_up_to(stderr_bytes_in(line))
            # What it was sent ahead goes to the next process, which gets one request at a time.
            self._stop(gently=False)
            self._sends_ahead = False
            advice = _SLOW_START if fault.hung and request["op"] == "hello" else ""
            return Exchange(request, {}, stderr, f"{fault}{advice}")
        stderr_bytes = reply.pop("stderr_bytes", None)
        if charged_op == "hello":
            self._sends_ahead = CAN_DIVIDE_STDERR and stderr_bytes is not None
        return Exchange(request, reply, self._stderr_up_to(stderr_bytes))

    def _stderr_up_to(self, end: int | None) -> str:
        """The stderr of this request. Output past the offset `end` belongs to requests that were sent ahead."""
        assert self._process
        return self._process.take_stderr(end if self._written else None)


def open_program(target: Target, timeout: float) -> Session:
    return ProcessSession(launch_command(target), target.base, timeout)


def open_object(target: Target, timeout: float) -> Session:
    spec = import_spec(target.subject)
    # Run the reference in this process: it needs no isolation, and a second interpreter would double a short run.
    if spec == BUILT_IN["reference"] and "python" not in target.settings:
        return ObjectSession(host.load(spec), target.base)
    return ProcessSession(launch_host(target, spec), target.base, timeout)
