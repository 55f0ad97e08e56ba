import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from aac_conformance.cli import FAILED, PASSED
from aac_conformance.operate.backfill.run import Result, backfill
from aac_conformance.producer.block import Policy
from aac_conformance.producer.capsules import Producer
from aac_conformance.profile.findings import Refused
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.keys import read_private_key
from aac_conformance.support.text import as_text, plural
from aac_conformance.traces import export_files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Running it again adds nothing. Exits 1 if the export is incomplete, holds no agent action, or holds one that "
        "cannot be sealed; the rest is sealed all the same."
    )
    parser.add_argument("exports", nargs="+", type=Path, metavar="EXPORT", help="files, folders or globs; - for stdin")
    parser.add_argument("--ledger", required=True, type=Path, metavar="PATH", help="the JSON Lines file to append to")
    parser.add_argument("--key", required=True, type=Path, metavar="FILE", help="an Ed25519 private key in PEM")
    parser.add_argument("--operator", required=True, metavar="NAME", help="the tenant that the actions were done for")
    parser.add_argument("--developer", required=True, metavar="NAME", help="the agent's name and version")
    parser.add_argument(
        "--policy",
        choices=get_args(Policy),
        default="cautious",
        help="assessed writes trace ids and span names in clear (default: %(default)s, which digests or drops them)",
    )


def execute(args: argparse.Namespace) -> int:
    key = read_private_key(args.key)
    for option in ("operator", "developer"):
        if not getattr(args, option).strip():  # As from a shell variable that is not set.
            raise CannotRun(f"--{option} is empty")
    try:
        producer = Producer(args.operator, args.developer, args.policy)
    except Refused as refusal:
        raise CannotRun(f"no Capsule can be sealed: {refusal}") from refusal
    # The ledger and the key may lie in a folder of exports.
    ours = {args.ledger.resolve(), args.key.resolve()}
    exports = [path for path in export_files(args.exports) if path in args.exports or path.resolve() not in ours]
    result = backfill(exports, args.ledger, key, producer)
    print(as_text(_lines(result, args.ledger)), end="")
    return PASSED if result.is_complete else FAILED


def _lines(result: Result, ledger: Path) -> Iterator[str]:
    yield f"Read {plural(result.spans, 'span')}, which record {plural(result.actions, 'agent action')}."
    kinds = ", ".join(plural(count, noun) for noun, count in sorted(result.sealed.items()))
    yield f"Appended {plural(result.sealed.total(), 'backfilled Capsule')} to {ledger}" + (
        f": {kinds}." if kinds else "."
    )
    if result.duplicates:
        yield f"Of those, linked as duplicates of Capsules that were sealed live: {result.duplicates:,}."
    if result.already_imported:
        yield f"Skipped {plural(result.already_imported, 'action')} already imported."
    if not result.spans:
        yield "INCOMPLETE: the export is empty. Check that tracing is on, and that the exporter had flushed."
    elif not result.actions:
        yield "INCOMPLETE: no span is an agent run or a call by any convention that `gate` knows."
    elif not result.has_tool_spans:
        yield "No span is a tool call. If tools ran, they were not traced, and have no Capsule."
    yield from (f"Some calls may have no Capsule of their own: {reason}." for reason in sorted(result.unrecorded))
    for cause, count in result.refused.most_common():
        yield f"INCOMPLETE: {plural(count, 'span')} could not be sealed: {cause}."
    if result.gap_count:
        yield f"INCOMPLETE: the export has {plural(result.gap_count, 'gap')}, where spans may be missing:"
        yield from (f"  {gap}" for gap in result.gaps)
