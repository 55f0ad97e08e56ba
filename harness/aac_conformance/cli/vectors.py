import argparse
import json
from pathlib import Path

from aac_conformance.certify.suite import catalogue
from aac_conformance.certify.suite.appendix import for_appendix
from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.selection import load_vectors, vector_files
from aac_conformance.certify.suite.vectors import for_base
from aac_conformance.cli import FAILED, PASSED, options
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.text import as_text, plural


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action")

    listing = actions.add_parser("list", help="one line a vector")
    listing.set_defaults(act=_list)
    listing.add_argument("patterns", nargs="*", metavar="GLOB|REQUIREMENT")
    listing.add_argument("--json", action="store_true", help="print them whole, as a file of vectors")

    show = actions.add_parser("show", help="a vector as JSON, or the request that it sends")
    show.set_defaults(act=_show)
    show.add_argument("pattern", metavar="ID")
    form = show.add_mutually_exclusive_group()
    form.add_argument("--request", action="store_true", help="print the exact request, to pipe into an adapter")
    form.add_argument("--draft", action="store_true", help="print it for an Internet-Draft, folded by RFC 8792")
    show.add_argument("--seed", type=int, metavar="N", help="the fresh form under this seed, not the pinned one")
    show.add_argument("--via", metavar="OP", help="the request for another op that takes the vector, such as export")

    export = actions.add_parser("export", help="copy the vectors and schemas to a folder")
    export.set_defaults(act=_export)
    where = export.add_mutually_exclusive_group(required=True)
    where.add_argument("folder", type=Path, nargs="?", metavar="DIR")
    where.add_argument("--out", type=Path, metavar="DIR", help="the same, as `matrix` and `fuzz` spell it")

    check = actions.add_parser("check", help="find mistakes in your own vectors, such as a stale id")
    check.set_defaults(act=_check)
    check.add_argument("files", type=Path, nargs="+", metavar="FILE|DIR")

    recorded = actions.add_parser("from", help="turn your own traces into vectors that hold nothing private")
    recorded.set_defaults(act=_from)
    recorded.add_argument("exports", type=Path, nargs="+", metavar="EXPORT", help="a file or folder of traces")
    recorded.add_argument("--out", type=Path, required=True, metavar="FILE", help="the file for `run --vectors`")

    for action in (listing, show):
        options.add_vectors_option(action)
        options.add_base_option(action)
    for action in (listing, export):
        help = "only the vectors with such an id, or that test this requirement; may be repeated"
        action.add_argument("--only", action="append", default=[], metavar="GLOB|REQUIREMENT", help=help)
        action.add_argument("--core", action="store_true", help="only the core: a few hundred vectors, under 1 MB")


def execute(args: argparse.Namespace) -> int:
    return args.act(args) or PASSED


def _list(args: argparse.Namespace) -> None:
    print(catalogue.listing(_chosen(args.patterns + args.only, args, core=args.core), whole=args.json), end="")


def _show(args: argparse.Namespace) -> None:
    for pinned in _chosen([args.pattern], args):
        vector = pinned if args.seed is None else freshen(pinned, args.seed) or pinned
        if args.request:
            print(catalogue.requests_of(vector, args.via))
        else:
            print(for_appendix(vector) if args.draft else json.dumps(vector, indent=2))


def _export(args: argparse.Namespace) -> None:
    print(catalogue.export(args.folder or args.out, load_vectors(args.only, core=args.core), core=args.core))


def _check(args: argparse.Namespace) -> int:
    from aac_conformance.certify.suite.lint import lint_files  # For start-up time: it loads the whole profile.

    vectors, errors, warnings = lint_files(vector_files(args.files))
    if not vectors and not errors:
        raise CannotRun(f"there is no vector in {', '.join(map(str, args.files))}")
    counts = f"{plural(len(vectors), 'vector')}, {plural(len(errors), 'error')}, {plural(len(warnings), 'warning')}"
    lines = [*(f"error: {error}" for error in errors), *(f"warning: {warning}" for warning in warnings), counts]
    print(as_text(lines), end="")
    return FAILED if errors or warnings else PASSED


def _from(args: argparse.Namespace) -> None:
    from aac_conformance.certify.suite.recorded import write_scenarios  # For start-up time: it loads the trace readers.

    print(write_scenarios(args.exports, args.out))


def _chosen(patterns: list[str], args: argparse.Namespace, *, core: bool = False) -> list[Vector]:
    """Without --base, every revision's vectors as their files hold them."""
    vectors = load_vectors(patterns, args.vectors, core=core)
    return for_base(vectors, args.base) if args.base else vectors
