"""A convention as data. The built-in ones and a team's configuration have the same form."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from aac_conformance.support.files import read_toml
from aac_conformance.traces.conventions.fields import FieldSource, sources_from
from aac_conformance.traces.conventions.selectors import Selector, selectors_from

# The narrower a convention, the earlier it comes, since its spans often follow a wider one too.
BUILT_IN_FILES = tuple(
    Path(__file__).with_name(f"{name}.toml")
    for name in ("vercel", "openinference", "openllmetry", "opentelemetry", "frameworks")
)


@dataclass(frozen=True)
class Convention:
    title: str = "your configuration"
    content_off: str = ""  # How to stop its instrumentations from exporting prompts and replies.
    operations: dict[str, tuple[Selector, ...]] = field(default_factory=dict)
    outcomes: dict[str, tuple[Selector, ...]] = field(default_factory=dict)
    attributes: dict[str, tuple[FieldSource, ...]] = field(default_factory=dict)

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> "Convention":
        """From TOML that fits schemas/gate-config.schema.json."""
        return cls(
            **document.get("convention", {}),
            operations={kind: selectors_from(written) for kind, written in document.get("operations", {}).items()},
            outcomes={outcome: selectors_from(written) for outcome, written in document.get("outcomes", {}).items()},
            attributes={name: sources_from(written) for name, written in document.get("attributes", {}).items()},
        )


@cache
def built_in_conventions() -> tuple[Convention, ...]:
    return tuple(Convention.from_document(read_toml(path)) for path in BUILT_IN_FILES)
