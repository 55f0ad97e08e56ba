import argparse
from pathlib import Path

from aac_conformance.cli import FAILED, PASSED
from aac_conformance.suite import random_seed


def configure(parser: argparse.ArgumentParser) -> None:
    help = "a configuration to run, or reports (JSON or signed, or folders of them), which are only read"
    parser.add_argument("inputs", type=Path, nargs="+", metavar="CONFIG.toml|REPORT", help=help)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the site goes")
    parser.add_argument("--seed", type=int, metavar="N", help="default: the configuration's, or random")


def execute(args: argparse.Namespace) -> int:
    from aac_conformance.matrix.matrix import has_failed
    from aac_conformance.matrix.participants import read_event
    from aac_conformance.matrix.site import build_site
    from aac_conformance.matrix.tables import summary

    event = read_event(args.inputs, args.out)
    seed = next(seed for seed in (args.seed, event.seed, random_seed()) if seed is not None)
    matrix = build_site(event, seed, args.out)
    print(summary(matrix, args.out), end="")
    return FAILED if has_failed(matrix) else PASSED
