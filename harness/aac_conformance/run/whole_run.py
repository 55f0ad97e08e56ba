"""Every chosen vector through one implementation, to a report."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from aac_conformance import __version__
from aac_conformance.adapters.session import Session
from aac_conformance.profile.revisions import EXTENSION_DRAFT, REVISIONS
from aac_conformance.report.records import FORMAT, Report
from aac_conformance.report.verdict import base_of, decide, requirement_outcomes
from aac_conformance.run.loop import converse, shuffled
from aac_conformance.suite.examine import Examiner
from aac_conformance.suite.records import Result, Vector
from aac_conformance.suite.vectors import for_base, suite_digest


class RunOptions(NamedTuple):
    seed: int
    words: Sequence[str] = ()  # The command line's words that repeat the run.
    only: Sequence[str] = ()
    strict: bool = False


def make_report(
    session: Session, vectors: list[Vector], options: RunOptions, on_result: Callable[[], object] | None = None
) -> Report:
    """Run those of the vectors that hold for the implementation's base. After Ctrl-C, it has the results so far."""
    started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    implementation = session.implementation
    base = base_of(implementation)
    vectors = for_base(vectors, base)
    examiner = Examiner(implementation, options.seed)
    finished: dict[str, Result] = {}
    try:
        for result in converse(session, map(examiner.examine, shuffled(vectors, options.seed))):
            finished[result["vector"]] = result
            if on_result:
                on_result()
    except KeyboardInterrupt:
        session.close(gently=False)
    results = [finished[vector["id"]] for vector in vectors if vector["id"] in finished]
    interrupted = len(results) < len(vectors)
    return {
        "format": FORMAT,
        **decide(implementation, results, complete=not (options.only or interrupted)),
        "implementation": implementation,
        "suite": {"version": __version__, "digest": suite_digest(), "drafts": [EXTENSION_DRAFT, REVISIONS[base].draft]},
        "seed": options.seed,
        "run": {
            "started": started,
            "options": list(options.words),
            "only": list(options.only),
            "strict": options.strict,
            "interrupted": interrupted,
            "stale_known_failures": [],
        },
        "requirements": requirement_outcomes(results, base),
        "results": results,
        "capsules": [made for result in results for made in examiner.made.get(result["vector"], ())],
        "peers": [],
    }
