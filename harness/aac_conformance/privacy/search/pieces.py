"""The pieces of a text that someone might take out of it: names, codes, sentences and lines."""

import re
from functools import lru_cache

from aac_conformance.privacy.search.clues import MIN_NUMBER_DIGITS, SCRAMBLED_CASE
from aac_conformance.privacy.shapes import UNSPACED_SCRIPTS

_CAPITALISED = r"[^\W\d_a-z](?:[^\W\d_]|['\u2019-][^\W\d_]){1,40}"
_CAPITALISED_RUN = re.compile(rf"(?<!\w){_CAPITALISED}(?:[ +]{_CAPITALISED})+(?!\w)")
_UNSPACED_NAME = re.compile(rf"(?<!\w)[{UNSPACED_SCRIPTS}]{{1,3}} [{UNSPACED_SCRIPTS}]{{1,3}}(?!\w)")
_WITH_CAPITALS = re.compile(r"[A-Z](?<!\w.)[\w'-]{1,80}(?:[ +][A-Z][\w'-]{1,80})+")
_MAX_NAME_WORDS = 4
_TOKEN = re.compile(r"\w(?:[\w./-]*\w)?")
_DIGIT = re.compile(r"\d")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+")


def names_in(text: str) -> list[str]:
    """Two to four capitalised words in a row, also without the first, which may only be opening a sentence."""
    if " " not in text and "+" not in text:
        return []
    names = [] if text.isascii() else _UNSPACED_NAME.findall(text)
    # The pattern is slow, so in ASCII text a quicker one first finds where capitals follow each other.
    with_capitals = "\n".join(_WITH_CAPITALS.findall(text)) if text.isascii() else text
    for run in _CAPITALISED_RUN.findall(with_capitals):
        words = run.replace("+", " ").split()
        for name in (words, words[1:]):
            if 2 <= len(name) <= _MAX_NAME_WORDS and all(word[0].isupper() and not word.isupper() for word in name):
                names.append(" ".join(name))
    return names


@lru_cache(maxsize=1)  # It is asked for each text by the probes in clear, and at once again by those of digests.
def codes_in(text: str) -> set[str]:
    """Order numbers, passwords and other tokens that are no words."""
    unusual = [token for token in text.split() if not (token.isalpha() and (token.islower() or token.istitle()))]
    tokens = _TOKEN.findall(" ".join(unusual))
    return {
        token
        for token in tokens
        if len(token) >= MIN_NUMBER_DIGITS and (_DIGIT.search(token) or SCRAMBLED_CASE.search(token))
    }


def sentences_in(text: str) -> set[str]:
    """Also its lines, and what follows a label such as "ValueError: "."""
    lines = [line.strip() for line in text.splitlines()]
    sentences = {sentence for line in lines for sentence in _SENTENCE_BREAK.split(line)}
    return {*lines, *sentences, *(line.partition(": ")[2] for line in lines)}
