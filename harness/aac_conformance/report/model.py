"""Making and reading reports. schemas/report.schema.json describes one; every format is rendered from it."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aac_conformance import __version__
from aac_conformance.adapters.session import Session
from aac_conformance.profile import BASE_DRAFT
from aac_conformance.profile.revisions import EXTENSION_DRAFT
from aac_conformance.report.verdict import FAILING, decide, requirement_outcomes
from aac_conformance.run.loop import run_vectors
from aac_conformance.suite.examine import Result
from aac_conformance.suite.vectors import Vector, suite_digest
from aac_conformance.support.files import read_bytes, read_json
from aac_conformance.support.progress import Progress
from aac_conformance.support.schemas import checked

Report = dict[str, Any]

FORMAT = 1


class Settings(NamedTuple):
    seed: int
    options: Sequence[str] = ()  # The words that repeat the run.
    only: Sequence[str] = ()
    strict: bool = False


def make_report(
    session: Session, vectors: list[Vector], settings: Settings, progress: Progress | None = None
) -> Report:
    """Run the vectors. After Ctrl-C, the report has the results so far."""
    started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    implementation = session.implementation
    finished: dict[str, Result] = {}
    try:
        for result in run_vectors(session, vectors, settings.seed):
            finished[result["vector"]] = result
            if progress:
                progress.update(len(finished))
    except KeyboardInterrupt:
        session.close(gently=False)
    results = [finished[vector["id"]] for vector in vectors if vector["id"] in finished]
    interrupted = len(results) < len(vectors)
    capsules = [{"vector": result["vector"], **result.pop("made")} for result in results if "made" in result]
    return {
        "format": FORMAT,
        **decide(implementation, results, complete=not (settings.only or interrupted)),
        "implementation": implementation,
        "suite": {"version": __version__, "digest": suite_digest(), "drafts": [EXTENSION_DRAFT, BASE_DRAFT]},
        "seed": settings.seed,
        "run": {
            "started": started,
            "options": list(settings.options),
            "only": list(settings.only),
            "strict": settings.strict,
            "interrupted": interrupted,
            "stale_known_failures": [],
        },
        "requirements": requirement_outcomes(results),
        "results": results,
        "capsules": capsules,
        "peers": [],
    }


def counts_against(result: Result, *, strict: bool) -> bool:
    return result["outcome"] in FAILING or (strict and result["outcome"] == "warn")


def ran_whole(report: Report) -> bool:
    return not (report["run"]["only"] or report["run"]["interrupted"])


def has_failed(report: Report) -> bool:
    """What the exit code says. Known failures and --strict bear on this, never on the verdict."""
    strict = report["run"]["strict"]
    return (
        any(counts_against(result, strict=strict) and "known" not in result for result in report["results"])
        or bool(report["run"]["stale_known_failures"])
        or any(crossing["blame"]["verifier"] for crossing in report["peers"])
    )


def read_report(path: Path) -> Report:
    """A JSON report, or the one inside a signed report, whose signature is not checked here."""
    from aac_conformance.report.signing import unwrap

    return parse_report(path, unwrap(path, read_bytes(path)))


def parse_report(path: Path, content: bytes) -> Report:
    report: Report = checked(read_json(path, content), "report", path, "a conformance report")
    return report
