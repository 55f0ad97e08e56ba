"""The driver for a verifier that is a one-shot command: it reads a file, and its exit code is its answer."""

import tempfile
import threading
import time
from pathlib import Path

from aac_conformance.certify.adapters import PROTOCOL
from aac_conformance.certify.adapters.child import Child, how_it_ended, launch_command
from aac_conformance.certify.adapters.exchange import Exchange
from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.adapters.replies import AdapterFault
from aac_conformance.certify.adapters.session import InlineSession, start_timeout
from aac_conformance.certify.adapters.target import Target
from aac_conformance.support.errors import CannotRun

PLACEHOLDER = "{capsule}"

_POLL_SECONDS = 0.05


class CheckSession(InlineSession):
    driver = "check"
    caveats = ("rests on exit codes alone",)

    def __init__(self, target: Target, timeout: float) -> None:
        super().__init__(target.base)
        self._launch = launch_command(target)
        if not any(PLACEHOLDER in word for word in self._launch.argv[1:]):
            raise CannotRun(f"the command of --check needs {PLACEHOLDER} where the Capsule's file goes")
        self._timeout = timeout
        self._has_started = False

    def _answer(self, request: Request) -> Exchange:
        if request["op"] == "hello":
            name = Path(self._launch.argv[0]).name
            return Exchange(request, {"protocol": PROTOCOL, "name": name, "version": "", "ops": ["verify"]})
        return self._breakdowns.refusal(request) or self._verify(request)

    def _verify(self, request: Request) -> Exchange:
        with tempfile.TemporaryDirectory(prefix="aac-conformance-") as folder:
            file = Path(folder, "capsule.json")
            file.write_bytes(request["capsule"].encode("utf-8", "surrogatepass"))
            argv = [word.replace(PLACEHOLDER, str(file)) for word in self._launch.argv]
            child = Child(self._launch._replace(argv=argv), piped=False)
            exit_code, fault = None, ""
            try:
                exit_code = self._exit_code(child)
            except AdapterFault as breakdown:
                self._breakdowns.count("verify", hung=breakdown.hung)
                fault = str(breakdown)
            finally:
                # The folder's random name would make two runs with one seed differ.
                output = child.take_stderr().replace(str(file), file.name)
                child.stop()
        if exit_code is None:
            return Exchange(request, {}, output, fault)
        if exit_code not in (0, 1):
            return Exchange(request, {}, output, f"the command {how_it_ended(exit_code)}; only 0 and 1 are answers")
        return Exchange(request, {"id": request["id"], "ok": exit_code == 0}, output, verdict_only=True)

    def _exit_code(self, child: Child) -> int:
        timeout = self._timeout if self._has_started else start_timeout(self._timeout)
        self._has_started = True
        # Popen.wait with a time limit sleeps in steps, which would add half to each command's time.
        waiter = threading.Thread(target=child.popen.wait, daemon=True)
        waiter.start()
        deadline = time.monotonic() + timeout
        while waiter.is_alive():
            if time.monotonic() > deadline:
                raise AdapterFault(f"the command did not end within {timeout:g} s", hung=True)
            child.check_stderr_size()
            waiter.join(_POLL_SECONDS)
        return child.popen.returncode
