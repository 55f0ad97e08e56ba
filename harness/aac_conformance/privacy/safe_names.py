"""Names, paths and labels from real data, made safe to show. A key can be the leak itself: `user.jane@example.com`."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Any

from aac_conformance.privacy import shapes
from aac_conformance.privacy.free_text import personal_values_in
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Value
from aac_conformance.privacy.names import is_registered, may_be_personal
from aac_conformance.privacy.words import Rarity, are_stock, rarity_of, words_of
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.support.pointer import Steps, steps_of
from aac_conformance.support.text import UUID_PATTERN

WITHHELD = "[withheld]"  # In place of a whole value or name.
_ANY = "*"  # In place of part of a name or path. What is shown is then a glob, which a waiver can use as it is.
_MAX_STEPS = 12
_MAX_NAME_LENGTH = 100
_MIN_SPELLING_LENGTH = 4
_MAX_SPELLING_WORDS = 8

_SEGMENT = re.compile(r"[^.:/]+")
# As programmers write names: words with at most a small number, as in k8s, sha256, X-Api-Key or @jaeger@warnings.
_FROM_CODE = re.compile(r"\d{1,3}|[@$_]{0,2}[A-Za-z]+\d{0,3}[A-Za-z]*(?:[@_ -]{1,2}(?:[A-Za-z]+\d{0,3}|\d\d?))*_{0,2}")
_PLAIN_LABEL = re.compile(r"[\w.:/@+-]+", re.ASCII)
_UUID_OR_HASH = re.compile(UUID_PATTERN + r"|(?=\d*[a-f])[0-9a-f]{16,}", re.IGNORECASE)
_NUMBER_OF_A_PERSON = re.compile(r"\d{9}|\d+\.\d+\.\d+\.\d+")


def private_spellings(values: Iterable[Value]) -> set[str]:
    """Each identity and secret without case or separators, to recognise names and labels that were made from one."""
    texts = [value.text for value in values if value.kind in PERSONAL_KINDS and len(value.text) <= _MAX_NAME_LENGTH]
    spelt = [words_of(text) for text in (*texts, *(text.partition("@")[0] for text in texts if "@" in text))]
    spellings = {"".join(words) for words in spelt if not are_stock(words)}
    return {spelling for spelling in spellings if len(spelling) >= _MIN_SPELLING_LENGTH}


def safe_name(name: str, private: Container[str] = ()) -> str:
    """An attribute's name, with * for any part of it that could be private. `private` is from `private_spellings`."""
    shown = _safe_step(name, private)
    return WITHHELD if shown == _ANY else shown


def safe_path(path: str, root: Any) -> str:
    """`path` into `root`, with each name made safe."""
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
    shown = [str(step) if isinstance(step, int) else _safe_key(step) for step in steps[:_MAX_STEPS]]
    return "".join([f"/{step}" for step in shown])


def hide_names(path: str, leaked: Container[str]) -> str:
    """A safe path, without the names that have since been found to hold a private value."""
    return "".join([f"/{_stock_start(step)}" if step in leaked else f"/{step}" for step in path.split("/")[1:]])


def is_safe_label(label: str, private: Container[str] = ()) -> bool:
    """Whether a value that should be a task's id, a tool's name or a version can be shown."""
    if len(label) > _MAX_NAME_LENGTH or not _PLAIN_LABEL.fullmatch(label) or personal_values_in(label):
        return False
    return not (_NUMBER_OF_A_PERSON.search(_UUID_OR_HASH.sub("", label)) or _spells_any(label, private))


def _safe_key(key: str) -> str:
    """A Capsule's keys are often judged without the export, so those that could be a name or a phrase are hidden."""
    is_doubtful = key.isdecimal() or key.istitle() or " " in key or "/" in key
    return _stock_start(key) if is_doubtful else _safe_step(key, ())


def _safe_step(name: str, private: Container[str]) -> str:
    shown = _without_private_segments(name)
    if _spells_any(shown, private):
        shown = _SEGMENT.sub(lambda segment: _ANY if _spells_any(segment[0], private) else segment[0], shown)
    return _stock_start(shown) if _spells_any(shown, private) else shown


@lru_cache(maxsize=4096)
def _without_private_segments(name: str) -> str:
    if is_registered(name) and name.count(".") < 3:
        return name
    if len(name) > 2 * _MAX_NAME_LENGTH or personal_values_in(name) or _NUMBER_OF_A_PERSON.search(name):
        return _stock_start(name)
    # After "user." an unusual word is as likely a user as a property.
    follows_a_user = tier_of(name, "block") is Tier.IDENTITY

    def shown(segment: re.Match[str]) -> str:
        text = segment[0]
        if not _FROM_CODE.fullmatch(text) or (" " in text and (not text.islower() or shapes.is_prose(text))):
            return _ANY
        is_a_user = follows_a_user and Rarity.UNUSUAL in map(rarity_of, words_of(text)) and not may_be_personal(text)
        return _ANY if is_a_user else text

    return _SEGMENT.sub(shown, name)


def _spells_any(name: str, private: Container[str]) -> bool:
    words = words_of(name) if private else []
    runs = (words[start : start + count + 1] for start in range(len(words)) for count in range(_MAX_SPELLING_WORDS))
    return any("".join(run) in private for run in runs)


def _stock_start(name: str) -> str:
    """The name's leading stock words, followed by * in place of the rest."""
    start = ""
    for word in re.finditer(r"([^._-]*)[._-]", name[:_MAX_NAME_LENGTH]):
        if not are_stock([word[1]]):
            break
        start += word[0]
    return start + _ANY
