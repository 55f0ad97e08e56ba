"""The kind of a text or number that cannot be taken apart any further, and what private values lie within it."""

import re
from typing import Any

from aac_conformance.privacy import names, shapes
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind, Value, Values
from aac_conformance.privacy.looks import looks_in, pairs_in, personal_values_in, query_values_in
from aac_conformance.privacy.vocabulary import are_common

_QUOTED = re.compile(r"""(?<!\w)(['"])(.{12,2000}?)\1(?!\w)""")
_WITHOUT_PRIVATE_NUMBERS = frozenset((None, Kind.UNLISTED, Kind.DEFINITION, Kind.ADMITTED))


def values_of_text(text: str, kind: Kind | None, key: str) -> Values:
    """`kind` is what the names around it have said, and `key` is the nearest of them."""
    if (kind is Kind.UNLISTED and are_common(text.split("_"))) or shapes.is_placeholder(text):
        return ()
    if kind is Kind.DEFINITION:
        # An address in a description is an example.
        secrets = [Value(look.kind, found) for look, found in looks_in(text) if look.kind is Kind.SECRET]
        return (*secrets, Value(Kind.UNLISTED if shapes.is_label(text) else kind, text))
    inside = () if text.isdecimal() and names.holds_an_id(key) else personal_values_in(text)
    if inside and inside[0].text == text:
        return inside
    if kind is Kind.CONTENT:
        return (*inside, Value(Kind.UNLISTED if shapes.is_digest(text) else kind, text))
    if "?" in text:
        inside += tuple(Value(Kind.QUERY, value) for value in query_values_in(text))
    if kind is None:
        kind = Kind.CONTENT if _reads_as_content(text) else Kind.UNLISTED
    elif kind in PERSONAL_KINDS and names.suggests_content(key) and shapes.is_prose(text):
        kind = Kind.CONTENT
    return (*inside, Value(kind, text))


def values_of_number(number: Any, kind: Kind | None, key: str) -> Values:
    """Without a name that says otherwise, a number is a measurement."""
    return () if kind in _WITHOUT_PRIVATE_NUMBERS else values_of_text(str(number), kind, key)


def _reads_as_content(text: str) -> bool:
    if shapes.is_label(text):
        return False
    return (
        shapes.is_prose(text)
        or any(shapes.is_prose(quoted) for _, quoted in _QUOTED.findall(text))
        or any(names.suggests_content(key) and " " in value for key, value in pairs_in(text))
    )
