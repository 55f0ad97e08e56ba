"""An audit from start to end: spans first, then the records in batches, then the checks across them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aac_conformance.audit.inspection import Inspected, Lines, inspect_batch
from aac_conformance.audit.result import Audit, Provenance, Traces
from aac_conformance.ledger import rows as marks
from aac_conformance.ledger.file_kinds import FileKind
from aac_conformance.ledger.files import ledger_files
from aac_conformance.ledger.findings import PLACES_PER_GROUP, Findings
from aac_conformance.ledger.reading import Batch, read_batches
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.segments import altered_segments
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
_ALTERED_SEGMENT = Finding("BASE-ID", "", "is in a closed segment that no longer has the digest in its manifest")
_DEFAULT_RULES = Rules()


def audit(
    ledgers: Sequence[Path],
    traces: Sequence[Path] = (),
    *,
    rules: Rules = _DEFAULT_RULES,
    jobs: int | None = None,
    places_per_group: int = PLACES_PER_GROUP,
) -> Audit:
    """The ledgers are one store. Raises CannotRun for input that cannot be read at all."""
    _check_inputs([*ledgers, *traces])
    state = _Auditor(rules, Findings(places_per_group, rules.base))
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
    def __init__(self, rules: Rules, findings: Findings) -> None:
        self._rules = rules
        self._findings = findings
        self._join: Join | None = None
        self._records = Records(rules)
        self._keys = Counter[bytes]()
        self._bookkeeping = 0
        self._other_files: dict[str, FileKind] = {}
        self._ledger_of: dict[str, set[Path]] = {}
        self._filled: set[Path] = set()

    def check(self, ledgers: Sequence[Path], traces: Sequence[Path], workers: Workers) -> None:
        # Before the spans are read: a worker forked after that would hold on to a copy of them.
        inspect = partial(inspect_batch, rules=self._rules, joining=bool(traces))
        results = workers.map(inspect, self._batches(ledgers, traces), Batch.size)
        if not traces:
            with Progress("records") as progress:
                for _, inspected in results:
                    self._take(inspected, progress)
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
        self._records.check_unsigned(self._findings)
        tally, join = self._records.tally(), self._join

        def count(having: int = 0, lacking: int = 0) -> int:
            return sum(number for mark, number in tally.items() if mark & having == having and not mark & lacking)

        def provenance(having: int, lacking: int) -> Provenance:
            return Provenance(count(having, lacking), count(having | marks.JOINED, lacking))

        spanless = count(marks.READABLE, marks.JOINED | marks.FOLDED)
        return Audit(
            ledgers=[name_of(ledger) for ledger in ledgers],
            rules=self._rules,
            other_files=self._other_files,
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

    def _batches(self, ledgers: Sequence[Path], traces: Sequence[Path]) -> Iterator[Batch]:
        for ledger in ledgers:
            files = ledger_files(ledger, traces)
            self._other_files |= {str(path): kind for path, kind in files.others.items()}
            for segment in altered_segments([*files.others, *files.ledgers]):
                self._findings.add(_ALTERED_SEGMENT, str(segment), [1])
            for path in files.ledgers:
                self._ledger_of.setdefault(name_of(path), set()).add(ledger)
                yield from read_batches(path)

    def _matched(
        self, results: Iterable[tuple[Batch, Inspected]], join: "Join", progress: Progress
    ) -> Iterator["Pairs"]:
        for batch, inspected in results:
            pairs = join.match(batch, inspected, self._findings)
            self._take(inspected, progress)
            yield pairs

    def _take(self, inspected: Inspected, progress: Progress) -> None:
        checked = inspected.checked
        self._records.add(checked)
        self._file(inspected.findings, checked.rows.file)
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
