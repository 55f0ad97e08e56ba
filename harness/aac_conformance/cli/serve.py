import argparse

from aac_conformance.adapters import host
from aac_conformance.adapters.builtin import BUILT_IN, import_spec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("adapter", metavar="NAME|MODULE:OBJECT", help=f"built in: {', '.join(BUILT_IN)}")


def execute(args: argparse.Namespace) -> int:
    return host.serve(import_spec(args.adapter))
