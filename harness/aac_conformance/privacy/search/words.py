"""Text as words, which is how both sides are compared: letter case and separators make no difference."""

import re
from enum import IntEnum

from xxhash import xxh3_64_intdigest

from aac_conformance.privacy.shapes import UNSPACED_SCRIPTS
from aac_conformance.support.spelling import UUID_PATTERN

MAX_RUN_WORDS = 6
MIN_RUN_LENGTH = 4
MIN_PART_LENGTH = 8
MAX_WINDOW_LENGTH = 64
DIGEST_DIGITS = 16  # A digest is known by this many of its first digits, and by fewer only if it was cut shorter.
SHORT_DIGEST_DIGITS = 8
DIGEST_WIDTHS = (DIGEST_DIGITS, 12, SHORT_DIGEST_DIGITS)
LONG_HEX_DIGITS = 40  # From here on, hex in clear is known by its first digits too.

_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_ID = re.compile(
    rf"(?<![A-Za-z0-9])({UUID_PATTERN}|[0-9a-f]{{16}}(?:[0-9a-f]{{16}}(?:[0-9a-f]{{8}}(?:[0-9a-f]{{24}})?)?)?)"
    r"(?![A-Za-z0-9])"
)


class Tag(IntEnum):
    """What a fingerprint stands for in a Capsule. Equal words under two tags have different fingerprints."""

    RUN = 0  # A few words anywhere in a string.
    WHOLE = 1  # A whole string.
    EXCERPT = 2  # Words that cannot be in a message by chance.
    NAME = 3  # Capitalised words.
    WORD = 4  # A whole string that is one capitalised word.
    PHRASE = 5  # A whole string of two or three ordinary words.


class _Spelling(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if _UNSPACED.match(character):
            spelling = f" {character} "
        else:
            spelling = character.casefold() if character.isalnum() else " "
        self[code] = spelling
        return spelling


_SPELLING = _Spelling()


def words_of(text: str) -> list[str]:
    """In a script that has no spaces, each character is a word."""
    return text.translate(_SPELLING).split()


def fingerprint(letters: str, tag: Tag = Tag.RUN) -> int:
    """`letters` are words joined with nothing between."""
    return xxh3_64_intdigest(letters.encode(), tag)


def digest_fingerprint(digits: str) -> int:
    return int(digits[:DIGEST_DIGITS].ljust(DIGEST_DIGITS, "0"), 16)


def weight(letters: str) -> int:
    """Its length, in which a character outside ASCII says more than one inside."""
    return len(letters) if letters.isascii() else len(letters.encode())


def first_word_key(word: str) -> str:
    """Numbers and codes all share one key, since there is no end of them."""
    return word if word.isalpha() else ""


def split_at_ids(text: str) -> tuple[list[str], list[str]]:
    """The text between its UUIDs and hex ids of the usual lengths, and those ids without their hyphens."""
    pieces = _ID.split(text)
    return pieces[::2], [written.replace("-", "") for written in pieces[1::2]]
