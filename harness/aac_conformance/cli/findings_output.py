"""The --json and --html options of `audit` and `gate`: declared, checked and written in one way."""

import argparse
import json
from collections.abc import Callable, Iterable
from pathlib import Path

from aac_conformance.ledger.files import holds_records, is_report
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_outputs, is_stream, write_atomically
from aac_conformance.support.inputs import STDIN, files_under


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the result as JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the result as a page")


def check_output_files(args: argparse.Namespace, ledgers: Iterable[Path], files: Iterable[Path | None]) -> None:
    """Fail before any work is done if an output cannot be written, or would replace an input.

    `ledgers` are as the user gave them. `files` are all other inputs, with folders and globs already expanded.
    """
    outputs = [path for path in (args.json, args.html) if path]
    if not outputs:
        return
    inputs = [path for path in files if path]
    for ledger in ledgers:
        # Of what lies in a ledger folder, only an earlier report may be replaced.
        inputs += [path for path in files_under(ledger) if path == ledger or not is_report(path)]
    # The shell may have opened an output's file as stdin.
    check_outputs(outputs, [Path("/dev/stdin") if path == STDIN else path for path in inputs])
    # As in `audit --json *.jsonl`, where the first ledger is taken for the output.
    for path in outputs:
        if not is_stream(path) and holds_records(path):
            raise CannotRun(f"cannot write {path}: it holds Capsules or spans; name another file for the report")


def without_reports(exports: list[Path], named: Iterable[Path]) -> list[Path]:
    """Drops earlier reports found in a folder of exports. A file that the user named is always kept."""
    kept = set(named)
    return [path for path in exports if path in kept or not is_report(path)]


def write_outputs(args: argparse.Namespace, report: Callable[[], object], page: Callable[[], str]) -> None:
    """Each form is made only if it was asked for."""
    if args.json:
        write_atomically(args.json, json.dumps(report(), indent=2) + "\n")
    if args.html:
        write_atomically(args.html, page())
