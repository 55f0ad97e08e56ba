"""A JSON text as marked and folded lines. It works on tokens, so that repeated keys and odd spellings survive."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from aac_conformance.support.pointer import steps_of

WHITE_SPACE = " \t\r\n"

_SPACE = f"[{WHITE_SPACE}]*"
_OPEN_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*'
_LINE = re.compile(
    rf"""(?:(?P<key>{_OPEN_STRING}"){_SPACE}:{_SPACE})?
    (?P<value>{_OPEN_STRING}"? | \{{{_SPACE}\}} | \[{_SPACE}\] | [^{WHITE_SPACE}{{}}\[\],"]+ | [^{WHITE_SPACE}])
    {_SPACE}(?P<comma>,?){_SPACE}""",
    re.DOTALL | re.VERBOSE,
)
_DEEPEST_INDENT = 16
_LINES_MARKED_WHOLE = 12  # A longer object or array is marked at its first line.


@dataclass(slots=True)
class Line:
    text: str
    value: str  # As it is spelled. For an object or an array that is not empty, its bracket.
    end: int  # Where in the whole text the next line starts.
    parent: int | None  # The line that opens the object or array around it.
    is_marked: bool = False
    note: str = ""

    def mark(self, note: str = "") -> None:
        self.is_marked, self.note = True, self.note or note


@dataclass(slots=True)
class _PathTree:
    """The paths to mark, as a tree of their steps."""

    steps: dict[str, "_PathTree"] = field(default_factory=dict)
    is_target: bool = False


@dataclass(slots=True)
class _Container:
    first_line: int
    is_object: bool
    sought: _PathTree | None
    members: dict[str, int] = field(default_factory=dict)  # The line of each, by its name or index.


def laid_out(text: str, paths: Iterable[str] = ()) -> list[Line]:
    """Splits the text into lines, marking what the JSON Pointers `paths` name and every repeated key."""
    lines: list[Line] = []
    around: list[_Container] = []
    root = _tree_of(paths)
    for found in _LINE.finditer(text, len(text) - len(text.lstrip(WHITE_SPACE))):
        key, value, comma = found.groups()
        closed = around.pop() if around and value in ("}", "]") else None
        holder = around[-1] if around else None
        indent, label = "  " * min(len(around), _DEEPEST_INDENT), f"{key}: " if key else ""
        line = Line(f"{indent}{label}{value}{comma}", value, found.end(), holder.first_line if holder else None)
        lines.append(line)
        if closed:
            _mark_container(closed, lines)
            continue
        sought = _add_member(holder, key, lines) if holder else root
        if value in ("{", "["):
            around.append(_Container(len(lines) - 1, value == "{", sought))
        elif sought:
            line.mark("" if sought.is_target else _lacks(next(iter(sought.steps))))
    for unclosed in around:
        _mark_container(unclosed, lines)
    return lines


def _tree_of(paths: Iterable[str]) -> _PathTree | None:
    root = _PathTree()
    for path in filter(None, paths):
        node = root
        for step in steps_of(path):
            node = node.steps.setdefault(step, _PathTree())
        node.is_target = True
    return root if root.steps else None


def _add_member(holder: _Container, key: str | None, lines: list[Line]) -> _PathTree | None:
    name = _decoded(key) if key and holder.is_object else str(len(holder.members))
    if key and name in holder.members:
        lines[holder.members[name]].mark("this key comes again")
        lines[-1].mark("the same key again")
    holder.members[name] = len(lines) - 1
    return holder.sought.steps.get(name) if holder.sought else None


def _decoded(key: str) -> str:
    try:
        return str(json.loads(key)) if "\\" in key else key[1:-1]
    except ValueError:
        return key


def _mark_container(container: _Container, lines: list[Line]) -> None:
    sought, first = container.sought, container.first_line
    if sought is None:
        return
    if sought.is_target:
        is_short = len(lines) - first <= _LINES_MARKED_WHOLE
        for line in lines[first:] if is_short else [lines[first]]:
            line.mark()
    for missing in [name for name in sought.steps if name not in container.members]:
        alike = [number for name, number in container.members.items() if _loosely(name) == _loosely(missing)]
        if alike:
            lines[alike[0]].mark(f"not spelled {json.dumps(missing, ensure_ascii=False)}")
        else:
            lines[first].mark(_lacks(missing))


def _loosely(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _lacks(name: str) -> str:
    return f"has no {json.dumps(name, ensure_ascii=False)}"


_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")
_LONE_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]\w\w")
_NEEDED_ESCAPE = re.compile(r'\\["\\bfnrt]|\\u00[01][0-9a-f]')
_INTEGER = re.compile(r"-?\d+")
_FLOAT = re.compile(r"-?\d[\d.eE+-]*")
_NOT_JSON = ("NaN", "Infinity", "-Infinity")
_SAFE_INTEGER_DIGITS = str(2**53 - 1)


def mark_oddities(text: str, lines: list[Line]) -> None:
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        at_fault = next((line for line in lines if line.end > error.pos), lines[-1])
        at_fault.mark("the JSON breaks off here" if error.pos >= len(text) else "not JSON here")
        return
    except RecursionError:
        max(lines, key=lambda line: line.parent or 0).mark("nested very deeply")
        return
    for line in lines:
        if oddity := _odd_escape(line.text) or _odd_number(line.value):
            line.mark(oddity)


def _odd_escape(text: str) -> str:
    escapes = _ESCAPE.findall(text)
    if any(map(_LONE_SURROGATE.fullmatch, escapes)):
        return "half of a surrogate pair"
    return "" if all(map(_NEEDED_ESCAPE.fullmatch, escapes)) else "an escape that the canonical form does not have"


def _odd_number(value: str) -> str:
    if value in _NOT_JSON:
        return "not JSON here"
    if value == "-0":
        return "negative zero"
    if _INTEGER.fullmatch(value):
        digits = value.lstrip("-")
        is_safe = (len(digits), digits) <= (len(_SAFE_INTEGER_DIGITS), _SAFE_INTEGER_DIGITS)
        return "" if is_safe else "beyond 2^53-1"
    return "a float" if _FLOAT.fullmatch(value) else ""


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
            stretches += _unfolded(alike)
        elif len(alike) <= _LONGEST_FOLD:
            stretches.append(Stretch("folded", _text_of(alike), len(alike)))
        else:
            stretches += _with_the_middle_left_out(alike)
    return stretches


def _worth_showing(lines: list[Line], marked: list[int]) -> set[int]:
    """The numbers of the marked lines, their neighbours, and the lines that open the containers around them."""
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


def _unfolded(lines: list[Line]) -> list[Stretch]:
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
