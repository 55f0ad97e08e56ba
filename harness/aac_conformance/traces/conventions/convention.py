"""A convention as data. The built-in ones and a team's configuration have the same form."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from aac_conformance.support.files import read_toml
from aac_conformance.traces.conventions.fields import FieldSource, sources_from
from aac_conformance.traces.conventions.selectors import Globs, Selector, globs_from, selectors_from

# In order of precedence. A framework's spans often follow a standard too, and its own file knows them better.
_BUILT_IN = ("frameworks/*.toml", "standards/*.toml", "general.toml")


class BlindSpot(NamedTuple):
    """Why some of the gate's totals cannot be known from a span."""

    totals: tuple[str, ...]
    reason: str
    fix: str = ""  # A shell command that makes the framework record them.

    @property
    def kind(self) -> str:
        """The kind of call whose totals are unknown."""
        return "tool" if self.totals[0].startswith("tool") else "model"


@dataclass(frozen=True, eq=False)
class Convention:
    title: str = "your configuration"
    written_by: tuple[Selector, ...] = ()  # The framework's own records, to which `content_off` applies.
    content: Globs = ()  # Attributes that hold prompts, replies, or a tool's arguments or result.
    content_off: str = ""  # Code that stops the framework from exporting those.
    content_off_language: str = "sh"
    content_left: Globs = ()  # Content attributes that it still exports with `content_off` applied.
    names_spans_after_tools: bool = False
    operations: dict[str, tuple[Selector, ...]] = field(default_factory=dict)
    outcomes: dict[str, tuple[Selector, ...]] = field(default_factory=dict)
    attributes: dict[str, tuple[FieldSource, ...]] = field(default_factory=dict)
    blind_spots: tuple[tuple[Selector, BlindSpot], ...] = ()

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> "Convention":
        """From TOML that fits schemas/gate-config.schema.json."""
        about = document.get("convention", {})
        return cls(
            title=about.get("title", cls.title),
            written_by=selectors_from(about.get("written_by", [])),
            content=globs_from(about.get("content", [])),
            content_off=about.get("content_off", "").strip(),
            content_off_language=about.get("content_off_language", cls.content_off_language),
            content_left=globs_from(about.get("content_left", [])),
            names_spans_after_tools=about.get("names_spans_after_tools", False),
            operations={kind: selectors_from(written) for kind, written in document.get("operations", {}).items()},
            outcomes={outcome: selectors_from(written) for outcome, written in document.get("outcomes", {}).items()},
            attributes={name: sources_from(written) for name, written in document.get("attributes", {}).items()},
            blind_spots=tuple(
                (selector, BlindSpot(globs_from(table["totals"]), table["reason"], table.get("fix", "")))
                for table in document.get("blind_spots", [])
                for selector in selectors_from(table["spans"])
            ),
        )


def built_in_files() -> list[Path]:
    return [path for pattern in _BUILT_IN for path in sorted(Path(__file__).parent.glob(pattern))]


@cache
def built_in_conventions() -> tuple[Convention, ...]:
    return tuple(Convention.from_document(read_toml(path)) for path in built_in_files())


def content_attributes(own: Convention | None = None) -> Globs:
    """The attributes that any convention says hold content, for the privacy classifier."""
    conventions = (own or Convention(), *built_in_conventions())
    return tuple(dict.fromkeys(name for convention in conventions for name in convention.content))
