"""The ways of reaching an implementation. The command line's options and a matrix's keys follow from these tables."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from aac_conformance.certify.adapters import DEFAULT_TIMEOUT
from aac_conformance.certify.adapters.builtin import BUILT_IN, BUILT_IN_EXPORTERS
from aac_conformance.certify.adapters.session import Session
from aac_conformance.certify.adapters.target import Target
from aac_conformance.support.errors import CannotRun


class Transport(NamedTuple):
    metavar: str
    help: str
    opener: str  # MODULE:NAME in this package. It is imported on use: protobuf alone would double a short run.
    takes: tuple[str, ...] = ()  # The settings that it may have.
    needs: tuple[str, ...] = ()  # The settings that it must have.
    allows_copies: bool = True  # Whether several sessions may be open at once.
    # What its value is. Files keep a name whole, and of the other two only what is plainly no credential.
    value_is: Literal["command", "url", "name"] = "command"


class Setting(NamedTuple):
    metavar: str
    help: str
    choices: tuple[str, ...] = ()


TRANSPORTS = {
    "cmd": Transport(
        metavar="'PROGRAM ARGS'",
        help="a program that speaks the protocol; no shell runs it",
        opener="direct:open_program",
    ),
    "import": Transport(
        metavar="MODULE:OBJECT",
        help="a Python object with a method for each op; FILE.py:OBJECT works too",
        opener="direct:open_object",
        takes=("python",),
        value_is="name",
    ),
    "adapter": Transport(
        metavar="NAME",
        help=f"a built-in adapter: {', '.join(BUILT_IN)}",
        opener="direct:open_object",
        takes=("python",),
        value_is="name",
    ),
    "exporter": Transport(
        metavar="MODULE:FACTORY",
        help="a function that returns an OpenTelemetry SpanExporter or SpanProcessor; also FILE.py:FACTORY, or "
        "FILE.mjs:EXPORT for the JavaScript SDK",
        opener="exporter:ExporterSession",
        takes=("python",),
        value_is="name",
    ),
    "otlp": Transport(
        metavar="URL",
        help="an OTLP/HTTP traces endpoint; the run writes thousands of test records to its ledger",
        opener="otlp.session:OtlpSession",
        needs=("ledger", "operator", "developer"),
        takes=("policy",),
        allows_copies=False,
        value_is="url",
    ),
    "check": Transport(
        metavar="'PROGRAM ARGS {capsule}'",
        help="a verifier that reads the file at {capsule}, and exits 0 for ok and 1 for not ok",
        opener="check:CheckSession",
    ),
}

SETTINGS = {
    "python": Setting("EXE", "the interpreter that runs --import, --adapter or --exporter"),
    "ledger": Setting("PATH", "the file or folder to which the --otlp endpoint appends its Capsules"),
    "operator": Setting("NAME", "the operator that the --otlp endpoint is set up to name"),
    "developer": Setting("NAME", "the developer that the --otlp endpoint is set up to name"),
    "policy": Setting(
        "cautious|assessed", "the --otlp endpoint's policy (default: cautious)", ("cautious", "assessed")
    ),
}


def target_from(options: Mapping[str, Any], folder: Path | None = None, env: Mapping[str, str] | None = None) -> Target:
    """The target that the command line's options or a matrix entry's keys name. With none, it is the reference."""
    named = [name for name in TRANSPORTS if options.get(name) is not None]
    if len(named) > 1:
        raise CannotRun(f"give only one of {', '.join(named)}")
    name, subject = (named[0], options[named[0]]) if named else ("adapter", "reference")
    settings = {setting: options[setting] for setting in SETTINGS if options.get(setting) is not None}
    _check_settings(name, settings)
    return Target(name, subject, settings, folder, options.get("base"), env or {})


def open_session(target: Target, timeout: float = DEFAULT_TIMEOUT) -> Session:
    if target.transport in ("adapter", "import") and (factory := BUILT_IN_EXPORTERS.get(target.subject.lower())):
        target = replace(target, transport="exporter", subject=factory)
    opener: Callable[[Target, float], Session] = resolve_name(f"{__package__}.{TRANSPORTS[target.transport].opener}")
    return opener(target, timeout)


def _check_settings(name: str, settings: Mapping[str, str]) -> None:
    if missing := [f"--{setting}" for setting in TRANSPORTS[name].needs if setting not in settings]:
        raise CannotRun(f"--{name} needs {', '.join(missing)}")
    for setting, value in settings.items():
        users = [f"--{user}" for user, transport in TRANSPORTS.items() if setting in transport.takes + transport.needs]
        if f"--{name}" not in users:
            raise CannotRun(f"--{setting} goes with {' or '.join(users)}, not with --{name}")
        if not value:
            raise CannotRun(f"--{setting} is empty")
        if (choices := SETTINGS[setting].choices) and value not in choices:
            raise CannotRun(f"--{setting} is {' or '.join(choices)}, not {value!r}")
