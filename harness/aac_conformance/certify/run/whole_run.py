"""Runs the chosen vectors against one implementation and builds the report."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import count
from typing import NamedTuple, cast

from aac_conformance import __version__
from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.adapters.session import Session
from aac_conformance.certify.report.records import FORMAT, Cause, Report
from aac_conformance.certify.report.verdict import FAILING, base_of, decide, requirement_outcomes
from aac_conformance.certify.run.loop import (
    OneRoundSession,
    converse,
    converse_with_copies,
    examiner_for,
    shuffled,
    with_twin_considered,
)
from aac_conformance.certify.suite.case import Dialogue
from aac_conformance.certify.suite.records import Result, Vector
from aac_conformance.certify.suite.vectors import for_base, suite_digest
from aac_conformance.profile.revisions import EXTENSION_DRAFT, REVISIONS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.progress import Progress


class RunOptions(NamedTuple):
    seed: int
    words: Sequence[str] = ()  # The command line's words that repeat the run.
    only: Sequence[str] = ()
    strict: bool = False
    core: bool = False


def make_report(
    session: Session,
    vectors: list[Vector],
    options: RunOptions,
    progress: Progress | None = None,
    copies: Sequence[Session] = (),
) -> Report:
    """Run those of the vectors that hold for the implementation's base. After Ctrl-C, it has the results so far."""
    started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    implementation = session.implementation
    base = base_of(implementation)
    vectors = for_base(vectors, base)
    seed = options.seed if session.seed is None else session.seed
    examiner = examiner_for(session, vectors, seed)
    finished: dict[str, Result] = {}
    taken = count(1)
    history: list[Request] = []
    dialogues = (_recorded(examiner.examine(vector), history) for vector in shuffled(vectors, seed))
    try:
        with closing(_results(session, copies, dialogues)) as arriving:
            for result in arriving:
                finished[result["vector"]] = result
                if progress and result.get("skipped") != "undeclared":
                    progress.update(next(taken))
    except KeyboardInterrupt:
        session.close(gently=False)
    results = [
        with_twin_considered(finished[vector["id"]], vector, finished.get(vector.get("twin", "")))
        for vector in vectors
        if vector["id"] in finished
    ]
    interrupted = len(results) < len(vectors)
    decision = decide(implementation, results, complete=not (options.only or options.core or interrupted))
    report: Report = {
        "format": FORMAT,
        "verdict": decision["verdict"],
        "claims": decision["claims"],
        "claim_notes": decision["claim_notes"],
        "implementation": implementation,
        "suite": {
            "version": __version__,
            "digest": suite_digest(),
            "drafts": [EXTENSION_DRAFT, REVISIONS[base].draft],
        },
        "seed": seed,
        "run": {
            "started": started,
            "options": list(options.words),
            "only": list(options.only),
            "strict": options.strict,
            "interrupted": interrupted,
            "stale_known_failures": [],
        },
        "causes": [],
        "requirements": requirement_outcomes(results, base, vectors),
        "results": results,
        "capsules": [made for result in results for made in examiner.made.get(result["vector"], ())],
        "peers": [],
    }
    report["causes"] = _causes(session, history, report, vectors)
    if options.core:
        report["run"]["core"] = True
    return report


def _results(
    session: Session, copies: Sequence[Session], dialogues: Iterator[Dialogue[Result]]
) -> Generator[Result, None, None]:
    if not copies:
        yield from converse(session, dialogues)
        return
    if any(copy.implementation != session.implementation for copy in copies):
        raise CannotRun("the copies of the adapter do not all give the same answer to hello")
    yield from converse_with_copies([session, *copies], dialogues)


def _recorded(dialogue: Dialogue[Result], history: list[Request]) -> Dialogue[Result]:
    """Passes a dialogue through, recording its requests so that experiments can replay them to find state bugs."""
    try:
        requests = next(dialogue)
        while True:
            history += requests
            requests = dialogue.send((yield requests))
    except StopIteration as ended:
        return cast(Result, ended.value)


def _causes(session: Session, history: list[Request], report: Report, vectors: list[Vector]) -> list[Cause]:
    results = report["results"]
    if not any(result["outcome"] in FAILING for result in results):
        return []
    # These are imported late for start-up time: they load the whole profile.
    if report["run"]["interrupted"] or isinstance(session, OneRoundSession):
        from aac_conformance.certify.report.causes.stored import causes_by_requirement

        return causes_by_requirement(results, session.implementation)
    from aac_conformance.certify.run.experiments.bugs import find_causes

    return find_causes(session, history, results, vectors, report["seed"])
