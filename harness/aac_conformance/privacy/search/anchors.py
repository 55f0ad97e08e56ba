"""The fingerprints by which a string in a Capsule can be found."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, groupby

from aac_conformance.privacy.respellings import is_hex, respellings
from aac_conformance.privacy.search import words as sizes
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.pieces import names_in
from aac_conformance.privacy.search.words import Tag, digest_fingerprint, fingerprint, split_at_ids, weight, words_of
from aac_conformance.privacy.views import View
from aac_conformance.privacy.vocabulary import are_common

_EXCERPT_WORDS, _EXCERPT_LETTERS = 5, 20
_WHOLE_EXCERPT_LENGTH = 15
_MIN_PHRASE_LETTERS = 6
_RESPELT_LENGTH = 200
_LONG_TEXT_WORDS = 24  # Beyond this, fewer anchors are made for each word.
_TAIL_LENGTH = 12
_MAX_DIGEST_OFFSETS = 1024
_SHA_256_DIGITS = 64
_STRUCTURE = re.compile(r"""[\[{]\s*\\?[\[{'"]""")
_HEX_RUN = re.compile(r"[0-9a-f]{8,}")
_GROUPED_HEX = re.compile(r"(?<![0-9a-z])[0-9a-f]{2,8}(?:[-: ][0-9a-f]{2,12}){2,}")
_LIKE_AN_ID = re.compile(r"\d{4}|\d\D+\d")  # As opposed to a name and its version.
# As in "execute_tool issue_refund", whose words an error message may well have in the same order.
_TWO_NAMES_FROM_CODE = re.compile(r"(?=.*_)[a-z_]+ [\w./:-]+", re.ASCII)
_CLAUSE_BREAK = re.compile(r""":\s|[=|"()\[\]{}<>\n]|\s'|'(?:\s|$)""")


class Anchors:
    """Makes anchors, and notes their sorts in `outline`."""

    def __init__(self) -> None:
        self.outline = Outline()
        self.digests_made = 0
        self.of_admitted = cache(self._of_admitted)

    def of_id(self, digits: str) -> list[int]:
        return [anchors[0] for anchors in self.of_ids([digits])]

    def of_ids(self, ids: list[str]) -> list[list[int]]:
        """Each sort of anchor, for every one of these ids of one length. An id may be a value in clear, or a digest."""
        length = len(ids[0])
        self.digests_made += 1
        self.outline.digest_widths.add(sizes.DIGEST_DIGITS)
        as_digests = [int(digits[: sizes.DIGEST_DIGITS], 16) for digits in ids]
        if length >= sizes.LONG_HEX_DIGITS:
            return [as_digests]
        self.outline.run_lengths.add(length)
        self.outline.window_lengths.add(length)
        return [as_digests, list(map(fingerprint, ids))]

    def of_view(self, view: View, *, is_whole: bool = True) -> set[int]:
        """`is_whole` is false for what is left of a string beside its ids."""
        if view.is_binary:
            return self._of_bytes(view.text)
        pieces, ids = split_at_ids(view.text)
        self.outline.has_structure_as_text |= _STRUCTURE.search(view.text) is not None
        anchors = {anchor for digits in ids for anchor in self.of_id(digits)}
        for piece in pieces:
            anchors.update(self._digests(piece.lower()))
            anchors.update(self.of_words(piece, is_whole=is_whole and not ids))
        return anchors

    def of_respelt(self, text: str) -> Iterator[tuple[str, set[int]]]:
        """Prose is respelt here, since a Capsule has far less of it than an export."""
        if " " in text:
            for respelt, form in respellings(text[:_RESPELT_LENGTH].lower()).items():
                yield form, set(self.of_words(respelt, is_whole=True))

    def of_words(self, text: str, *, is_whole: bool) -> Iterator[int]:
        words = words_of(text)
        if are_common(words) and "@" not in text:
            return
        letters = "".join(words)
        yield fingerprint(letters)
        self.outline.run_lengths.add(len(letters))
        if is_whole:
            yield fingerprint(letters, Tag.WHOLE)
            self.outline.part_lengths.add(len(letters))
        stretches = [words] if len(words) <= _LONG_TEXT_WORDS else _notable_stretches(text)
        for stretch in stretches:
            yield from self._runs(stretch)
        if _TWO_NAMES_FROM_CODE.fullmatch(text):
            for name in text.split():
                yield from self._excerpts(words_of(name))
            return
        yield from self._excerpts(words)
        if " " in text or "+" in text or not text.isascii():
            yield from self._phrases(text)
        elif is_whole and text.istitle() and text.isalpha() and len(text) >= sizes.MIN_RUN_LENGTH:
            yield self._phrase(words, Tag.WORD)

    def _of_admitted(self, text: str) -> list[int]:
        return list(self.of_words(text, is_whole=True))

    def _runs(self, words: list[str]) -> Iterator[int]:
        for start, word in enumerate(words):
            for run in accumulate(words[start : start + sizes.MAX_RUN_WORDS]):
                if weight(run) >= sizes.MIN_RUN_LENGTH:
                    yield fingerprint(run)
                    self.outline.run_lengths.add(len(run))
                if len(run) >= sizes.MIN_PART_LENGTH and not run.isalpha() and _LIKE_AN_ID.search(run):
                    self.outline.window_lengths.add(len(run))
            # A value may follow a prefix with no separator.
            if len(word) > _TAIL_LENGTH and not word.isalpha() and not is_hex(word):
                self.outline.window_lengths.add(_TAIL_LENGTH)
                yield fingerprint(word[-_TAIL_LENGTH:])

    def _excerpts(self, words: list[str]) -> Iterator[int]:
        step = 1 if len(words) <= _LONG_TEXT_WORDS else 2
        for start in range(0, len(words) - _EXCERPT_WORDS + 1, step):
            for end in range(start + _EXCERPT_WORDS, min(start + 2 * _EXCERPT_WORDS, len(words)) + 1):
                excerpt = words[start:end]
                if weight("".join(excerpt)) >= _EXCERPT_LETTERS:
                    if not are_common(excerpt):
                        yield self._phrase(excerpt, Tag.EXCERPT)
                    break

    def _phrases(self, text: str) -> Iterator[int]:
        """Too short for `_excerpts`: names, and clauses that may have been cut from a message in mid-word."""
        for name in names_in(text):
            if not are_common(words := words_of(name)):
                yield self._phrase(words, Tag.NAME)
        for clause in _CLAUSE_BREAK.split(text):
            words = words_of(clause)
            if not 2 <= len(words) <= 2 * _EXCERPT_WORDS or are_common(words):
                continue
            if weight("".join(words)) >= _MIN_PHRASE_LETTERS:
                yield self._phrase(words, Tag.EXCERPT if _is_long_phrase(words) else Tag.PHRASE)
            for uncut in (words[:-1], words[1:], words[1:-1]):
                if _is_long_phrase(uncut) and not are_common(uncut):
                    yield self._phrase(uncut, Tag.EXCERPT)

    def _phrase(self, words: list[str], tag: Tag) -> int:
        self.outline.phrases.setdefault(sizes.first_word_key(words[0]), set()).add((tag, len(words)))
        return fingerprint("".join(words), tag)

    def _digests(self, text: str) -> Iterator[int]:
        """Hex of an unusual length may have a digest anywhere in it."""
        grouped = ["".join(words_of(groups)) for groups in _GROUPED_HEX.findall(text)]
        for run in _HEX_RUN.findall(text) + [run for run in grouped if not run.isdecimal()]:
            width = next((width for width in sizes.DIGEST_WIDTHS if len(run) >= width), None)
            if width:
                self.digests_made += 1
                self.outline.digest_widths.add(width)
                for start in range(min(len(run) - width + 1, _MAX_DIGEST_OFFSETS)):
                    yield digest_fingerprint(run[start : start + width])

    def _of_bytes(self, digits: str) -> set[int]:
        """Decoded bytes may be a digest or an id, perhaps after a prefix that was decoded with them."""
        anchors: set[int] = set()
        if len(digits) >= sizes.DIGEST_DIGITS:
            anchors.update(self.of_id(digits), self.of_id(digits[-_SHA_256_DIGITS:]))
        return anchors


def _notable_stretches(text: str) -> list[list[str]]:
    """Each ordinary word of a long text by itself, and each stretch of other tokens together."""
    stretches = []
    for is_ordinary, tokens in groupby(text.split(), key=lambda token: token.isalpha() and token.islower()):
        words = words_of(" ".join(tokens))
        stretches += [[word] for word in words] if is_ordinary else [words]
    return stretches


def _is_long_phrase(words: list[str]) -> bool:
    return len(words) >= 3 and weight(" ".join(words)) >= _WHOLE_EXCERPT_LENGTH
