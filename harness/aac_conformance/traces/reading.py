"""Exports as a stream of records, or as chunks that worker processes read and reduce."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from aac_conformance.support.workers import Workers
from aac_conformance.traces.formats import spans_in
from aac_conformance.traces.records import Record

Result = TypeVar("Result")


def records_in(files: Sequence[Path]) -> Iterator[Record]:
    """Every record, in the files' own order. Raises CannotRun, which quotes no data."""
    return spans_in(files)


def map_chunks(reduce: Callable[[list[Record]], Result], files: Sequence[Path], workers: Workers) -> Iterator[Result]:
    """What `reduce` makes of each chunk's records, in the files' own order. It and its results must be picklable."""
    records = records_in(files)
    while chunk := list(islice(records, 500)):
        yield reduce(chunk)
