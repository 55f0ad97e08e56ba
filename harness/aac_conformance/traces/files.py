"""From the arguments of a command to the export files that they name."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import STDIN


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
    entered: set[Path] = set()
    for match in matches:
        yield from _files_under(match, entered)


def _files_under(path: Path, entered: set[Path]) -> Iterator[Path]:
    """Every file, whatever its name: one that is not an export is refused when it is read, not passed over."""
    if path == STDIN or not os.path.isdir(path):
        yield path
    elif (folder := path.resolve()) not in entered:  # Symbolic links can form a loop.
        entered.add(folder)
        try:
            children = sorted(path.iterdir())
        except OSError as error:
            raise CannotRun(f"cannot read {path}: {error.strerror}") from error
        for child in children:
            if not (os.path.isfile(child) or os.path.isdir(child)):  # Opening a pipe could wait for good.
                raise CannotRun(f"{child} is not a regular file, or is a broken link")
            yield from _files_under(child, entered)
