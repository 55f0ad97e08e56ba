"""The ways of reaching an implementation. The command line's options and a matrix's keys follow from these tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from aac_conformance.certify.adapters import DEFAULT_TIMEOUT
from aac_conformance.certify.adapters.builtin import BUILT_IN, BUILT_IN_EXPORTERS
from aac_conformance.certify.adapters.limits import USUAL_PARTIES
from aac_conformance.certify.adapters.session import Session
from aac_conformance.certify.adapters.target import Target
from aac_conformance.support.errors import CannotRun


class Transport(NamedTuple):
    metavar: str
    help: str
    opener: str  # MODULE:NAME under `certify`. It is imported on use: protobuf alone would double a short run.
    takes: tuple[str, ...] = ()  # The settings that it may have.
    allows_copies: bool = True  # Whether several sessions may be open at once.
    is_stored: bool = False  # Its answers were given before the run, so it can be asked nothing new.
    # What the option's value is. Reports keep a name whole, but withhold possible credentials in a command or URL.
    value_is: Literal["command", "url", "name"] = "command"


class Setting(NamedTuple):
    metavar: str
    help: str
    choices: tuple[str, ...] = ()
    repeats: bool = False


TRANSPORTS = {
    "cmd": Transport(
        metavar="'PROGRAM ARGS'",
        help="a program that speaks the protocol; no shell runs it",
        opener="adapters.supervisor:open_program",
    ),
    "import": Transport(
        metavar="MODULE:OBJECT",
        help="a Python object with a method for each op; FILE.py:OBJECT works too",
        opener="adapters.supervisor:open_object",
        takes=("python",),
        value_is="name",
    ),
    "adapter": Transport(
        metavar="NAME",
        help=f"a built-in adapter: {', '.join(BUILT_IN)}",
        opener="adapters.supervisor:open_object",
        takes=("python",),
        value_is="name",
    ),
    "exporter": Transport(
        metavar="MODULE:FACTORY",
        help="a function that returns an OpenTelemetry SpanExporter or SpanProcessor; also FILE.py:FACTORY, or "
        "FILE.mjs:EXPORT for the JavaScript SDK",
        opener="adapters.exporter:ExporterSession",
        takes=("python", "feature"),
        value_is="name",
    ),
    "otlp": Transport(
        metavar="URL",
        help="an OTLP/HTTP traces endpoint; the run writes thousands of test records to its ledger",
        opener="run.challenge.posted:PostedChallenge",
        takes=("ledger", "ledger-cmd", "stop-cmd", "header", "operator", "developer", "policy", "feature"),
        allows_copies=False,
        value_is="url",
    ),
    "challenge": Transport(
        metavar="DIR",
        help="judge the answers to the files that `challenge` wrote",
        opener="run.challenge.stored:StoredAnswers",
        takes=("ledger", "ledger-cmd", "replies", "feature"),
        allows_copies=False,
        is_stored=True,
        value_is="name",
    ),
    "check": Transport(
        metavar="'PROGRAM ARGS {capsule}'",
        help="a verifier that reads the file at {capsule}, and exits 0 for ok and 1 for not ok",
        opener="adapters.check:CheckSession",
        takes=("feature",),
    ),
}

# The features that --feature accepts. The others concern request or reply members, so they need an adapter.
PRODUCER_FEATURES = ("assessed_only", "pairwise_subjects", "selective_disclosure")

SETTINGS = {
    "python": Setting("EXE", "the interpreter that runs --import, --adapter or --exporter"),
    "ledger": Setting("PATH", "the file or folder with the pipeline's Capsules, for --otlp or --challenge"),
    "ledger-cmd": Setting("'PROGRAM ARGS'", "in place of --ledger: a program that prints the whole ledger, in order"),
    "replies": Setting("FILE", "an adapter's output for the requests.jsonl of --challenge"),
    "header": Setting("'NAME: VALUE'", "an HTTP header for --otlp, whose value no report holds", repeats=True),
    "stop-cmd": Setting("'PROGRAM ARGS'", "a program that stops an --otlp pipeline which writes only at shutdown"),
    "operator": Setting("NAME", f"the operator that the --otlp pipeline names (default: {USUAL_PARTIES['operator']})"),
    "developer": Setting("NAME", f"the developer that it names (default: {USUAL_PARTIES['developer']})"),
    "policy": Setting("cautious|assessed", "its policy (default: cautious)", ("cautious", "assessed")),
    "feature": Setting(
        "NAME",
        f"a feature of a subject that cannot answer hello: {', '.join(PRODUCER_FEATURES)}",
        PRODUCER_FEATURES,
        repeats=True,
    ),
}


def target_from(options: Mapping[str, Any], folder: Path | None = None, env: Mapping[str, str] | None = None) -> Target:
    """The target that the command line's options or a matrix entry's keys name. With none, it is the reference."""
    named = [name for name in TRANSPORTS if options.get(name) is not None]
    if len(named) > 1:
        raise CannotRun(f"give only one of {', '.join(named)}")
    name, subject = (named[0], options[named[0]]) if named else ("adapter", "reference")
    given = {setting: options[setting] for setting in SETTINGS if options.get(setting) is not None}
    values = {setting: [value] if isinstance(value, str) else value for setting, value in given.items()}
    for setting in given:
        _check_setting(name, setting, values[setting])
    settings = {setting: value for setting, value in given.items() if not SETTINGS[setting].repeats}
    repeated = {setting: values[setting] for setting in given if SETTINGS[setting].repeats}
    return Target(name, subject, settings, folder, options.get("base"), env or {}, repeated)


def open_session(target: Target, timeout: float = DEFAULT_TIMEOUT) -> Session:
    if target.transport in ("adapter", "import") and (factory := BUILT_IN_EXPORTERS.get(target.subject.lower())):
        target = replace(target, transport="exporter", subject=factory)
    session: Session = resolve_name(f"aac_conformance.certify.{TRANSPORTS[target.transport].opener}")(target, timeout)
    session.features = target.repeated.get("feature", ())
    return session


def _check_setting(transport: str, setting: str, values: Sequence[str]) -> None:
    if setting not in TRANSPORTS[transport].takes:
        users = [f"--{name}" for name, user in TRANSPORTS.items() if setting in user.takes]
        raise CannotRun(f"--{setting} goes with {' or '.join(users)}, not with --{transport}")
    for value in values:
        if not value:
            raise CannotRun(f"--{setting} is empty")
        if (choices := SETTINGS[setting].choices) and value not in choices:
            raise CannotRun(f"--{setting} is {' or '.join(choices)}, not {value!r}")
