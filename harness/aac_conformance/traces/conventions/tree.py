"""Spans in the order of their tree."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


def parents_first(parents: Mapping[Key, Key | None]) -> dict[Key, Key | None]:
    """The same map, with every span after its parent. A parent that is absent, or that closes a cycle, becomes None.

    It does not recurse, so a tree may have any depth.
    """
    ordered: dict[Key, Key | None] = {}
    for start in parents:
        path: dict[Key, Key | None] = {}
        key: Key | None = start
        while key is not None and key not in ordered:
            parent = parents[key]
            if parent not in parents or parent in path or parent == key:
                parent = None
            path[key] = parent
            key = parent
        if path:
            ordered.update(reversed(path.items()))
    return ordered
