"""Runs the suite on one implementation, has it verify its peers' Capsules, and applies its known failures."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.adapters.session import Session
from aac_conformance.certify.report.reading import read_report
from aac_conformance.certify.report.records import Attestation, Report
from aac_conformance.certify.report.verdict import base_of, decide
from aac_conformance.certify.run.known_failures import KnownFailures, read_known_failures
from aac_conformance.certify.run.whole_run import RunOptions, make_report
from aac_conformance.certify.suite.ops import VERIFYING_OPS, features_for, is_verifier, ops_for, undeclared
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.selection import load_vectors, vector_files
from aac_conformance.certify.suite.vectors import for_base
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_outputs
from aac_conformance.support.progress import Progress


class Job(NamedTuple):
    options: RunOptions
    extra_vectors: Sequence[Path]
    known_failures: Path | None
    known_failures_to_write: Path | None
    attestation: Path | None
    peers: Sequence[Path]
    subject_files: Sequence[Path]  # Such as the adapter's source, which no output may replace.
    outputs: Sequence[Path]  # For the caller to write, once they are known to be writable.


def certify(session: Session, job: Job, copies: Sequence[Session] = ()) -> Report:
    """Every file is read or checked before the first vector runs."""
    _check_outputs(job)
    vectors = load_vectors(job.options.only, job.extra_vectors, core=job.options.core)
    attestation = _attestation(job.attestation) if job.attestation else None
    peers = [read_report(path) for path in job.peers]
    known = _known_failures(job)
    if peers and not is_verifier(session.implementation):
        raise CannotRun(f"--peer needs an adapter that declares {' or '.join(VERIFYING_OPS)}")

    with Progress("vectors", _count_runnable(vectors, session.implementation)) as progress:
        report = make_report(session, vectors, job.options, progress, copies)
    if attestation:
        report["attestation"] = attestation
    if peers and not report["run"]["interrupted"]:
        _verify_peers(session, peers, report)
    if job.known_failures_to_write and not report["run"]["interrupted"]:
        known = known.updated_for(report)
        known.write(job.known_failures_to_write)
    known.apply_to(report)
    return report


def _attestation(path: Path) -> Attestation:
    from aac_conformance.certify.report.attestation import read_attestation  # For start-up time: it loads the readings.

    return read_attestation(path)


def _count_runnable(vectors: list[Vector], implementation: Implementation) -> int:
    """Counts the vectors that will run. The rest are skipped at once, and would skew the estimate of time left."""
    chosen = for_base(vectors, base_of(implementation))
    return sum(not undeclared(ops_for(vector), features_for(vector), implementation) for vector in chosen)


def _check_outputs(job: Job) -> None:
    inputs = [*job.peers, *job.subject_files, *vector_files(job.extra_vectors), *filter(None, [job.attestation])]
    check_outputs(job.outputs, [*inputs, *filter(None, (job.known_failures, job.known_failures_to_write))])
    check_outputs(filter(None, [job.known_failures_to_write]), inputs)


def _known_failures(job: Job) -> KnownFailures:
    paths = [job.known_failures] if job.known_failures else []
    to_write = job.known_failures_to_write
    # A file that is about to be rewritten is read first, so that its reasons are kept.
    if to_write and to_write.is_file() and not any(path.resolve() == to_write.resolve() for path in paths):
        paths.append(to_write)
    if not paths:
        return KnownFailures()
    every_id = {vector["id"] for vector in load_vectors(extra=job.extra_vectors)}
    return KnownFailures(entry for path in paths for entry in read_known_failures(path, every_id))


def _verify_peers(session: Session, peers: list[Report], report: Report) -> None:
    from aac_conformance.certify.run.cross_check import (  # For start-up time: it loads the whole profile.
        cross_check,
        peer_of,
    )

    try:
        for peer in peers:
            report["peers"].append(cross_check(session, peer_of(peer)))
    except KeyboardInterrupt:
        session.close(gently=False)
        report["run"]["interrupted"] = True
        decision = decide(report["implementation"], report["results"], complete=False)
        report["verdict"], report["claims"] = decision["verdict"], decision["claims"]
        report["claim_notes"] = decision["claim_notes"]
