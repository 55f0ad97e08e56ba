"""JSON text as indented lines, one value to a line.

The text is never parsed into values. That would lose what many vectors are about: a repeated key, the spelling of a
number or a string, or that the text is no JSON at all.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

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
class _Sought:
    """The paths to mark, as a tree of their steps."""

    steps: dict[str, "_Sought"] = field(default_factory=dict)
    is_target: bool = False


@dataclass(slots=True)
class _Container:
    first_line: int
    is_object: bool
    sought: _Sought | None
    members: dict[str, int] = field(default_factory=dict)  # The line of each, by its name or index.


def laid_out(text: str, paths: Iterable[str] = ()) -> list[Line]:
    """With marks on what the JSON Pointers `paths` name, and on every repeated key."""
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


def _tree_of(paths: Iterable[str]) -> _Sought | None:
    root = _Sought()
    for path in filter(None, paths):
        node = root
        for step in steps_of(path):
            node = node.steps.setdefault(step, _Sought())
        node.is_target = True
    return root if root.steps else None


def _add_member(holder: _Container, key: str | None, lines: list[Line]) -> _Sought | None:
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
