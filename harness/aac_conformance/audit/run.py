"""An audit from start to end: spans first, then the records in batches, then the checks across them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aac_conformance.audit.result import Audit, Provenance, Traces
from aac_conformance.ledger import records as marks
from aac_conformance.ledger.findings import PLACES_PER_GROUP, Findings
from aac_conformance.ledger.reading import Batch, read_ledger
from aac_conformance.ledger.records import Checked, Lines, check_batch
from aac_conformance.ledger.store import Records
from aac_conformance.profile.findings import Finding
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import STDIN, name_of
from aac_conformance.support.progress import Progress
from aac_conformance.support.workers import Workers, default_jobs
from aac_conformance.traces import spans_in

if TYPE_CHECKING:
    from aac_conformance.audit.join import Join, Pairs

MAX_KEYS = 1000

_EMPTY = Finding("BASE-JSON", "", "is missing: this ledger holds no Capsule")


def audit(
    ledgers: Sequence[Path],
    traces: Sequence[Path] = (),
    *,
    jobs: int | None = None,
    places_per_group: int = PLACES_PER_GROUP,
) -> Audit:
    """The ledgers are one store. Raises CannotRun for input that cannot be read at all."""
    _check_inputs([*ledgers, *traces])
    state = _Auditor(Findings(places_per_group))
    with Workers(jobs or default_jobs(), "try --jobs 1") as workers:
        state.check(ledgers, traces, workers)
    return state.conclude(ledgers)


def _check_inputs(paths: list[Path]) -> None:
    if paths.count(STDIN) > 1:
        raise CannotRun("stdin (-) can be read only once")
    for path in paths:
        if path != STDIN and not path.exists():
            raise CannotRun(f"cannot read {path}: No such file or directory")


def _index(traces: Sequence[Path]) -> "Join":
    from aac_conformance.audit.join import Join

    join = Join(spans_in(traces))
    if not join.spans_read:
        raise CannotRun(f"there is no span in {', '.join(map(name_of, traces))}")
    return join


class _Auditor:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._join: Join | None = None
        self._records = Records()
        self._keys = Counter[bytes]()
        self._bookkeeping = 0
        self._ledger_of: dict[str, set[Path]] = {}
        self._filled: set[Path] = set()

    def check(self, ledgers: Sequence[Path], traces: Sequence[Path], workers: Workers) -> None:
        # Before the spans are read: a worker forked after that would hold on to a copy of them.
        results = workers.map(partial(check_batch, joining=bool(traces)), self._batches(ledgers), Batch.size)
        if not traces:
            with Progress("records") as progress:
                for _, checked in results:
                    self._take(checked, progress)
            return
        from aac_conformance.audit.join import Pairs, compare

        self._join = _index(traces)
        with Progress("records") as progress:
            for pairs, lines in workers.map(compare, self._matched(results, self._join, progress), Pairs.size):
                self._file(lines, pairs.file)
        self._join.judge_claims(self._findings)

    def conclude(self, ledgers: Sequence[Path]) -> Audit:
        for ledger in dict.fromkeys(ledgers):
            if ledger not in self._filled:
                self._findings.add(_EMPTY, name_of(ledger), [1])
        self._records.check_chains(self._findings)
        self._records.fold_duplicates()
        self._records.note_unsigned(self._findings)
        tally, join = self._records.tally(), self._join

        def count(having: int = 0, lacking: int = 0) -> int:
            return sum(number for mark, number in tally.items() if mark & having == having and not mark & lacking)

        def provenance(having: int, lacking: int) -> Provenance:
            return Provenance(count(having, lacking), count(having | marks.JOINED, lacking))

        spanless = count(marks.READABLE, marks.JOINED | marks.FOLDED)
        return Audit(
            ledgers=[name_of(ledger) for ledger in ledgers],
            records=count(),
            ok=count(marks.OK),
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
            contemporaneous=provenance(marks.READABLE, marks.BACKFILLED | marks.FOLDED),
            backfilled=provenance(marks.BACKFILLED, marks.FOLDED),
            duplicates=count(marks.FOLDED),
            repeated=self._records.repeated(),
            bookkeeping=self._bookkeeping,
            traces=Traces(join.spans_read, spanless, join.unknown, join.mismatched) if join else None,
            groups=self._findings.groups(),
        )

    def _batches(self, ledgers: Sequence[Path]) -> Iterator[Batch]:
        for ledger in ledgers:
            for batch in read_ledger(ledger):
                self._ledger_of.setdefault(batch.file, set()).add(ledger)
                yield batch

    def _matched(self, results: Iterable[tuple[Batch, Checked]], join: "Join", progress: Progress) -> Iterator["Pairs"]:
        for batch, checked in results:
            pairs = join.match(batch, checked, self._findings)
            self._take(checked, progress)
            yield pairs

    def _take(self, checked: Checked, progress: Progress) -> None:
        self._records.add(checked)
        self._file(checked.findings, checked.rows.file)
        self._bookkeeping += checked.bookkeeping
        for key, number in checked.keys.items():
            if key in self._keys or len(self._keys) < MAX_KEYS:
                self._keys[key] += number
        if checked.rows.marks:
            self._filled |= self._ledger_of[checked.rows.file]
        progress.update(self._records.count)

    def _file(self, lines: Lines, file: str) -> None:
        for finding, numbers in lines.items():
            self._findings.add(finding, file, numbers)
