"""From the arguments of a command to the export files that they name."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.folders import files_under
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
    for match in matches:
        # A folder gives every file, whatever its name: one that is no export is refused when it is read.
        for file in files_under(match):
            if file != match and not os.path.isfile(file):  # Opening a pipe could wait for good.
                raise CannotRun(f"{file} is not a regular file, or is a broken link")
            yield file
