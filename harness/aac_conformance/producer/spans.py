"""A caller's span: whether it has the right shape, whether it failed, and when it ended."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from typing import Any

from aac_conformance.profile.findings import Finding, Refused

Span = Mapping[str, Any]  # In the shape that the adapter protocol gives it.

_REQUIRED = ("trace_id", "span_id", "end_time")
_STRINGS = (*_REQUIRED, "name", "parent_span_id", "trace_flags", "tracestate")
_OBJECTS = ("attributes", "resource")
# Where OTLP, the Python SDK and the Go SDK put the code.
_CODE_MEMBERS = ("code", "status_code", "statusCode", "Code")
_STATUS_CODE = re.compile(r"(?:status_?code[._])?(?:(?P<failed>error|2)|ok|1|unset|0)", re.IGNORECASE)


def check_shape(span: object) -> None:
    """Refuse what would otherwise raise a bare exception, or be sealed with parts missing."""
    if not isinstance(span, Mapping):
        raise _misshapen("", f"is a {type(span).__name__}, not a dict in the shape of the protocol's span")
    for name in _REQUIRED:
        if span.get(name) is None:
            raise _misshapen(f"/{name}", "is missing from the span")
    for name in _STRINGS:
        if not isinstance(span.get(name), str | None):
            raise _misshapen(f"/{name}", "of the span is not a string")
    for name in _OBJECTS:
        attributes = span.get(name)
        if attributes is not None and not (isinstance(attributes, Mapping) and _are_strings(attributes)):
            raise _misshapen(f"/{name}", "of the span is not a dict from attribute names to values")
    # As OTLP and the console exporter write it. Its attributes would be lost without a word.
    if "attributes" in (span.get("resource") or ()):
        raise _misshapen("/resource", "of the span is to be the attributes themselves, not an object that holds them")


def has_failed(span: Span) -> bool:
    """An unknown status is refused: to take it for a success could seal a falsehood for good."""
    status = span.get("status", span.get("status_code"))
    if isinstance(status, Mapping):
        code = next((status[name] for name in _CODE_MEMBERS if name in status), None)
        if code is None and any(status.keys() - {"message", "description"}):
            raise _misshapen("/status", "of the span has no code")
    else:
        code = getattr(status, "status_code", status)  # The SDK's Status, or the code alone.
    if code is None or code == "":
        # Zipkin and Jaeger have no status, and carry it in this attribute.
        code = (span.get("attributes") or {}).get("otel.status_code", "UNSET")
    spelling = _STATUS_CODE.fullmatch(str(code))
    if not spelling:
        raise _misshapen("/status", "of the span is none of UNSET, OK and ERROR")
    return spelling["failed"] is not None


def end_in_utc(span: Span) -> str:
    time: str = span["end_time"]
    if time.endswith(("Z", "z")):
        return time.upper()
    try:
        # The fraction is copied, since datetime would cut it to microseconds.
        offset = timedelta(hours=int(time[-6:-3]), minutes=int(time[-6] + time[-2:]))
        moment = datetime.fromisoformat(time[:19]).replace(tzinfo=timezone(offset)).astimezone(timezone.utc)
    except (ValueError, IndexError, OverflowError):
        raise Refused([Finding("BASE-TIMESTAMP", "/end_time", "is not an RFC 3339 time")]) from None
    return f"{moment.isoformat()[:19]}{time[19:-6]}Z"


def rfc3339(unix_nanoseconds: int) -> str:
    seconds, nanoseconds = divmod(unix_nanoseconds, 10**9)
    return f"{datetime.fromtimestamp(seconds, timezone.utc):%Y-%m-%dT%H:%M:%S}.{nanoseconds:09}Z"


def _are_strings(names: Mapping[Any, Any]) -> bool:
    return all(isinstance(name, str) for name in names)


def _misshapen(path: str, message: str) -> Refused:
    return Refused([Finding("OTEL-PRODUCE", path, message)])
