"""The attributes that a team declares sensitive or harmless, in the TOML file that `gate` and `audit` share."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple


class TeamNames(NamedTuple):
    """Patterns in which * stands for any text. They match whatever the letter case."""

    sensitive: tuple[str, ...] = ()
    harmless: tuple[str, ...] = ()
    content: tuple[str, ...] = ()  # What the frameworks' conventions say holds content.

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "TeamNames":
        """`document` is the whole file, already checked against its schema."""
        table = document.get("privacy", {})
        in_gate_table = _patterns(document.get("gate", {}).get("harmless_attributes", []))
        return cls(_patterns(table.get("sensitive", [])), _patterns(table.get("harmless", [])) + in_gate_table)

    def calls_sensitive(self, name: str) -> bool:
        return _matches(name, self.sensitive)

    def calls_content(self, name: str) -> bool:
        return _matches(name, self.content)

    def calls_harmless(self, name: str) -> bool:
        return _matches(name, self.harmless) and not self.calls_sensitive(name)


NO_TEAM_NAMES = TeamNames()


def _patterns(written: str | list[str]) -> tuple[str, ...]:
    return (written,) if isinstance(written, str) else tuple(written)


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)
