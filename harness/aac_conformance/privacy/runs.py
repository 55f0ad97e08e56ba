"""The runs of words in one string of a Capsule that could have come from a private value."""

import re
from collections.abc import Iterator
from itertools import accumulate

from aac_conformance.privacy import forms, shapes
from aac_conformance.privacy.failures import failure_words_in
from aac_conformance.privacy.words import are_stock, is_in_no_dictionary, size_of, split_joined_words, words_of

# A pattern's extent: part of a slug, part of other text, or a whole string or clause. Words in a slug, such as
# insufficient_funds, were chosen by a programmer, so they are the weakest evidence.
IN_SLUG, INSIDE, WHOLE = range(3)

DIGEST_DIGITS = 12  # A digest is known by this many of its first digits, unless it was cut shorter.
EXCERPT_WORDS, EXCERPT_SIZE = 5, 20  # Two texts do not share this many words and bytes in a row by chance.

_SHORT_RUN = 3  # Words. Longer runs are patterns only if they are a code, an excerpt or a whole clause.
_PHONE_DIGITS = 9  # What is left of a phone number without its prefix.
_MAX_PHONE_DIGITS = 15
_SHORT_WORD = 4
_MIN_GLUED, _MAX_GLUED, _MIN_GLUED_PART = 14, 48, 9  # Letters, as in "notesforannabellee".

_LETTERS = re.compile(r"[A-Za-z]+")
_CLAUSE_BREAK = re.compile(r""":\s|:(?<=[a-z]:)|[=|;"()\[\]{}<>\n]|\s'|'(?:\s|$)""")
_NUMBER_AFTER_LETTERS = re.compile(r"[a-z]+(\d{4,})")

Run = tuple[str, int, bool]  # Its letters, its extent, and whether it is one plain word.


def runs_in(text: str) -> Iterator[Run]:
    words = words_of(text)
    if are_stock(words) and "@" not in text:
        return
    is_slug = shapes.is_slug(text) and not (any(map(str.isdecimal, text)) or shapes.is_a_path(text))
    of_failures = failure_words_in(text, words)
    for clause in {text, *_CLAUSE_BREAK.split(text)}:
        in_clause = words_of(clause)
        # An excerpt may have been cut in mid-word at its start.
        for some in (in_clause, in_clause[1:]) if len(in_clause) > _SHORT_RUN else (in_clause,):
            if (letters := "".join(some)) and not (of_failures and _are_standard(some, of_failures)):
                yield letters, IN_SLUG if is_slug else WHOLE, len(some) == 1 and letters.isalpha()
    yield from _inner_runs(text, words, IN_SLUG if is_slug else INSIDE, of_failures)
    if (apart := split_joined_words(text)) != text:
        yield from _inner_runs(apart, words_of(apart), IN_SLUG, of_failures)
    if "dot" in words and "at" in words:  # As in "ann at example dot com".
        yield from _inner_runs("@", [word for word in words if word not in ("at", "dot")], INSIDE, set())
    for written, day in shapes.dates_in(text):
        yield f"{day:%Y%m%d}", WHOLE if written == text else INSIDE, True


def _inner_runs(text: str, words: list[str], extent: int, of_failures: set[str]) -> Iterator[Run]:
    is_an_address, as_written = "@" in text, set(_LETTERS.findall(text))
    for start, word in enumerate(words):
        has_excerpt = False
        for count, run in enumerate(accumulate(words[start : start + 2 * EXCERPT_WORDS]), 1):
            is_excerpt = not has_excerpt and count >= EXCERPT_WORDS and size_of(run) >= EXCERPT_SIZE
            has_excerpt |= is_excerpt
            if count <= _SHORT_RUN and are_stock(words[start : start + count]) and not is_an_address:
                continue  # Or "tool call" would match ToolCall, which is no word.
            if of_failures and _are_standard(words[start : start + count], of_failures) and not is_an_address:
                continue
            if count <= _SHORT_RUN or is_excerpt or is_an_address or not (word + words[start + 1]).isalpha():
                is_one_word = count == 1 and word.isalpha()
                # In lower case, "rose" and "hill" are no names.
                is_no_name = is_one_word and len(word) <= _SHORT_WORD and word in as_written
                yield run, IN_SLUG if is_no_name else extent, is_one_word
        if not word.isalpha():
            yield from ((end, INSIDE, False) for end in _ends_of(word))
        elif _MIN_GLUED <= len(word) <= _MAX_GLUED and word in as_written and is_in_no_dictionary(word):
            for length in range(_MIN_GLUED_PART, len(word) - 2):
                yield from ((word[:length], IN_SLUG, True), (word[-length:], IN_SLUG, True))


def _are_standard(words: list[str], of_failures: set[str]) -> bool:
    return not of_failures.isdisjoint(words) and are_stock(set(words) - of_failures)


def _ends_of(code: str) -> list[str]:
    """The end of a code, in case it is a private value that follows a prefix with no separator."""
    if code.isdecimal():
        return [code[-_PHONE_DIGITS:]] if _PHONE_DIGITS < len(code) <= _MAX_PHONE_DIGITS else []
    if number := _NUMBER_AFTER_LETTERS.fullmatch(code):
        return [number[1]]
    return [code[-DIGEST_DIGITS:]] if len(code) > DIGEST_DIGITS and not forms.is_hex(code) else []
