"""Options that several commands share."""

import argparse
import math
from pathlib import Path

from aac_conformance.certify.adapters import DEFAULT_TIMEOUT
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import SETTINGS, TRANSPORTS, target_from
from aac_conformance.certify.report.formats import FORMATS
from aac_conformance.certify.suite import random_seed
from aac_conformance.profile.revisions import DEFAULT_BASE, REVISIONS


def add_adapter_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the implementation (default: --adapter reference)")
    one = group.add_mutually_exclusive_group()
    for name, transport in TRANSPORTS.items():
        one.add_argument(f"--{name}", metavar=transport.metavar, help=transport.help)
    for name, setting in SETTINGS.items():
        action, help = ("append", f"{setting.help}; may be repeated") if setting.repeats else ("store", setting.help)
        group.add_argument(f"--{name}", dest=name, action=action, metavar=setting.metavar, help=help)
    add_base_option(group)
    group.add_argument(
        "--timeout",
        type=seconds,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help="for each reply; hello, and an --otlp ledger that stands still, get three times as long, and at least 5 "
        "(default: %(default)g)",
    )


def add_base_option(parser: argparse._ActionsContainer) -> None:
    help = f"the revision of the base draft (default: the one that the adapter declares, or {DEFAULT_BASE})"
    parser.add_argument("--base", choices=REVISIONS, help=help)


def target_of(args: argparse.Namespace) -> Target:
    return target_from(vars(args))


def add_seed_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=random_seed(), metavar="N", help="repeat a run (default: random)")


def add_vectors_option(parser: argparse.ArgumentParser) -> None:
    help = "further vectors, such as those that `fuzz` wrote; may be repeated"
    parser.add_argument("--vectors", type=Path, action="append", default=[], metavar="FILE|DIR", help=help)


def add_report_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reports to write")
    for name, help in FORMATS.items():
        group.add_argument(f"--{name}", type=Path, metavar="FILE", help=help)
    group.add_argument("-v", "--verbose", action="store_true", help="print every failure and warning")


def report_paths(args: argparse.Namespace) -> dict[str, Path]:
    return {name: getattr(args, name) for name in FORMATS if getattr(args, name)}


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)
