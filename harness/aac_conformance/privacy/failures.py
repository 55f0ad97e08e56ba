"""The standard names of failures, from HTTP, gRPC, errno and exception classes. They are nobody's content."""

import errno
import os
import re
from functools import cache
from http import HTTPStatus
from itertools import accumulate

from aac_conformance.privacy.words import split_joined_words, words_of

_GRPC = """
    CANCELLED INVALID_ARGUMENT DEADLINE_EXCEEDED ALREADY_EXISTS PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION
    ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED
"""
_RESOLVER = "ENOTFOUND EAI_AGAIN"
_SINCE_RFC_9110 = ((413, "Content Too Large"), (414, "URI Too Long"), (422, "Unprocessable Content"))
_EXCEPTION_CLASS = re.compile(r"\b[A-Z][A-Za-z]{1,60}(?:Error|Exception)\b")
_MAX_WORDS = 8


def failure_words_in(text: str, words: list[str]) -> set[str]:
    """Those of the text's `words` that belong to such a name, and the HTTP status code that goes with it."""
    phrases, first_words = _phrases()
    found: set[str] = set()
    for start in [start for start, word in enumerate(words) if word in first_words]:
        for end, letters in enumerate(accumulate(words[start : start + _MAX_WORDS]), start + 1):
            if letters in phrases:
                found.update(words[start:end], phrases[letters])
    for name in _EXCEPTION_CLASS.findall(text) if "Error" in text or "Exception" in text else ():
        found.update(words_of(f"{name} {split_joined_words(name)}"))
    return found


@cache
def _phrases() -> tuple[dict[str, list[str]], frozenset[str]]:
    """The status code, if any, by the letters of each phrase; and the words that a phrase can start with."""
    plain = [*_GRPC.split(), *_RESOLVER.split(), *errno.errorcode.values(), *map(os.strerror, errno.errorcode)]
    http = [(one.value, text) for name, one in HTTPStatus.__members__.items() for text in (name, one.phrase)]
    named: list[tuple[list[str], list[str]]] = [(words_of(text), []) for text in plain]
    named += [(words_of(text), [str(code)]) for code, text in (*http, *_SINCE_RFC_9110)]
    phrases = {"".join(words): codes for words, codes in named}
    return phrases, frozenset((*phrases, *(words[0] for words, _ in named)))
