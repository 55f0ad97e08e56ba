"""The places in a Capsule that can hold a value, and what the drafts mean each to hold."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from aac_conformance.privacy.names import may_be_personal, names_a_setting
from aac_conformance.privacy.words import defined_names
from aac_conformance.profile.block import BLOCK_NAME, ID_FIELDS
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.support.pointer import Steps


class Role(Enum):
    PARTY = auto()  # The tenant or the agent, whom prompts name too.
    EXTERNAL_REFERENCE = auto()  # The id that another system gave to the effect, which a tool's result holds too.
    STANDARD = auto()  # Any other member that the drafts define.
    FREE = auto()


_ROLES: dict[Steps, Role] = {
    ("operator",): Role.PARTY,
    ("developer",): Role.PARTY,
    ("effect", "external_ref"): Role.EXTERNAL_REFERENCE,
}
_COMMITMENTS = tuple(f"{name}_digest" for name in ("request", "response", "input", "output", "arguments", "result"))
_ADMITTED_TIERS = (Tier.CLEAR, Tier.CONDITIONAL, Tier.DIGEST_ONLY)
_CAPSULE_IDS = (("capsule_id",), ("chain", "parent_capsule_id"))  # A Capsule fails if these hold anything else.
_MAX_COUNT, _MAX_TOKEN_COUNT = 100, 10**7
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)")
_FIXED_FORMS: dict[str | int, re.Pattern[str]] = {
    **dict.fromkeys(("timestamp", "source_asserted_at", "imported_at"), _TIME),
    "spec_version": re.compile(r"draft-mih-scitt-agent-action-capsule-\d\d"),
    "source": re.compile(r"open-telemetry/semantic-conventions(?:-genai)?@(?:[0-9a-f]{7}|v?\d\.\d\d?\.\d)"),
}


class Member(NamedTuple):
    steps: Steps
    is_key: bool = False  # The text is the last step itself, and not what stands there.

    @property
    def role(self) -> Role:
        return Role.FREE if self.is_key else _role_of(self.steps)

    @property
    def holds_any_text(self) -> bool:
        """Whether the drafts leave its words to the producer, so that a plain word there came from somewhere."""
        return self.role in (Role.FREE, Role.EXTERNAL_REFERENCE)

    @property
    def in_block(self) -> bool:
        return BLOCK_NAME in self.steps[:-1]

    @property
    def is_block_id(self) -> bool:
        return self.steps[-2:-1] == (BLOCK_NAME,) and self.steps[-1] in ID_FIELDS

    def is_a_count(self, number: float) -> bool:
        """Such a number equals a short id or an amount of the export only by chance."""
        name = str(self.steps[-1]) if self.steps else ""
        return abs(number) < (_MAX_TOKEN_COUNT if name.endswith("tokens") else _MAX_COUNT) and not may_be_personal(name)

    @property
    def names_a_person(self) -> bool:
        return may_be_personal(str(self.steps[-1]))

    @property
    def names_a_setting(self) -> bool:
        return names_a_setting(".".join(map(str, self.steps[-2:])))

    @property
    def commits_to_content(self) -> bool:
        """Such as effect.response_digest, which is the digest of a name whenever a tool returns just that."""
        return str(self.steps[-1]).endswith(_COMMITMENTS)


@lru_cache(maxsize=1024)
def is_defined(name: str | int) -> bool:
    if name in defined_names() or type(name) is not str:
        return True
    return tier_of(name, "semconv") in _ADMITTED_TIERS or tier_of(name, "resource") in _ADMITTED_TIERS


def is_fixed_form(member: Member, texts: Iterable[str]) -> bool:
    """Whether the member has no room for anything private, as a well-formed time has not."""
    form = _FIXED_FORMS.get(member.steps[-1]) if member.steps and member.role is Role.STANDARD else None
    return member.steps in _CAPSULE_IDS or (form is not None and all(map(form.fullmatch, texts)))


@lru_cache(maxsize=1024)
def _role_of(steps: Steps) -> Role:
    return _ROLES.get(steps, Role.STANDARD) if all(map(is_defined, steps)) else Role.FREE
