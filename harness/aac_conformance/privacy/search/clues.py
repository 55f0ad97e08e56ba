"""How much it proves that a Capsule holds some text of a value."""

import re
from enum import IntEnum
from typing import NamedTuple

from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind
from aac_conformance.privacy.search.words import MIN_RUN_LENGTH, weight
from aac_conformance.privacy.vocabulary import are_common

IN_CLEAR, IN_PART, DIGESTED = "in clear", "in part", "digested"

MIN_NUMBER_DIGITS = 5
_CERTAIN_NUMBER_DIGITS = 9
_CERTAIN_CODE_LENGTH = 6
_CERTAIN_SENTENCE_LETTERS = 12
_CERTAIN_SCRAMBLED_LENGTH = 8
# As in a generated password, and not in camel case.
SCRAMBLED_CASE = re.compile(r"[a-z][A-Z]{1,2}[a-z]?[A-Z][a-z]?(?![a-z])|-\w*(?:[a-z\d][A-Z]|[A-Z]{2}[a-z])")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,+Z -]*")
_DATE_OR_VERSION = re.compile(r"\d{4}-\d\d-\d\d|v?\d{1,3}(?:\.\d{1,3}){1,2}(?:[-+]?[a-z]+\d*)?")
_TWO_DIGITS = re.compile(r"\d\D*\d")


class Strength(IntEnum):
    FAINT = 0  # An ordinary word, which a Capsule could hold for a reason of its own.
    LIKELY = 1  # Short enough to match by chance somewhere in a large ledger, but not within one trace.
    CERTAIN = 2


class Clue(NamedTuple):
    strength: Strength
    form: str
    is_token: bool = False  # An id or a code, as opposed to words.


DIGEST_CLUE = Clue(Strength.CERTAIN, DIGESTED)
PIECE_DIGEST_CLUE = Clue(Strength.FAINT, DIGESTED)  # A name or a code in a message may or may not be a person's.


def strength_of(text: str, words: list[str], letters: str, kind: Kind) -> Strength | None:
    """Of the whole of `text`, whose `words` make `letters` when joined. None if it proves nothing."""
    if letters.isalpha():
        return _of_words(text, words, letters, kind)
    if _TIME.fullmatch(text) or (letters.isdecimal() and (len(letters) < MIN_NUMBER_DIGITS or not letters.strip("0"))):
        return None
    if _DATE_OR_VERSION.fullmatch(text):
        return Strength.LIKELY if kind in PERSONAL_KINDS else Strength.FAINT
    if letters.isdecimal():
        return Strength.CERTAIN if len(letters) >= _CERTAIN_NUMBER_DIGITS else Strength.LIKELY
    if len(letters) >= _CERTAIN_CODE_LENGTH and _TWO_DIGITS.search(letters):
        return Strength.CERTAIN
    return _of_words(text, words, letters, kind)


def _of_words(text: str, words: list[str], letters: str, kind: Kind) -> Strength | None:
    size = weight(letters)
    if size >= _CERTAIN_SCRAMBLED_LENGTH and " " not in text and SCRAMBLED_CASE.search(text):
        return Strength.CERTAIN
    if size < MIN_RUN_LENGTH or (are_common(words) and "@" not in text):
        return None
    if kind in PERSONAL_KINDS:
        is_one_word = len(words) == 1 and text.isalpha() and (text.islower() or text.istitle())
        return Strength.CERTAIN if size >= _CERTAIN_CODE_LENGTH and not is_one_word else Strength.LIKELY
    if " " in text or not text.isascii():
        is_name = text.istitle() and len(words) > 1
        return Strength.CERTAIN if is_name or size >= _CERTAIN_SENTENCE_LETTERS else Strength.LIKELY
    is_name_from_code = (text.islower() or text.isupper()) and letters.isalpha()
    return Strength.FAINT if is_name_from_code and (kind is Kind.UNLISTED or kind in CONTENT_KINDS) else Strength.LIKELY
