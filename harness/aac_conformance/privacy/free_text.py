"""The private values inside a text: in its formats, its key=value pairs, its URLs and its statements' literals."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from aac_conformance.privacy import credentials, names, personal, shapes
from aac_conformance.privacy.kinds import Kind, Value, Values
from aac_conformance.support.text import UUID_PATTERN


class Format(NamedTuple):
    description: str
    kind: Kind
    find: Callable[[str], Iterator[str]]


_KEY = Format("a key or token", Kind.SECRET, credentials.keys_in)
_CREDENTIAL = Format("a password or token", Kind.SECRET, credentials.credentials_in_context)
_EMAIL = Format("an e-mail address", Kind.IDENTITY, personal.emails_in)
_NUMBERS = (
    Format("a phone number", Kind.IDENTITY, personal.phone_numbers_in),
    Format("a card number", Kind.IDENTITY, personal.card_numbers_in),
    Format("a bank account number", Kind.IDENTITY, personal.ibans_in),
    Format("a social security number", Kind.IDENTITY, personal.social_security_numbers_in),
)

# As in user_id=7, 'email': 'x' and \"token\":\"x\": URLs, baggage and cookie headers, reprs, and JSON cut short.
_PAIR = re.compile(
    r"""(?<![\w.-])(?P<key>[A-Za-z][\w.-]{0,63})\\?['"]?"""
    r"""(?:(?:=|: ?)\\?(?P<quote>['"])(?P<quoted>.{0,2000}?)\\?(?P=quote)"""
    r"""|(?:=|(?<=['"]): ?(?=\d))(?P<bare>[^\s,;&'"(){}<>\[\]]{1,2000}))"""
)
_PATH_PAIR = re.compile(r"/([a-z]{3,12})s(?=/([\w.-]*\d[\w.-]*))")  # As in /patients/88213.
_QUERY = re.compile(r"(?:://[^\s?]{1,2000}|/[^\s?/]{0,200})\?([\w.%\[\]-]{1,100}=[^\s#'\"]*)")
_PAGING = re.compile(r"(?:api[_-]?)?v|alt|beta|lang|limit|offset|order|page|per_page|sort|stream|timeout|ssl\w*", re.I)
_FLAG_OR_COUNT = re.compile(r"true|false|\d{1,4}", re.IGNORECASE)
# Most values are a single token like this, which can be an API key but no other private format. The look-ahead leaves
# out IBANs, which start with two capitals and two digits.
_ONE_TOKEN = re.compile(rf"(?![A-Z]{{2}}\d\d)[A-Za-z_][A-Za-z\d_-]*|{UUID_PATTERN}|[A-Za-z ]{{0,17}}|[\d.]{{0,8}}")
_MIN_PAIRED_LENGTH = 4
_MAX_REMEMBERED_LENGTH = 1000

# A literal, with the column that it is compared with or given to. Double quotes elsewhere are around an identifier.
_LITERAL = re.compile(
    r"""(?:\b(\w{1,64})["`\]]?\s*(?:[=:<>!]{1,2}|\bI?LIKE\b|\bIN\s*\(|\bBY\b|(?=\s'))\s*)?"""
    r"""(?:'((?:[^']|'')*)'|(?(1)(?:"([^"]*)"(?!\.)|(\d+)\b)|(?!)))""",
    re.IGNORECASE,
)
_INSERT = re.compile(r"\(([\w\s,\"`]{1,2000})\)\s*VALUES\s*\(((?:'[^']*'|[^')])*)", re.IGNORECASE)
_INSERTED = re.compile(r"\s*('(?:[^']|'')*'|[^,]+)\s*,?")
_REDIS_LOGIN = re.compile(r"(?:^|^hello \d |^migrate .* )auth2? (?:\S+ (?!setname|keys))?(\S+)|requirepass (\S+)", re.I)


def formats_in(text: str) -> list[tuple[Format, str]]:
    """Each value in `text` that has a private format, such as an e-mail address or an API key."""
    found: dict[str, Format] = {}
    for its_format in _possible_formats(text):
        for value in its_format.find(text):
            if not shapes.is_placeholder(value):
                found.setdefault(value, its_format)
    return [(its_format, value) for value, its_format in found.items()]


def _possible_formats(text: str) -> list[Format]:
    """The formats that pass a cheap pre-filter, such as "@" for an address. Most texts pass none."""
    possible = [_KEY] if credentials.may_hold_a_key(text) else []
    if credentials.may_hold_a_credential(text):
        possible.append(_CREDENTIAL)
    if "@" in text or "%40" in text:
        possible.append(_EMAIL)
    return [*possible, *_NUMBERS] if personal.has_a_long_number(text) else possible


def personal_values_in(text: str) -> Values:
    """The identity and secrets in `text`."""
    if _ONE_TOKEN.fullmatch(text):
        return (Value(Kind.SECRET, text),) if credentials.is_key(text) else ()
    is_short = len(text) <= _MAX_REMEMBERED_LENGTH
    return _recent_personal_values(text) if is_short else _personal_values(shapes.without_blobs(text))


def pairs_in(text: str, levels: int = 3) -> Iterator[tuple[str, str]]:
    """Each key with its value. A quoted value may hold pairs of its own."""
    for pair in _PAIR.finditer(text) if "=" in text or "':" in text or '":' in text or ": '" in text else ():
        value = unquote(pair["bare"]) if pair["bare"] else pair["quoted"]
        yield pair["key"], value
        if levels and (pair["quoted"] or "?" in value):
            yield from pairs_in(value, levels - 1)


def query_values_in(text: str) -> Values:
    """From every URL in `text`."""
    return tuple(value for query in _QUERY.findall(text) for value in query_values(query)) if "?" in text else ()


def query_values(query: str) -> Values:
    """What a user may have supplied, as opposed to settings such as an API version."""
    return tuple(
        Value(Kind.QUERY, value)
        for name, value in parse_qsl(query)
        if not (_PAGING.fullmatch(name) or names.names_a_setting(name))
        and not (_FLAG_OR_COUNT.fullmatch(value) or shapes.is_placeholder(value))
    )


def literals_in(statement: str) -> Values:
    """The private literals in a database statement. Placeholders, statuses and limits are not private."""
    literals = [(column, "".join(written)) for column, *written in _LITERAL.findall(statement)]
    for columns, row in _INSERT.findall(statement):
        pairs = zip(columns.split(","), _INSERTED.findall(row), strict=False)
        literals += [(column.strip(' "`\n'), value.strip("' ")) for column, value in pairs]
    literals += [("password", "".join(written)) for written in _REDIS_LOGIN.findall(statement)]
    values = [
        (_kind_of_literal(column, text.strip("%")), text.strip("%").replace("''", "'")) for column, text in literals
    ]
    return tuple(Value(kind, text) for kind, text in values if kind and not shapes.is_placeholder(text))


def _kind_of_literal(column: str, text: str) -> Kind | None:
    if text.startswith((":", "@")):  # A named parameter.
        return None
    if kind := Kind.SECRET if column.lower() == "identified" else names.personal_kind_of(column, text):
        return kind
    if names.names_a_setting(column) or text.isdecimal() or shapes.is_slug(text):
        return None
    if shapes.is_name(text) or (column.lower() == "name" and text.istitle()):
        return Kind.IDENTITY
    is_a_code = shapes.has_serial(text) and not shapes.dates_in(text) and " " not in text
    return Kind.CONTENT if is_a_code or shapes.is_prose(text) or names.never_enters(column) else None


def _personal_values(text: str) -> Values:
    values = [Value(its_format.kind, value) for its_format, value in formats_in(text)]
    in_paths = [(f"{noun}_id", value) for noun, value in _PATH_PAIR.findall(text)] if "s/" in text else []
    for key, value in (*pairs_in(text), *in_paths):
        if len(value) >= _MIN_PAIRED_LENGTH and value != key and not shapes.is_placeholder(value):
            values += [Value(kind, value)] if (kind := names.personal_kind_of(key, value)) else []
    return tuple(dict.fromkeys(values))


_recent_personal_values = lru_cache(maxsize=1024)(_personal_values)
