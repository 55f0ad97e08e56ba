"""What a match between a value and a Capsule's member amounts to."""

from typing import Literal, NamedTuple

from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind
from aac_conformance.privacy.rules import RULES
from aac_conformance.privacy.search.clues import DIGESTED, IN_CLEAR, PIECE_DIGEST_CLUE, Strength
from aac_conformance.privacy.search.members import Member, Role
from aac_conformance.privacy.search.probing import Origin
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.pointer import pointer

_CATEGORIES = (".role", ".roles", ".scope")  # Many people share one of these, and Capsules use the same words.
_NOUNS = {
    Kind.IDENTITY: "identity",
    Kind.SECRET: "a secret",
    Kind.CONTENT: "content",
    Kind.STRUCTURE: "content",
    Kind.MACHINE: "a machine's id",
    Kind.UNLISTED: "an unlisted value",
}


class Verdict(NamedTuple):
    requirement: str
    level: Literal["must", "should"]
    message: str
    rank: tuple[int, ...]  # Of several under one requirement and at one place, the highest is the one to report.


class Sharing(NamedTuple):
    """Whether the matched text is also something that a Capsule may carry."""

    is_admitted: bool  # The export gives it as the name of a tool, a model or a service, or as a call's id.
    names_a_party: bool


def verdict_on(origin: Origin, member: Member, sharing: Sharing, *, same_trace: bool) -> Verdict | None:
    """None if the Capsule may hold it, or if the match shows nothing."""
    kind, _, clue = origin
    requirement = RULES[kind].broken_by(pointer(member.steps), clue.form == DIGESTED)
    is_respelt_twice = clue.form == member.encoding
    if requirement is None or is_respelt_twice or _is_there_by_right(origin, member, sharing):
        return None
    is_sure = _is_beyond_chance(origin, same_trace)
    if member.role is not Role.FREE:
        if not is_sure and clue != PIECE_DIGEST_CLUE:
            return None
        # A producer's own ids, such as an epoch's or a policy's, may have been put in a prompt.
        if kind in CONTENT_KINDS and clue.is_token and not member.in_block:
            is_sure = False
    is_must = is_sure and kind is not Kind.UNLISTED and REQUIREMENTS[requirement].producer == "must"
    rank = (is_must, clue.strength, not member.encoding, clue.form == IN_CLEAR)
    return Verdict(requirement, "must" if is_must else "should", _message(origin, member, is_sure), rank)


def _is_beyond_chance(origin: Origin, same_trace: bool) -> bool:
    if origin.clue.strength is Strength.LIKELY:
        return same_trace and not origin.source.endswith(_CATEGORIES)
    return origin.clue.strength is Strength.CERTAIN


def _message(origin: Origin, member: Member, is_sure: bool) -> str:
    kind, source, clue = origin
    form = f"{clue.form}, {member.encoding}".removeprefix(f"{IN_CLEAR}, ") if member.encoding else clue.form
    verb = "holds" if is_sure or kind is Kind.UNLISTED else "may hold"
    claim = f"{verb} {_NOUNS.get(kind, 'a value')} from the export's {source}, {form}"
    return f"has a name that {claim}" if member.is_key else claim


def _is_there_by_right(origin: Origin, member: Member, sharing: Sharing) -> bool:
    kind, _, clue = origin
    role = member.role
    if kind in PERSONAL_KINDS and clue.strength is Strength.CERTAIN and clue.form in (IN_CLEAR, DIGESTED):
        return False
    if sharing.is_admitted or sharing.names_a_party:
        return True
    if clue == PIECE_DIGEST_CLUE:
        return member.commits_to_content
    if member.is_key and (clue.strength is Strength.FAINT or kind is Kind.UNLISTED):
        return True
    if kind is Kind.UNLISTED:
        # A producer fills the drafts' members from attributes of its own choosing.
        return role is not Role.FREE
    if role is Role.PARTY:
        return clue.strength is not Strength.CERTAIN or (kind is Kind.MACHINE and clue.form != IN_CLEAR)
    return role is Role.EXTERNAL_REFERENCE and kind in CONTENT_KINDS and clue.is_token
