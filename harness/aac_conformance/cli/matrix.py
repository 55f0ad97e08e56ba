import argparse
from pathlib import Path

from aac_conformance.certify.suite import random_seed
from aac_conformance.cli import FAILED, PASSED


def configure(parser: argparse.ArgumentParser) -> None:
    help = "a configuration to run, or reports (JSON or signed, or folders of them), which are only read"
    parser.add_argument("inputs", type=Path, nargs="+", metavar="CONFIG.toml|REPORT", help=help)
    help = "where the site goes; a file there that this command did not write is never replaced"
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help=help)
    parser.add_argument("--seed", type=int, metavar="N", help="default: the configuration's, or random")


def execute(args: argparse.Namespace) -> int:
    # For the start-up time of --help.
    from aac_conformance.certify.matrix.building import has_failed
    from aac_conformance.certify.matrix.lineup import read_lineup
    from aac_conformance.certify.matrix.site import build_site
    from aac_conformance.certify.matrix.texts import summary

    lineup = read_lineup(args.inputs, args.out)
    seed = next(seed for seed in (args.seed, lineup.seed, random_seed()) if seed is not None)
    matrix = build_site(lineup, seed, args.out)
    print(summary(matrix, lineup.participants, args.out), end="")
    return FAILED if has_failed(matrix) else PASSED
