"""Which implementation to test, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aac_conformance.profile.revisions import Base


@dataclass(frozen=True)
class Target:
    """`transports.target_from` makes one from a user's options, and checks them."""

    transport: str = "adapter"  # A name in transports.TRANSPORTS.
    subject: str = field(default="reference", repr=False)  # That option's value, which may hold a credential.
    settings: Mapping[str, str] = field(default_factory=dict)  # By their names in transports.SETTINGS.
    folder: Path | None = None  # Where it runs, and where its relative paths start, if not here.
    base: Base | None = None  # The revision to test against, if the user chose one.
    env: Mapping[str, str] = field(default_factory=dict, repr=False)  # Added to the environment of its process.
    repeated: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)  # The settings that are lists.

    def options(self) -> list[str]:
        """The words that name this target to `run`. They are printed, so a header's value is left out."""
        named = [(self.transport, self.subject), *self.settings.items(), ("base", self.base)]
        named += [("feature", feature) for feature in self.repeated.get("feature", ())]
        named += [("header", f"{header.partition(':')[0]}: VALUE") for header in self.repeated.get("header", ())]
        return [word for name, value in named if value for word in (f"--{name}", value)]
