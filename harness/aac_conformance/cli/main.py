"""The entry point. It imports only the command that was asked for, which keeps start-up short."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from aac_conformance import __version__
from aac_conformance.cli import CANNOT_RUN
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.streams import abandon, to_stderr

COMMANDS = {
    "run": "test an implementation and report its claims",
    "challenge": "write the questions as files, to be answered anywhere",
    "serve": "speak the adapter protocol on stdin and stdout",
    "init": "write a starter adapter",
    "vectors": "list, show or export the vectors",
    "explain": "say whether one Capsule or block is right, and why not",
    "report": "render, compare, sign or verify reports",
    "matrix": "compare implementations and cross their Capsules",
    "fuzz": "search for faults beyond the vectors",
    "audit": "check real ledgers and join them to traces",
    "gate": "gate a release on its agent telemetry",
    "backfill": "turn exported telemetry into a signed ledger",
}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A cancelled CI job or a closed terminal then stops its adapters and keeps its results, as Ctrl-C does.
    for ending in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)):
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)
    # Collect garbage rarely. Imports and parsed JSON make many containers but no cycles, and collecting at the default
    # rate costs a tenth of a short run.
    gc.set_threshold(100_000)
    try:
        code = _dispatch(list(sys.argv[1:] if argv is None else argv))
        print(end="", flush=True)
        gc.freeze()  # Skips the garbage collection at exit too.
        return code
    except CannotRun as error:
        _complain(str(error))
    except KeyboardInterrupt:
        _complain("interrupted")
    except BrokenPipeError:
        abandon(sys.stdout)
    except OSError as error:
        _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
        abandon(sys.stdout)
    except MemoryError:
        _complain("out of memory")
    except Exception as error:
        if os.environ.get("AAC_CONFORMANCE_DEBUG"):
            raise
        # The error's own text could quote a user's data.
        _complain(f"internal error ({type(error).__name__}); set AAC_CONFORMANCE_DEBUG=1 for the traceback")
    return CANNOT_RUN


def _dispatch(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="aac-conformance",
        description="Conformance suite for org.agentactioncapsule.otel.",
        epilog="Exit codes: 0 passed, 1 the subject failed, 2 could not run.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv[:1] == [name]:
            module = import_module(f"aac_conformance.cli.{name}")
            module.configure(command)
            command.set_defaults(execute=module.execute)
    args = parser.parse_args(argv)
    code: int = args.execute(args)
    return code


def _complain(message: str) -> None:
    from aac_conformance.support.text import printable_lines

    to_stderr("aac-conformance: " + "\n".join(printable_lines(message)) + "\n")
