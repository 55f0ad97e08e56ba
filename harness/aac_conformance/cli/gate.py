import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aac_conformance.cli import FAILED, PASSED
from aac_conformance.cli.findings_output import add_output_options, check_output_files, without_reports, write_outputs
from aac_conformance.cli.ledger_options import add_ledger_options, key_files, ledger_rules
from aac_conformance.operate.gate import terminal
from aac_conformance.operate.gate.config import GateConfig, load_config
from aac_conformance.operate.gate.findings import CHECKS
from aac_conformance.operate.gate.measuring.comparison import load_baseline
from aac_conformance.operate.gate.reading.export import Export, read_chunk
from aac_conformance.operate.gate.report import COMPARED, GUIDANCE
from aac_conformance.operate.gate.run import GateResult, gate
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.workers import Workers, default_jobs
from aac_conformance.traces import export_files, map_chunks

if TYPE_CHECKING:
    from aac_conformance.operate.join import Join


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Exits 1 when a check fails, or when the export does not show its scenario. {GUIDANCE}"
    parser.add_argument(
        "traces",
        nargs="+",
        type=Path,
        metavar="TRACES",
        help="exports of spans, log records and metrics: files, folders or globs; or - for stdin",
    )
    parser.add_argument("--config", type=Path, metavar="TOML", help="your own names, values, owners and waivers")
    parser.add_argument(
        "--require",
        action="append",
        choices=CHECKS,
        metavar="CHECK",
        help="let only this check decide the exit code (repeatable); the verdict still covers them all",
    )
    parser.add_argument(
        "--allow-not-shown",
        action="store_true",
        help="exit 0 if no check fails, as for production traffic; what was not shown is still reported so",
    )
    parser.add_argument("--baseline", type=Path, metavar="JSON", help="compare with an earlier gate report")
    parser.add_argument(
        "--fail-if-worse", action="store_true", help="add the check `baseline`, which fails when a figure is worse"
    )
    parser.add_argument(
        "--ledger",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="require a Capsule here for each executed or blocked tool call (repeatable)",
    )
    add_ledger_options(parser)
    add_output_options(parser)


def execute(args: argparse.Namespace) -> int:
    traces = without_reports(export_files(args.traces), args.traces)
    # The baseline is read before anything is written, so the new report may replace it.
    check_output_files(args, args.ledger, [*traces, args.config, *key_files(args)])
    config = _config(args)
    baseline = load_baseline(args.baseline) if args.baseline else None
    join = _join(args, traces) if args.ledger else None
    with Workers(default_jobs()) as workers:
        export = Export(map_chunks(partial(read_chunk, config), traces, workers, with_metrics=True))
    result = gate(export, config, join, baseline)
    write_outputs(args, lambda: result.report, partial(_page, result))
    print(terminal.render(result.report), end="")
    return PASSED if result.lets_through else FAILED


def _config(args: argparse.Namespace) -> GateConfig:
    config = load_config(args.config) if args.config else GateConfig()
    if args.require:
        config = replace(config, require=tuple(args.require))
    if args.allow_not_shown:
        config = replace(config, may_be_not_shown=tuple(CHECKS))
    if args.fail_if_worse or "baseline" in config.require:
        config = replace(config, fail_if_worse=config.fail_if_worse or COMPARED)
    if "controls" in config.require:
        config = replace(config, attested=config.attested or {})
    if config.fail_if_worse and not args.baseline:
        raise CannotRun("the baseline check is asked for, and needs --baseline")
    if "ledger" in config.require and not args.ledger:
        raise CannotRun("the ledger check is required, and needs --ledger")
    if args.key and not args.ledger:
        raise CannotRun("--key names who may sign a ledger, and needs --ledger")
    return config


def _join(args: argparse.Namespace, traces: list[Path]) -> "Join":
    from aac_conformance.operate.join import read_join  # For start-up time: it loads the verifier.

    return read_join(args.ledger, ledger_rules(args), traces)


def _page(result: GateResult) -> str:
    # For start-up time: Jinja takes longer to import than a small export takes to judge.
    from aac_conformance.operate.gate import html

    return html.render(result)
