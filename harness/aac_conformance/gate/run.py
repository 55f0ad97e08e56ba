"""The gate from start to end: one pass over the spans, then each task, then what holds across tasks."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from aac_conformance.gate.calls import Call
from aac_conformance.gate.capsules import Capsules, needs_capsule
from aac_conformance.gate.checks import CHECKS, Findings
from aac_conformance.gate.comparison import Baseline, as_shown, check_alignment, configurations_of
from aac_conformance.gate.control import Boundary
from aac_conformance.gate.failures import Failures
from aac_conformance.gate.metrics import check_population, measure
from aac_conformance.gate.pairing import pair
from aac_conformance.gate.reading import Reader
from aac_conformance.gate.result import Result
from aac_conformance.gate.scenarios import check_resumes, check_whole_task
from aac_conformance.gate.settings import Settings
from aac_conformance.gate.structure import check_hierarchy, check_tasks
from aac_conformance.gate.tasks import gather
from aac_conformance.support.progress import Progress
from aac_conformance.traces import Span


def gate(
    spans: Iterable[Span], settings: Settings, ledgers: Sequence[Path] = (), baseline: Baseline | None = None
) -> Result:
    """Raises CannotRun for input that cannot be read."""
    capsules = Capsules(ledgers) if ledgers else None
    findings = Findings()
    reader = Reader(settings, findings)
    failures = Failures(settings, findings)
    population = []
    sealed_calls: list[Call] = []
    with _collector_paused():
        for span in spans:
            reader.add(span)
        tasks = gather(reader.nodes, findings)
        boundary = Boundary(tasks, findings)
        with Progress("tasks", len(tasks)) as progress:
            for done, task in enumerate(tasks):
                calls = pair(task.records)
                population.append(measure(task, boundary.judge(calls), failures.classify(task)))
                reader.names.check_task(task)
                if capsules:
                    sealed_calls += filter(needs_capsule, calls)
                progress.update(done)
        boundary.finish()
        failures.finish()
        check_tasks(tasks, reader.nodes, findings)
        check_hierarchy(tasks, findings)
        check_whole_task(tasks, findings)
        check_resumes(tasks, findings)
        check_population(population, findings)
        if capsules:
            capsules.check(sealed_calls, findings)
    labels = reader.inspector.labels
    ran = configurations_of(population)
    configurations = as_shown(ran, labels.shown)
    # A baseline holds versions as they were shown, so it compares only with those.
    check_alignment([ran, configurations + baseline.configurations] if baseline and ran else [ran], findings)
    if not reader.nodes:
        for check in ("names", "privacy"):
            findings.not_shown(check, "the export has no spans")
    checks = {check: findings.outcome(check) for check in CHECKS if capsules or check != "ledger"}
    excused = [check for check in checks if checks[check] == "not-shown" and check in settings.may_be_not_shown]
    return Result(
        len(reader.nodes), population, checks, excused, findings.in_order(), failures, configurations, baseline, labels
    )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Nearly all that is made here is kept, so looking through it for garbage would only take time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_on:
            gc.enable()
