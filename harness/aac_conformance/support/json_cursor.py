"""A cursor over JSON too large to load. The caller steps into outer containers; `json` reads the values inside.

A streaming library such as ijson cannot stand in for it. ijson tells neither the line of a value nor its text as
written, which findings and the verifier need. It cannot go on after damage, it alters lone surrogates, and it is no
faster.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.inputs import Damaged

_WINDOW = 2**20
# If the window ends in the middle of a value, the parser's error is within this many characters of that end, except in
# a string, where it is at the opening quote.
_NEAR_THE_CUT = 16
_LONGEST_MATCH = 1024
_TOKEN = re.compile(r"[^ \t\r\n\ufeff]")
_UNFINISHED_TOKEN = re.compile(r"[\w.+\\-]*\s*")
_DECODE = json.JSONDecoder().raw_decode


class BadJson(Damaged):
    def __init__(self, name: str, line: int, column: int, cause: str) -> None:
        super().__init__(f"{name}, line {line}, column {column}", cause)
        self.line, self.column = line, column


class JsonCursor:
    def __init__(self, read: Callable[[int], str], name: str, max_value_bytes: int, first_line: int = 1) -> None:
        self._read, self._name, self._limit = read, name, max_value_bytes
        self._window = ""
        self._at = self._value_start = self._counted_to = 0
        self._line = first_line
        self._first_column = 1  # Of the window's first character.

    @property
    def line(self) -> int:
        self._line += self._window.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    @property
    def column(self) -> int:
        return self._column_of(self._at)

    @property
    def last_text(self) -> str:
        """The value that was just read, as it was written."""
        return self._window[self._value_start : self._at]

    def peek(self) -> str:
        """Skip white space, and give the next character: "" at the end."""
        while not (token := _TOKEN.search(self._window, self._at)):
            self._at = len(self._window)
            if not self._extend():
                return ""
        self._at = token.start()
        return token[0]

    def sees(self, pattern: re.Pattern[str]) -> bool:
        """Whether the next characters match. The pattern must be short."""
        return self._match(pattern) is not None

    def skip(self, pattern: re.Pattern[str]) -> bool:
        """Move past a short stretch of text, if the next characters match."""
        if match := self._match(pattern):
            self._at = match.end()
        return match is not None

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODE(self._window, self._at)
            except json.JSONDecodeError as error:
                left, in_string = len(self._window) - error.pos, error.msg.startswith("Unterminated string")
                if (in_string or left < _NEAR_THE_CUT) and self._extend():
                    continue
                position = len(self._window) - left
                cut = in_string or _UNFINISHED_TOKEN.fullmatch(self._window, position)
                raise self._damage("is cut short" if cut else "is not well-formed JSON", position) from None
            except RecursionError:
                raise self._damage("nests too deeply", self._at) from None
            except ValueError:
                raise self._damage("holds a number with too many digits", self._at) from None
            # A number at the end of the window may have more digits that are not read yet.
            if type(value) in (int, float) and end > len(self._window) - _NEAR_THE_CUT:
                if self._extend():
                    continue
                value, end = _DECODE(self._window, self._at)
            self._value_start, self._at = self._at, end
            return value

    def members(self) -> Iterator[str]:
        """The names in the object that comes next. The caller reads each one's value."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"':
                raise self._unexpected()
            name = self.value()
            self.take(":")
            yield name

    def items(self) -> Iterator[None]:
        """Stops before each item of the array that comes next, for the caller to read it. null is empty."""
        if self.peek() == "n":
            self.value()
            return iter(())
        return self._entries("[", "]")

    def take(self, token: str) -> None:
        if self.peek() != token:
            raise self._unexpected()
        self._at += 1

    def skip_to(self, marker: str) -> bool:
        """Move on to the next `marker`, if the rest of the input has one."""
        with suppress(Damaged):
            while (found := self._window.find(marker, self._at)) < 0:
                self._at = max(self._at, len(self._window) - len(marker))
                if not self._extend():
                    return False
            self._at = found
            return True
        return False

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if len(self._window) - self._at < _LONGEST_MATCH:
            with suppress(Damaged):  # It is raised again when the cursor gets there.
                self._extend()
        return pattern.match(self._window, self._at)

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self.take(opening)
        more = self.peek() != closing
        while more:
            yield None
            if more := self.peek() == ",":
                self._at += 1
                self.peek()
        self.take(closing)

    def _extend(self) -> bool:
        line, unread = self.line, self._window[self._at :]
        if len(unread) > self._limit:
            raise CannotRun(f"{self._name}, line {line}: a value is larger than the limit of {self._limit >> 20} MiB")
        more = self._read(min(max(_WINDOW, len(unread)), self._limit + _NEAR_THE_CUT - len(unread)))
        self._first_column = self.column
        self._window, self._at, self._counted_to = unread + more, 0, 0
        return bool(more)

    def _column_of(self, position: int) -> int:
        line_break = self._window.rfind("\n", 0, position)
        return position - line_break if line_break >= 0 else self._first_column + position

    def _unexpected(self) -> BadJson:
        return self._damage("is not well-formed JSON" if self.peek() else "is cut short", self._at)

    def _damage(self, cause: str, position: int) -> BadJson:
        line = self.line + self._window.count("\n", self._at, position)
        return BadJson(self._name, line, self._column_of(position), cause)
