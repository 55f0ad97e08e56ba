"""Splits text into words, and rates how rare each is.

Texts are compared by their words, so case and separators do not matter.
"""

import calendar
import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache
from typing import Any

from aac_conformance.profile import class1, tiers
from aac_conformance.profile.block import BLOCK_NAME, SPAN_ATTRIBUTE
from aac_conformance.profile.canonical import OUTSIDE_THE_ID
from aac_conformance.support.schemas import schema

UNSPACED_SCRIPTS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese.

_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_LONG_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{6,}\d*(?![^\W_])")
_JOINT = re.compile(r"(?<=[^\W\d_A-Z]{2})(?=[A-Z]{1,2}[^\W\d_A-Z]|\d)")
_OTHER_MEMBERS = ("format_version", "canonicalization_id", "decoding", "source")
# What any program writes. English ranks many of these as rare.
_SOFTWARE_WORDS = """
    allow anon anonymous api app args assistant auth bearer client com config content context db
    debug default demo deny email empty error event example exception ext extra false guest hash header hidden http
    https info jcs json key llm local localhost log message meta metadata none note null ok org param password path
    payload pending properties pseudo public query retry role roles scope secret status stop success system tag
    tenant test testing timeout token true undefined unknown unset url username value webhook
    answer calls final finish function observation thought tools
    day days hour hours last minute minutes month next today tomorrow week year yesterday
"""


class Rarity(IntEnum):
    """How rare a word is, and so how unlikely to match by chance. A phrase's rarity is the sum of its words'."""

    STOCK = 0  # "the", "with", or a word that Capsules use anyway.
    COMMON = 1
    RARE = 2
    UNUSUAL = 3  # A name, a technical term, a number, or a word of another language.


# The last rank of each rarity, in a list of English words by frequency.
_RANKS = ((Rarity.RARE, 11_000), (Rarity.COMMON, 3_000), (Rarity.STOCK, 120))
_MIN_UNKNOWN_LENGTH = 5
# zxcvbn lists each word only once, and common words such as "hello" and "blue" are among its top passwords.
_COMMON_PASSWORDS = 400


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if _UNSPACED.match(character):
            folded = f" {character} "
        elif character.isalnum() or unicodedata.combining(character):
            folded = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character))).casefold()
        else:
            folded = " "
        self[code] = folded
        return folded


_FOLDING = _Folding()


def words_of(text: str) -> list[str]:
    """In lower case and without accents. In a script that has no spaces, each character is a word."""
    return text.translate(_FOLDING).split()


def split_joined_words(text: str) -> str:
    """Makes notes_For_Ann_Lee_84 of notesForAnnLee84. A random id, with digits among its letters, stays whole."""
    return _LONG_WORD.sub(lambda word: _JOINT.sub("_", word[0]), text) if _JOINT.search(text) else text


def size_of(letters: str) -> int:
    """Its length in UTF-8 bytes, so that a character outside ASCII, which carries more information, counts for more."""
    return len(letters) if letters.isascii() else len(letters.encode())


def rarity_of(word: str) -> Rarity:
    if word in stock_words() or size_of(word) < 3:
        return Rarity.STOCK
    # A word in -ed is mostly a state, such as "escalated".
    if len(word) == 1 or (word.endswith("ed") and word in _english()):
        return Rarity.COMMON
    return _english().get(word, Rarity.UNUSUAL)


def is_a_given_name(word: str) -> bool:
    return word in _given_names()


def is_a_surname(word: str) -> bool:
    """Only those that are no ordinary word of English, unlike Hill."""
    return word in _surnames()


def is_in_no_dictionary(word: str) -> bool:
    """Whether the word is unknown to English, as a surname or a drug's name is.

    Two texts rarely share one by chance.
    """
    return (
        len(word) >= _MIN_UNKNOWN_LENGTH
        and rarity_of(word) is Rarity.UNUSUAL
        and _dictionary().isdisjoint(_stems(word))
    )


def are_stock(words: Iterable[str]) -> bool:
    """Whether any producer could have written these words, whatever the span held."""
    return stock_words().issuperset(words)


def load_libraries() -> None:
    _english()
    stock_words()


@cache
def defined_names() -> frozenset[str]:
    """The names of the members that the drafts define for a Capsule and its block, at any depth."""
    names = [*_names_in(schema("capsule"), "properties", "required"), *_names_in(schema("block"), "properties")]
    return frozenset((*names, *_OTHER_MEMBERS, *OUTSIDE_THE_ID, BLOCK_NAME))


@cache
def stock_words() -> frozenset[str]:
    tables = (tiers.NEVER_ENTERS, tiers.RESOURCE, tiers.SEMCONV)
    names = [name for table in tables for group in table.values() for name in group]
    names += [value for block in class1.REGISTRIES.values() for registry in block.values() for value in registry]
    names += [SPAN_ATTRIBUTE, *class1.CITATION_PURPOSES, *defined_names(), *_names_in(schema("capsule"), "enum")]
    return frozenset(words_of(" ".join([*names, _SOFTWARE_WORDS])))


@cache
def _english() -> dict[str, Rarity]:
    """Loading the lists takes 30 ms, so it waits until a word must be judged."""
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    common = [*FREQUENCY_LISTS["passwords"][:_COMMON_PASSWORDS], *words_of(" ".join(calendar.day_name)), "admin"]
    rarities: dict[str, Rarity] = {}
    for rarity, last_rank in _RANKS:
        for source in ("english_wikipedia", "us_tv_and_film"):
            rarities |= dict.fromkeys(FREQUENCY_LISTS[source][:last_rank], rarity)
    return rarities | dict.fromkeys(filter(str.isalpha, common), Rarity.COMMON)


def _stems(word: str) -> list[str]:
    return [word.removesuffix(end) + more for end in ("", "s", "ed", "ing", "able", "ly") for more in ("", "e")]


@cache
def _dictionary() -> frozenset[str]:
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return stock_words().union(*map(FREQUENCY_LISTS.get, ("english_wikipedia", "us_tv_and_film", "passwords")))


@cache
def _given_names() -> frozenset[str]:
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return frozenset((*FREQUENCY_LISTS["female_names"], *FREQUENCY_LISTS["male_names"]))


@cache
def _surnames() -> frozenset[str]:
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return frozenset(FREQUENCY_LISTS["surnames"])


def _names_in(node: Any, *keywords: str) -> Iterator[str]:
    if type(node) is dict:
        for keyword in keywords:
            yield from (name for name in node.get(keyword, ()) if type(name) is str)
    if type(node) in (dict, list):
        members = node.values() if type(node) is dict else node
        for member in members:
            yield from _names_in(member, *keywords)
