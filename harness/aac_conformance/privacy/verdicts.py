"""Decides whether a match is a leak.

Unlike canaries, real values are not random, so a match counts for more the less likely it is to be chance.
"""

import re
from collections.abc import Container
from enum import IntEnum
from itertools import groupby
from typing import Literal, NamedTuple

from aac_conformance.privacy.forms import DIGESTED, IN_CLEAR
from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind
from aac_conformance.privacy.matching import Match, Piece
from aac_conformance.privacy.members import Member, Role
from aac_conformance.privacy.names import NAMED_SETTINGS
from aac_conformance.privacy.patterns import MIN_PART
from aac_conformance.privacy.rules import RULES
from aac_conformance.privacy.runs import EXCERPT_SIZE, EXCERPT_WORDS, IN_SLUG, INSIDE, WHOLE
from aac_conformance.privacy.shapes import has_serial
from aac_conformance.privacy.words import Rarity, are_stock, is_in_no_dictionary, rarity_of, size_of
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.pointer import pointer

Level = Literal["info", "should", "must"]
LEVELS: tuple[Level, ...] = ("info", "should", "must")

_PREVIEW_SIZE = 11
_ROLE_SUFFIXES = (".role", ".roles", ".scope")  # The draft counts these as identity, but Capsules use the same words.
_ROUND_NUMBER_OR_YEAR = re.compile(r"\d?\d00|\d0+|(?:19|20)\d\d|3600|86400")
_OWN_IDS = ("action_id", "epoch_id", "import_batch")
_FIRST_PERSON = frozenset(("i", "me", "my"))
_NOUNS = {
    Kind.IDENTITY: "identity",
    Kind.SECRET: "a secret",
    Kind.CONTENT: "content",
    Kind.STRUCTURE: "content",
    Kind.MACHINE: "a machine's id",
}


class Reach(IntEnum):
    """How strong a match is, given as the Capsules in which it proves a leak."""

    NONE = 0
    COMMON = 1  # In no Capsule, since the deployment itself uses these words. It is only noted.
    OWN_TRACE = 2  # In a Capsule whose own trace holds the value.
    # In other Capsules too, if the export is too small for a chance match. In a large export those get a warning.
    SMALL_EXPORT = 3
    ANYWHERE = 4


class Verdict(NamedTuple):
    requirement: str
    level: Level
    message: str


def reach_of(match: Match, member: Member, extent: int, own_words: Container[str], *, is_admitted: bool) -> Reach:
    """`is_admitted` says that the export also gives the matched text as something that a Capsule may carry."""
    is_personal = match.kind in PERSONAL_KINDS and match.piece in (Piece.ID, Piece.WHOLE_TEXT)
    is_whole_personal = is_personal and match.form in (IN_CLEAR, DIGESTED)
    if (is_admitted and not is_whole_personal) or _is_expected_in_member(match, member):
        return Reach.NONE
    reach = _reach_by_rarity(match, member, extent, own_words)
    if match.is_cut_short:
        reach = min(reach, Reach.SMALL_EXPORT if is_personal else Reach.OWN_TRACE)
    if reach < Reach.SMALL_EXPORT and is_admitted:
        return Reach.NONE
    is_weak = reach is Reach.COMMON and (member.role is not Role.FREE or member.is_key or extent != WHOLE)
    is_a_person = match.names_a_person and not any(word in own_words for word in match.words)
    is_a_long_number = is_whole_personal and sum(map(str.isdecimal, "".join(match.words))) >= MIN_PART
    least_in_a_party = Reach.SMALL_EXPORT if is_a_person or is_a_long_number else Reach.ANYWHERE
    return Reach.NONE if is_weak or (member.role is Role.PARTY and reach < least_in_a_party) else reach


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


def _is_expected_in_member(match: Match, member: Member) -> bool:
    if match.kind is Kind.UNLISTED:  # A producer fills the drafts' members from attributes of its own choosing.
        return member.role is not Role.FREE or member.is_key
    if match.form == DIGESTED and match.piece not in (Piece.ID, Piece.WHOLE_TEXT):
        return member.commits_to_content
    if match.piece is Piece.CODE and member.role is Role.STANDARD and len("".join(match.words)) < 5:
        return True
    is_a_code = match.kind in CONTENT_KINDS and (match.piece is Piece.CODE or _is_one_code(match.words))
    return is_a_code and member.role in (Role.EXTERNAL_REFERENCE, Role.PARTY)


def _reach_by_rarity(match: Match, member: Member, extent: int, own_words: Container[str]) -> Reach:
    piece, words = match.piece, match.words
    letters = "".join(words)
    stands_alone = extent == WHOLE and member.holds_any_text and not member.is_key
    if piece is Piece.WHOLE_TEXT:
        return Reach.ANYWHERE
    if are_stock(words):
        return Reach.NONE
    if piece is Piece.SETTING or (match.kind is Kind.UNLISTED and _are_plain(words)):
        return Reach.COMMON if size_of(letters) > 3 else Reach.NONE
    if piece is Piece.BIRTH_DATE:
        return Reach.SMALL_EXPORT if len(letters) > 6 else Reach.OWN_TRACE
    if piece is Piece.PREVIEW:
        if extent == WHOLE and len(words) == 2 and letters.isdecimal() and len(letters) > 5:
            return Reach.OWN_TRACE  # A rounded amount or coordinate.
        is_cut_text = len(words) > 1 or match.kind is Kind.STRUCTURE
        return Reach.ANYWHERE if extent == WHOLE and is_cut_text and size_of(letters) >= _PREVIEW_SIZE else Reach.NONE
    if piece is Piece.PREFIX:
        return min(_reach_of_code(letters), Reach.SMALL_EXPORT) if extent == WHOLE else Reach.NONE
    if piece in (Piece.ID, Piece.CODE) and not letters.isalpha():
        is_round = piece is Piece.CODE and _ROUND_NUMBER_OR_YEAR.fullmatch(letters)
        if (size_of(letters) >= 4 and not is_round) or (size_of(letters) == 3 and not letters.isdecimal()):
            return _reach_of_code(letters)
        is_digest = match.form == DIGESTED and (len(letters) > 2 or not member.commits_to_content)
        is_copied = stands_alone and (len(letters) > 1 or member.names_a_person)
        return (
            Reach.OWN_TRACE
            if piece is Piece.ID and match.kind in PERSONAL_KINDS and (is_digest or is_copied)
            else Reach.NONE
        )
    if piece is Piece.ID and match.kind in PERSONAL_KINDS and not match.source.endswith(_ROLE_SUFFIXES):
        if size_of(letters) >= (6 if len(words) > 1 else 12):
            return Reach.ANYWHERE
        if size_of(letters) > 3 and letters not in own_words and rarity_of(letters) > Rarity.COMMON:
            return Reach.SMALL_EXPORT
        return Reach.OWN_TRACE if stands_alone or match.form == DIGESTED else Reach.NONE
    reach = _reach_of_words(match, extent, stands_alone, own_words)
    # The member is named as a setting and holds a short value of the export whole, so it is probably a setting.
    is_a_setting = piece is Piece.WORDS and match.form == IN_CLEAR and len(words) < 5 and member.names_a_setting
    return min(reach, Reach.COMMON) if is_a_setting and not any(map(is_in_no_dictionary, words)) else reach


def _reach_of_words(match: Match, extent: int, stands_alone: bool, own_words: Container[str]) -> Reach:
    piece, words = match.piece, match.words
    is_excerpt = len(words) >= EXCERPT_WORDS and size_of("".join(words)) >= EXCERPT_SIZE
    if piece is Piece.INSTRUCTION:
        is_whole_text = extent == WHOLE and len(words) > (2 if match.form == IN_CLEAR else 3)
        return Reach.ANYWHERE if (is_excerpt and extent != IN_SLUG) or is_whole_text else Reach.NONE
    is_spoken = stands_alone and len(words) > 2 and not _FIRST_PERSON.isdisjoint(words)
    if is_spoken and not is_excerpt and match.form != IN_CLEAR:
        return Reach.SMALL_EXPORT
    if all(word in own_words or are_stock([word]) for word in words):
        return Reach.ANYWHERE if is_excerpt and extent == WHOLE and stands_alone else Reach.COMMON
    if is_excerpt:
        return Reach.ANYWHERE
    if words[-1] in NAMED_SETTINGS or match.source.endswith(_ROLE_SUFFIXES):
        return Reach.COMMON
    rarities = [Rarity.STOCK if word in own_words else _rarity(word) for word in words]
    if len(words) > 2 and words[0].isdecimal():  # As in a street address.
        rarities[0] = Rarity.COMMON
    if piece is Piece.ID:  # A machine's id or a header's value. One word alone is weak evidence.
        return Reach.ANYWHERE if len(words) > 1 else Reach.OWN_TRACE if extent == WHOLE else Reach.NONE
    if piece is Piece.CODE:
        return Reach.ANYWHERE
    if piece is Piece.NAME:
        is_a_name = Rarity.UNUSUAL in rarities and Rarity.STOCK not in rarities
        if is_a_name or (match.form != DIGESTED and extent == WHOLE and sum(rarities) > Rarity.RARE):
            return Reach.ANYWHERE
        return Reach.SMALL_EXPORT if extent == WHOLE and sum(rarities) >= Rarity.RARE else Reach.NONE
    if piece is Piece.NAME_WORD or (len(words) == 1 and match.form == IN_CLEAR):
        if rarities[0] is Rarity.UNUSUAL and size_of(words[0]) > (4 if extent == IN_SLUG else 3):
            return Reach.SMALL_EXPORT
        if match.form == DIGESTED:
            return Reach.NONE
    if extent == WHOLE and len(words) > 2 and (match.form == IN_CLEAR or sum(rarities) > Rarity.RARE):
        return Reach.ANYWHERE
    if extent == INSIDE and any(is_in_no_dictionary(word) and word not in own_words for word in words):
        return Reach.OWN_TRACE
    # One rare word or two common ones are enough if they are the member's whole text. Within a longer text, more are
    # needed.
    needed = 2 if stands_alone else 5 if extent == IN_SLUG and match.form != IN_CLEAR else 4
    if sum(rarities) >= needed and (stands_alone or max(rarities) > Rarity.COMMON):
        return Reach.SMALL_EXPORT if sum(rarities) > Rarity.RARE else Reach.OWN_TRACE
    return Reach.COMMON


def _are_plain(words: tuple[str, ...]) -> bool:
    return not (has_serial(" ".join(words)) or any(map(is_in_no_dictionary, words)))


def _rarity(word: str) -> Rarity:
    """The rarity of a word in a phrase.

    A number there is an amount, a year or a count, and so adds nothing; codes are judged separately.
    """
    if word.isalpha():
        return rarity_of(word)
    return Rarity.STOCK if word.isdecimal() or len(word) < 3 else Rarity.RARE


def _is_one_code(words: tuple[str, ...]) -> bool:
    return len(words) < EXCERPT_WORDS and not "".join(words).isalpha()


def _reach_of_code(letters: str) -> Reach:
    # A run of one digit counts once, so that the padding of a sequential id is not taken for information.
    information = sum(1 for _ in groupby(letters))
    if letters.isdecimal():
        return Reach.ANYWHERE if information >= 9 else Reach.SMALL_EXPORT if information >= 5 else Reach.OWN_TRACE
    return Reach.ANYWHERE if len(letters) >= 6 else Reach.OWN_TRACE
