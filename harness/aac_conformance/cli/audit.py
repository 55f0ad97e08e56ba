import argparse
import os
from pathlib import Path

from aac_conformance.cli import FAILED, PASSED
from aac_conformance.cli.findings_output import add_output_options, check_output_files, without_reports, write_outputs
from aac_conformance.cli.ledger_options import add_ledger_options, key_files, ledger_rules
from aac_conformance.ledger.findings import PLACES_PER_GROUP
from aac_conformance.operate.audit import render
from aac_conformance.operate.audit.arguments import ledgers_and_exports
from aac_conformance.operate.audit.result import Audit
from aac_conformance.operate.audit.run import audit
from aac_conformance.support.workers import MAX_WORKERS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exits 1 on a failed record, an invalid or missing signature, a must-level finding or an empty ledger."
    )
    parser.add_argument(
        "ledgers",
        nargs="*",
        type=Path,
        metavar="LEDGER",
        help="JSON Lines, a JSON array or one Capsule, plain or gzip; a ledger folder; or - for stdin",
    )
    parser.add_argument(
        "--traces",
        action="append",
        nargs="+",
        default=[],
        type=Path,
        metavar="EXPORT",
        help="look for these exports' values in the Capsules, and join the two: files, folders or globs",
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="your own sensitive and harmless attributes: the TOML file of gate"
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
    ledgers, exports = ledgers_and_exports(args.ledgers, args.traces)
    # As numpy is imported, it would start a busy thread on each core for linear algebra, of which an audit has none.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    traces = _expanded(exports) if exports else []
    check_output_files(args, ledgers, [*traces, *key_files(args), args.config])
    result = audit(
        ledgers, traces, rules=ledger_rules(args), config=args.config, jobs=args.jobs, places_per_group=args.per_group
    )
    write_outputs(args, result.as_json, lambda: _page(result))
    print(render.as_text(result))
    return PASSED if result.passed else FAILED


def _expanded(exports: list[Path]) -> list[Path]:
    from aac_conformance.traces import export_files  # For start-up time: a ledger alone needs no reader of exports.

    return without_reports(export_files(exports), exports)


def _page(result: Audit) -> str:
    from aac_conformance.operate.audit import html  # For start-up time: it loads the template engine.

    return html.render(result)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)
