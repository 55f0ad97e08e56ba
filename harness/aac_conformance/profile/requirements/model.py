from typing import Literal, NamedTuple

from aac_conformance.profile.revisions import REVISIONS, Base

Level = Literal["must", "should", "open"]
_STRONGEST_FIRST: tuple[Level, ...] = ("must", "should", "open")


class Requirement(NamedTuple):
    """One normative statement. It can bind verifiers and producers at different levels, or only one of them."""

    id: str
    section: str
    verifier: Level | None
    producer: Level | None
    text: str
    tier: int = 2
    reading: str = ""
    check: int | None = None  # The Class 1 check that reports a breach.
    tolerated: bool = False  # A breach is reported, but the preferred answer is still to accept.
    untestable: str = ""  # Why no program can test it, where none can.
    needs: str = ""  # The optional op or feature that tests it. An adapter without that attests it.
    bases: tuple[Base, ...] = tuple(REVISIONS)  # The revisions of the base that state it.

    @property
    def level(self) -> Level:
        return next(level for level in _STRONGEST_FIRST if level in (self.verifier, self.producer))

    @property
    def roles(self) -> dict[str, Level]:
        return {role: level for role, level in (("verifier", self.verifier), ("producer", self.producer)) if level}

    @property
    def draft(self) -> str:
        return "extension" if self.id.startswith("OTEL-") else "base"
