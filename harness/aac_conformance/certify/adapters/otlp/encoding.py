"""The protocol's spans as an `ExportTraceServiceRequest`, in OTLP/JSON or in protobuf."""

import re
from base64 import b64decode
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from aac_conformance.certify.adapters.protocol import Attributes, Scope, Span, special_value

Json = dict[str, Any]

CANNOT_SEND = (
    "backfill",
    "baggage",
    "integers_beyond_64_bits",
    "lone_surrogates",
    "malformed_ids",
    "missing_trace_flags",  # They would read as 00.
    "second_operator",
    "times_before_1970",
)

_DEFAULT_SCOPE = Scope(name="aac-conformance")
_KINDS = {"INTERNAL": 1, "SERVER": 2, "CLIENT": 3, "PRODUCER": 4, "CONSUMER": 5}
_STATUS_CODES = {"UNSET": 0, "OK": 1, "ERROR": 2}
# Bits 8 and 9 of `flags`: whether the SDK knows where the parent is, and whether that is another process.
_HAS_IS_REMOTE, _IS_REMOTE = 0x100, 0x200
# The members that protobuf holds in another type than OTLP/JSON does.
_FROM_JSON: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("traceId", "spanId", "parentSpanId"), bytes.fromhex),
    **dict.fromkeys(("intValue", "timeUnixNano", "startTimeUnixNano", "endTimeUnixNano"), int),
    "doubleValue": float,
    "bytesValue": b64decode,
}


def as_json(spans: Sequence[Span], *, as_old_sdk: bool = False) -> Json:
    """Grouped by resource and then by scope, as an SDK's exporter groups them. Old SDKs set no bit above the eighth."""
    by_resource: dict[str, Json] = {}
    by_scope: dict[tuple[str, str], Json] = {}
    local_ids = {span["span_id"] for span in spans}
    for span in spans:
        scope = span.get("scope", _DEFAULT_SCOPE)
        resource_key = repr(span["resource"])
        scope_key = (resource_key, repr(scope))
        if resource_key not in by_resource:
            by_resource[resource_key] = {"resource": {"attributes": _key_values(span["resource"])}, "scopeSpans": []}
        if scope_key not in by_scope:
            named = {"name": scope["name"], "attributes": _key_values(scope.get("attributes", {}))}
            by_scope[scope_key] = {"scope": named, "spans": []}
            by_resource[resource_key]["scopeSpans"].append(by_scope[scope_key])
        # Of the parents that are not in the batch, those with an odd id stand for parents in another process.
        parent = span.get("parent_span_id")
        is_remote = parent and parent not in local_ids and int(parent, 16) % 2
        upper_flags = 0 if as_old_sdk else _HAS_IS_REMOTE | (_IS_REMOTE if is_remote else 0)
        by_scope[scope_key]["spans"].append(_span(span, upper_flags))
    return {"resourceSpans": list(by_resource.values())}


def as_protobuf(request: Json) -> bytes:
    # On demand, for start-up time: a challenge in files needs no protobuf.
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    return ExportTraceServiceRequest(**_as_fields(request)).SerializeToString()


def _span(span: Span, upper_flags: int) -> Json:
    start = _nanoseconds(span["start_time"])
    status = span.get("status", {"code": "UNSET"})
    members = {
        "traceId": span["trace_id"],
        "spanId": span["span_id"],
        "parentSpanId": span.get("parent_span_id"),
        "traceState": span.get("tracestate"),
        "flags": int(span["trace_flags"], 16) | upper_flags,
        "name": span["name"],
        "kind": _KINDS[span.get("kind", "INTERNAL")],
        "startTimeUnixNano": start,
        "endTimeUnixNano": _nanoseconds(span["end_time"]),
        "attributes": _key_values(span["attributes"]),
        "events": [
            {"timeUnixNano": start, "name": event["name"], "attributes": _key_values(event["attributes"])}
            for event in span.get("events", ())
        ],
        "links": [
            {
                "traceId": link["trace_id"],
                "spanId": link["span_id"],
                "attributes": _key_values(link["attributes"]),
                "flags": upper_flags & _HAS_IS_REMOTE,
            }
            for link in span.get("links", ())
        ],
        "status": _present({"code": _STATUS_CODES[status["code"]], "message": status.get("message")}),
    }
    return _present(members) | {"name": span["name"], "status": members["status"]}


def _present(members: Json) -> Json:
    """Exporters leave out what has its default value."""
    return {name: value for name, value in members.items() if value}


def _key_values(attributes: Attributes) -> list[Json]:
    return [{"key": name, "value": _any_value(value)} for name, value in attributes.items()]


def _any_value(value: Any) -> Json:
    match value:
        case str():
            return {"stringValue": value}
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case list():
            return {"arrayValue": {"values": list(map(_any_value, value))}}
        case dict():
            return {"kvlistValue": {"values": _key_values(value)}} if special_value(value) is None else value
    return {}


def _nanoseconds(time: str) -> str:
    whole_seconds = int(datetime.fromisoformat(f"{time[:19]}+00:00").timestamp())
    return str(whole_seconds * 10**9 + int(time[20:-1].ljust(9, "0")[:9]))


def _as_fields(value: Any) -> Any:
    """As protobuf's constructors take it. Its own JSON parser reads ids as base64, which OTLP/JSON does not use."""
    if type(value) is dict:
        return {_field_name(name): _FROM_JSON.get(name, _as_fields)(member) for name, member in value.items()}
    return list(map(_as_fields, value)) if type(value) is list else value


@cache
def _field_name(member: str) -> str:
    return re.sub("([A-Z])", r"_\1", member).lower()
