import argparse
from pathlib import Path

from aac_conformance.adapters import DEFAULT_TIMEOUT
from aac_conformance.adapters.transports import open_session
from aac_conformance.cli import FAILED, PASSED, options
from aac_conformance.report.formats import write_report
from aac_conformance.support.errors import CannotRun


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_adapter_options(parser)
    parser.add_argument(
        "--only", action="append", default=[], metavar="GLOB", help="run these vectors; may be repeated"
    )
    options.add_seed_option(parser)
    options.add_vectors_option(parser)
    parser.add_argument("--strict", action="store_true", help="let warnings fail the run")
    parser.add_argument("--known-failures", type=Path, metavar="FILE", help="failures that do not fail the run (TOML)")
    parser.add_argument("--write-known-failures", type=Path, metavar="FILE", help="write or update such a file")
    help = "also verify the Capsules in another implementation's report; may be repeated"
    parser.add_argument("--peer", type=Path, action="append", default=[], metavar="REPORT", help=help)
    options.add_report_options(parser)


def execute(args: argparse.Namespace) -> int:
    target = options.target_of(args)
    # The adapter starts first, and boots while the rest is imported and read.
    with open_session(target, args.timeout) as session:
        from aac_conformance.report import terminal
        from aac_conformance.report.verdict import has_failed
        from aac_conformance.run.certify import Job, certify
        from aac_conformance.run.whole_run import RunOptions

        words = target.options()
        words += [word for path in args.vectors for word in ("--vectors", str(path))]
        words += ["--timeout", f"{args.timeout:g}"] if args.timeout != DEFAULT_TIMEOUT else []
        settings = RunOptions(args.seed, words, args.only, args.strict)
        outputs = options.report_paths(args)
        job = Job(
            settings, args.vectors, args.known_failures, args.write_known_failures, args.peer, [*outputs.values()]
        )
        report = certify(session, job)
    try:
        write_report(report, outputs)
    finally:
        # A full disk does not cost the summary, nor a closed pipe the files.
        print(terminal.render(report, verbose=args.verbose), end="")
    if report["run"]["interrupted"]:
        raise CannotRun("interrupted; the results so far are kept")
    if all(result["outcome"] == "skip" for result in report["results"]) and not report["peers"]:
        raise CannotRun("nothing was tested: the adapter declares none of what these vectors need")
    return FAILED if has_failed(report) else PASSED
