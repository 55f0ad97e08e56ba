import argparse
import json
from dataclasses import replace
from pathlib import Path

from aac_conformance.cli import FAILED, PASSED
from aac_conformance.gate import terminal
from aac_conformance.gate.checks import CHECKS
from aac_conformance.gate.comparison import load_baseline
from aac_conformance.gate.result import GUIDANCE
from aac_conformance.gate.run import gate
from aac_conformance.gate.settings import Settings, load_settings
from aac_conformance.support.files import check_outputs, write_atomically
from aac_conformance.traces import spans_in


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Exits 1 when a check fails, or when the export does not show its scenario. {GUIDANCE}"
    parser.add_argument(
        "traces",
        nargs="+",
        type=Path,
        metavar="TRACES",
        help="OTLP, Tempo, Jaeger or console exports, plain or gzip; or - for stdin",
    )
    parser.add_argument(
        "--ledger",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="require a Capsule here for each executed or blocked tool call (repeatable)",
    )
    parser.add_argument("--config", type=Path, metavar="TOML", help="your own names, values and failure owners")
    parser.add_argument("--baseline", type=Path, metavar="JSON", help="compare with an earlier gate report")
    parser.add_argument(
        "--allow-not-shown",
        action="store_true",
        help="exit 0 if no check fails, as for production traffic; what was not shown is still reported so",
    )
    parser.add_argument("--json", type=Path, metavar="F", help="write the report as JSON")
    parser.add_argument("--html", type=Path, metavar="F", help="write the report as a page")


def execute(args: argparse.Namespace) -> int:
    # The baseline is read before anything is written, so the new report may replace it.
    check_outputs(filter(None, (args.json, args.html)), filter(None, (*args.traces, *args.ledger, args.config)))
    settings = load_settings(args.config) if args.config else Settings()
    if args.allow_not_shown:
        settings = replace(settings, may_be_not_shown=tuple(CHECKS))
    baseline = load_baseline(args.baseline) if args.baseline else None
    result = gate(spans_in(args.traces), settings, args.ledger, baseline)
    report = result.report()
    if args.json:
        write_atomically(args.json, json.dumps(report, indent=2) + "\n")
    if args.html:
        from aac_conformance.gate import html

        write_atomically(args.html, html.render(result, report))
    print(terminal.render(report), end="")
    return PASSED if result.lets_through else FAILED
