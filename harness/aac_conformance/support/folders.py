"""The files under a user's folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import STDIN


def is_folder(path: Path) -> bool:
    return path != STDIN and os.path.isdir(path)


def files_under(path: Path) -> list[Path]:
    """Every file at any depth, hidden ones too, in name order; or `path` itself if it is no folder.

    Symbolic links are followed, and what several of them lead to comes once.
    """
    return list(_walk(path, os.path.realpath(path), set())) if is_folder(path) else [path]


def _walk(folder: Path, real_folder: str, visited: set[str]) -> Iterator[Path]:
    visited.add(real_folder)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise CannotRun(f"cannot read {folder}: {error.strerror}") from error
    for entry in entries:
        real = os.path.realpath(entry) if entry.is_symlink() else os.path.join(real_folder, entry.name)
        if real in visited:
            continue
        if os.path.isdir(entry):
            yield from _walk(folder / entry.name, real, visited)
        else:
            visited.add(real)
            yield folder / entry.name
