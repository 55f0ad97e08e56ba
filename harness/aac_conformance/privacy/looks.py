"""Identity and secrets inside any text, known by their look or by the key written before them."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

import re2

from aac_conformance.privacy import credentials, personal
from aac_conformance.privacy.kinds import Kind, Value, Values
from aac_conformance.privacy.names import personal_kind_of_key
from aac_conformance.privacy.shapes import is_placeholder, without_blobs
from aac_conformance.profile.canonical import utf8

# As in user_id=7, 'email': 'x' and \"token\":\"x\": URLs, baggage and cookie headers, reprs, and JSON cut short.
_PAIR_HINT = r"""\w\\?['"]?(?:=|: ?\\?['"])|\w\\?['"]: ?\d"""
_PAIR = re.compile(
    r"""(?<![\w.-])(?P<key>[A-Za-z][\w.-]{0,63})\\?['"]?"""
    r"""(?:(?:=|: ?)\\?(?P<quote>['"])(?P<quoted>.{0,2000}?)\\?(?P=quote)"""
    r"""|(?:=|(?<=['"]): ?(?=\d))(?P<bare>[^\s,;&'"(){}<>\[\]]{1,2000}))"""
)
_QUERY = re.compile(r"(?:://[^\s?]{1,2000}|/[^\s?/]{0,200})\?([\w.%\[\]-]{1,100}=[^\s#'\"]*)")
_HARMLESS_PARAMETER = re.compile(
    r"(?:api[_-]?)?v(?:ersion)?|alt|beta|format|lang|limit|locale|offset|order|page|per_page|sort|stream|timeout|ssl\w*",
    re.IGNORECASE,
)
_HARMLESS_VALUE = re.compile(r"true|false|\d{1,4}|\{\w+\}", re.IGNORECASE)  # The last is a route's template.
_MIN_PAIRED_LENGTH = 4
_MAX_REMEMBERED_LENGTH = 1000


class Look(NamedTuple):
    description: str
    kind: Kind
    hint: str  # A quick pattern, in RE2's syntax, that every text with such a value matches.
    find: Callable[[str], Iterator[str]]


LOOKS = (
    Look("a key or token", Kind.SECRET, credentials.KEY_HINT, credentials.keys_in),
    Look("a password or token", Kind.SECRET, credentials.IN_CONTEXT_HINT, credentials.credentials_in_context),
    Look("an e-mail address", Kind.IDENTITY, personal.EMAIL_HINT, personal.emails_in),
    Look("a phone number", Kind.IDENTITY, personal.PHONE_HINT, personal.phone_numbers_in),
    Look("a card number", Kind.IDENTITY, personal.CARD_HINT, personal.card_numbers_in),
    Look("a bank account number", Kind.IDENTITY, personal.IBAN_HINT, personal.ibans_in),
    Look("a social security number", Kind.IDENTITY, personal.SSN_HINT, personal.social_security_numbers_in),
)
_PAIRS = len(LOOKS)  # Where the hint for pairs comes, after those of LOOKS.


def looks_in(text: str) -> list[tuple[Look, str]]:
    """Each value in `text` whose own form gives it away."""
    hinted = _hinted(utf8(text))
    return _found_by_look(text, hinted) if hinted else []


def may_hold_a_look(data: bytes) -> bool:
    """A quick test of raw text, such as a whole JSON record. False is certain, and True is not."""
    return _hinted(data) not in ([], [_PAIRS])


def personal_values_in(text: str) -> Values:
    """The identity and secrets in `text`."""
    return (
        _recent_personal_values(text) if len(text) <= _MAX_REMEMBERED_LENGTH else _personal_values(without_blobs(text))
    )


def _personal_values(text: str) -> Values:
    hinted = _hinted(utf8(text))
    if not hinted:
        return ()
    values = [Value(look.kind, found) for look, found in _found_by_look(text, hinted)]
    if _PAIRS in hinted:
        for key, value in pairs_in(text):
            kind = personal_kind_of_key("", key)
            if kind and len(value) >= _MIN_PAIRED_LENGTH and value != key and not is_placeholder(value):
                values.append(Value(kind, value))
    return tuple(values)


_recent_personal_values = lru_cache(maxsize=1024)(_personal_values)


def pairs_in(text: str, levels: int = 3) -> Iterator[tuple[str, str]]:
    """Each key with its value. A quoted value may hold pairs of its own."""
    for pair in _PAIR.finditer(text):
        value = unquote(pair["bare"]) if pair["bare"] else pair["quoted"]
        yield pair["key"], value
        if levels and (pair["quoted"] or "?" in value):
            yield from pairs_in(value, levels - 1)


def query_values_in(text: str) -> list[str]:
    """From every URL in `text`."""
    return [value for query in _QUERY.findall(text) for value in query_values(query)] if "?" in text else []


def query_values(query: str) -> list[str]:
    """What a user may have supplied, as opposed to settings such as an API version."""
    return [
        value
        for name, value in parse_qsl(query)
        if not (_HARMLESS_PARAMETER.fullmatch(name) or _HARMLESS_VALUE.fullmatch(value) or is_placeholder(value))
    ]


def _found_by_look(text: str, hinted: list[int]) -> list[tuple[Look, str]]:
    looks = [LOOKS[number] for number in sorted(hinted) if number != _PAIRS]
    return [(look, found) for look in looks for found in look.find(text) if not is_placeholder(found)]


def _hinted(data: bytes) -> list[int]:
    return _hints().Match(data) or []


@cache
def _hints() -> Any:
    """All the hints as one automaton, which reads a text once."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # Byte by byte, so that any input can be read.
    hints = re2.Set.SearchSet(options)
    for hint in (*(look.hint for look in LOOKS), _PAIR_HINT):
        hints.Add(hint.encode())
    hints.Compile()
    return hints
