"""Keeps an export's values out of the gate's output, where they could come in as names, ids or versions."""

import re
from functools import cache, lru_cache
from typing import Any

from aac_conformance.gate.vocabulary import FIELDS, squash
from aac_conformance.privacy.patterns import look_of
from aac_conformance.privacy.redact import HIDDEN, MAX_NAME_LENGTH, known_words
from aac_conformance.support.spelling import UUID_PATTERN

WITHHELD = "(withheld)"
LONGEST_LABEL = 100

_PLAIN = re.compile(r"[\w.:/@+-]+", re.ASCII)
_UUID_OR_HASH = re.compile(UUID_PATTERN + r"|(?=\d*[a-f])[0-9a-f]{16,}", re.IGNORECASE)
_NUMBER_OF_A_PERSON = re.compile(r"\d{9}|\d{3}[.-]\d{3}[.-]\d{4}|\d+\.\d+\.\d+\.\d+")
_WORD = re.compile(r"[^\W_]+")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[^._-]+")
_MORE_WORDS = """
    answer argument arguments assistant auth bearer billing birth calls card choices comment conversation credit date
    doc documents embedding embeddings home iban instructions invocation json link mail messages number params prompts
    question raw recipient recipients reranker sender shipping ssn stacktrace subject to transcript uri variables
"""


@lru_cache(maxsize=4096)
def attribute_name(name: str) -> str:
    """The name, with * for each word that is not a common one in telemetry: a key can be the leak itself."""
    if len(name) > MAX_NAME_LENGTH:
        return HIDDEN
    return _NAME_WORD.sub(lambda word: word[0] if word[0].lower() in _common_words() else HIDDEN, name)


@cache
def _common_words() -> frozenset[str]:
    return known_words().union(_WORD.findall(" ".join([_MORE_WORDS, *FIELDS, *FIELDS.values()])))


class Labels:
    def __init__(self) -> None:
        self._personal: set[str] = set()
        self.shown = lru_cache(maxsize=4096)(self._shown)

    def withhold(self, value: Any) -> None:
        """No label that is made from this value will be shown."""
        if type(value) in (str, int) and len(written := str(value)) <= LONGEST_LABEL:
            self._personal.update(part for part in (squash(written), squash(written.partition("@")[0])) if part[3:])

    def _shown(self, label: str) -> str:
        """A task id, tool name or version as output may show it. Ask only when every span has been read."""
        if not label:
            return label
        if len(label) > LONGEST_LABEL or not _PLAIN.fullmatch(label) or look_of(label):
            return WITHHELD
        words = _WORD.findall(label.lower())
        runs = ("".join(words[start:end]) for end in range(len(words) + 1) for start in range(end))
        is_personal = _NUMBER_OF_A_PERSON.search(_UUID_OR_HASH.sub("", label)) or not self._personal.isdisjoint(runs)
        return WITHHELD if is_personal else label
