"""The fingerprints that a value would leave in a Capsule that holds it in clear, whole or in part."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, compress

from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind
from aac_conformance.privacy.respellings import is_hex, respellings
from aac_conformance.privacy.search import words as sizes
from aac_conformance.privacy.search.clues import IN_CLEAR, IN_PART, MIN_NUMBER_DIGITS, Clue, Strength, strength_of
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.pieces import codes_in
from aac_conformance.privacy.search.words import Tag, digest_fingerprint, fingerprint, split_at_ids, weight, words_of
from aac_conformance.privacy.shapes import is_digest, without_blobs
from aac_conformance.privacy.views import unescaped
from aac_conformance.privacy.vocabulary import are_common

Groups = Iterator[tuple[Clue, list[int]]]

_CERTAIN_PART_LENGTH = 12
_OPENING_WORDS = 3
_OPENING_LETTERS = 16
_MAX_OPENING_WORDS = 12
_MIN_PREVIEW_LENGTH = 11
_STRUCTURE_PREVIEW = 200
_MAX_WHOLE_LENGTH = 4096
_MAX_WINDOWED_LENGTH = 128
_WRITTEN_BY_A_DEVELOPER = frozenset((Kind.UNLISTED, Kind.DEFINITION))
_SAID = frozenset((Kind.CONTENT, Kind.QUERY, Kind.ERROR_TEXT))
_STRENGTH_OF_PHRASE = {
    Tag.EXCERPT: Strength.CERTAIN,
    Tag.NAME: Strength.CERTAIN,
    Tag.WORD: Strength.LIKELY,
    Tag.PHRASE: Strength.FAINT,
}

_clue = cache(Clue)  # There are only a few, and making one is slow.


class ClearProbes:
    def __init__(self, outline: Outline) -> None:
        self._phrases = outline.phrases
        self._run_lengths = outline.run_lengths
        self._part_lengths = sorted(size for size in outline.part_lengths if size >= sizes.MIN_PART_LENGTH)
        self._window_lengths = sorted(outline.window_lengths)

    def of_value(self, text: str, kind: Kind) -> Groups:
        text = without_blobs(text)
        if kind is Kind.STRUCTURE:
            text = text[:_STRUCTURE_PREVIEW]  # Its pieces are looked for on their own.
        if "\\" in text:
            text = unescaped(text)
        words = words_of(text)
        if len(text) <= _MAX_WHOLE_LENGTH:
            yield from self._of_whole(text, words, kind)
        if self._phrases and len(words) > 1:
            yield from self._of_phrases(words, kind)
        if kind in _SAID and " " in text:
            yield from _of_codes(text, kind)
        if len(words) > 1 and (kind in _SAID or kind is Kind.STRUCTURE):
            yield _clue(Strength.CERTAIN, IN_PART), self._of_opening(words[:_MAX_OPENING_WORDS], kind)

    def _of_opening(self, words: list[str], kind: Kind) -> list[int]:
        """A preview is the first few words, or the first few characters."""
        runs = list(accumulate(words))
        # A reason code such as insufficient_funds may spell the first words of a message, but never ends in mid-word.
        word_ends = () if kind is Kind.STRUCTURE else set(map(len, runs))
        cuts = [size for size in self._part_lengths if _MIN_PREVIEW_LENGTH <= size < len(runs[-1])]
        probes = [fingerprint(runs[-1][:size], Tag.WHOLE) for size in cuts if size not in word_ends]
        if len(words) > _OPENING_WORDS and kind is not Kind.STRUCTURE:
            opening = runs[_OPENING_WORDS - 1]
            if weight(opening) >= _OPENING_LETTERS and not are_common(words[:_OPENING_WORDS]):
                probes.append(fingerprint(opening))
        return probes

    def _of_whole(self, text: str, words: list[str], kind: Kind) -> Groups:
        letters, is_personal = "".join(words), kind in PERSONAL_KINDS
        is_token = " " not in text and kind is not Kind.STRUCTURE
        could_be_whole = self._could_be_whole(letters)
        if not (could_be_whole or is_token or is_personal):
            return
        strength = strength_of(text, words, letters, kind)
        if strength is None or (kind is Kind.UNLISTED and len(text) >= sizes.LONG_HEX_DIGITS and is_digest(text)):
            return
        if strength is not Strength.CERTAIN:
            # Among other words, a user's short name or number still counts, and an ordinary word does not.
            yield _clue(strength, IN_CLEAR, is_token), [fingerprint(letters, Tag.RUN if is_personal else Tag.WHOLE)]
            return
        probes = [fingerprint(letters)]
        if (is_token or is_personal) and len(letters) > sizes.DIGEST_DIGITS:
            probes += map(_of_id, split_at_ids(text)[1])
        yield _clue(strength, IN_CLEAR, is_token), probes
        if kind in _WRITTEN_BY_A_DEVELOPER or not (is_token or is_personal):
            return
        yield from self._of_parts(text, words, kind)
        if could_be_whole or is_hex(letters):
            for respelt, form in respellings(letters).items():
                if self._could_be_whole(respelt):
                    probe = _of_id(respelt) if is_hex(respelt) else fingerprint(respelt)
                    yield _clue(strength, form, is_token), [probe]

    def _could_be_whole(self, letters: str) -> bool:
        return len(letters) in self._run_lengths or len(letters) >= sizes.LONG_HEX_DIGITS

    def _of_parts(self, text: str, words: list[str], kind: Kind) -> Groups:
        """Its start as a whole string; its start or end among other words; and of a private id, any stretch."""
        certain: list[int] = []
        likely: list[int] = []
        runs, letters = list(accumulate(words[: sizes.MAX_RUN_WORDS])), "".join(words)
        length, is_personal = len(letters), kind in PERSONAL_KINDS
        for size in self._part_lengths:
            if size >= length:
                break
            opening = letters[:size]
            # Whole words at the start of an id, as in support-chat-8841, are shared by all of its kind.
            is_a_shared_prefix = opening in runs and opening.isalpha() and " " not in text
            if not is_a_shared_prefix and (is_personal or size >= _CERTAIN_PART_LENGTH):
                (certain if size >= _CERTAIN_PART_LENGTH else likely).append(fingerprint(opening, Tag.WHOLE))
        for size in self._window_lengths:
            if size >= length:
                break
            parts = [letters[:size], letters[-size:]]
            if is_personal and _CERTAIN_PART_LENGTH <= size <= sizes.MAX_WINDOW_LENGTH:
                parts += [letters[start : start + size] for start in range(1, min(length, _MAX_WINDOWED_LENGTH) - size)]
            probes = [fingerprint(part) for part in parts if not part.isalpha()]
            (certain if size >= _CERTAIN_PART_LENGTH else likely).extend(probes)
        if kind is Kind.IDENTITY and not is_hex(letters):
            _add_telling_pieces(text, certain, likely)
        yield _clue(Strength.CERTAIN, IN_PART, True), certain
        yield _clue(Strength.LIKELY, IN_PART, True), likely

    def _of_phrases(self, words: list[str], kind: Kind) -> Groups:
        """Only where the text has the first word of a phrase in some Capsule."""
        phrases = self._phrases
        keys = list(map(sizes.first_word_key, words)) if "" in phrases else words
        by_tag: dict[Tag, list[int]] = {tag: [] for tag in _STRENGTH_OF_PHRASE}
        for start in compress(range(len(words)), map(phrases.__contains__, keys)):
            for tag, count in phrases[keys[start]]:
                by_tag[tag].append(fingerprint("".join(words[start : start + count]), tag))
        for tag, probes in by_tag.items():
            # A developer uses the same names and short phrases in descriptions as in Capsules.
            if tag is Tag.EXCERPT or (kind not in _WRITTEN_BY_A_DEVELOPER and kind is not Kind.STRUCTURE):
                yield _clue(_STRENGTH_OF_PHRASE[tag], IN_PART), probes


def _of_id(digits: str) -> int:
    return digest_fingerprint(digits) if len(digits) >= sizes.LONG_HEX_DIGITS else fingerprint(digits)


def _add_telling_pieces(text: str, certain: list[int], likely: list[int]) -> None:
    """The mailbox of an address, the number in an id such as u-104211, and each of a person's names."""
    mailbox, at_sign, _ = text.partition("@")
    words = words_of(mailbox)
    letters = "".join(words)
    if at_sign and strength_of(mailbox, words, letters, Kind.IDENTITY) is Strength.CERTAIN:
        certain.append(fingerprint(letters))
    elif at_sign and len(letters) >= sizes.MIN_RUN_LENGTH:
        likely.append(fingerprint(letters, Tag.WHOLE))  # It may be a plain word, as in support@example.com.
    if 1 < len(words) <= 3:
        for word in words:
            if word.isdecimal() and len(word) >= MIN_NUMBER_DIGITS:
                likely.append(fingerprint(word))
            elif " " in text and word.isalpha() and len(word) >= sizes.MIN_RUN_LENGTH:
                likely.append(fingerprint(word, Tag.WHOLE))


def _of_codes(text: str, kind: Kind) -> Groups:
    """The order numbers and other ids in a message."""
    for code in codes_in(text):
        words = words_of(code)
        letters = "".join(words)
        strength = strength_of(code, words, letters, kind)
        if strength is not None and not (len(code) >= sizes.LONG_HEX_DIGITS and is_digest(code)):
            tag = Tag.RUN if strength is Strength.CERTAIN else Tag.WHOLE
            yield _clue(strength, IN_PART, True), [fingerprint(letters, tag)]
