"""Spans in the order of their tree."""

from collections.abc import Container, Hashable, Mapping
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


def parents_first(parents: Mapping[Key, Key | None]) -> dict[Key, Key | None]:
    """The same map, with every span after its parent. A parent that is absent, or that closes a cycle, becomes None.

    It does not recurse, so a tree may have any depth.
    """
    ordered: dict[Key, Key | None] = {}
    for key, parent in parents.items():
        if key in ordered:
            continue
        if parent is None or parent in ordered:
            ordered[key] = parent
        else:
            ordered.update(reversed(_path_up(key, parents, ordered).items()))
    return ordered


def _path_up(start: Key, parents: Mapping[Key, Key | None], known: Container[Key]) -> dict[Key, Key | None]:
    """From a span up to its root, or to an ancestor that is known."""
    path: dict[Key, Key | None] = {}
    key: Key | None = start
    while key is not None and key not in known:
        parent = parents[key]
        if parent not in parents or parent in path or parent == key:
            parent = None
        path[key] = parent
        key = parent
    return path
