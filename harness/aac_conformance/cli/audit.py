import argparse
from pathlib import Path

from aac_conformance.audit import render
from aac_conformance.audit.run import audit
from aac_conformance.cli import FAILED, PASSED
from aac_conformance.cli.findings_output import add_output_options, check_output_files, write_outputs
from aac_conformance.cli.ledger_options import add_ledger_options, key_files, ledger_rules
from aac_conformance.ledger.findings import PLACES_PER_GROUP
from aac_conformance.support.workers import MAX_WORKERS
from aac_conformance.traces import export_files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exits 1 on a failed record, an invalid or missing signature, a must-level finding or an empty ledger."
    )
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
    add_ledger_options(parser)
    add_output_options(parser)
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
    traces = export_files(args.traces)
    check_output_files(args, args.ledgers, [*traces, *key_files(args)])
    result = audit(args.ledgers, traces, rules=ledger_rules(args), jobs=args.jobs, places_per_group=args.per_group)
    write_outputs(args, result.as_json, lambda: render.as_html(result))
    print(render.as_text(result))
    return PASSED if result.passed else FAILED


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)
