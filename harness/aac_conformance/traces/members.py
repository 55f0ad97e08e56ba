"""What the readers of all formats share: ids, times, attribute lists, and errors that quote no data."""

import base64
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any, TypeVar

import msgspec

from aac_conformance.traces.records import (
    NO_SCOPE,
    SPAN_ID_DIGITS,
    TRACE_ID_DIGITS,
    Attributes,
    Gap,
    MetricPoint,
    Scope,
)

Model = TypeVar("Model")

# The most that is held in memory in one piece: a span, a log record, a Jaeger trace or a Collector's message.
MAX_RECORD_BYTES = 64 * 2**20

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_LOWER_HEX = re.compile(r"[0-9a-f]+")
_FRACTION = re.compile(r"\.(\d+)")
_PLAIN_NAME = re.compile(r"[A-Za-z_]{1,40}")
_UNKNOWN_FIELD = re.compile(r"(?<=unknown field )`(.*?)`(?=( - at `[^`]*`)?\Z)", re.DOTALL)


class Unreadable(Exception):
    """Well-formed data of the wrong shape. The text names the member; the catcher adds the file."""

    line = 0

    def on_line(self, line: int) -> "Unreadable":
        """Sets the line unless it is set already, since the innermost reader knows it most exactly."""
        self.line = self.line or line
        return self


class Source:
    """One file that is being read. It keeps the latest resource and scope, so that neighbouring records share them."""

    def __init__(self, file: str, with_metrics: bool = False) -> None:
        self.file, self.with_metrics = file, with_metrics
        self._resource: Attributes = {}
        self._scope = NO_SCOPE

    def resource(self, attributes: Attributes) -> Attributes:
        if attributes != self._resource:
            self._resource = attributes
        return self._resource

    def metric_points(self, metric: object, label_sets: Iterable[Attributes], line: int) -> list[MetricPoint]:
        """One for each different set of labels."""
        distinct = {repr(labels): labels for labels in label_sets if labels}
        name = metric if isinstance(metric, str) else ""
        return [MetricPoint("", "", 0, name, None, one, {}, file=self.file, line=line) for one in distinct.values()]

    def scope(self, name: str | None, version: str | None, attributes: Attributes | None = None) -> Scope:
        scope = Scope(name or "", version or "", attributes or {})
        if scope != self._scope:
            self._scope = scope
        return self._scope


def as_model(written: Any, model: type[Model], what: str) -> Model:
    """Numbers may be written as text. msgspec's messages give types and paths, and never a value."""
    try:
        return msgspec.convert(written, model, strict=False)
    except msgspec.ValidationError as error:
        cause = _UNKNOWN_FIELD.sub(lambda field: shown_name(field[1]), str(error))
        raise Unreadable(f"{what} cannot be read: {cause[0].lower()}{cause[1:]}") from None
    except UnicodeError:
        raise Unreadable(f"{what} has a lone surrogate in a member's name or in a number") from None


def shown_name(member: str) -> str:
    """A member's name, unless it looks like data."""
    return f"`{member}`" if _PLAIN_NAME.fullmatch(member) else "(name not shown)"


def trace_id(written: str | bytes | None, member: str) -> str:
    return _hex_id(written, TRACE_ID_DIGITS, member)


def span_id(written: str | bytes | None, member: str) -> str:
    return _hex_id(written, SPAN_ID_DIGITS, member)


def optional_trace_id(written: str | bytes | None, member: str) -> str:
    return _optional_id(written, TRACE_ID_DIGITS, member)


def optional_span_id(written: str | bytes | None, member: str) -> str:
    return _optional_id(written, SPAN_ID_DIGITS, member)


def nanoseconds(time: str | None, member: str) -> int:
    """From RFC 3339. The fraction is read apart, because a datetime holds only microseconds."""
    if not time:
        return 0
    fraction = _FRACTION.search(time)
    try:
        seconds = (msgspec.convert(_FRACTION.sub("", time), datetime) - _EPOCH) // timedelta(seconds=1)
    except (msgspec.ValidationError, TypeError, UnicodeError):
        raise Unreadable(f"`{member}` is not an RFC 3339 time with a zone") from None
    billionths = int(fraction[1][:9].ljust(9, "0")) if fraction else 0
    return max(0, seconds * 10**9 + billionths)  # Go writes an absent time as the year 1.


def attributes_from(pairs: Sequence[tuple[str, Any]]) -> Attributes:
    """A name that comes with several different values gets a list of them all, so that none is hidden."""
    attributes = dict(pairs)
    if len(attributes) < len(pairs):
        values: dict[str, dict[str, Any]] = {name: {} for name in attributes}
        for name, value in pairs:
            values[name][repr(value)] = value
        attributes |= {name: list(found.values()) for name, found in values.items() if len(found) > 1}
    return attributes


def gaps_in_jaeger_warnings(warnings: object, file: str, line: int) -> list[Gap]:
    """Most of its warnings are about clock skew. This one comes with `max_trace_size`."""
    if re.search(r"trace has more than \d+ spans", str(warnings)):
        return [Gap(file, line, "Jaeger warns that it left out spans of this trace")]
    return []


def _optional_id(written: str | bytes | None, digits: int, member: str) -> str:
    """Exporters write an absent id as nothing, null, "" or zeros."""
    found = _hex_id(written, digits, member) if written else ""
    return found if found.strip("0") else ""


def _hex_id(written: str | bytes | None, digits: int, member: str) -> str:
    """From bytes, from base64, or from hex in either case, with or without 0x and leading zeros."""
    if type(written) is str and len(written) == digits and _LOWER_HEX.fullmatch(written):
        return written
    try:
        if not isinstance(written, str):
            raw = written or b""
        elif written.endswith("="):
            raw = base64.b64decode(written.replace("-", "+").replace("_", "/"), validate=True)
        else:
            raw = bytes.fromhex(written.removeprefix("0x").rjust(digits, "0")) if written else b""
    except ValueError:
        raw = b""
    if len(raw) * 2 != digits:
        raise Unreadable(f"`{member}` is not an id of {digits} hex digits")
    return raw.hex()
