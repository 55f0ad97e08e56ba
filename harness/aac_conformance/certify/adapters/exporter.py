"""The driver for an OpenTelemetry SDK exporter or processor, in Python or JavaScript.

It gives each request an empty ledger, has a player send the spans through the SDK, and reads what was written.
"""

import os
import shutil
import tempfile
from itertools import count
from pathlib import Path
from typing import Any, cast

from aac_conformance.certify.adapters import DEFAULT_TIMEOUT, PROTOCOL
from aac_conformance.certify.adapters.child import Launch, launch, launch_host
from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.protocol import Reply, Request
from aac_conformance.certify.adapters.supervisor import ProcessSession
from aac_conformance.certify.adapters.target import Target
from aac_conformance.ledger.texts import capsule_texts
from aac_conformance.support.errors import CannotRun

_PYTHON_PLAYER = f"{Path(__file__).with_name('sdk_player.py')}:Player"
_NODE_PLAYER = str(Path(__file__).with_name("sdk_player.mjs"))
# Node has no dup2, so a shell redirects: replies go to descriptor 3, and whatever the subject prints goes to stderr.
_MOVING_STDOUT = ["sh", "-c", 'exec "$@" 3>&1 1>&2', "sh"]
_SHARED_MEMORY = "/dev/shm"


class ExporterSession(ProcessSession):
    driver = "exporter"

    def __init__(self, target: Target, timeout: float) -> None:
        super().__init__(_launch_player(target), target.base, timeout)
        self._scratch = tempfile.TemporaryDirectory(
            prefix="aac-conformance-", dir=_in_memory(), ignore_cleanup_errors=True
        )
        self._numbers = count()
        self._spec = Path(target.subject).name

    def send(self, request: Request) -> None:
        if request["op"] == "export":
            # A folder of its own holds whatever the subject keeps beside its ledger, such as a key.
            folder = Path(self._scratch.name, str(next(self._numbers)))
            folder.mkdir()
            request = cast(Request, {**request, "ledger": str(folder / "ledger")})
        super().send(request)

    def receive(self) -> Exchange:
        exchange = super().receive()
        if exchange.reply.get("name") in ("<lambda>", "partial"):
            exchange.reply["name"] = self._spec
        if ledger := cast(dict[str, Any], exchange.request).pop("ledger", None):
            if not exchange.fault:
                exchange = _with_capsules(exchange, Path(ledger))
            shutil.rmtree(Path(ledger).parent, ignore_errors=True)
        return exchange

    def __exit__(self, kind: object, *details: object) -> None:
        # Not in `close`, after which a session may be started again.
        super().__exit__(kind, *details)
        self._scratch.cleanup()


def _launch_player(target: Target) -> Launch:
    source, _, factory = target.subject.rpartition(":")
    if not (source and factory):
        raise CannotRun(f"--exporter takes MODULE:FACTORY, FILE.py:FACTORY or FILE.mjs:EXPORT, not {target.subject!r}")
    if Path(source).suffix.lower() not in (".mjs", ".cjs", ".js"):
        return launch_host(target, target.subject, _PYTHON_PLAYER)
    if "python" in target.settings:
        raise CannotRun("--python does not go with a JavaScript exporter, which runs in the node on PATH")
    return launch(target, [*_MOVING_STDOUT, "node", _NODE_PLAYER, source, factory])


def _in_memory() -> str | None:
    """Prefers /dev/shm unless TMPDIR is set: exporters fsync their ledgers, which on a disk takes most of a run."""
    return _SHARED_MEMORY if "TMPDIR" not in os.environ and os.access(_SHARED_MEMORY, os.W_OK) else None


def _with_capsules(exchange: Exchange, ledger: Path) -> Exchange:
    try:
        exchange.reply["capsules"] = [text.decode() for text in capsule_texts(ledger)]
    except (CannotRun, OSError, UnicodeError) as error:
        cause = str(error).replace(str(ledger), ledger.name)
        return Exchange(exchange.request, {}, exchange.stderr, f"the ledger cannot be read: {cause}")
    return exchange


class Relay:
    """An adapter in front of an SDK exporter, so that `serve` can speak for a built-in one."""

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
