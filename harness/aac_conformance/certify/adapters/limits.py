"""Kinds of input that a transport or SDK may be unable to carry. An adapter lists them in `cannot_send` in hello.

The suite tests each request against the declared names before it sends anything, so no driver has to refuse one.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from aac_conformance.certify.adapters.protocol import Attributes, Parties, Request, Span, special_value

# The parties of every vector that is not about the parties themselves.
USUAL_PARTIES = Parties(operator="example-org", developer="refund-agent@1.4.2")

_TRACE_ID, _SPAN_ID = re.compile(r"(?!0+$)[0-9a-f]{32}"), re.compile(r"(?!0+$)[0-9a-f]{16}")
_FLAGS = re.compile(r"[0-9a-f]{2}")
_SURROGATE = re.compile("[\ud800-\udfff]")
# W3C Trace Context's list-member, without the optional white space around it.
_TRACESTATE_MEMBER = re.compile(
    r"([a-z][a-z0-9_*/-]{0,255}|[a-z0-9][a-z0-9_*/-]{0,240}@[a-z][a-z0-9_*/-]{0,13})=[ -+\--<>-~]{0,255}[!-+\--<>-~]"
)


class Limit(NamedTuple):
    phrase: str  # How a claim names it.
    is_needed_by: Callable[[Request], bool]


def spans_in(request: Request) -> list[Span]:
    if "span" in request:
        return [request["span"]]
    return [span for batch in request.get("batches", ()) for span in batch["spans"]]


def attribute_maps(span: Span) -> Iterator[Attributes]:
    yield span["attributes"]
    yield span["resource"]
    yield from (event["attributes"] for event in span.get("events", ()))
    yield from (link["attributes"] for link in span.get("links", ()))
    if "scope" in span and "attributes" in span["scope"]:
        yield span["scope"]["attributes"]


def _in_a_span(test: Callable[[Span], object]) -> Callable[[Request], bool]:
    return lambda request: any(map(test, spans_in(request)))


def _in_a_value(test: Callable[[Any], object]) -> Callable[[Request], bool]:
    """For a test of an attribute's value, or of any part of it. Most values are strings, which need no test."""
    return _in_a_span(
        lambda span: any(
            test(part)
            for attributes in attribute_maps(span)
            for value in attributes.values()
            if type(value) is not str
            for part in _parts_of(value)
        )
    )


def _parts_of(value: Any) -> Iterator[Any]:
    """The value and all that is nested in it, keys too."""
    yield value
    if isinstance(value, dict) and special_value(value) is not None:
        return
    for member in [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts_of(member)


def _type_of(value: Any) -> type:
    return type(value if (special := special_value(value)) is None else special)


def _flags_of(span: Span) -> int:
    """The span's trace flags. Missing or malformed flags count as 01 (sampled), since other limits cover them."""
    flags = span.get("trace_flags", "")
    return int(flags, 16) if _FLAGS.fullmatch(flags) else 1


def _has_malformed_ids(span: Span) -> bool:
    span_ids = [span["span_id"], *(link["span_id"] for link in span.get("links", ()))]
    trace_ids = [span["trace_id"], *(link["trace_id"] for link in span.get("links", ()))]
    if parent := span.get("parent_span_id"):
        span_ids.append(parent)
    return not (
        all(map(_SPAN_ID.fullmatch, span_ids))
        and all(map(_TRACE_ID.fullmatch, trace_ids))
        and _FLAGS.fullmatch(span.get("trace_flags", "01"))
    )


def _has_untidy_tracestate(span: Span) -> bool:
    if not (state := span.get("tracestate")):
        return False
    members = state.split(",")
    keys = {member.partition("=")[0] for member in members}
    return (
        len(state) > 512 or not len(keys) == len(members) <= 32 or not all(map(_TRACESTATE_MEMBER.fullmatch, members))
    )


def _has_a_message_without_an_error(span: Span) -> bool:
    return "status" in span and span["status"]["code"] != "ERROR" and bool(span["status"].get("message"))


def _ends_before_it_starts(span: Span) -> bool:
    # Without the Z, a time with fewer digits sorts where it should.
    return span["end_time"].rstrip("Z").rstrip("0") < span["start_time"].rstrip("Z").rstrip("0")


def _is_a_mixed_array(value: Any) -> bool:
    types = set(map(_type_of, value)) - {type(None)} if isinstance(value, list) else set()
    return len(types) > 1 or list in types


def _has_a_lone_surrogate(span: Span) -> bool:
    # Searching the repr, which escapes surrogates, rules out most spans much faster than walking them.
    return "\\ud" in repr(span) and any(type(part) is str and _SURROGATE.search(part) for part in _parts_of(span))


LIMITS = {
    "unsampled_spans": Limit("unsampled spans", _in_a_span(lambda span: not _flags_of(span) & 1)),
    "random_trace_flag": Limit("the trace flag random", _in_a_span(lambda span: _flags_of(span) & 2)),
    "other_trace_flags": Limit("unassigned trace flags", _in_a_span(lambda span: _flags_of(span) > 3)),
    "missing_trace_flags": Limit("a span without trace flags", _in_a_span(lambda span: "trace_flags" not in span)),
    "malformed_ids": Limit("malformed ids", _in_a_span(_has_malformed_ids)),
    "untidy_tracestate": Limit("a tracestate that an SDK would tidy", _in_a_span(_has_untidy_tracestate)),
    "baggage": Limit("baggage", _in_a_span(lambda span: span.get("baggage"))),
    "scope_attributes": Limit(
        "attributes of a scope", _in_a_span(lambda span: "scope" in span and span["scope"].get("attributes"))
    ),
    "message_without_error": Limit(
        "a message on a status other than ERROR", _in_a_span(_has_a_message_without_an_error)
    ),
    "end_before_start": Limit("a span that ends before it starts", _in_a_span(_ends_before_it_starts)),
    "times_before_1970": Limit(
        "times before 1970", _in_a_span(lambda span: min(span["start_time"], span["end_time"]) < "1970")
    ),
    "empty_attribute_names": Limit(
        "empty attribute names", _in_a_span(lambda span: any("" in attributes for attributes in attribute_maps(span)))
    ),
    "integers_beyond_53_bits": Limit(
        "integers beyond 2^53", _in_a_value(lambda value: type(value) is int and abs(value) >= 2**53)
    ),
    "integers_beyond_64_bits": Limit(
        "integers beyond 64 bits", _in_a_value(lambda value: type(value) is int and not -(2**63) <= value < 2**63)
    ),
    "non_finite_numbers": Limit("NaN and infinities", _in_a_value(lambda value: type(special_value(value)) is float)),
    "bytes": Limit("bytes", _in_a_value(lambda value: _type_of(value) is bytes)),
    "null_values": Limit("null values", _in_a_value(lambda value: value is None)),
    "nested_maps": Limit("nested maps", _in_a_value(lambda value: _type_of(value) is dict)),
    "mixed_arrays": Limit("mixed or nested arrays", _in_a_value(_is_a_mixed_array)),
    "lone_surrogates": Limit("text that is not Unicode", _in_a_span(_has_a_lone_surrogate)),
    "backfill": Limit(
        "a backfill",
        lambda request: any("backfill" in holder for holder in (request, *request.get("batches", ()))),
    ),
    # No single request needs this: a subject with a fixed operator is sent requests that name that operator. See
    # `ops.limit_met`.
    "second_operator": Limit("a second operator", lambda request: False),
}


def unsendable(request: Request, cannot_send: Collection[str]) -> str | None:
    """The first of the declared names that the request needs, if it needs any."""
    return next((name for name, limit in LIMITS.items() if name in cannot_send and limit.is_needed_by(request)), None)
