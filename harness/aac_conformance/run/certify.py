"""A whole `run`: the suite, known failures, and peers' Capsules."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aac_conformance.adapters.session import Session
from aac_conformance.report.reading import read_report
from aac_conformance.report.records import Report
from aac_conformance.report.verdict import decide
from aac_conformance.run.cross_check import cross_check, peer_of
from aac_conformance.run.known_failures import Entry, apply_known_failures, read_known_failures, write_known_failures
from aac_conformance.run.whole_run import RunOptions, make_report
from aac_conformance.suite.selection import load_vectors
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_outputs


class Job(NamedTuple):
    settings: RunOptions
    extra_vectors: Sequence[Path]
    known_failures: Path | None
    known_failures_to_write: Path | None
    peers: Sequence[Path]
    outputs: Sequence[Path]  # For the caller to write, once they are known to be writable.


def certify(session: Session, job: Job) -> Report:
    """Every file is read or checked before the first vector runs."""
    to_write = job.known_failures_to_write
    check_outputs(job.outputs, filter(None, (job.known_failures, to_write, *job.peers, *job.extra_vectors)))
    check_outputs(filter(None, [to_write]))
    vectors = load_vectors(job.settings.only, job.extra_vectors)
    known = _known_failures(job)
    peers = [read_report(path) for path in job.peers]
    if peers and not {"verify", "verify_envelope"} & set(session.implementation["ops"]):
        raise CannotRun("--peer needs an adapter that declares verify or verify_envelope")

    report = make_report(session, vectors, job.settings)
    if peers and not report["run"]["interrupted"]:
        _verify_peers(session, peers, report)
    if to_write and not report["run"]["interrupted"]:
        known = write_known_failures(report, to_write, known)
    apply_known_failures(report, known)
    return report


def _known_failures(job: Job) -> list[Entry]:
    to_write = job.known_failures_to_write
    # A file that is about to be rewritten is read first, so that its reasons are kept.
    paths = dict.fromkeys(filter(None, (job.known_failures, to_write if to_write and to_write.is_file() else None)))
    every_id = {vector["id"] for vector in load_vectors(extra=job.extra_vectors)} if paths else set()
    return [entry for path in paths for entry in read_known_failures(path, every_id)]


def _verify_peers(session: Session, peers: list[Report], report: Report) -> None:
    try:
        for peer in peers:
            report["peers"].append(cross_check(session, peer_of(peer)))
    except KeyboardInterrupt:
        session.close(gently=False)
        report["run"]["interrupted"] = True
        report.update(decide(report["implementation"], report["results"], complete=False))
