"""What would give a never-enters value away, were it in a Capsule. A short or common value gives no clue."""

import base64
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import jiter
import orjson

from aac_conformance.audit.private import Private
from aac_conformance.privacy.digests import digests
from aac_conformance.privacy.redact import known_words
from aac_conformance.profile.canonical import utf8
from aac_conformance.support.spelling import UUID_PATTERN, squeezed

MIN_IDENTIFIER, MIN_DIGESTED, MIN_CONTENT = 6, 4, 12
# A longer value is known by its start, which also finds it cut short.
MAX_CLUE = 64
# Enough of a digest that it never matches by chance, and no more, since digests get truncated.
DIGEST_DIGITS = 12

_PLACEHOLDER = re.compile(
    "0+|admin|administrator|anon|anonymous|bearer|default|demo|empty|example|false|guest|hidden|local|localhost|masked"
    "|none|null|public|redacted|root|test|testing|true|undefined|unknown|unset"
)
# Members of messages and tool calls that hold their form, and not what was said.
_STRUCTURAL = frozenset(
    ("role", "type", "id", "call_id", "tool_call_id", "tool_use_id", "finish_reason", "model", "mime_type", "$ref")
)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_DISTINCTIVE = re.compile(r"\d\D{0,8}\d\D{0,8}\d|@[\w-]{1,63}\.")
# Names from code, times and digests: a Capsule and a message share these without one having come from the other.
_ORDINARY = re.compile(r"[a-z_.-]{1,24}|\d{4}-\d\d-\d\d[\dT :.+Z-]*|(?:sha256:)?[0-9a-f]{64}")
_UUID = re.compile(UUID_PATTERN, re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_MAX_NESTED_TEXTS = 4


class Clues(NamedTuple):
    clear: tuple[str, ...]  # In lower case.
    digests: frozenset[str]
    prose: tuple[str, ...] = ()  # Content of which a Capsule could hold an excerpt.


@lru_cache(maxsize=256)
def clues_to(private: Private) -> Clues:
    if private.kind == "content":
        return _of_content(private.value)
    if private.kind == "tracestate":
        entries = [entry.strip() for entry in private.value.split(",")]
        values = [value for entry in entries if len(value := entry.partition("=")[2]) >= MIN_CONTENT]
        return Clues(_clear([*entries, *values], MIN_IDENTIFIER), frozenset())
    return _of_identifier(private)


def is_distinctive(clue: str) -> bool:
    """Whether it looks like an id or an address, as opposed to a word that anything might be called."""
    return _DISTINCTIVE.search(clue) is not None


def _of_identifier(private: Private) -> Clues:
    values = [private.value.strip()]
    if private.kind != "identity":
        # The token in "Bearer TOKEN", and the values in a cookie or baggage header.
        values += [piece for piece in re.split(r"[\s;,=]+", values[0]) if len(piece) >= MIN_CONTENT]
    values = [value for value in values if len(value) >= MIN_DIGESTED and not _is_common(value)]
    values = [value for value in values if len(value) >= MIN_IDENTIFIER or not value.isdigit()]
    encoded = [form for value in values if len(value) >= MIN_IDENTIFIER for form in _encodings(utf8(value))]
    bare = [squeezed(value) for value in values if _UUID.fullmatch(value)]
    return Clues(
        _clear([*values, *encoded, *bare], MIN_IDENTIFIER),
        frozenset(
            digest[:DIGEST_DIGITS] for value in values for digest in digests(value) if len(digest) > DIGEST_DIGITS
        ),
    )


def _encodings(value: bytes) -> list[str]:
    """Decoding a Capsule's hex and base64 recovers only runs of ASCII that are longer than some identifiers."""
    return [value.hex(), base64.b64encode(value).decode().rstrip("=")]


def _of_content(value: str) -> Clues:
    structure = _parsed(value)
    said = [value] if structure is None else list(_strings(structure, _MAX_NESTED_TEXTS))
    said = [text for text in map(str.strip, said) if not _ORDINARY.fullmatch(text)]
    addresses = [address for text in said if "@" in text for address in _EMAIL.findall(text)]
    # The start of a long JSON text is only its form.
    short_json = [value] if structure is not None and len(value) <= MAX_CLUE else []
    hashed = [utf8(text) for text in {value, *said, *addresses} if len(text) >= MIN_CONTENT and not _is_common(text)]
    if hashed:
        with suppress(TypeError):
            hashed.append(orjson.dumps(value if structure is None else structure, option=orjson.OPT_SORT_KEYS))
    return Clues(
        _clear([*said, *short_json], MIN_CONTENT) + _clear(addresses, MIN_IDENTIFIER),
        frozenset(hashlib.sha256(text).hexdigest()[:DIGEST_DIGITS] for text in hashed),
        tuple(said),
    )


def _parsed(text: str) -> Any:
    if not text.startswith(("{", "[")):
        return None
    try:
        return jiter.from_json(utf8(text), partial_mode="trailing-strings")  # SDKs cut long attributes short.
    except ValueError:
        return None


def _strings(structure: Any, nesting: int) -> Iterator[str]:
    waiting = [structure]
    while waiting:
        value = waiting.pop()
        if type(value) is dict:
            waiting += [member for name, member in value.items() if name not in _STRUCTURAL or type(member) is not str]
        elif type(value) is list:
            waiting += value
        elif type(value) is str:
            inner = _parsed(value) if nesting else None
            yield from [value] if inner is None else _strings(inner, nesting - 1)


def _clear(texts: list[str], shortest: int) -> tuple[str, ...]:
    # A character outside ASCII says about twice as much.
    long_enough = [text[:MAX_CLUE] for text in texts if len(text) >= (shortest if text.isascii() else shortest // 2)]
    return tuple({utf8(text.lower()).decode(errors="replace") for text in long_enough if not _is_common(text)})


def _is_common(text: str) -> bool:
    for match in _WORD.finditer(text):
        if (word := match[0].lower()) not in known_words() and not _PLACEHOLDER.fullmatch(word):
            return False
    return "@" not in text
