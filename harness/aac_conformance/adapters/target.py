"""Which implementation to test, and how to start it."""

import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from aac_conformance.profile.revisions import Base
from aac_conformance.support.errors import CannotRun

_HERE = Path(__file__).parent
# The two real implementations are named by file, so that they load in an environment that lacks this package.
BUILT_IN = {
    "reference": "aac_conformance.adapters.builtin.reference:Reference",
    "agent-action-capsule": f"{_HERE / 'builtin' / 'agent_action_capsule_adapter.py'}:Adapter",
    "capsule-emit": f"{_HERE / 'builtin' / 'capsule_emit_adapter.py'}:Adapter",
}


def import_spec(name: str) -> str:
    """MODULE:OBJECT for a built-in name, or for itself."""
    source, _, attribute = name.rpartition(":")
    if name.lower() not in BUILT_IN and not (source and attribute):
        raise CannotRun(f"{name!r} is neither MODULE:OBJECT nor a built-in adapter ({', '.join(BUILT_IN)})")
    return BUILT_IN.get(name.lower(), name)


class Target(NamedTuple):
    """At most one of the first three is set. With none, the target is the reference."""

    cmd: str | None = None
    import_name: str | None = None
    adapter: str | None = None
    python: str | None = None
    folder: Path | None = None  # Where it runs, if not here.
    base: Base | None = None  # The revision to test against, if the user chose one.

    @property
    def is_reference(self) -> bool:
        return self.cmd is None and not self.python and self._spec() == BUILT_IN["reference"]

    def argv(self) -> list[str] | str:
        if self.cmd is None:
            return [self._interpreter(), str(_HERE / "host.py"), self._spec()]
        if self.python:
            raise CannotRun("--python goes with --import or --adapter; with --cmd, name the interpreter in the command")
        if not self.cmd.strip():
            raise CannotRun("the command is empty")
        try:
            # Windows splits a command line itself, by rules in which a backslash is no escape.
            return self.cmd if os.name == "nt" else shlex.split(self.cmd)
        except ValueError as error:
            raise CannotRun(f"cannot split the command {self.cmd!r}: {error}") from error

    def options(self) -> list[str]:
        """The words that name this target to `run`."""
        named = {
            "--cmd": self.cmd,
            "--import": self.import_name,
            "--adapter": self.adapter,
            "--python": self.python,
            "--base": self.base,
        }
        return [word for option, value in named.items() if value for word in (option, value)]

    def _interpreter(self) -> str:
        # A bare name is looked up on PATH. Windows would not take a relative path from the adapter's folder.
        if self.python and self.folder and Path(self.python).name != self.python:
            return str((self.folder / self.python).absolute())
        return self.python or sys.executable

    def _spec(self) -> str:
        return import_spec(next(name for name in (self.import_name, self.adapter, "reference") if name is not None))
