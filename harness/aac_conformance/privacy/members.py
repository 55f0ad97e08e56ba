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
    PARTY = auto()  # The operator or the developer. Prompts may name them too, which is no leak.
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
    is_key: bool = False  # The text in question is the member's name, not its value.

    @property
    def role(self) -> Role:
        return Role.FREE if self.is_key else _role_of(self.steps)

    @property
    def holds_any_text(self) -> bool:
        """Whether the producer chooses its text freely, so that even a common word there may have been copied."""
        return self.role in (Role.FREE, Role.EXTERNAL_REFERENCE)

    @property
    def in_block(self) -> bool:
        return BLOCK_NAME in self.steps[:-1]

    @property
    def is_block_id(self) -> bool:
        return self.steps[-2:-1] == (BLOCK_NAME,) and self.steps[-1] in ID_FIELDS

    def is_a_count(self, number: float) -> bool:
        """Whether the number is small enough to be a count, which would match a value of the export only by chance."""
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
        """Whether it is meant to hold a digest of content, as effect.response_digest is.

        If a tool returns only a name, such a member rightly holds that name's digest.
        """
        return str(self.steps[-1]).endswith(_COMMITMENTS)


@lru_cache(maxsize=1024)
def is_defined(name: str | int) -> bool:
    if name in defined_names() or type(name) is not str:
        return True
    return tier_of(name, "semconv") in _ADMITTED_TIERS or tier_of(name, "resource") in _ADMITTED_TIERS


def is_fixed_form(member: Member, texts: Iterable[str]) -> bool:
    """Whether its values have a fixed format, such as a timestamp's, that cannot carry anything private."""
    form = _FIXED_FORMS.get(member.steps[-1]) if member.steps and member.role is Role.STANDARD else None
    return member.steps in _CAPSULE_IDS or (form is not None and all(map(form.fullmatch, texts)))


@lru_cache(maxsize=1024)
def _role_of(steps: Steps) -> Role:
    return _ROLES.get(steps, Role.STANDARD) if all(map(is_defined, steps)) else Role.FREE
