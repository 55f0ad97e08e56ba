import argparse
import shlex
import time
from pathlib import Path

from aac_conformance.adapters.transports import open_session
from aac_conformance.cli import FAILED, PASSED, options
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.text import as_text, plural


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_adapter_options(parser)
    parser.add_argument("--seconds", type=options.seconds, required=True, metavar="N", help="when to stop")
    options.add_seed_option(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where each shrunk failure goes")


def execute(args: argparse.Namespace) -> int:
    deadline = time.monotonic() + args.seconds
    target = options.target_of(args)
    with open_session(target, args.timeout) as session:
        from aac_conformance.fuzz.hunt import Hunt
        from aac_conformance.report.formatting import explain, name_of

        hunt = Hunt(session, args.seed, args.out, deadline)
        hunt.run()
    for path, result, needs_history in hunt.catches:
        again = ["aac-conformance", "run", *target.options(), "--vectors", str(path), "--only", result["vector"]]
        note = {"note": "it did not repeat alone, so earlier requests had a part in it"} if needs_history else {}
        print(as_text(explain(result, {"again": shlex.join(again), **note})))
    found = plural(len(hunt.catches), "distinct failure")
    print(
        as_text([f"{name_of(session.implementation)}: {found} in {plural(hunt.cases, 'case')}, seed {args.seed}."]),
        end="",
    )
    if hunt.interrupted:
        raise CannotRun("interrupted; the failures so far are kept")
    return FAILED if hunt.catches else PASSED
