"""Running an event's participants side by side: first the suite, then everyone's Capsules."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from multiprocessing import get_context
from multiprocessing.pool import Pool
from typing import Any

from aac_conformance.adapters.target import Target
from aac_conformance.adapters.transports import open_session
from aac_conformance.matrix.participants import Participant
from aac_conformance.report.records import CrossCheck, Report
from aac_conformance.run.cross_check import Peer, cross_check, peer_of
from aac_conformance.run.whole_run import RunOptions, make_report
from aac_conformance.suite.selection import load_vectors
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.progress import Progress


def is_producer(report: Report | None) -> bool:
    return bool(report and report["capsules"])


def is_verifier(report: Report | None) -> bool:
    return bool(report and {"verify", "verify_envelope"} & set(report["implementation"]["ops"]))


def hold(participants: list[Participant], seed: int) -> None:
    """Fill in the report, or the error, of each participant that has something to run."""
    live = [participant for participant in participants if participant.target]
    if not live:
        return
    with get_context("spawn").Pool(min(len(live), os.cpu_count() or 1), _prepare_worker) as pool:
        tasks = [(participant.target, participant.timeout, seed) for participant in live]
        for participant, outcome in zip(live, _each(pool, _certify, tasks, "implementations"), strict=True):
            participant.report, participant.error = outcome
        exhibits = pool.map(peer_of, [p.report for p in participants if p.report and is_producer(p.report)])
        verifiers = [participant for participant in live if is_verifier(participant.report)]
        meetings = [(participant.target, participant.timeout, exhibits) for participant in verifiers]
        for participant, outcome in zip(verifiers, _each(pool, _cross_all, meetings, "verifiers"), strict=True):
            assert participant.report
            participant.report["peers"], participant.error = outcome


def _each(pool: Pool, job: Callable[[Any], Any], tasks: list[Any], noun: str) -> Iterator[Any]:
    with Progress(noun, len(tasks)) as progress:
        for done, outcome in enumerate(pool.imap(job, tasks), 1):
            progress.update(done)
            yield outcome


def _prepare_worker() -> None:
    # Ctrl-C is the parent's to handle. It then ends the workers, which stop their adapters on the way out.
    for name in ("SIGINT", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGINT), lambda *details: None)
    signal.signal(signal.SIGTERM, lambda *details: sys.exit())


def _certify(task: tuple[Target, float, int]) -> tuple[Report | None, str]:
    target, timeout, seed = task
    try:
        with open_session(target, timeout) as session:
            return make_report(session, load_vectors(), RunOptions(seed, target.options())), ""
    except CannotRun as error:
        return None, str(error)


def _cross_all(task: tuple[Target, float, list[Peer]]) -> tuple[list[CrossCheck], str]:
    target, timeout, producers = task
    try:
        with open_session(target, timeout) as session:
            return [cross_check(session, exhibits) for exhibits in producers], ""
    except CannotRun as error:
        return [], str(error)
