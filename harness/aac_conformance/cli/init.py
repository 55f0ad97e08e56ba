import argparse
import shlex
from pathlib import Path

from aac_conformance.certify.adapters.starters import STARTERS
from aac_conformance.certify.report.attestation import FILE_NAME, blank_attestation
from aac_conformance.cli import PASSED
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import write_atomically


def configure(parser: argparse.ArgumentParser) -> None:
    help = "an adapter in this language, or the questions that an implementer attests to"
    parser.add_argument("what", type=str.lower, choices=[*STARTERS, "attest"], help=help)


def execute(args: argparse.Namespace) -> int:
    if args.what == "attest":
        _write_new({FILE_NAME: blank_attestation().encode()})
        print(f"Wrote {FILE_NAME}. Answer the questions in it, then add --attest {FILE_NAME} to `aac-conformance run`.")
    else:
        starter = STARTERS[args.what]
        _write_new(starter.contents())
        print(f"Wrote {starter.files[0]}. Call your own code where it says, then run:")
        print(f"  aac-conformance run {shlex.join(starter.options)} --html report.html")
    return PASSED


def _write_new(files: dict[str, bytes]) -> None:
    for name in files:
        if Path(name).exists():
            raise CannotRun(f"{name} already exists; move it away first")
    for name, content in files.items():
        write_atomically(Path(name), content)
