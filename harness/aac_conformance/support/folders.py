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
    return list(_walk(path, set()))


def _walk(path: Path, visited: set[str]) -> Iterator[Path]:
    real = os.path.realpath(path)
    if real in visited:
        return
    visited.add(real)
    if not is_folder(path):
        yield path
        return
    try:
        children = sorted(path.iterdir())
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from error
    for child in children:
        yield from _walk(child, visited)
