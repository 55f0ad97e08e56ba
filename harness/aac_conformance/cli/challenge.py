import argparse
import shlex
from pathlib import Path

from aac_conformance.certify.adapters.limits import USUAL_PARTIES
from aac_conformance.certify.adapters.protocol import Parties
from aac_conformance.cli import PASSED, options
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.text import as_text, plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where the files go")
    for party, usual in USUAL_PARTIES.items():
        help = f"the {party} that the pipeline is set up to name (default: %(default)s)"
        parser.add_argument(f"--{party}", default=usual, metavar="NAME", help=help)
    help = "the pipeline's policy; assessed if it carries ids in clear (default: %(default)s)"
    parser.add_argument("--policy", choices=("cautious", "assessed"), default="cautious", help=help)
    help = "the revision of the base draft (default: ask what either needs)"
    parser.add_argument("--base", choices=REVISIONS, help=help)
    options.add_seed_option(parser)


def execute(args: argparse.Namespace) -> int:
    # Imported late, to keep `--help` fast.
    from aac_conformance.certify.run.challenge import files
    from aac_conformance.certify.suite.selection import load_vectors

    folder: Path = args.folder
    if not (args.operator and args.developer):
        raise CannotRun("--operator and --developer cannot be empty")
    if folder.exists() and not folder.is_dir():
        raise CannotRun(f"{folder} is not a folder")
    for name in (files.HEADER, files.QUESTIONS, files.SPANS, files.REQUESTS):
        if (folder / name).exists():
            raise CannotRun(f"{folder / name} exists, and answers to it could no longer be judged; choose a new folder")
    parties = Parties(operator=args.operator, developer=args.developer)
    challenge = files.write_challenge(folder, load_vectors(), parties, args.policy, args.base, args.seed)
    spans = plural(sum(len(question.scenario.spans) for question in challenge.questions), "span")
    lines = [
        f"Wrote the challenge of seed {args.seed}. Answer either file, or both.",
        "",
        f"{folder / files.SPANS} has {spans} for a producer, as one OTLP/JSON request a line.",
        f"  Give them all, in order, to one new pipeline with the policy {args.policy},",
        f"  the operator {args.operator} and the developer {args.developer}. The answer is its ledger.",
        f"{folder / files.REQUESTS} is for verifiers and sealers.",
        f"  The answer is an adapter's output: adapter < {files.REQUESTS} > replies.jsonl",
        "",
        f"Then: aac-conformance run --challenge {shlex.quote(str(folder))} --ledger LEDGER --replies replies.jsonl",
    ]
    print(as_text(lines), end="")
    return PASSED
