import argparse
import gc
import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from aac_conformance.certify.adapters import DEFAULT_TIMEOUT
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import TRANSPORTS, open_session
from aac_conformance.certify.report.formats import write_report
from aac_conformance.cli import FAILED, PASSED, options
from aac_conformance.support.bundled import VECTORS
from aac_conformance.support.errors import CannotRun

MAX_COPIES = 128

_CHALLENGE_FILES = ("challenge.json", "questions.json.gz", "spans.jsonl", "requests.jsonl")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_adapter_options(parser)
    help = "run the vectors with these ids, or those for a requirement; may be repeated"
    parser.add_argument("--only", action="append", default=[], metavar="GLOB|REQUIREMENT", help=help)
    help = "run only the core vectors: a quick check, which earns no claim"
    parser.add_argument("--core", action="store_true", help=help)
    options.add_seed_option(parser)
    options.add_vectors_option(parser)
    parser.add_argument("--strict", action="store_true", help="let warnings fail the run")
    parser.add_argument("--known-failures", type=Path, metavar="FILE", help="failures that do not fail the run (TOML)")
    parser.add_argument("--write-known-failures", type=Path, metavar="FILE", help="write or update such a file")
    help = "also verify the Capsules in another implementation's report; may be repeated"
    parser.add_argument("--peer", type=Path, action="append", default=[], metavar="REPORT", help=help)
    help = "run N copies of a slow subject at once (default: 1)"
    parser.add_argument("--jobs", type=_copies, default=1, metavar="N", help=help)
    help = "your answers on what a run cannot test; `init attest` writes the questions"
    parser.add_argument("--attest", type=Path, metavar="FILE", help=help)
    options.add_report_options(parser)


def execute(args: argparse.Namespace) -> int:
    # Collect garbage rarely: the vectors are half a million long-lived containers, and a run makes few cycles.
    gc.set_threshold(2_000_000)
    target = options.target_of(args)
    if args.jobs > 1 and not TRANSPORTS[target.transport].allows_copies:
        raise CannotRun(f"--jobs does not go with --{target.transport}, which has one subject and one ledger")
    if args.peer and TRANSPORTS[target.transport].is_stored:
        raise CannotRun(f"--peer does not go with --{target.transport}, whose answers are already given")
    outputs = options.report_paths(args)
    with ExitStack() as running:
        opened = target if args.only or args.core else _on_another_core(target)
        session, *copies = [running.enter_context(open_session(opened, args.timeout)) for _ in range(args.jobs)]
        # For start-up time, the adapter starts first, and boots while the rest is imported and read.
        from aac_conformance.certify.report import terminal
        from aac_conformance.certify.report.verdict import has_failed
        from aac_conformance.certify.run.certify import Job, certify
        from aac_conformance.certify.run.whole_run import RunOptions

        job = Job(
            options=RunOptions(args.seed, _words_to_repeat(args, target), args.only, args.strict, args.core),
            extra_vectors=args.vectors,
            known_failures=args.known_failures,
            known_failures_to_write=args.write_known_failures,
            attestation=args.attest,
            peers=args.peer,
            subject_files=_files_named_by(target),
            outputs=list(outputs.values()),
        )
        report = certify(session, job, copies)
    try:
        write_report(report, outputs, _header_values(target))
    finally:
        # Print the summary even if the disk is full. The files come first, in case stdout is a closed pipe.
        print(terminal.render(report, verbose=args.verbose), end="")
    if report["run"]["interrupted"]:
        raise CannotRun("interrupted; the results so far are kept")
    if not report["results"] and not report["peers"]:
        raise CannotRun("nothing was tested: these vectors are for another revision of the base; give --base")
    if all(result["outcome"] == "skip" for result in report["results"]) and not report["peers"]:
        raise CannotRun("nothing was tested: the adapter declares none of what these vectors need")
    return FAILED if has_failed(report) else PASSED


def _on_another_core(target: Target) -> Target:
    """Runs the built-in reference in its own process, which pays off in a whole run on a multi-core machine."""
    from aac_conformance.support.workers import default_jobs  # For start-up time: it loads multiprocessing.

    if target != Target(base=target.base) or default_jobs() == 1:
        return target
    # Run it in a folder with no Python files, since modules in the current folder would shadow its imports.
    return replace(target, settings={"python": sys.executable}, folder=VECTORS)


def _words_to_repeat(args: argparse.Namespace, target: Target) -> list[str]:
    words = target.options()
    for path in args.vectors:
        words += ["--vectors", str(path)]
    if args.timeout != DEFAULT_TIMEOUT:
        words += ["--timeout", f"{args.timeout:g}"]
    return words


def _header_values(target: Target) -> list[str]:
    return [header.partition(":")[2].strip() for header in target.repeated.get("header", ())]


def _files_named_by(target: Target) -> list[Path]:
    """The subject's own files, such as the adapter's source or its ledger, which no output may overwrite."""
    source = target.subject.rpartition(":")[0]
    module = source.replace(".", "/")
    names = [*target.subject.split(), source, f"{module}.py", f"{module}/__init__.py"]
    files = [Path(name) for name in names if os.path.isfile(name)]
    if TRANSPORTS[target.transport].is_stored:
        files += [path for name in _CHALLENGE_FILES if (path := Path(target.subject, name)).exists()]
    for answer in filter(None, map(target.settings.get, ("ledger", "replies"))):
        files += [Path(answer), *Path(answer).rglob("*")]
    return files


def _copies(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MAX_COPIES:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {MAX_COPIES}")
    return int(text)
