"""Which lines of a long text to show at once, which to fold, and which to leave out."""

from itertools import groupby
from typing import Literal, NamedTuple

from aac_conformance.certify.report.excerpts.layout import Line

_SHOWN_WHOLE = 14
_CONTEXT = 2
_MOST_MARKS = 30
_SHORTEST_FOLD = 3
_LONGEST_FOLD = 150
_LONGEST_LINE = 300


class Stretch(NamedTuple):
    kind: Literal["plain", "marked", "folded", "left out"]
    text: str
    lines: int = 1
    note: str = ""


def folded(lines: list[Line]) -> list[Stretch]:
    marked = [number for number, line in enumerate(lines) if line.is_marked][:_MOST_MARKS]
    shown = _worth_showing(lines, marked)
    stretches = []
    for is_shown, run in groupby(range(len(lines)), shown.__contains__):
        numbers = list(run)
        alike = lines[numbers[0] : numbers[-1] + 1]
        if is_shown or len(alike) < _SHORTEST_FOLD:
            stretches += _in_the_open(alike)
        elif len(alike) <= _LONGEST_FOLD:
            stretches.append(Stretch("folded", _text_of(alike), len(alike)))
        else:
            stretches += _with_the_middle_left_out(alike)
    return stretches


def _worth_showing(lines: list[Line], marked: list[int]) -> set[int]:
    """The marks with their neighbours, and the lines that say where they are."""
    if not marked or len(lines) <= _SHOWN_WHOLE:
        return set(range(_SHOWN_WHOLE))
    shown = {len(lines) - 1}
    for number in marked:
        shown.update(range(number - _CONTEXT, number + _CONTEXT + 1))
        parent = lines[number].parent
        for _ in range(_SHOWN_WHOLE):
            if parent is not None:
                shown.add(parent)
                parent = lines[parent].parent
    return shown


def _in_the_open(lines: list[Line]) -> list[Stretch]:
    stretches = []
    for is_marked, run in groupby(lines, lambda line: line.is_marked):
        if is_marked:
            stretches += [Stretch("marked", readable(line.text), note=line.note) for line in run]
        else:
            stretches.append(Stretch("plain", _text_of(list(run))))
    return stretches


def _with_the_middle_left_out(lines: list[Line]) -> list[Stretch]:
    kept = _LONGEST_FOLD // 3
    return [
        Stretch("folded", _text_of(lines[:kept]), kept),
        Stretch("left out", "", len(lines) - 2 * kept),
        Stretch("folded", _text_of(lines[-kept:]), kept),
    ]


def _text_of(lines: list[Line]) -> str:
    return "\n".join([readable(line.text) for line in lines])


def readable(text: str) -> str:
    """One line of bounded length, in which a character that cannot be seen is named."""
    if len(text) > _LONGEST_LINE:
        kept = _LONGEST_LINE // 3
        text = f"{text[: 2 * kept]}⟨{len(text) - 3 * kept:,} more characters⟩{text[-kept:]}"
    if text.isprintable():
        return text
    return "".join([character if character.isprintable() else f"⟨U+{ord(character):04X}⟩" for character in text])
