"""Exports as a stream of records, or as chunks that worker processes read and reduce."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import TypeVar

from aac_conformance.support.progress import Progress
from aac_conformance.support.workers import Workers
from aac_conformance.traces.records import Record
from aac_conformance.traces.splitting import Piece, pieces_of

Result = TypeVar("Result")


def records_in(files: Sequence[Path]) -> Iterator[Record]:
    """Every record, in the files' own order. Raises CannotRun, which quotes no data."""
    with Workers(1) as this_process:
        yield from chain.from_iterable(map_chunks(list, files, this_process))


def map_chunks(reduce: Callable[[list[Record]], Result], files: Sequence[Path], workers: Workers) -> Iterator[Result]:
    """What `reduce` makes of each chunk's records, in the files' own order. It and its results must be picklable."""
    work = partial(_count_and_reduce, reduce)
    pieces = chain.from_iterable(map(pieces_of, files))
    with Progress("spans and log records") as progress, Workers(1) as this_process:
        done = 0
        for already_read, run in groupby(pieces, lambda piece: isinstance(piece, list)):
            # Sending records to a worker would cost more than reducing them here.
            pool = this_process if already_read else workers
            for _, (count, result) in pool.map(work, run, _size):
                done += count
                progress.update(done)
                yield result


def _count_and_reduce(reduce: Callable[[list[Record]], Result], piece: Piece) -> tuple[int, Result]:
    records = piece if isinstance(piece, list) else piece.records()
    return len(records), reduce(records)


def _size(piece: Piece) -> int:
    return 0 if isinstance(piece, list) else piece.size
