"""The places in a Capsule that can hold a value, and what the drafts mean each to hold."""

import re
from enum import Enum, auto
from typing import NamedTuple

from aac_conformance.privacy.vocabulary import defined_names
from aac_conformance.profile.block import BLOCK_NAME, ID_FIELDS
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.support.pointer import Steps


class Role(Enum):
    PARTY = auto()  # The tenant or the agent, whom prompts name too.
    EXTERNAL_REFERENCE = auto()  # The id that another system gave to the effect, which a tool's result holds too.
    STANDARD = auto()  # Any other member that the drafts define.
    FREE = auto()


class Member(NamedTuple):
    steps: Steps
    is_key: bool = False  # The text is the last step itself, and not what stands there.
    encoding: str = ""

    @property
    def role(self) -> Role:
        if self.is_key or not all(type(step) is int or is_defined(step) for step in self.steps):
            return Role.FREE
        return _ROLES.get(self.steps, Role.STANDARD)

    @property
    def in_block(self) -> bool:
        return BLOCK_NAME in self.steps[:-1]

    @property
    def commits_to_content(self) -> bool:
        """Such as effect.response_digest, which is the digest of a code whenever a tool returns just that."""
        return _COMMITMENT.search(str(self.steps[-1])) is not None

    @property
    def is_block_id(self) -> bool:
        return self.steps[-2:-1] == (BLOCK_NAME,) and self.steps[-1] in ID_FIELDS


_ROLES: dict[Steps, Role] = {
    ("operator",): Role.PARTY,
    ("developer",): Role.PARTY,
    ("effect", "external_ref"): Role.EXTERNAL_REFERENCE,
}
_COMMITMENT = re.compile(r"(?:request|response|input|output|arguments?|result)_digest$")
_ADMITTED_TIERS = (Tier.CLEAR, Tier.CONDITIONAL, Tier.DIGEST_ONLY)


def is_defined(name: str | int) -> bool:
    return name in defined_names() or (type(name) is str and "." in name and _is_admitted(name))


def _is_admitted(name: str) -> bool:
    return tier_of(name, "semconv") in _ADMITTED_TIERS or tier_of(name, "resource") in _ADMITTED_TIERS
