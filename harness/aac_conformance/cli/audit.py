import argparse
from collections.abc import Sequence
from pathlib import Path

from aac_conformance.cli import FAILED, PASSED
from aac_conformance.cli.findings_output import add_output_options, check_output_files, without_reports, write_outputs
from aac_conformance.cli.ledger_options import add_ledger_options, key_files, ledger_rules
from aac_conformance.ledger.files import kind_of
from aac_conformance.operate.audit import render
from aac_conformance.operate.audit.findings import PLACES_PER_GROUP
from aac_conformance.operate.audit.run import audit
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import files_under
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
        "--config", type=Path, metavar="FILE", help="waivers, and your own sensitive and harmless attributes, in TOML"
    )
    parser.add_argument(
        "--fail-on",
        action="append",
        default=[],
        metavar="REQUIREMENT",
        help="fail where this requirement would only warn, such as BASE-EVERY-VERDICT (repeatable)",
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
    ledgers, exports = _ledgers_and_exports(args.ledgers, args.traces)
    traces = _expanded(exports) if exports else []
    check_output_files(args, ledgers, [*traces, *key_files(args), args.config])
    result = audit(
        ledgers,
        traces,
        rules=ledger_rules(args),
        config=args.config,
        fail_on=args.fail_on,
        jobs=args.jobs,
        places_per_group=args.per_group,
    )
    write_outputs(args, result.as_json, lambda: render.as_page(result))
    print(render.as_text(result))
    return PASSED if result.passed else FAILED


def _expanded(exports: list[Path]) -> list[Path]:
    from aac_conformance.traces import export_files  # For start-up time: a ledger alone needs no reader of exports.

    return without_reports(export_files(exports), exports)


def _ledgers_and_exports(
    ledgers: Sequence[Path], after_traces: Sequence[Sequence[Path]]
) -> tuple[list[Path], list[Path]]:
    """After `--traces`, the first name is an export, and so is each further one that holds no Capsule."""
    all_ledgers, exports = list(ledgers), []
    for first, *further in after_traces:
        exports.append(first)
        for path in further:
            (all_ledgers if _is_ledger(path) else exports).append(path)
    if not all_ledgers:
        raise CannotRun("name a ledger to audit")
    return all_ledgers, exports


def _is_ledger(path: Path) -> bool:
    if path.is_dir():
        return any(_is_ledger(file) for file in files_under(path))
    if not path.is_file():
        # Stdin and pipes can be read only once. A name that matches nothing may be a glob in quotes.
        return not any(sign in str(path) for sign in "*?[")
    try:
        return kind_of(path) == "ledger"
    except CannotRun:
        return False  # Reading it as an export says what is wrong with it.


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)
