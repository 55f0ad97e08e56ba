import argparse
from pathlib import Path

from aac_conformance.certify.suite import catalogue
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.certify.suite.vectors import for_base
from aac_conformance.cli import PASSED, options


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action")
    listing = actions.add_parser("list", help="one line a vector")
    listing.add_argument("patterns", nargs="*", metavar="GLOB")
    listing.add_argument("--only", action="append", default=[], metavar="GLOB", help="the same, as `run` spells it")
    listing.add_argument("--json", action="store_true", help="print them whole, as a file of vectors")
    show = actions.add_parser("show", help="a vector as JSON, or the request that it sends")
    show.add_argument("pattern", metavar="ID")
    show.add_argument("--request", action="store_true", help="print the exact request, to pipe into an adapter")
    show.add_argument("--seed", type=int, metavar="N", help="the fresh form under this seed, not the pinned one")
    show.add_argument("--via", metavar="OP", help="the request for another op that takes the vector, such as export")
    for action in (listing, show):
        options.add_vectors_option(action)
        options.add_base_option(action)
    export = actions.add_parser("export", help="copy the vectors and schemas to a folder")
    where = export.add_mutually_exclusive_group(required=True)
    where.add_argument("folder", type=Path, nargs="?", metavar="DIR")
    where.add_argument("--out", type=Path, metavar="DIR", help="the same, as `matrix` and `fuzz` spell it")


def execute(args: argparse.Namespace) -> int:
    if args.action == "export":
        print(catalogue.export(args.folder or args.out))
    elif args.action == "list":
        print(catalogue.listing(_chosen(args.patterns + args.only, args), whole=args.json), end="")
    else:
        for vector in _chosen([args.pattern], args):
            print(catalogue.shown(vector, args.seed, request=args.request, via=args.via))
    return PASSED


def _chosen(patterns: list[str], args: argparse.Namespace) -> list[Vector]:
    """Without --base, every revision's vectors as their files hold them."""
    vectors = load_vectors(patterns, args.vectors)
    return for_base(vectors, args.base) if args.base else vectors
