"""Where a pipeline's Capsules are read from: `--ledger` or `--ledger-cmd`."""

import re
import subprocess
import tempfile
from pathlib import Path

from aac_conformance.certify.adapters.child import Child, how_it_ended, launch, split_command
from aac_conformance.certify.adapters.session import start_timeout
from aac_conformance.certify.adapters.target import Target
from aac_conformance.ledger.texts import Follower, capsule_texts
from aac_conformance.profile.canonical import parse_loosely
from aac_conformance.support.errors import CannotRun


class LedgerSource:
    """A ledger in a file or folder, or the output of a command, which is then copied to a file."""

    def __init__(self, target: Target, timeout: float) -> None:
        self._target, self._timeout = target, start_timeout(timeout)
        if "ledger" in target.settings:
            self._path = Path(target.folder or "", target.settings["ledger"])
            self.name = f"the ledger {self._path}"
        else:
            self._scratch = tempfile.TemporaryDirectory(prefix="aac-conformance-")
            self._path, self.name = Path(self._scratch.name, "ledger"), "the ledger that --ledger-cmd prints"

    @classmethod
    def of(cls, target: Target, timeout: float) -> "LedgerSource | None":
        given = [name for name in ("ledger", "ledger-cmd") if name in target.settings]
        if len(given) > 1:
            raise CannotRun("give only one of --ledger and --ledger-cmd")
        if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", target.settings.get("ledger", "")):
            raise CannotRun(
                "--ledger takes a file or a folder on this machine, not a URL. For a ledger elsewhere, give a command "
                "that prints it, such as --ledger-cmd 'curl -fsS URL'"
            )
        return cls(target, timeout) if given else None

    def whole(self) -> list[bytes]:
        self._refresh()
        if not self._path.exists():
            raise CannotRun(f"{self.name} does not exist")
        return capsule_texts(self._path)

    def follow(self) -> list[bytes]:
        """Starts following the ledger, and returns the Capsules already in it. It need not exist yet."""
        self._refresh()
        self._follower = Follower(self._path)
        return capsule_texts(self._path)

    def gained(self) -> list[bytes]:
        self._refresh()
        return self._follower.appended()

    def _refresh(self) -> None:
        if "ledger-cmd" in self._target.settings:
            output = output_of("ledger-cmd", self._target, self._timeout)
            # A database client may end its last row without a line break. A torn last line must still wait for its end.
            is_whole = parse_loosely(output.rpartition(b"\n")[2]) is not None
            self._path.write_bytes(output + b"\n" if is_whole else output)


def output_of(setting: str, target: Target, timeout: float) -> bytes:
    """Runs the setting's command and returns its stdout. Errors never quote the command: it may hold a credential."""
    child = Child(launch(target, split_command(target.settings[setting])), piped=True)
    try:
        output, _ = child.popen.communicate(b"", timeout)
        if child.popen.returncode:
            raise CannotRun(f"--{setting} {how_it_ended(child.popen.returncode)}\n{child.take_stderr()}".rstrip())
    except subprocess.TimeoutExpired:
        raise CannotRun(f"--{setting} did not end within {timeout:g} s; raise --timeout if it needs longer") from None
    finally:
        child.stop()
    return output
