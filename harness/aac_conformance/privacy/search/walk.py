"""Goes through many Capsules at once, member by member, since most members repeat from one Capsule to the next."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from aac_conformance.privacy.search.clues import MIN_NUMBER_DIGITS
from aac_conformance.privacy.search.members import Member, is_defined
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.support.pointer import Steps


class Cells(NamedTuple):
    """What one member holds in some of the Capsules. A row is a Capsule's place in the list."""

    member: Member
    rows: "array[int]"
    values: Sequence[Any]  # For each row. They are all strings, or all arrays.


def cells_of(capsules: Sequence[JsonObject]) -> Iterator[Cells]:
    """Every key that the drafts do not define, every string and number, and every array as a whole."""
    return _cells((), array("I", range(len(capsules))), capsules)


def _cells(steps: Steps, rows: "array[int]", values: Sequence[Any]) -> Iterator[Cells]:
    forms = set(map(type, values))
    if len(forms) > 1:
        for some_rows, alike in grouped(rows, values, map(type, values)):
            yield from _cells(steps, some_rows, alike)
    elif forms == {dict}:
        for some_rows, alike in grouped(rows, values, map(tuple, values)):
            for key, members in zip(alike[0], zip(*map(dict.values, alike), strict=True), strict=True):
                if not is_defined(key):
                    yield Cells(Member((*steps, key), is_key=True), some_rows, [key] * len(alike))
                yield from _cells((*steps, key), some_rows, members)
    elif forms == {list}:
        yield Cells(Member(steps), rows, values)
        for some_rows, alike in grouped(rows, values, map(len, values)):
            for index, items in enumerate(zip(*alike, strict=True)):
                yield from _cells((*steps, index), some_rows, items)
    elif forms == {str}:
        yield Cells(Member(steps), rows, values)
    elif forms - {bool, type(None)}:
        numbers = map(str, values)
        yield Cells(Member(steps), rows, [number if len(number) >= MIN_NUMBER_DIGITS else "" for number in numbers])


def grouped(rows: "array[int]", values: Sequence[Any], keys: Iterable[Any]) -> list[tuple["array[int]", Sequence[Any]]]:
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    if len(places) == 1:
        return [(rows, values)]
    return [(array("I", [rows[at] for at in group]), [values[at] for at in group]) for group in places.values()]
