"""The private values inside a text: in its formats, its key=value pairs, its URLs and its statements' literals."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

import re2

from aac_conformance.privacy import credentials, names, personal, shapes
from aac_conformance.privacy.kinds import Kind, Value, Values
from aac_conformance.profile.canonical import utf8


class Format(NamedTuple):
    description: str
    kind: Kind
    quick_test: str  # A regular expression, in RE2's syntax, that every text with such a value matches.
    find: Callable[[str], Iterator[str]]


FORMATS = (
    Format("a key or token", Kind.SECRET, credentials.KEY_FORMAT, credentials.keys_in),
    Format("a password or token", Kind.SECRET, credentials.CONTEXT_FORMAT, credentials.credentials_in_context),
    Format("an e-mail address", Kind.IDENTITY, personal.EMAIL_FORMAT, personal.emails_in),
    Format("a phone number", Kind.IDENTITY, personal.PHONE_FORMAT, personal.phone_numbers_in),
    Format("a card number", Kind.IDENTITY, personal.CARD_FORMAT, personal.card_numbers_in),
    Format("a bank account number", Kind.IDENTITY, personal.IBAN_FORMAT, personal.ibans_in),
    Format("a social security number", Kind.IDENTITY, personal.SSN_FORMAT, personal.social_security_numbers_in),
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
_MIN_PAIRED_LENGTH = 4
_MAX_REMEMBERED_LENGTH = 1000

# A literal, with the column that it is compared with or given to. Double quotes elsewhere are around an identifier.
_LITERAL = re.compile(
    r"""(?:(\w+)["`\]]?\s*(?:[=:<>!]{1,2}|\bI?LIKE\b|\bIN\s*\(|\bBY\b|(?=\s'))\s*)?"""
    r"""(?:'((?:[^']|'')*)'|(?(1)(?:"([^"]*)"(?!\.)|(\d+)\b)|(?!)))""",
    re.IGNORECASE,
)
_INSERT = re.compile(r"\(([\w\s,\"`]{1,2000})\)\s*VALUES\s*\(((?:'[^']*'|[^')])*)", re.IGNORECASE)
_INSERTED = re.compile(r"\s*('(?:[^']|'')*'|[^,]+)\s*,?")
_REDIS_LOGIN = re.compile(r"(?:^|^hello \d |^migrate .* )auth2? (?:\S+ (?!setname|keys))?(\S+)|requirepass (\S+)", re.I)


def formats_in(text: str) -> list[tuple[Format, str]]:
    """Each value in `text` whose own format gives it away."""
    found: dict[str, Format] = {}
    for number in sorted(_quick_tests().Match(utf8(text)) or ()):
        for value in FORMATS[number].find(text):
            if not shapes.is_placeholder(value):
                found.setdefault(value, FORMATS[number])
    return [(its_format, value) for value, its_format in found.items()]


def may_hold_a_format(data: bytes) -> bool:
    """A quick test of raw text, such as a whole JSON record. False is certain, and True is not."""
    return bool(_quick_tests().Match(data))


def personal_values_in(text: str) -> Values:
    """The identity and secrets in `text`."""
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
    """The private ones. A statement that has only placeholders, statuses and limits has none."""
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


@cache
def _quick_tests() -> Any:
    """All of them as one automaton, which reads a text once."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # Byte by byte, so that any input can be read.
    tests = re2.Set.SearchSet(options)
    for its_format in FORMATS:
        tests.Add(its_format.quick_test.encode())
    tests.Compile()
    return tests
