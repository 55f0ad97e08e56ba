"""Names, paths and labels from real data, made safe to show. A key can be the leak itself: `user.jane@example.com`."""

import re
from collections.abc import Container
from functools import lru_cache
from typing import Any

from aac_conformance.privacy.looks import personal_values_in
from aac_conformance.privacy.vocabulary import known_words
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.support.pointer import Steps, steps_of
from aac_conformance.support.spelling import UUID_PATTERN, squeezed

HIDDEN = "*"
MAX_STEPS = 12
MAX_NAME_LENGTH = 100

_MIN_TELLTALE_LENGTH = 4
_WORD = re.compile(r"[^._-]+")
_LETTERS_OR_DIGITS = re.compile(r"[^\W_]+")
# As programmers write names: words in lower or camel case, with at most a small number, as in k8s, sha256 or .0.
_CODE_WORD = re.compile(r"[a-z]{1,24}(?:[A-Z]{1,4}[a-z]{0,24}){0,6}(?:\d{1,3}[a-z]?)?|[A-Z]{1,4}|\d{1,2}|\$[a-z]+")
_PLAIN_LABEL = re.compile(r"[\w.:/@+-]+", re.ASCII)
_UUID_OR_HASH = re.compile(UUID_PATTERN + r"|(?=\d*[a-f])[0-9a-f]{16,}", re.IGNORECASE)
_NUMBER_OF_A_PERSON = re.compile(r"\d{9}|\d+\.\d+\.\d+\.\d+")


def safe_name(name: str, telltales: Container[str] = ()) -> str:
    """The whole name if it reads as code, and otherwise its start, as far as that is made of known words.

    `telltales` are those of the private values that the data is known to hold.
    """
    start = _known_start(name)
    if start == name or (_reads_as_code(name) and not _spells_any(name, telltales)):
        return name
    return start + HIDDEN


def safe_path(path: str, root: Any) -> str:
    """`path` into `root`, with each name made safe."""
    holder, _, last = path.rpartition("/")
    if _is_safe(holder) and not last.isdecimal():
        return path and f"{holder}/{safe_name(last)}"
    return safe_steps(steps_into(root, path))


def steps_into(root: Any, path: str) -> Steps:
    """Only `root` can tell an index from a key made of digits."""
    steps: list[str | int] = []
    for step in steps_of(path):
        if type(root) is list:
            steps.append(int(step))
            root = root[int(step)]
        else:
            steps.append(step)
            root = root.get(step) if type(root) is dict else None
    return tuple(steps)


@lru_cache(maxsize=1024)
def safe_steps(steps: Steps) -> str:
    """The path with these steps, each made safe."""
    shown = [_safe_step(step) for step in steps]
    return "".join([f"/{step}" for step in shown[:MAX_STEPS]])


def hide_names(path: str, leaked: Container[str]) -> str:
    """A safe path, without the names that have since been found to hold a private value."""
    return "".join([f"/{_known_start(step)}{HIDDEN}" if step in leaked else f"/{step}" for step in path.split("/")[1:]])


def is_safe_label(label: str, telltales: Container[str] = ()) -> bool:
    """Whether a value that should be a task's id, a tool's name or a version can be shown."""
    if len(label) > MAX_NAME_LENGTH or not _PLAIN_LABEL.fullmatch(label) or personal_values_in(label):
        return False
    return not (_NUMBER_OF_A_PERSON.search(_UUID_OR_HASH.sub("", label)) or _spells_any(label, telltales))


def telltales_of(private_text: str) -> list[str]:
    """What a name or label that was made from this value would spell, in lower case and without separators."""
    if len(private_text) > MAX_NAME_LENGTH:
        return []
    spellings = {squeezed(text).lower() for text in (private_text, private_text.partition("@")[0])}
    return [spelling for spelling in spellings if len(spelling) >= _MIN_TELLTALE_LENGTH]


def _safe_step(step: str | int) -> str:
    if isinstance(step, int):
        return str(step)
    return HIDDEN if step.isdecimal() else safe_name(step)


def _spells_any(name: str, telltales: Container[str]) -> bool:
    if not telltales:
        return False
    words = _LETTERS_OR_DIGITS.findall(name.lower())
    return any("".join(words[start:end]) in telltales for end in range(len(words) + 1) for start in range(end))


@lru_cache(maxsize=1024)
def _is_safe(path: str) -> bool:
    steps = steps_of(path)
    return len(steps) < MAX_STEPS and all(not step.isdecimal() and safe_name(step) == step for step in steps)


@lru_cache(maxsize=4096)
def _reads_as_code(name: str) -> bool:
    # After "user." an unknown word is as likely a user as a property.
    if len(name) > MAX_NAME_LENGTH or tier_of(name, "block") is Tier.IDENTITY or personal_values_in(name):
        return False
    words = _WORD.findall(name)
    return sum(map(str.isdecimal, words)) <= 2 and all(_CODE_WORD.fullmatch(word) for word in words)


@lru_cache(maxsize=4096)
def _known_start(name: str) -> str:
    for word in _WORD.finditer(name):
        if word[0] not in known_words() or word.end() > MAX_NAME_LENGTH:
            return name[: min(word.start(), MAX_NAME_LENGTH)]
    return name[:MAX_NAME_LENGTH]
