"""An audit from start to end: the records in batches, then the checks across them, then the export."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from aac_conformance.ledger import marks
from aac_conformance.ledger.files import FileKind, altered_segments, ledger_files
from aac_conformance.ledger.reading import Batch, read_batches
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.signatures import UNSIGNED, needs_signatures
from aac_conformance.ledger.store import Store
from aac_conformance.operate.audit.findings import (
    NOT_EMPTY,
    PLACES_PER_GROUP,
    SEGMENT_INTACT,
    AuditFindings,
    requirement_named,
)
from aac_conformance.operate.audit.inspection import Inspected, Rows, inspect_batch
from aac_conformance.operate.audit.result import Audit, Provenance, Traces
from aac_conformance.operate.findings import Place, Waiver, read_waivers
from aac_conformance.profile.findings import Finding as Breach
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_toml
from aac_conformance.support.inputs import STDIN, name_of
from aac_conformance.support.progress import Progress
from aac_conformance.support.schemas import violation
from aac_conformance.support.workers import Workers, default_jobs

MAX_KEYS = 1000

_EMPTY = Breach(NOT_EMPTY.id, "", "the ledger holds no Capsule")
_ALTERED_SEGMENT = Breach(SEGMENT_INTACT.id, "", "a closed segment no longer has the digest in its manifest")
_UNSIGNED_ALLOWED = UNSIGNED._replace(message="is missing, which --allow-unsigned accepts")
_DEFAULT_RULES = Rules()
_FOUND_ONLY_WITH_TRACES = (
    "AUDIT-DISTINCT-IDS",
    "AUDIT-WHOLE-EXPORT",
    "BASE-CLASSIFY",
    "BASE-EVERY-VERDICT",
    "BASE-TRUE-TO-ACTION",
    "OTEL-ASSESSMENT",
    "OTEL-IDS-JOINABLE",
    "OTEL-REVERSE-JOIN",
    "OTEL-SPAN-ADVISORY",
    "OTEL-TRUE-TO-SPAN",
)


def audit(
    ledgers: Sequence[Path],
    traces: Sequence[Path] = (),
    *,
    rules: Rules = _DEFAULT_RULES,
    config: Path | None = None,
    fail_on: Sequence[str] = (),
    jobs: int | None = None,
    places_per_group: int = PLACES_PER_GROUP,
) -> Audit:
    """The ledgers are one store. Raises CannotRun for input that cannot be read at all."""
    _check_inputs([*ledgers, *traces])
    fail_on = sorted({_checkable(name, has_traces=bool(traces)) for name in fail_on})
    settings, waivers = _read_config(config, has_traces=bool(traces)) if config else ({}, [])
    auditor = _Auditor(ledgers, rules, fail_on, waivers, places_per_group)
    with Workers(jobs or default_jobs(), "try --jobs 1") as workers:
        if traces:
            auditor.compare(traces, settings, workers)
        else:
            auditor.check(workers)
    return auditor.conclude()


def _check_inputs(paths: list[Path]) -> None:
    if paths.count(STDIN) > 1:
        raise CannotRun("stdin (-) can be read only once")
    for path in paths:
        if path != STDIN and not path.exists():
            raise CannotRun(f"cannot read {path}: No such file or directory")


def _checkable(written: str, *, has_traces: bool) -> str:
    """The requirement that --fail-on names. One that this audit could never find would give a false assurance."""
    name = requirement_named(written, "--fail-on")
    if name in _FOUND_ONLY_WITH_TRACES:
        if not has_traces:
            raise CannotRun(f"--fail-on {name} needs --traces: a ledger alone cannot show it")
    elif name in REQUIREMENTS and REQUIREMENTS[name].untestable:
        raise CannotRun(f"--fail-on {name} could never fail: no program can check it, so it is attested")
    return name


def _read_config(config: Path, *, has_traces: bool) -> tuple[dict[str, Any], list[Waiver]]:
    """The team's TOML file, which `gate` reads too, and those of its waivers that are for an audit."""
    document = read_toml(config)
    if breach := violation(document, "gate-config"):
        raise CannotRun(f"{config}: {breach}")
    waivers = [waiver for waiver in read_waivers(document) if waiver.is_for_audit]
    for waiver in waivers:
        requirement_named(waiver.check, f"{config}: in [[waivers]],")
    if not (waivers or has_traces):
        raise CannotRun(f"{config} has no waiver of a requirement, and all else in --config needs --traces")
    return document, waivers


class _Auditor:
    def __init__(
        self, ledgers: Sequence[Path], rules: Rules, fail_on: list[str], waivers: list[Waiver], places_kept: int
    ) -> None:
        self._ledgers, self._rules, self._fail_on = ledgers, rules, fail_on
        self._store = Store(rules.base)
        self._findings = AuditFindings(self._store, rules.base, places_kept, waivers, fail_on)
        self._traces: Traces | None = None
        self._leaked_names: set[str] = set()
        self._keys = Counter[bytes]()
        self._bookkeeping = 0
        self._other_files: dict[str, FileKind] = {}
        self._ledgers_of_file: dict[str, set[Path]] = {}
        self._ledgers_with_records: set[Path] = set()

    def check(self, workers: Workers) -> None:
        results = workers.map(partial(inspect_batch, rules=self._rules), self._batches(()), Batch.size)
        with Progress("records") as progress:
            for _, inspected in results:
                self._report(inspected.plain_leaks)
                self._add(inspected, progress)
        self._check_across_records()

    def compare(self, traces: Sequence[Path], config: dict[str, Any], workers: Workers) -> None:
        # For start-up time: a ledger alone needs no reader of exports, and no search for their values.
        from aac_conformance.operate.audit.comparison import Comparison, index_batch

        comparison = Comparison(self._findings)
        results = workers.map(partial(index_batch, rules=self._rules), self._batches(traces), Batch.size)
        with Progress("records") as progress:
            for _, indexed in results:
                self._add(indexed.inspected, progress)
                comparison.add(indexed)
        self._check_across_records()
        comparison.read_export(traces, config, workers)
        self._traces, self._leaked_names = comparison.conclude(), comparison.leaked_names
        for row in comparison.reconciliation.joined_rows():
            self._store.marks[row] |= marks.JOINED

    def conclude(self) -> Audit:
        groups = self._findings.finish(self._leaked_names)
        tally = Counter(self._store.marks)

        def count(having: int = 0, lacking: int = 0) -> int:
            return sum(number for mark, number in tally.items() if mark & having == having and not mark & lacking)

        def provenance(having: int, lacking: int) -> Provenance:
            lacking |= marks.COUNTED_AS_ITS_PAIR
            return Provenance(*(count(having | mark, lacking) for mark in (0, marks.FAILING, marks.JOINED)))

        # A record that the verifier refuses fails, whatever the level of its findings.
        refused = count(lacking=marks.OK | marks.FAILING | marks.WAIVED)
        return Audit(
            ledgers=[name_of(ledger) for ledger in self._ledgers],
            rules=self._rules,
            fail_on=self._fail_on,
            other_files=self._other_files,
            records=count(),
            ok=count(marks.OK),
            failing=count(marks.FAILING) + refused,
            waived=count(marks.WAIVED, marks.FAILING),
            blocks={
                "accepted": count(marks.HAS_BLOCK, marks.BLOCK_REFUSED),
                "refused": count(marks.BLOCK_REFUSED),
                "absent": count(lacking=marks.HAS_BLOCK),
            },
            signatures={
                "valid": count(marks.SIGNED),
                "invalid": count(marks.BADLY_SIGNED),
                "absent": count(lacking=marks.SIGNED | marks.BADLY_SIGNED),
            },
            keys={key.hex(): number for key, number in self._keys.most_common(MAX_KEYS)},
            contemporaneous=provenance(marks.READABLE, marks.BACKFILLED),
            backfilled=provenance(marks.BACKFILLED, 0),
            duplicates=count(marks.COUNTED_AS_ITS_PAIR),
            repeated=self._store.repeated,
            bookkeeping=self._bookkeeping,
            traces=self._traces,
            groups=groups,
        )

    def _batches(self, traces: Sequence[Path]) -> Iterator[Batch]:
        for ledger in self._ledgers:
            files = ledger_files(ledger, traces)
            self._other_files |= {str(path): kind for path, kind in files.others.items()}
            for segment in altered_segments([*files.others, *files.ledgers]):
                self._findings.elsewhere(_ALTERED_SEGMENT, [Place(str(segment), 1)], "must")
            for path in files.ledgers:
                self._ledgers_of_file.setdefault(name_of(path), set()).add(ledger)
                yield from read_batches(path)

    def _add(self, inspected: Inspected, progress: Progress) -> None:
        checked = inspected.checked
        self._report(inspected.findings)
        self._store.add(checked)
        self._bookkeeping += checked.bookkeeping
        for key, number in checked.keys.items():
            if key in self._keys or len(self._keys) < MAX_KEYS:
                self._keys[key] += number
        if checked.marks:
            self._ledgers_with_records |= self._ledgers_of_file[checked.file]
        progress.update(len(self._store.marks))

    def _report(self, found: Rows) -> None:
        """The findings of the batch that is about to be added to the store."""
        first_row = len(self._store.marks)
        for breach, rows in found.items():
            self._findings.of_records(breach, [first_row + row for row in rows])

    def _check_across_records(self) -> None:
        for ledger in dict.fromkeys(self._ledgers):
            if ledger not in self._ledgers_with_records:
                self._findings.elsewhere(_EMPTY, [Place(name_of(ledger), 1)], "must")
        for breach, rows in self._store.close().items():
            self._findings.of_records(breach, rows)
        all_marks = self._store.marks
        some_are_signed = any(mark & (marks.SIGNED | marks.BADLY_SIGNED) for mark in set(all_marks))
        if some_are_signed or self._rules.keys:
            unsigned = [row for row, mark in enumerate(all_marks) if mark & marks.UNSIGNED]
            if needs_signatures(self._rules, some_are_signed=some_are_signed):
                self._findings.of_records(UNSIGNED, unsigned, "must")
            else:
                self._findings.of_records(_UNSIGNED_ALLOWED, unsigned, "info")
