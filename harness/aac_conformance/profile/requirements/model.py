from typing import Literal, NamedTuple, TypedDict

from aac_conformance.profile.revisions import REVISIONS, Base

Level = Literal["must", "should", "open"]
_STRONGEST_FIRST: tuple[Level, ...] = ("must", "should", "open")

# What makes a requirement a must. Besides the key words of RFC 2119:
# - "exclusive MAY": the draft writes "only these MAY" or "no field MAY", which forbids the rest.
# - "normative check": one of the nine Class 1 checks, which the base declares normative as a whole.
# - "definition": the draft defines the format so, with no key word. RFC 8174 says that such text is normative too.
# - "protocol": neither draft demands it. It is a rule of this suite's adapter protocol.
Keyword = Literal["MUST", "MUST NOT", "REQUIRED", "exclusive MAY", "normative check", "definition", "protocol"]


class Amendment(TypedDict, total=False):
    """What a revision of the base changes in a requirement."""

    verifier: Level | None
    producer: Level | None
    text: str
    keyword: Keyword


class Requirement(NamedTuple):
    """One normative statement. It can bind verifiers and producers at different levels, or only one of them."""

    id: str
    section: str
    verifier: Level | None
    producer: Level | None
    text: str
    tier: int = 2  # 1 for the rules on canonical bytes and the id, which all payload profiles share.
    reading: str = ""  # The id of the reading that says how we interpret the text.
    check: int | None = None  # The Class 1 check that reports a breach.
    tolerated: bool = False  # A breach is reported, but the preferred answer is still to accept.
    untestable: str = ""  # Why no program can test it, where none can.
    needs: str = ""  # The optional op, feature or reply member that tests it. An adapter without that attests it.
    bases: tuple[Base, ...] = tuple(REVISIONS)  # The revisions of the base that state it.
    # What later revisions change. The fields above follow the first of `bases`.
    under: dict[Base, Amendment] | None = None
    waived_by: str = ""  # A feature that frees an implementation from it.
    keyword: Keyword | None = None  # Given for every requirement that is a must for some role and revision.
    stated_in: str = ""  # The section of either draft, or of an RFC, that has the key word, if `section` does not.

    def amended_for(self, base: Base) -> "Requirement":
        return self._replace(**self.under[base]) if self.under and base in self.under else self

    @property
    def level(self) -> Level:
        return next(level for level in _STRONGEST_FIRST if level in (self.verifier, self.producer))

    @property
    def basis(self) -> str:
        """Why it is a must, in words for a report; empty if it is none."""
        if self.keyword is None or self.level != "must":
            return ""
        if self.keyword == "protocol":
            return "a rule of this suite's protocol"
        return f'{self.keyword} in "{self.stated_in or self.section}"'

    @property
    def roles(self) -> dict[str, Level]:
        return {role: level for role, level in (("verifier", self.verifier), ("producer", self.producer)) if level}

    @property
    def draft(self) -> str:
        return "extension" if self.id.startswith("OTEL-") else "base"

    @property
    def is_about_the_block(self) -> bool:
        """Whether a breach refuses the block, and leaves the Capsule's verdict alone."""
        return self.draft == "extension" and self.tier == 2
