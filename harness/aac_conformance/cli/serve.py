import argparse

from aac_conformance.certify.adapters import host
from aac_conformance.certify.adapters.builtin import BUILT_IN, BUILT_IN_EXPORTERS, import_spec
from aac_conformance.profile.revisions import DEFAULT_BASE, REVISIONS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("adapter", metavar="NAME|MODULE:OBJECT", help=f"built in: {', '.join(BUILT_IN)}")
    help = f"the revision of the base draft, where hello names none (default: {DEFAULT_BASE})"
    parser.add_argument("--base", choices=REVISIONS, help=help)


def execute(args: argparse.Namespace) -> int:
    spec = import_spec(args.adapter)
    if spec not in BUILT_IN_EXPORTERS.values():
        return host.serve(spec, host.load, args.base)
    # For start-up time: the reader of ledgers would double that of every other adapter.
    from aac_conformance.certify.adapters.exporter import Relay

    return host.serve(spec, Relay, args.base)
