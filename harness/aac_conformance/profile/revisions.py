"""The revisions of the base profile that the suite can certify against."""

from typing import Literal, NamedTuple, TypeGuard

Base = Literal["05", "06"]

EXTENSION_DRAFT = "draft-palanisamy-scitt-aac-otel-00"
# The extension draft is written against this revision.
DEFAULT_BASE: Base = "05"


class Revision(NamedTuple):
    draft: str
    caveat: str = ""  # Shown wherever the revision is claimed.


REVISIONS: dict[Base, Revision] = {
    "05": Revision("draft-mih-scitt-agent-action-capsule-05"),
    "06": Revision(
        "draft-mih-scitt-agent-action-capsule-06",
        caveat="Base -06 is tested by its repository's text, which has not been matched to the posted draft.",
    ),
}


def is_base(value: object) -> TypeGuard[Base]:
    return isinstance(value, str) and value in REVISIONS
