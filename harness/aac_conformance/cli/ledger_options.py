"""The options by which `audit` and `gate` judge a ledger."""

import argparse
from pathlib import Path

from aac_conformance.ledger.rules import Rules, read_keys
from aac_conformance.profile.revisions import DEFAULT_BASE, REVISIONS


def add_ledger_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how a ledger is judged")
    group.add_argument(
        "--base", choices=REVISIONS, default=DEFAULT_BASE, help="the revision of the base draft (default: %(default)s)"
    )
    group.add_argument(
        "--key",
        action="append",
        default=[],
        metavar="FILE|HEX",
        help="an Ed25519 key that may sign; with it, every record must be signed by a named key (repeatable)",
    )
    group.add_argument("--allow-unsigned", action="store_true", help="accept unsigned records among signed ones")


def ledger_rules(args: argparse.Namespace) -> Rules:
    keys = frozenset(key for argument in args.key for key in read_keys(argument))
    return Rules(args.base, keys, args.allow_unsigned)


def key_files(args: argparse.Namespace) -> list[Path]:
    return [Path(argument) for argument in args.key]
