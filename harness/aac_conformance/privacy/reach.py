"""Weighs a match between a Capsule's member and a value of the export.

Unlike canaries, real values are not random, so a match counts for more the less likely it is to be chance. "When a
match counts" in docs/privacy.md gives these rules with examples.
"""

import re
from collections.abc import Container
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from aac_conformance.privacy.forms import DIGESTED, IN_CLEAR
from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind
from aac_conformance.privacy.matching import Match, Piece
from aac_conformance.privacy.members import Member, Role
from aac_conformance.privacy.names import NAMED_SETTINGS
from aac_conformance.privacy.patterns import MIN_PART
from aac_conformance.privacy.runs import EXCERPT_SIZE, EXCERPT_WORDS, IN_SLUG, INSIDE, WHOLE
from aac_conformance.privacy.shapes import has_serial
from aac_conformance.privacy.words import Rarity, are_stock, is_in_no_dictionary, rarity_of, size_of

# Lengths, in letters and digits. Each is the least at which a match is that strong.
_WEAK = 4  # Shorter words and numbers are in every text.
_LIKELY_NUMBER, _CERTAIN_NUMBER = 5, 9
_CERTAIN_CODE = 6
_CERTAIN_PREVIEW = 11
_CERTAIN_WORD = 12
_DATE_WITH_CENTURY = 7

_PHRASE_WORDS = 3
_ROLE_SUFFIXES = (".role", ".roles", ".scope")  # The draft counts these as identity, but Capsules use the same words.
_ROUND_NUMBER_OR_YEAR = re.compile(r"\d?\d00|\d0+|(?:19|20)\d\d|3600|86400")
_FIRST_PERSON = frozenset(("i", "me", "my"))


class Reach(IntEnum):
    """How strong a match is, given as the Capsules in which it proves a leak."""

    NONE = 0
    COMMON = 1  # In no Capsule, since the deployment itself uses these words. It is only noted.
    OWN_TRACE = 2  # In a Capsule whose own trace holds the value.
    # In other Capsules too, if the export is too small for a chance match. In a large export those get a warning.
    SMALL_EXPORT = 3
    ANYWHERE = 4


class Evidence(NamedTuple):
    match: Match
    member: Member
    extent: int  # How much of the member's text matched: IN_SLUG, INSIDE or WHOLE.
    own_words: Container[str]  # Those that the deployment uses of itself, such as the names of its tools.

    @property
    def letters(self) -> str:
        return "".join(self.match.words)

    @property
    def stands_alone(self) -> bool:
        """Whether the match is the whole value of a member whose text the producer chooses freely."""
        return self.extent == WHOLE and self.member.holds_any_text and not self.member.is_key

    @property
    def is_a_personal_id(self) -> bool:
        return self.match.piece is Piece.ID and self.match.kind in PERSONAL_KINDS

    @property
    def is_an_excerpt(self) -> bool:
        return len(self.match.words) >= EXCERPT_WORDS and size_of(self.letters) >= EXCERPT_SIZE


def reach_of(evidence: Evidence, *, is_admitted: bool) -> Reach:
    """`is_admitted` says that the export also gives the matched text as something that a Capsule may carry."""
    match, member, extent, own_words = evidence
    is_personal = match.kind in PERSONAL_KINDS and match.piece in (Piece.ID, Piece.WHOLE_TEXT)
    is_whole_personal = is_personal and match.form in (IN_CLEAR, DIGESTED)
    if (is_admitted and not is_whole_personal) or _is_expected_in_member(evidence):
        return Reach.NONE
    reach = _of_piece(evidence)
    if match.is_cut_short:
        reach = min(reach, Reach.SMALL_EXPORT if is_personal else Reach.OWN_TRACE)
    if reach < Reach.SMALL_EXPORT and is_admitted:
        return Reach.NONE
    if reach is Reach.COMMON and (member.role is not Role.FREE or member.is_key or extent != WHOLE):
        return Reach.NONE
    if member.role is Role.PARTY:  # Prompts name the operator and the developer too, so only strong matches count.
        is_a_person = match.names_a_person and not any(word in own_words for word in match.words)
        is_a_long_number = is_whole_personal and sum(map(str.isdecimal, evidence.letters)) >= MIN_PART
        least = Reach.SMALL_EXPORT if is_a_person or is_a_long_number else Reach.ANYWHERE
        return reach if reach >= least else Reach.NONE
    return reach


def _is_expected_in_member(evidence: Evidence) -> bool:
    match, member = evidence.match, evidence.member
    if match.kind is Kind.UNLISTED:  # A producer fills the drafts' members from attributes of its own choosing.
        return member.role is not Role.FREE or member.is_key
    if match.form == DIGESTED and match.piece not in (Piece.ID, Piece.WHOLE_TEXT):
        return member.commits_to_content
    if match.piece is Piece.CODE and member.role is Role.STANDARD and len(evidence.letters) < _LIKELY_NUMBER:
        return True
    is_a_code = match.piece is Piece.CODE or (len(match.words) < EXCERPT_WORDS and not evidence.letters.isalpha())
    return match.kind in CONTENT_KINDS and is_a_code and member.role in (Role.EXTERNAL_REFERENCE, Role.PARTY)


def _of_piece(evidence: Evidence) -> Reach:
    match, letters = evidence.match, evidence.letters
    if match.piece is Piece.WHOLE_TEXT:
        return Reach.ANYWHERE
    if are_stock(match.words):
        return Reach.NONE
    if match.piece is Piece.SETTING or (match.kind is Kind.UNLISTED and _are_ordinary(match.words)):
        return Reach.COMMON if size_of(letters) >= _WEAK else Reach.NONE
    if match.piece is Piece.BIRTH_DATE:
        return Reach.SMALL_EXPORT if len(letters) >= _DATE_WITH_CENTURY else Reach.OWN_TRACE
    if match.piece is Piece.PREVIEW:
        return _of_preview(evidence) if evidence.extent == WHOLE else Reach.NONE
    if match.piece is Piece.PREFIX:
        return min(_of_characters(letters), Reach.SMALL_EXPORT) if evidence.extent == WHOLE else Reach.NONE
    if match.piece is Piece.INSTRUCTION:
        return _of_instruction(evidence)
    if match.piece in (Piece.ID, Piece.CODE) and not letters.isalpha():
        return _of_code(evidence)
    if evidence.is_a_personal_id and not match.source.endswith(_ROLE_SUFFIXES):
        return _of_user_name(evidence)
    reach = _of_words(evidence)
    return min(reach, Reach.COMMON) if _is_probably_a_setting(evidence) else reach


def _of_preview(evidence: Evidence) -> Reach:
    words, letters = evidence.match.words, evidence.letters
    if len(words) == 2 and letters.isdecimal() and len(letters) >= _CERTAIN_CODE:
        return Reach.OWN_TRACE  # A rounded amount or coordinate.
    is_cut_text = len(words) > 1 or evidence.match.kind is Kind.STRUCTURE
    return Reach.ANYWHERE if is_cut_text and size_of(letters) >= _CERTAIN_PREVIEW else Reach.NONE


def _of_instruction(evidence: Evidence) -> Reach:
    """A system prompt names the deployment's own things, as a Capsule does, so a few shared words are no leak."""
    least_words = _PHRASE_WORDS if evidence.match.form == IN_CLEAR else _PHRASE_WORDS + 1
    is_a_whole_phrase = evidence.extent == WHOLE and len(evidence.match.words) >= least_words
    is_quoted = evidence.is_an_excerpt and evidence.extent != IN_SLUG
    return Reach.ANYWHERE if is_a_whole_phrase or is_quoted else Reach.NONE


def _of_code(evidence: Evidence) -> Reach:
    """An id or a code that has a digit in it."""
    match, member, letters = evidence.match, evidence.member, evidence.letters
    is_round = match.piece is Piece.CODE and _ROUND_NUMBER_OR_YEAR.fullmatch(letters)
    least = _WEAK if letters.isdecimal() else _WEAK - 1  # A letter says more than a digit.
    if size_of(letters) >= least and not is_round:
        return _of_characters(letters)
    # An id as short as "42" counts only if it was digested, or is all that a member holds.
    is_digested = match.form == DIGESTED and (len(letters) > 2 or not member.commits_to_content)
    is_copied = evidence.stands_alone and (len(letters) > 1 or member.names_a_person)
    return Reach.OWN_TRACE if evidence.is_a_personal_id and (is_digested or is_copied) else Reach.NONE


def _of_characters(letters: str) -> Reach:
    if not letters.isdecimal():
        return Reach.ANYWHERE if len(letters) >= _CERTAIN_CODE else Reach.OWN_TRACE
    # A run of one digit counts once, so that the padding of a sequential id is not taken for information.
    digits = sum(1 for _ in groupby(letters))
    if digits >= _CERTAIN_NUMBER:
        return Reach.ANYWHERE
    return Reach.SMALL_EXPORT if digits >= _LIKELY_NUMBER else Reach.OWN_TRACE


def _of_user_name(evidence: Evidence) -> Reach:
    """A personal id that is all letters, and so may also be an ordinary word."""
    match, letters = evidence.match, evidence.letters
    if size_of(letters) >= (_CERTAIN_CODE if len(match.words) > 1 else _CERTAIN_WORD):
        return Reach.ANYWHERE
    if size_of(letters) >= _WEAK and letters not in evidence.own_words and rarity_of(letters) > Rarity.COMMON:
        return Reach.SMALL_EXPORT
    return Reach.OWN_TRACE if evidence.stands_alone or match.form == DIGESTED else Reach.NONE


def _of_words(evidence: Evidence) -> Reach:
    match, _, extent, own_words = evidence
    words, is_an_excerpt = match.words, evidence.is_an_excerpt
    is_spoken = len(words) >= _PHRASE_WORDS and not _FIRST_PERSON.isdisjoint(words)
    if is_spoken and evidence.stands_alone and not is_an_excerpt and match.form != IN_CLEAR:
        return Reach.SMALL_EXPORT
    if all(word in own_words or are_stock([word]) for word in words):
        return Reach.ANYWHERE if is_an_excerpt and evidence.stands_alone else Reach.COMMON
    if is_an_excerpt:
        return Reach.ANYWHERE
    if words[-1] in NAMED_SETTINGS or match.source.endswith(_ROLE_SUFFIXES):
        return Reach.COMMON
    if match.piece is Piece.CODE or (match.piece is Piece.ID and len(words) > 1):
        return Reach.ANYWHERE
    if match.piece is Piece.ID:  # A machine's id or a header's value. One word alone is weak evidence.
        return Reach.OWN_TRACE if extent == WHOLE else Reach.NONE
    rarities = _rarities(words, own_words)
    if match.piece is Piece.NAME:
        return _of_name(evidence, rarities)
    if match.piece is Piece.NAME_WORD or (len(words) == 1 and match.form == IN_CLEAR):
        if rarities[0] is Rarity.UNUSUAL and size_of(words[0]) >= (_WEAK + 1 if extent == IN_SLUG else _WEAK):
            return Reach.SMALL_EXPORT
        if match.form == DIGESTED:
            return Reach.NONE
    return _of_phrase(evidence, rarities)


def _of_name(evidence: Evidence, rarities: list[Rarity]) -> Reach:
    if Rarity.UNUSUAL in rarities and Rarity.STOCK not in rarities:
        return Reach.ANYWHERE
    if evidence.extent != WHOLE or sum(rarities) < Rarity.RARE:
        return Reach.NONE
    return Reach.ANYWHERE if sum(rarities) > Rarity.RARE and evidence.match.form != DIGESTED else Reach.SMALL_EXPORT


def _of_phrase(evidence: Evidence, rarities: list[Rarity]) -> Reach:
    match, _, extent, own_words = evidence
    rarity = sum(rarities)
    if extent == WHOLE and len(match.words) >= _PHRASE_WORDS and (match.form == IN_CLEAR or rarity > Rarity.RARE):
        return Reach.ANYWHERE
    if extent == INSIDE and any(is_in_no_dictionary(word) and word not in own_words for word in match.words):
        return Reach.OWN_TRACE
    if evidence.stands_alone:  # One rare word or two common ones are enough.
        is_enough = rarity >= Rarity.RARE
    else:  # It takes two rare words, and more in a slug.
        is_part_of_a_slug = extent == IN_SLUG and match.form != IN_CLEAR
        least = Rarity.RARE + (Rarity.UNUSUAL if is_part_of_a_slug else Rarity.RARE)
        is_enough = rarity >= least and max(rarities) >= Rarity.RARE
    if not is_enough:
        return Reach.COMMON
    return Reach.SMALL_EXPORT if rarity > Rarity.RARE else Reach.OWN_TRACE


def _is_probably_a_setting(evidence: Evidence) -> bool:
    """The member is named as a setting, and holds the whole of a short value in ordinary words."""
    match = evidence.match
    is_a_short_value = match.piece is Piece.WORDS and match.form == IN_CLEAR and len(match.words) < EXCERPT_WORDS
    return is_a_short_value and evidence.member.names_a_setting and not any(map(is_in_no_dictionary, match.words))


def _are_ordinary(words: tuple[str, ...]) -> bool:
    return not (has_serial(" ".join(words)) or any(map(is_in_no_dictionary, words)))


def _rarities(words: tuple[str, ...], own_words: Container[str]) -> list[Rarity]:
    rarities = [Rarity.STOCK if word in own_words else _rarity_in_a_phrase(word) for word in words]
    if len(words) >= _PHRASE_WORDS and words[0].isdecimal():  # As in a street address.
        rarities[0] = Rarity.COMMON
    return rarities


def _rarity_in_a_phrase(word: str) -> Rarity:
    """A number there is an amount, a year or a count, and so adds nothing. Codes are weighed separately."""
    if word.isalpha():
        return rarity_of(word)
    return Rarity.STOCK if word.isdecimal() or len(word) < 3 else Rarity.RARE
