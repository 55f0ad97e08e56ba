"""Puts `export` requests to a running pipeline: it posts the batches, and follows the ledger."""

from pathlib import Path

from aac_conformance.certify.adapters import PROTOCOL
from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.otlp.encoding import Inexpressible, encode_batch
from aac_conformance.certify.adapters.otlp.endpoint import Endpoint
from aac_conformance.certify.adapters.otlp.settling import LedgerWatch
from aac_conformance.certify.adapters.protocol import Reply, Request, Span
from aac_conformance.certify.adapters.replies import AdapterFault
from aac_conformance.certify.adapters.session import InlineSession
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.timeouts import reply_timeout, start_timeout
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.streams import to_stderr
from aac_conformance.support.text import as_text, shorten


class OtlpSession(InlineSession):
    driver = "otlp"

    def __init__(self, target: Target, timeout: float) -> None:
        super().__init__(target.base)
        self.parties = {"operator": target.settings["operator"], "developer": target.settings["developer"]}
        self._endpoint = Endpoint(target.subject)
        self._ledger = Path(target.folder or "", target.settings["ledger"])
        # What a cautious pipeline writes is lawful under either policy, so it is sent the vectors of both.
        self._features = ["assessed_only"] if target.settings.get("policy") == "assessed" else []
        self._timeout = timeout
        self._watch = LedgerWatch(self._ledger, self._post_marker)

    def _answer(self, request: Request) -> Exchange:
        if request["op"] == "hello":
            return Exchange(request, self._greet())
        return self._breakdowns.refusal(request) or self._exchange(request)

    def _greet(self) -> Reply:
        name = self._endpoint.name
        to_stderr(as_text([f"Posting test spans to {name}. Their Capsules stay in {self._ledger} as test records."]))
        try:
            self._watch.calibrate(start_timeout(self._timeout))
        except (AdapterFault, UnicodeError) as fault:
            raise CannotRun(f"cannot test the pipeline at {name} with the ledger {self._ledger}: {fault}") from None
        hello = Reply(protocol=PROTOCOL, name=name, version="", ops=["export"], features=self._features)
        return {**hello, "cannot_send": ["second_operator"]}

    def _exchange(self, request: Request) -> Exchange:
        try:
            reply = self._export(request)
        except Inexpressible as reason:
            return Exchange(request, {}, inexpressible=str(reason))
        except AdapterFault as fault:
            self._breakdowns.count("export", hung=fault.hung)
            return Exchange(request, {}, fault=str(fault))
        except (CannotRun, OSError, UnicodeError) as error:
            self._breakdowns.count("export", hung=False)
            return Exchange(request, {}, fault=f"the ledger cannot be read: {error}")
        return Exchange(request, reply, history=self._watch.history())

    def _export(self, request: Request) -> Reply:
        batches = request["batches"]
        if {"operator": request["operator"], "developer": request["developer"]} != self.parties:
            raise Inexpressible("another operator or developer")
        if any("backfill" in batch for batch in batches):
            raise Inexpressible("a backfill")
        # All are encoded first, so that nothing is sent of a request that cannot be sent whole.
        bodies = [encode_batch(batch["spans"]) for batch in batches]
        spans = [span for batch in batches for span in batch["spans"]]
        timeout = reply_timeout(request, self._timeout)
        self._watch.begin(spans)
        rejections = [said for body in bodies if (said := self._endpoint.post(body, timeout))]
        reply = Reply(id=request["id"], capsules=self._watch.settle(spans, timeout))
        if rejections:
            reply["detail"] = shorten(" ".join(rejections), 1000)
        return reply

    def _post_marker(self, marker: Span) -> None:
        if rejection := self._endpoint.post(encode_batch([marker]), self._timeout):
            raise AdapterFault(f"a plain tool span was not taken. {shorten(rejection)}")
