"""An audit from start to end: the records in batches, then the export, then the checks across them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from aac_conformance.ledger import rows as marks
from aac_conformance.ledger.file_kinds import FileKind
from aac_conformance.ledger.files import ledger_files
from aac_conformance.ledger.findings import PLACES_PER_GROUP, FindingGroup, Findings
from aac_conformance.ledger.reading import Batch, read_batches
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.segments import altered_segments
from aac_conformance.ledger.store import Records
from aac_conformance.operate.audit.checks import NOT_EMPTY, SEGMENT_INTACT
from aac_conformance.operate.audit.inspection import Inspected, Lines, inspect_batch
from aac_conformance.operate.audit.result import Audit, Provenance, Traces
from aac_conformance.privacy.safe_names import hide_names
from aac_conformance.profile.findings import Finding
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import STDIN, name_of
from aac_conformance.support.progress import Progress
from aac_conformance.support.workers import Workers, default_jobs

MAX_KEYS = 1000

_EMPTY = Finding(NOT_EMPTY.id, "", "holds no Capsule")
_ALTERED_SEGMENT = Finding(SEGMENT_INTACT.id, "", "is a closed segment that no longer has the digest in its manifest")
_DEFAULT_RULES = Rules()


def audit(
    ledgers: Sequence[Path],
    traces: Sequence[Path] = (),
    *,
    rules: Rules = _DEFAULT_RULES,
    config: Path | None = None,
    jobs: int | None = None,
    places_per_group: int = PLACES_PER_GROUP,
) -> Audit:
    """The ledgers are one store. Raises CannotRun for input that cannot be read at all."""
    _check_inputs([*ledgers, *traces])
    if config and not traces:
        raise CannotRun("--config names attributes of an export, so it needs --traces")
    state = _Auditor(rules, Findings(places_per_group, rules.base))
    with Workers(jobs or default_jobs(), "try --jobs 1") as workers:
        if traces:
            state.compare(ledgers, traces, config, workers)
        else:
            state.check(ledgers, workers)
    return state.conclude(ledgers)


def _check_inputs(paths: list[Path]) -> None:
    if paths.count(STDIN) > 1:
        raise CannotRun("stdin (-) can be read only once")
    for path in paths:
        if path != STDIN and not path.exists():
            raise CannotRun(f"cannot read {path}: No such file or directory")


def _without(leaked_names: set[str], group: FindingGroup) -> FindingGroup:
    """A name that looked harmless may have turned out to hold a value of the export."""
    if leaked_names:
        group.kind = group.kind._replace(path=hide_names(group.kind.path, leaked_names))
        group.places = [place._replace(path=hide_names(place.path, leaked_names)) for place in group.places]
    return group


class _Auditor:
    def __init__(self, rules: Rules, findings: Findings) -> None:
        self._rules = rules
        self._findings = findings
        self._traces: Traces | None = None
        self._leaked_names: set[str] = set()
        self._records = Records(rules)
        self._tally = Counter[int]()  # How many records have each set of marks.
        self._keys = Counter[bytes]()
        self._bookkeeping = self._repeated = 0
        self._other_files: dict[str, FileKind] = {}
        self._ledger_of: dict[str, set[Path]] = {}
        self._filled: set[Path] = set()

    def check(self, ledgers: Sequence[Path], workers: Workers) -> None:
        results = workers.map(partial(inspect_batch, rules=self._rules), self._batches(ledgers, ()), Batch.size)
        with Progress("records") as progress:
            for _, inspected in results:
                self._take(inspected, progress)
                self._file(inspected.plain_leaks, inspected.checked.rows.file)
        self._check_across_records(ledgers)

    def compare(self, ledgers: Sequence[Path], traces: Sequence[Path], config: Path | None, workers: Workers) -> None:
        # These take 0.2 s to import, which a ledger alone is spared. The workers do not need the last, or its numpy.
        from aac_conformance.operate.audit.config import Config, read_config
        from aac_conformance.operate.audit.indexing import index_batch

        settings = read_config(config) if config else Config()
        results = workers.map(partial(index_batch, rules=self._rules), self._batches(ledgers, traces), Batch.size)
        from aac_conformance.operate.audit.comparison import Comparison

        comparison = Comparison(self._findings)
        with Progress("records") as progress:
            for _, indexed in results:
                self._take(indexed.inspected, progress)
                comparison.add(indexed)
        self._check_across_records(ledgers)
        comparison.end_ledger()
        self._records = Records(self._rules)  # The ids in the old one are most of the memory.
        comparison.read_export(traces, settings, workers)
        self._traces, self._leaked_names = comparison.conclude(), comparison.leaked_names
        self._tally = comparison.tally()

    def conclude(self, ledgers: Sequence[Path]) -> Audit:
        def count(having: int = 0, lacking: int = 0) -> int:
            return sum(number for mark, number in self._tally.items() if mark & having == having and not mark & lacking)

        def provenance(having: int, lacking: int) -> Provenance:
            return Provenance(count(having, lacking), count(having | marks.JOINED, lacking))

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
            repeated=self._repeated,
            bookkeeping=self._bookkeeping,
            traces=self._traces,
            groups=[_without(self._leaked_names, group) for group in self._findings.groups()],
        )

    def _check_across_records(self, ledgers: Sequence[Path]) -> None:
        for ledger in dict.fromkeys(ledgers):
            if ledger not in self._filled:
                self._findings.add(_EMPTY, name_of(ledger), [1], "must")
        self._records.check_chains(self._findings)
        self._records.fold_duplicates()
        self._records.check_unsigned(self._findings)
        self._repeated, self._tally = self._records.repeated(), self._records.tally()

    def _batches(self, ledgers: Sequence[Path], traces: Sequence[Path]) -> Iterator[Batch]:
        for ledger in ledgers:
            files = ledger_files(ledger, traces)
            self._other_files |= {str(path): kind for path, kind in files.others.items()}
            for segment in altered_segments([*files.others, *files.ledgers]):
                self._findings.add(_ALTERED_SEGMENT, str(segment), [1], "must")
            for path in files.ledgers:
                self._ledger_of.setdefault(name_of(path), set()).add(ledger)
                yield from read_batches(path)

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
