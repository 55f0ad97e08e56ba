"""A span as every format gives it, and what the formats' readers share."""

import base64
from typing import Any

from aac_conformance.support.errors import CannotRun

TRACE_ID_DIGITS, SPAN_ID_DIGITS = 32, 16
MAX_SPAN_BYTES = 64 * 2**20
# What reading a value of the wrong shape raises. Their texts may quote it, so they are never shown.
WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)


class BadId(ValueError):
    pass


def hex_id(written: Any, digits: int) -> str:
    """From hex in either case, with or without 0x and leading zeros, or from base64."""
    try:
        if written.endswith("="):
            raw = base64.b64decode(written, b"-_" if "-" in written or "_" in written else None, validate=True)
        else:
            raw = bytes.fromhex(written.removeprefix("0x").rjust(digits, "0")) if written else b""
    except WRONG_SHAPE:
        raise BadId from None
    if len(raw) * 2 != digits:
        raise BadId
    return raw.hex()


def parent_id(written: Any) -> str:
    """Exporters write a root's parent as nothing, null, "" or zeros."""
    parent = hex_id(written, SPAN_ID_DIGITS) if written else ""
    return "" if parent == "0000000000000000" else parent


def text(value: Any) -> str:
    if type(value) is str:
        return value
    if value is None:
        return ""
    raise TypeError


def malformed(place: str, kind: str, error: Exception) -> CannotRun:
    cause = "has a missing or malformed id" if isinstance(error, BadId) else "has a missing or malformed member"
    return CannotRun(f"{place}: {kind} {cause}")
