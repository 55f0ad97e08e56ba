"""Validates a caller's span, and works out from the semantic conventions what action it records."""

import re
from collections.abc import Mapping
from datetime import datetime, timezone
from functools import cache
from typing import Any, NamedTuple

from aac_conformance import traces
from aac_conformance.profile.findings import Finding, Refused
from aac_conformance.traces.conventions import Operation, Recogniser

Span = Mapping[str, Any]  # In the shape that the adapter protocol gives it.

_REQUIRED = ("trace_id", "span_id", "end_time")
_STRINGS = (*_REQUIRED, "name", "parent_span_id", "trace_flags", "tracestate")
_OBJECTS = ("attributes", "resource", "baggage", "scope")
_LISTS = ("events", "links")
# Where OTLP, the Python SDK and the Go SDK put the code.
_CODE_MEMBERS = ("code", "status_code", "statusCode", "Code")
_STATUS_CODE = re.compile(r"(?:status_?code[._])?(?:(?P<failed>error|2)|ok|1|unset|0)", re.IGNORECASE)


class Action(NamedTuple):
    """What a span did, whichever framework's convention it follows."""

    kind: str | None  # As the conventions name it, such as "tool". None if none of them recognises the span.
    outcome: str  # "success", "error", "paused" or "not_run".
    attributes: Mapping[str, Any]  # The span's own, and the GenAI names for facts that it has under other names.
    arguments: Any = None  # Of a tool call, as is the result.
    result: Any = None


@cache
def recogniser() -> Recogniser:
    return Recogniser()


def checked_span(span: object) -> Span:
    """The span with its status and end time in one spelling. Raises Refused if it has another shape."""
    _check_shape(span)
    assert isinstance(span, Mapping)
    return {**span, "attributes": span.get("attributes") or {}, "status": _status(span), "end_time": _end_in_utc(span)}


def action_of(span: Span, operation: Operation | None = None) -> Action:
    """A caller that has seen the whole trace passes the span's `operation`, whose outcome may then be better known."""
    record = _as_record(span)
    operation = operation or recogniser().operation_of(record)
    own = record.attributes
    arguments, result = own.get("gen_ai.tool.call.arguments"), own.get("gen_ai.tool.call.result")
    if operation is None:
        return Action(None, "error" if record.failed else "success", own, arguments, result)
    facts: dict[str, Any] = {"gen_ai.provider.name": recogniser().field(record, "provider")}
    if operation.kind == "tool":
        facts |= {"gen_ai.tool.name": operation.name or None, "gen_ai.tool.call.id": operation.call_id or None}
        if arguments is None:
            arguments = recogniser().field(record, "tool_arguments")
        if result is None:
            result = recogniser().field(record, "tool_result")
    elif operation.kind == "model":
        facts["gen_ai.request.model"] = operation.name or None
        if tokens := operation.tokens:
            facts |= {"gen_ai.usage.input_tokens": tokens.input, "gen_ai.usage.output_tokens": tokens.output}
    known = {name: value for name, value in facts.items() if value is not None}
    return Action(operation.kind, operation.outcome, known | own, arguments, result)


def is_agent_action(span: Span) -> bool:
    """Whether a checked span has a `gen_ai.*` attribute, or is an agent run or a call by any known convention."""
    if any(name.startswith("gen_ai.") for name in span["attributes"]):
        return True
    return action_of(span).kind not in (None, "workflow")


def rfc3339(unix_nanoseconds: int) -> str:
    seconds, nanoseconds = divmod(unix_nanoseconds, 10**9)
    return f"{datetime.fromtimestamp(seconds, timezone.utc):%Y-%m-%dT%H:%M:%S}.{nanoseconds:09}Z"


def from_export(record: traces.Span | traces.LogRecord) -> dict[str, Any]:
    """An exported record in the shape that the producer takes. A log record is only searched for private values."""
    common = {
        "trace_id": record.trace_id,
        "span_id": record.span_id,
        "attributes": record.attributes,
        "resource": record.resource,
        "scope": {"name": record.scope.name, "attributes": record.scope.attributes},
    }
    if isinstance(record, traces.LogRecord):
        return common | {"body": record.body}
    return common | {
        "name": record.name,
        "parent_span_id": record.parent_span_id,
        "trace_flags": None if record.flags is None else f"{record.flags:02x}",
        "tracestate": record.tracestate,
        "end_time": rfc3339(record.end_ns % 2**63),
        "events": [{"name": event.name, "attributes": event.attributes} for event in record.events],
        "links": [{"attributes": link.attributes} for link in record.links],
        "status": {"code": "ERROR" if record.failed else "UNSET", "message": record.status_message},
    }


def _as_record(span: Span) -> traces.Span:
    """The parts of a checked span that the conventions look at."""
    scope, events = span.get("scope") or {}, span.get("events") or ()
    return traces.Span(
        trace_id=span["trace_id"],
        span_id=span["span_id"],
        parent_span_id=span.get("parent_span_id") or "",
        name=span.get("name") or "",
        start_ns=0,
        end_ns=0,
        attributes=dict(span["attributes"]),
        resource=dict(span.get("resource") or {}),
        events=[traces.Event(str(event.get("name", "")), 0, dict(event.get("attributes") or {})) for event in events],
        status="error" if span["status"]["code"] == "ERROR" else "unset",
        scope=traces.Scope(str(scope.get("name", "")), "", {}),
    )


def _check_shape(span: object) -> None:
    """Refuses what would otherwise raise a bare exception, or be sealed with parts missing."""
    if not isinstance(span, Mapping):
        raise _misshapen("", f"is a {type(span).__name__}, not a dict in the shape of the protocol's span")
    for name in _REQUIRED:
        if span.get(name) is None:
            raise _misshapen(f"/{name}", "is missing from the span")
    for name in _STRINGS:
        if not isinstance(span.get(name), str | None):
            raise _misshapen(f"/{name}", "of the span is not a string")
    for name in _OBJECTS:
        if not _is_object(span.get(name)):
            raise _misshapen(f"/{name}", "of the span is not a dict with strings as its keys")
    for name in _LISTS:
        items = span.get(name) or ()
        if not isinstance(items, list | tuple) or not all(map(_holds_attributes, items)):
            raise _misshapen(f"/{name}", "of the span is not a list of dicts, each with a dict of attributes")
    if not _holds_attributes(span.get("scope") or {}):
        raise _misshapen("/scope", "of the span has attributes that are not a dict")
    # OTLP and the console exporter nest the attributes so. Taken as they are, they would be dropped silently.
    if "attributes" in (span.get("resource") or ()):
        raise _misshapen("/resource", "of the span is to be the attributes themselves, not an object that holds them")


def _status(span: Span) -> dict[str, str]:
    """An unknown status is refused: to take it for a success could seal a falsehood for good."""
    status = span.get("status", span.get("status_code"))
    if isinstance(status, Mapping):
        code = next((status[name] for name in _CODE_MEMBERS if name in status), None)
        if code is None and any(status.keys() - {"message", "description"}):
            raise _misshapen("/status", "of the span has no code")
        message = status.get("message") or status.get("description") or status.get("Description")
    else:
        code = getattr(status, "status_code", status)  # The SDK's Status, or the code alone.
        message = getattr(status, "description", None)
    if code is None or code == "":
        # Zipkin and Jaeger have no status, and carry it in this attribute.
        code = (span.get("attributes") or {}).get("otel.status_code", "UNSET")
    spelling = _STATUS_CODE.fullmatch(str(code))
    if not spelling:
        raise _misshapen("/status", "of the span is none of UNSET, OK and ERROR")
    return {"code": "ERROR" if spelling["failed"] else "UNSET", "message": str(message or "")}


def _end_in_utc(span: Span) -> str:
    time: str = span["end_time"]
    if time.endswith(("Z", "z")):
        return time.upper()
    try:
        # The fraction is copied, since datetime would cut it to microseconds.
        moment = datetime.strptime(f"{time[:19]}{time[-6:]}", "%Y-%m-%dT%H:%M:%S%z").astimezone(timezone.utc)
    except (ValueError, OverflowError):
        raise Refused([Finding("BASE-TIMESTAMP", "/end_time", "is not an RFC 3339 time")]) from None
    return f"{moment.isoformat()[:19]}{time[19:-6]}Z"


def _is_object(value: object) -> bool:
    return value is None or (isinstance(value, Mapping) and all(isinstance(name, str) for name in value))


def _holds_attributes(value: object) -> bool:
    return isinstance(value, Mapping) and _is_object(value.get("attributes"))


def _misshapen(path: str, message: str) -> Refused:
    return Refused([Finding("OTEL-PRODUCE", path, message)])
