"""The driver for an OpenTelemetry SDK exporter or processor: our side, which gives out ledgers and reads them."""

import shutil
import tempfile
from pathlib import Path
from typing import Any, cast

from aac_conformance.adapters.exchange import Exchange
from aac_conformance.adapters.launch import launch_host
from aac_conformance.adapters.protocol import Request
from aac_conformance.adapters.supervisor import ProcessSession
from aac_conformance.adapters.target import Target
from aac_conformance.ledger.texts import capsule_texts
from aac_conformance.support.errors import CannotRun

_SDK_SIDE = f"{Path(__file__).with_name('sdk_player.py')}:Player"


class ExporterSession(ProcessSession):
    driver = "exporter"

    def __init__(self, target: Target, timeout: float) -> None:
        source, _, factory = target.subject.rpartition(":")
        if not (source and factory):
            raise CannotRun(f"--exporter takes MODULE:FACTORY or FILE.py:FACTORY, not {target.subject!r}")
        super().__init__(launch_host(target, target.subject, _SDK_SIDE), target.base, timeout)
        self._scratch = tempfile.TemporaryDirectory(prefix="aac-conformance-", ignore_cleanup_errors=True)
        self._ledger = Path()
        self._count = 0

    def send(self, request: Request) -> None:
        if request["op"] == "export":
            # A folder of its own holds whatever the subject keeps beside its ledger, such as a key.
            self._count += 1
            self._ledger = Path(self._scratch.name, str(self._count), "ledger")
            self._ledger.parent.mkdir()
            request = cast(Request, {**request, "ledger": str(self._ledger)})
        super().send(request)

    def receive(self) -> Exchange:
        exchange = super().receive()
        if not cast(dict[str, Any], exchange.request).pop("ledger", None):
            return exchange
        try:
            return self._with_ledger(exchange)
        finally:
            shutil.rmtree(self._ledger.parent, ignore_errors=True)

    def close(self, *, gently: bool) -> None:
        super().close(gently=gently)
        self._scratch.cleanup()

    def _with_ledger(self, exchange: Exchange) -> Exchange:
        if exchange.fault:
            return exchange
        if inexpressible := exchange.reply.get("inexpressible"):
            return Exchange(exchange.request, {}, inexpressible=str(inexpressible))
        try:
            exchange.reply["capsules"] = [text.decode() for text in capsule_texts(self._ledger)]
        except (CannotRun, OSError, UnicodeError) as error:
            cause = str(error).replace(str(self._ledger), self._ledger.name)
            return Exchange(exchange.request, {}, exchange.stderr, f"the ledger cannot be read: {cause}")
        return exchange
