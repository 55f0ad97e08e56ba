"""Says which requirement a match breaks, how gravely, and in what words."""

from typing import Literal, NamedTuple

from aac_conformance.privacy.forms import DIGESTED, IN_CLEAR
from aac_conformance.privacy.kinds import CONTENT_KINDS, Kind
from aac_conformance.privacy.matching import Match, Piece
from aac_conformance.privacy.members import Member, Role
from aac_conformance.privacy.rules import RULES
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.pointer import pointer

Level = Literal["info", "should", "must"]
LEVELS: tuple[Level, ...] = ("info", "should", "must")

_OWN_IDS = ("action_id", "epoch_id", "import_batch")
_NOUNS = {
    Kind.IDENTITY: "identity",
    Kind.SECRET: "a secret",
    Kind.CONTENT: "content",
    Kind.STRUCTURE: "content",
    Kind.MACHINE: "a machine's id",
}


class Verdict(NamedTuple):
    requirement: str
    level: Level
    message: str


def verdict_on(match: Match, member: Member, encoding: str, level: Level) -> Verdict | None:
    """`level` is how sure the match is. None if the drafts let the member hold such a value."""
    kind = match.kind
    requirement = RULES[kind].broken_by(pointer(member.steps), match.form == DIGESTED)
    if requirement is None or match.form == encoding:
        return None
    if match.piece is Piece.CODE and level == "must":
        # A producer's own ids may have been put in a prompt, and a digest of a code may be meant as a commitment.
        is_an_own_id = kind in CONTENT_KINDS and member.role is Role.STANDARD and member.steps[-1] in _OWN_IDS
        level = "should" if is_an_own_id or match.form == DIGESTED else level
    form = f"{match.form}, {encoding}".removeprefix(f"{IN_CLEAR}, ") if encoding else match.form
    if level == "info":
        claim = f"shares a common word or setting with the export's {match.source}, which is unlikely to be private"
    elif kind is Kind.UNLISTED:
        claim, level = f"repeats the export's {match.source}, which is not known to be private or safe", "should"
    else:
        verb = "holds" if level == "must" else "may hold"
        claim = f"{verb} {_NOUNS.get(kind, 'a value')} from the export's {match.source}, {form}"
    if level == "must" and REQUIREMENTS[requirement].producer != "must":
        level = "should"
    return Verdict(requirement, level, f"has a name that {claim}" if member.is_key else claim)
