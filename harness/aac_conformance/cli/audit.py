import argparse
from pathlib import Path

from aac_conformance.audit import render
from aac_conformance.audit.run import audit
from aac_conformance.cli import FAILED, PASSED
from aac_conformance.ledger.findings import PLACES_PER_GROUP
from aac_conformance.support.files import check_outputs, write_atomically
from aac_conformance.support.workers import MAX_WORKERS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits 1 on a failed record, an invalid signature, a must-level finding or an empty ledger."
    parser.add_argument(
        "ledgers",
        nargs="+",
        type=Path,
        metavar="LEDGER",
        help="JSON Lines, a JSON array or one Capsule, plain or gzip; a ledger folder; or - for stdin",
    )
    parser.add_argument(
        "--traces",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="join to these spans and look for leaks: OTLP, Tempo, Jaeger or console output (repeatable)",
    )
    parser.add_argument("--json", type=Path, metavar="F", help="write the result as JSON")
    parser.add_argument("--html", type=Path, metavar="F", help="write the result as a page")
    parser.add_argument(
        "--per-group",
        type=_positive,
        default=PLACES_PER_GROUP,
        metavar="N",
        help="list at most N findings of each kind in the JSON; all are counted (default: %(default)s)",
    )
    parser.add_argument(
        "--jobs", type=_positive, metavar="N", help=f"worker processes (default: one a core, up to {MAX_WORKERS})"
    )


def execute(args: argparse.Namespace) -> int:
    outputs = [(path, form) for path, form in ((args.json, render.as_json), (args.html, render.as_html)) if path]
    check_outputs([path for path, _ in outputs], [*args.ledgers, *args.traces])
    result = audit(args.ledgers, args.traces, jobs=args.jobs, places_per_group=args.per_group)
    for path, form in outputs:
        write_atomically(path, form(result))
    print(render.as_text(result))
    return PASSED if result.passed else FAILED


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)
