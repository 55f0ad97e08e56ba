"""From a command's arguments to export files, and from those to records or to chunks for worker processes."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import TypeVar

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import STDIN, files_under
from aac_conformance.support.progress import Progress
from aac_conformance.support.workers import Workers
from aac_conformance.traces.chunks import CHUNK_BYTES, Piece, pieces_of
from aac_conformance.traces.members import gaps_in_jaeger_warnings
from aac_conformance.traces.records import Record, Span

Result = TypeVar("Result")

# Jaeger's third API answers in OTLP, and adds its own warnings to a span as this attribute.
_JAEGER_WARNINGS = "@jaeger@warnings"


def export_files(arguments: Iterable[Path]) -> list[Path]:
    """Each argument is a file, a folder, a glob or "-". A file that is named twice, by any name, comes once."""
    files: dict[Path, Path] = {}
    for argument in arguments:
        found = list(_expanded(argument))
        if not found:
            raise CannotRun(f"{argument} holds no files")
        for file in found:
            files.setdefault(file if file == STDIN else Path(os.path.realpath(file)), file)
    return list(files.values())


def _expanded(argument: Path) -> Iterator[Path]:
    if argument == STDIN or os.path.lexists(argument) or not glob.has_magic(str(argument)):
        matches = [argument]
    else:
        matches = [Path(match) for match in sorted(glob.glob(str(argument), recursive=True))]
    if not matches:
        raise CannotRun(f"no file matches {argument}")
    for match in matches:
        # A folder gives every file, whatever its name: one that is no export is refused when it is read.
        for file in files_under(match):
            if file != match and not os.path.isfile(file):  # Opening a pipe could wait for good.
                raise CannotRun(f"{file} is not a regular file, or is a broken link")
            yield file


def records_in(files: Sequence[Path], *, with_metrics: bool = False) -> Iterator[Record]:
    """Every record, in the files' own order. Raises CannotRun, which quotes no data."""
    with Workers(1) as this_process:
        yield from chain.from_iterable(map_chunks(list, files, this_process, with_metrics=with_metrics))


def map_chunks(
    reduce: Callable[[list[Record]], Result], files: Sequence[Path], workers: Workers, *, with_metrics: bool = False
) -> Iterator[Result]:
    """What `reduce` makes of each chunk's records, in the files' own order. It and its results must be picklable."""
    work = partial(_count_and_reduce, reduce)
    pieces = chain.from_iterable(pieces_of(file, with_metrics) for file in files)
    with Progress("spans and log records") as progress, Workers(1) as this_process:
        done = 0
        for already_read, run in groupby(pieces, lambda piece: isinstance(piece, list)):
            # Sending records to a worker would cost more than reducing them here.
            pool = this_process if already_read else workers
            for _, (count, result) in pool.map(work, _bundles(run), lambda bundle: sum(map(_size, bundle))):
                done += count
                progress.update(done)
                yield result


def _bundles(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Small files go together, so that the cost of each job is spread over a whole chunk's worth of records."""
    bundle: list[Piece] = []
    size = 0
    for piece in pieces:
        bundle.append(piece)
        size += _size(piece)
        if size >= CHUNK_BYTES // 2:
            yield bundle
            bundle, size = [], 0
    if bundle:
        yield bundle


def _count_and_reduce(reduce: Callable[[list[Record]], Result], bundle: list[Piece]) -> tuple[int, Result]:
    records = [record for piece in bundle for record in (piece if isinstance(piece, list) else piece.records())]
    for span in [one for one in records if isinstance(one, Span) and _JAEGER_WARNINGS in one.attributes]:
        records += gaps_in_jaeger_warnings(span.attributes.pop(_JAEGER_WARNINGS), span.file, span.line)
    return len(records), reduce(records)


def _size(piece: Piece) -> int:
    return CHUNK_BYTES if isinstance(piece, list) else piece.size
