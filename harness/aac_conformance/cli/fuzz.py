import argparse
import shlex
from pathlib import Path

from aac_conformance.certify.adapters.transports import open_session
from aac_conformance.cli import FAILED, PASSED, options
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.text import as_text, plural


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_adapter_options(parser)
    parser.add_argument(
        "--seconds", type=options.seconds, required=True, metavar="N", help="how long to go on after the first answer"
    )
    options.add_seed_option(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where each shrunk failure goes")


def execute(args: argparse.Namespace) -> int:
    target = options.target_of(args)
    with open_session(target, args.timeout) as session:
        # Imported late, so that they load while the adapter starts and `--help` stays fast.
        from aac_conformance.certify.fuzz.fuzzer import Fuzzer
        from aac_conformance.certify.report.formatting import explain, name_of

        fuzzer = Fuzzer(session, args.seed, args.out, args.seconds)
        fuzzer.run()
    for path, result, needs_history in fuzzer.failures:
        again = ["aac-conformance", "run", *target.options(), "--vectors", str(path), "--only", result["vector"]]
        note = {"note": "it did not repeat alone, so earlier requests had a part in it"} if needs_history else {}
        print(as_text(explain(result, {"again": shlex.join(again), **note})))
    found = f"{plural(len(fuzzer.failures), 'distinct failure')} in {plural(fuzzer.cases, 'case')}"
    skipped = f" ({fuzzer.skipped:,} more could not be put to it)" if fuzzer.skipped else ""
    print(as_text([f"{name_of(session.implementation)}: {found}{skipped}, seed {args.seed}."]), end="")
    if fuzzer.interrupted:
        raise CannotRun("interrupted; the failures so far are kept")
    if fuzzer.failures:
        return FAILED
    if fuzzer.untested_ops:
        raise CannotRun(f"time ran out before any case of {', '.join(fuzzer.untested_ops)} was tried; raise --seconds")
    return PASSED
