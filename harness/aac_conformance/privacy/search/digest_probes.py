"""The first digits of a value's digests."""

import hashlib
import struct
from collections.abc import Sequence

import orjson

from aac_conformance.privacy import shapes
from aac_conformance.privacy.digests import digests_of_bytes, preimages
from aac_conformance.privacy.kinds import Kind
from aac_conformance.privacy.rules import RULES
from aac_conformance.privacy.search.clues import DIGEST_CLUE, PIECE_DIGEST_CLUE, Clue, strength_of
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.pieces import codes_in, names_in, sentences_in
from aac_conformance.privacy.search.words import words_of
from aac_conformance.profile.canonical import utf8

_FIRST_BYTES = struct.Struct("8s")  # It cuts a longer digest short, and pads a shorter one with zeros.
_MIN_CONTENT_LENGTH = 8


class DigestProbes:
    """Content is large, so it is hashed only as far as the blocks of this ledger hold digests."""

    def __init__(self, outline: Outline) -> None:
        self._ledger_has_digests = bool(outline.digest_widths)
        self._guessable: set[str] = set()
        self._by_every_algorithm = outline.has_other_digest_in_block
        self._block_has_digests = outline.has_digest_in_block

    def of_value(self, text: str, kind: Kind) -> list[tuple[Clue, Sequence[int]]]:
        rule = RULES[kind]
        if not (rule.digest_inside and self._ledger_has_digests):
            return []
        if rule.digest_outside:
            return [(DIGEST_CLUE, _of_identifier(text, kind))]
        groups = [(DIGEST_CLUE, self._of_content(text, kind))] if self._block_has_digests else []
        if kind is Kind.CONTENT and len(text) >= _MIN_CONTENT_LENGTH:
            groups.append((PIECE_DIGEST_CLUE, self._of_guessable_pieces(shapes.without_blobs(text))))
        return groups

    def _of_content(self, text: str, kind: Kind) -> Sequence[int]:
        if kind is Kind.STRUCTURE:
            canonical = shapes.as_json(shapes.parsed(text) or text, orjson.OPT_SORT_KEYS)
            written = [utf8(text), shapes.as_json(text), canonical]
        else:
            pieces = {*sentences_in(text), *codes_in(text), *names_in(text)} - {text} if " " in text else set()
            written = preimages(text) if len(text) >= _MIN_CONTENT_LENGTH else []
            written += [utf8(piece) for piece in pieces if len(piece) >= _MIN_CONTENT_LENGTH]
        return _probes(written, every_algorithm=self._by_every_algorithm)

    def _of_guessable_pieces(self, text: str) -> Sequence[int]:
        """A digest of a message is lawful outside the block. One of a name or a code alone can be guessed."""
        pieces = {code for code in codes_in(text) if len(code) >= _MIN_CONTENT_LENGTH}
        for name in names_in(text):
            pieces.update((name, name.lower()))
        pieces -= self._guessable
        self._guessable |= pieces
        return _probes(list(map(utf8, pieces)), every_algorithm=True) if pieces else ()

    def of_admitted(self, text: str) -> Sequence[int]:
        return _probes([utf8(text)], every_algorithm=False)


def _of_identifier(text: str, kind: Kind) -> Sequence[int]:
    words = words_of(text)
    letters = "".join(words)
    if strength_of(text, words, letters, kind) is None:
        return ()
    written = preimages(text)
    # Cards and phone numbers are tidied before they are hashed.
    if len(words) > 1 and letters.isdecimal():
        written += [letters.encode(), f"+{letters}".encode()]
    return _probes(written, every_algorithm=True)


def _probes(written: list[bytes], *, every_algorithm: bool) -> Sequence[int]:
    if every_algorithm:
        digests = [digest for data in written for digest in digests_of_bytes(data)]
    else:
        digests = [hashlib.sha256(data).digest() for data in written]
    return struct.unpack(f">{len(digests)}Q", b"".join(map(_FIRST_BYTES.pack, digests)))
