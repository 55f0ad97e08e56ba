"""Runs the suite on every participant, then gives every producer's Capsules to every verifier."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from aac_conformance.certify.adapters.child import Child, how_it_ended, launch_command
from aac_conformance.certify.adapters.target import Target
from aac_conformance.certify.adapters.transports import TRANSPORTS, open_session
from aac_conformance.certify.matrix.ledgers import read_capsules, without_content
from aac_conformance.certify.matrix.lineup import Participant
from aac_conformance.certify.report.records import CrossCheck, Named, Report
from aac_conformance.certify.run.cross_check import Peer, cross_check, peer_of, peer_with
from aac_conformance.certify.run.whole_run import RunOptions, make_report
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.certify.suite.vectors import suite_digest
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.progress import Progress
from aac_conformance.support.workers import Workers, default_jobs

Answer = TypeVar("Answer")
Job = Callable[[Participant], Answer]

MAX_BUILD_SECONDS = 30 * 60


def run_participants(participants: list[Participant], seed: int) -> None:
    """Runs each participant or reads its ledger, and stores the report, the Capsules or the error on it."""
    for participant in participants:
        _prepare(participant)
    runnable = [participant for participant in participants if participant.target and not participant.error]
    if not runnable:
        return
    with Workers(min(len(runnable), default_jobs())) as workers:
        for participant, report in _each(workers, partial(_run_suite, seed), runnable, "implementations"):
            if participant.attestation:
                report["attestation"] = participant.attestation
            participant.take_report(report)
        # Real Capsules go last, so that no answer which is published can quote one.
        producers = sorted((one for one in participants if one.capsules), key=lambda one: one.ledger is not None)
        verifiers = [participant for participant in runnable if participant.verifies and participant.can_be_asked]
        if producers and verifiers:
            _cross_check(workers, producers, verifiers)


def _prepare(participant: Participant) -> None:
    """Builds a participant and reads its ledger. Not done in parallel, since two builds may share a folder."""
    try:
        if participant.build:
            _build(participant.build)
        if participant.ledger:
            participant.ledger_capsules = read_capsules(participant.ledger)
    except CannotRun as error:
        participant.take_error(str(error))


def _build(command: Target) -> None:
    child = Child(launch_command(command), piped=False)
    try:
        if exit_code := child.popen.wait(MAX_BUILD_SECONDS):
            raise CannotRun(f"its build {how_it_ended(exit_code)}\n{child.take_stderr()}")
    except subprocess.TimeoutExpired:
        raise CannotRun(f"its build did not end within {MAX_BUILD_SECONDS // 60} minutes") from None
    finally:
        child.stop()


def _cross_check(workers: Workers, producers: list[Participant], verifiers: list[Participant]) -> None:
    peers = [peer for _, peer in workers.map(_as_peer, producers)]
    for verifier, checks in _each(workers, partial(_verify_peers, peers), verifiers, "verifiers"):
        assert verifier.report
        pairs = zip(producers, checks, strict=True)
        shown = [without_content(check) if producer.ledger else check for producer, check in pairs]
        verifier.take_report({**verifier.report, "peers": shown})


def _each(
    workers: Workers, job: Job[Answer], participants: list[Participant], noun: str
) -> Iterator[tuple[Participant, Answer]]:
    """Yields each participant with the job's result. If the job fails, stores the error on it instead."""
    together = [participant for participant in participants if _allows_copies(participant)]
    # Two entries for an endpoint may share its ledger, so each runs alone.
    rounds = [together, *([participant] for participant in participants if not _allows_copies(participant))]
    outcomes = (outcome for members in rounds for outcome in workers.map(partial(_attempt, job), members))
    with Progress(noun, len(participants)) as progress:
        for done, (participant, answer) in enumerate(outcomes, 1):
            progress.update(done)
            if isinstance(answer, str):
                participant.take_error(answer)
            else:
                yield participant, answer


def _allows_copies(participant: Participant) -> bool:
    assert participant.target
    return TRANSPORTS[participant.target.transport].allows_copies


def _attempt(job: Job[Answer], participant: Participant) -> Answer | str:
    """The job's answer, or why the participant could not be run."""
    try:
        return job(participant)
    except CannotRun as error:
        return str(error)


def _run_suite(seed: int, participant: Participant) -> Report:
    target = participant.target
    assert target
    with ExitStack() as running:
        sessions = [running.enter_context(open_session(target, participant.timeout)) for _ in range(participant.jobs)]
        return make_report(sessions[0], load_vectors(), RunOptions(seed, target.options()), copies=sessions[1:])


def _as_peer(producer: Participant) -> Peer:
    if producer.report:
        return peer_of(producer.report)
    return peer_with(Named(name=producer.name, version=""), producer.capsules, suite_digest())


def _verify_peers(peers: list[Peer], verifier: Participant) -> list[CrossCheck]:
    assert verifier.target
    with open_session(verifier.target, verifier.timeout) as session:
        return [cross_check(session, peer) for peer in peers]
