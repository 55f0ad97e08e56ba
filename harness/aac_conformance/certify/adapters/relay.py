"""An adapter that stands for an SDK exporter, so that `serve` can speak for a built-in one."""

from aac_conformance.certify.adapters import DEFAULT_TIMEOUT, PROTOCOL
from aac_conformance.certify.adapters.exporter import ExporterSession
from aac_conformance.certify.adapters.protocol import Reply, Request
from aac_conformance.certify.adapters.target import Target


class Relay:
    def __init__(self, factory: str) -> None:
        self._session = ExporterSession(Target("exporter", factory), DEFAULT_TIMEOUT).__enter__()
        self._declared = self._session.implementation

    def hello(self, request: Request) -> Reply:
        declared = self._declared
        return Reply(
            protocol=PROTOCOL,
            name=declared["name"],
            version=declared["version"],
            ops=declared["ops"],
            cannot_send=declared["cannot_send"],
        )

    def export(self, request: Request) -> Reply:
        exchange = self._session.ask(request)
        return Reply(error=exchange.fault) if exchange.fault else exchange.reply
