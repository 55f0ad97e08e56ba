"""What each part of a Capsule says once its encodings are undone, in the form in which it is searched."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from aac_conformance.certify.suite.leaks.needles import TEXT_PART
from aac_conformance.privacy.views import View, views_of, views_of_array, views_of_bytes
from aac_conformance.profile.canonical import utf8
from aac_conformance.support.pointer import child
from aac_conformance.support.spelling import squeezed

Reading = tuple[str, str]  # An encoding's name, and the text under it in lower case.


@lru_cache(maxsize=8192)
def all_readings_of(text: str) -> str:
    return "\0".join([reading for _, reading in _readings_of_text(text)])


def contents_of(capsule: Any) -> tuple[set[str], list[list[Any]]]:
    """The texts and the arrays that `places_in` reads, without the cost of their paths."""
    texts: set[str] = set()
    arrays = []
    unread = [capsule]
    while unread:
        value = unread.pop()
        if type(value) is dict:
            texts.update(value)
            unread += value.values()
        elif type(value) is list:
            arrays.append(value)
            unread += value
        else:
            texts.add(str(value))
    return texts, arrays


def places_in(value: Any, path: str) -> Iterator[tuple[str, Sequence[Reading]]]:
    """The readings of every key and value, by path."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield child(path, key), _readings_of_text(key)
            yield from places_in(member, child(path, key))
    elif isinstance(value, list):
        yield path, readings_of_array(value)
        for index, item in enumerate(value):
            yield from places_in(item, child(path, index))
    else:
        yield path, _readings_of_text(str(value))


def readings_of_array(items: list[Any]) -> list[Reading]:
    return _readings(views_of_array(items))


def readings_of_envelope(envelope: str) -> list[Reading]:
    return _readings(views_of_bytes(bytes.fromhex(envelope), ""))


@lru_cache(maxsize=4096)
def _readings_of_text(text: str) -> Sequence[Reading]:
    views = views_of(_without_surrogates(text))
    if len(text) > len(bare := squeezed(text)) >= TEXT_PART:
        views.append(View("with separators", bare))
    return _readings(views)


def _readings(views: list[View]) -> list[Reading]:
    return [(view.encoding, _without_surrogates(view.text).lower()) for view in views]


def _without_surrogates(text: str) -> str:
    return text if text.isascii() else utf8(text).decode(errors="replace")
