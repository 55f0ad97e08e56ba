"""The fingerprints that a value would leave in a Capsule, and how much a match of each would prove."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from aac_conformance.privacy.kinds import CONTENT_KINDS, PERSONAL_KINDS, Kind
from aac_conformance.privacy.respellings import is_hex, respellings
from aac_conformance.privacy.search import words as lengths
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.words import Tag, digest_fingerprint, fingerprint, split_at_ids, weight, words_of
from aac_conformance.privacy.shapes import is_digest
from aac_conformance.privacy.views import unescaped
from aac_conformance.privacy.vocabulary import are_common

IN_CLEAR, IN_PART, DIGESTED = "in clear", "in part", "digested"

_MIN_NUMBER_DIGITS = 5
_CERTAIN_NUMBER_DIGITS = 9
_CERTAIN_CODE_LENGTH = 6
_CERTAIN_PART_LENGTH = 12
_CERTAIN_SENTENCE_LETTERS = 12
_OPENING_WORDS, _OPENING_LETTERS = 3, 16
_MAX_TOKEN_LENGTH = 4096
_MAX_WINDOWED_LENGTH = 128
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,+Z -]*")
_DATE_OR_VERSION = re.compile(r"\d{4}-\d\d-\d\d|v?\d{1,3}(?:\.\d+){1,2}(?:[-+]?[a-z]+\d*)?")
_TWO_DIGITS = re.compile(r"\d\D*\d")
_CODE = re.compile(r"(?<![\w./-])[A-Za-z_-]{0,32}\d(?:[\w./-]*\w)?")


class Strength(IntEnum):
    FAINT = 0  # An ordinary word, which a Capsule could hold for a reason of its own.
    LIKELY = 1  # Short enough to match by chance somewhere in a large ledger, but not within one trace.
    CERTAIN = 2


class Clue(NamedTuple):
    strength: Strength
    form: str
    is_token: bool = False  # An id or a code, as opposed to words.


Probes = tuple[Clue, list[int]]

_OF_PHRASE = {
    Tag.EXCERPT: Clue(Strength.CERTAIN, IN_PART),
    Tag.NAME: Clue(Strength.CERTAIN, IN_PART),
    Tag.WORD: Clue(Strength.LIKELY, IN_PART),
    Tag.PHRASE: Clue(Strength.FAINT, IN_PART),
}
_CODE_IN_TEXT = {strength: Clue(strength, IN_PART, True) for strength in Strength}


def strength_of(text: str, words: list[str], kind: Kind) -> Strength | None:
    """What it proves if a Capsule holds the whole of a value. None if that proves nothing."""
    letters = "".join(words)
    if letters.isdecimal():
        if len(letters) < _MIN_NUMBER_DIGITS or not letters.strip("0"):
            return None
        if _DATE_OR_VERSION.fullmatch(text):
            return Strength.LIKELY if kind in PERSONAL_KINDS else Strength.FAINT
        if _TIME.fullmatch(text):
            return None
        return Strength.CERTAIN if len(letters) >= _CERTAIN_NUMBER_DIGITS else Strength.LIKELY
    size = weight(letters)
    if size < lengths.MIN_RUN_LENGTH or (are_common(words) and "@" not in text) or _TIME.fullmatch(text):
        return None
    if size >= _CERTAIN_CODE_LENGTH and _TWO_DIGITS.search(letters):
        return Strength.FAINT if _DATE_OR_VERSION.fullmatch(text) else Strength.CERTAIN
    if kind in PERSONAL_KINDS:
        is_one_word = len(words) == 1 and text.isalpha() and (text.islower() or text.istitle())
        return Strength.CERTAIN if size >= _CERTAIN_CODE_LENGTH and not is_one_word else Strength.LIKELY
    if " " in text or not text.isascii():
        is_name = text.istitle() and len(words) > 1
        return Strength.CERTAIN if is_name or size >= _CERTAIN_SENTENCE_LETTERS else Strength.LIKELY
    is_name_from_code = text.islower() or text.isupper()
    return Strength.FAINT if is_name_from_code and kind in (Kind.UNLISTED, *CONTENT_KINDS) else Strength.LIKELY


def probes_in_clear(text: str, kind: Kind, outline: Outline) -> Iterator[Probes]:
    if "\\" in text:
        text = unescaped(text)
    words = words_of(text)
    if len(text) <= _MAX_TOKEN_LENGTH:
        yield from _of_whole(text, words, kind, outline)
    if len(words) > 1:
        yield from _of_phrases(words, kind, outline)
    if " " in text and kind in (Kind.CONTENT, Kind.QUERY, Kind.ERROR_TEXT):
        yield from _of_codes(text, kind)
        if weight(opening := "".join(words[:_OPENING_WORDS])) >= _OPENING_LETTERS and not are_common(words[:3]):
            yield Clue(Strength.CERTAIN, IN_PART), [fingerprint(opening)]


def _of_whole(text: str, words: list[str], kind: Kind, outline: Outline) -> Iterator[Probes]:
    strength = strength_of(text, words, kind)
    if strength is None or (kind is Kind.UNLISTED and len(text) >= lengths.LONG_HEX_DIGITS and is_digest(text)):
        return
    letters, is_token = "".join(words), " " not in text
    if strength is not Strength.CERTAIN:
        # Among other words, a user's short name or number still counts, and an ordinary word does not.
        tag = Tag.RUN if kind in PERSONAL_KINDS else Tag.WHOLE
        yield Clue(strength, IN_CLEAR, is_token), [fingerprint(letters, tag)]
        return
    probes = [fingerprint(letters)]
    if len(text) >= lengths.DIGEST_DIGITS and (is_token or kind in PERSONAL_KINDS):
        probes += map(_of_id, split_at_ids(text)[1])
    yield Clue(strength, IN_CLEAR, is_token), probes
    if kind is Kind.UNLISTED or kind is Kind.DEFINITION:
        return
    if is_token or kind in PERSONAL_KINDS:
        yield from _of_parts(text, letters, kind, outline)
        for respelt, form in respellings(letters).items():
            yield Clue(strength, form, is_token), [_of_id(respelt) if is_hex(letters) else fingerprint(respelt)]


def _of_id(digits: str) -> int:
    return digest_fingerprint(digits) if len(digits) >= lengths.LONG_HEX_DIGITS else fingerprint(digits)


def _of_parts(text: str, letters: str, kind: Kind, outline: Outline) -> Iterator[Probes]:
    """Its start as a whole string; its start or end among other words; and for a private id, any stretch of it."""
    certain: list[int] = []
    likely: list[int] = []
    for size in outline.part_lengths:
        if lengths.MIN_PART_LENGTH <= size < len(letters) and (kind in PERSONAL_KINDS or size >= _CERTAIN_PART_LENGTH):
            (certain if size >= _CERTAIN_PART_LENGTH else likely).append(fingerprint(letters[:size], Tag.WHOLE))
    for size in outline.window_lengths:
        if size >= len(letters):
            continue
        parts = [letters[:size], letters[-size:]]
        if _CERTAIN_PART_LENGTH <= size <= lengths.MAX_WINDOW_LENGTH and kind in PERSONAL_KINDS:
            parts += [
                letters[start : start + size] for start in range(1, min(len(letters), _MAX_WINDOWED_LENGTH) - size)
            ]
        (certain if size >= _CERTAIN_PART_LENGTH else likely).extend(
            [fingerprint(part) for part in parts if not part.isalpha()]
        )
    if kind is Kind.IDENTITY:
        _add_telling_pieces(text, certain, likely)
    yield Clue(Strength.CERTAIN, IN_PART, True), certain
    yield Clue(Strength.LIKELY, IN_PART, True), likely


def _add_telling_pieces(text: str, certain: list[int], likely: list[int]) -> None:
    """The mailbox of an address, the number in an id such as u-104211, and each of a person's names."""
    mailbox, at, _ = text.partition("@")
    words = words_of(mailbox)
    if at and (strength := strength_of(mailbox, words, Kind.IDENTITY)) is not None:
        (certain if strength is Strength.CERTAIN else likely).append(fingerprint("".join(words)))
    if 1 < len(words) <= 3:
        for word in words:
            is_number = word.isdecimal() and len(word) >= _MIN_NUMBER_DIGITS
            if is_number or (" " in text and len(word) >= lengths.MIN_RUN_LENGTH and word.isalpha()):
                likely.append(fingerprint(word, Tag.RUN if is_number else Tag.WHOLE))


def _of_phrases(words: list[str], kind: Kind, outline: Outline) -> Iterator[Probes]:
    """Only where the text has the first word of a phrase in some Capsule."""
    phrases = outline.phrases
    if "" not in phrases and phrases.keys().isdisjoint(words):
        return
    by_tag: dict[Tag, list[int]] = {tag: [] for tag in _OF_PHRASE}
    for start, word in enumerate(words):
        for tag, count in phrases.get(word if word.isalpha() else "", ()):
            by_tag[tag].append(fingerprint("".join(words[start : start + count]), tag))
    for tag, probes in by_tag.items():
        # What a developer wrote shares its names and short phrases with what that developer has a Capsule say.
        if tag is Tag.EXCERPT or kind not in (Kind.UNLISTED, Kind.DEFINITION):
            yield _OF_PHRASE[tag], probes


def _of_codes(text: str, kind: Kind) -> Iterator[Probes]:
    """The order numbers and other ids in a message."""
    for code in set(_CODE.findall(text)):
        words = words_of(code)
        strength = strength_of(code, words, kind) if len(code) >= _MIN_NUMBER_DIGITS else None
        if strength is not None and not (len(code) >= lengths.LONG_HEX_DIGITS and is_digest(code)):
            tag = Tag.RUN if strength is Strength.CERTAIN else Tag.WHOLE
            yield _CODE_IN_TEXT[strength], [fingerprint("".join(words), tag)]
