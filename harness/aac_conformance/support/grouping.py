"""Findings of one kind, counted in full but with only their first places kept, so that a million alike stay small."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, TypeVar

Kind = TypeVar("Kind", bound=Hashable)
Place = TypeVar("Place")


@dataclass(slots=True)
class Group(Generic[Kind, Place]):
    kind: Kind
    count: int = 0
    places: list[Place] = field(default_factory=list)


class Groups(Generic[Kind, Place]):
    def __init__(self, places_kept: int) -> None:
        self._places_kept = places_kept
        self._groups: dict[Kind, Group[Kind, Place]] = {}

    def add(self, kind: Kind, places: Iterable[Place] = (), count: int = 1) -> None:
        """Count `count` findings of this kind. `places` is read only as far as there is room."""
        group = self._groups.get(kind)
        if group is None:
            group = self._groups[kind] = Group(kind)
        group.count += count
        group.places += islice(places, self._places_kept - len(group.places))

    def __contains__(self, kind: Kind) -> bool:
        return kind in self._groups

    def __iter__(self) -> Iterator[Group[Kind, Place]]:
        """In the order in which the kinds were first found."""
        return iter(self._groups.values())
