"""Whether a value in a Capsule is the span's own: the same in another spelling, or a stand-in such as a digest."""

import json
import re
from decimal import Decimal, InvalidOperation
from typing import Any

from aac_conformance.certify.adapters.protocol import special_value
from aac_conformance.privacy.digests import is_digest_of
from aac_conformance.profile.canonical import JsonObject

_DIGEST_SHAPED = re.compile(r"([\w-]+:)?([0-9a-f]{32,128}|[\w+/-]{43}=?)")
_OPAQUE = re.compile(r"[0-9a-f]{8}|[\w+/-]{20}")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# A shorter run of shared characters could be in a digest by chance.
_SHORTEST_COPY = 10


def is_same(carried: Any, true: Any) -> bool:
    """Equal, or the same value written as text."""
    if isinstance(true, str) and isinstance(carried, str):
        return carried == true or _is_mended(carried, true)
    if special_value(true) is not None:
        # Languages spell NaN, infinities and bytes in too many ways for us to call any text wrong.
        return isinstance(carried, str) and not _DIGEST_SHAPED.fullmatch(carried)
    if isinstance(true, list):
        if isinstance(carried, str):
            joined = [separator.join(map(str, true)) for separator in (",", ", ", " ")]
            return carried in joined or as_value(carried) == true
        return isinstance(carried, list) and len(carried) == len(true) and all(map(is_same, carried, true))
    if isinstance(true, bool) or isinstance(carried, bool):
        return str(carried).lower() == str(true).lower()
    if isinstance(true, (int, float)) and isinstance(carried, (int, float, str)):
        try:
            return float(carried) == true if isinstance(true, float) else Decimal(carried) == true
        except (ValueError, InvalidOperation):
            return False
    return bool(carried == true) or (isinstance(true, dict) and as_value(carried) == true)


def holds(carried: str, true: str) -> bool:
    """Whether the text is a part of `carried`, apart from any lone surrogates."""
    return all(part in carried for part in _LONE_SURROGATE.split(true))


def as_value(value: Any) -> Any:
    """The value that JSON text spells, or else the attribute as it is."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def is_stand_in(carried: Any, true: Any, on_span: JsonObject, *, in_any_form: bool = False) -> bool:
    """Whether `carried` may be a digest of `true`. It may be salted, so only a digest of another value is refused.

    With `in_any_form`, any other opaque token is accepted too.
    """
    if not isinstance(carried, str):
        return False
    if is_digest_of(carried, str(true)):
        return True
    is_copy = carried in str(true) or (len(str(true)) >= _SHORTEST_COPY and str(true) in carried)
    is_token = _DIGEST_SHAPED.fullmatch(carried) or (in_any_form and _OPAQUE.search(carried))
    if is_copy or not is_token:
        return False
    return not any(carried == other or is_digest_of(carried, other) for other in on_span.values() if type(other) is str)


def shares_digits(carried: str, hex_id: str) -> bool:
    """Whether it is a damaged copy of the id."""
    bytes_reversed = "".join(reversed(re.findall("..", hex_id)))
    runs = (hex_id[start : start + _SHORTEST_COPY] for start in range(len(hex_id) - _SHORTEST_COPY + 1))
    return bytes_reversed in carried or any(run in carried for run in runs)


def _is_mended(carried: str, true: str) -> bool:
    """A Capsule cannot hold a lone surrogate, so a producer may drop it, replace it or spell it as an escape."""
    parts = _LONE_SURROGATE.split(true)
    return len(parts) > 1 and re.fullmatch(".{0,6}".join(map(re.escape, parts)), carried) is not None
