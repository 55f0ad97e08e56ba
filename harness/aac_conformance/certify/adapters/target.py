"""Which implementation to test, and where."""

from collections.abc import Mapping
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

    def options(self) -> list[str]:
        """The words that name this target to `run`."""
        named = {self.transport: self.subject, **self.settings, "base": self.base}
        return [word for name, value in named.items() if value for word in (f"--{name}", value)]
