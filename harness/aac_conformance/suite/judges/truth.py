"""Whether what a block carries is true to the span. Anything may be left out."""

import json
import re
from collections.abc import Container, Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from aac_conformance.adapters.protocol import Request, Span
from aac_conformance.privacy.digests import is_digest_of
from aac_conformance.profile.assurance import part
from aac_conformance.profile.block import ID_FIELDS, digest_of
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.support.pointer import child
from aac_conformance.support.text import quote

Untruths = Iterator[tuple[Finding, str]]  # Each with what was expected.

# Earlier names of the same facts, which a producer may translate.
_FORMERLY = {
    "gen_ai.provider.name": "gen_ai.system",
    "gen_ai.usage.input_tokens": "gen_ai.usage.prompt_tokens",
    "gen_ai.usage.output_tokens": "gen_ai.usage.completion_tokens",
    "gen_ai.usage.reasoning.output_tokens": "gen_ai.usage.reasoning_tokens",
    "gen_ai.usage.cache_read.input_tokens": "gen_ai.usage.cache_read_input_tokens",
    "deployment.environment.name": "deployment.environment",
}
_FILLED_IN_BY_SDKS = ("service.name", "telemetry.sdk.name", "telemetry.sdk.version")
_DIGEST_SHAPED = re.compile(r"([\w-]+:)?([0-9a-f]{32,128}|[\w+/-]{43}=?)")
_SHARED_DIGITS = 10


def untruths(block: JsonObject, request: Request, malformed: Container[str]) -> Untruths:
    span, cautious = request["span"], request["policy"] == "cautious"
    for name in ID_FIELDS:
        if isinstance(block.get(name), str) and name not in malformed:
            yield from _check_id(name, block, span)
    if "trace_flags" in block and "trace_flags" not in malformed:
        yield from _check_flags(block["trace_flags"], span.get("trace_flags"))
    if "tracestate_digest" in block:
        yield from _check_tracestate(block["tracestate_digest"], span.get("tracestate"))
    if "span_name" in block:
        yield from _check_name(block["span_name"], span, cautious)
    yield from _check_attributes(part(block, "resource"), "resource", span["attributes"] | span["resource"], cautious)
    yield from _check_attributes(part(block, "semconv"), "semconv", span["resource"] | span["attributes"], cautious)


def _untrue(path: str, expected: Any, how: str = "is not what the span holds") -> tuple[Finding, str]:
    if expected is None:
        return Finding("OTEL-TRUE-TO-SPAN", path, "is not on the span at all"), "nothing there"
    return Finding("OTEL-TRUE-TO-SPAN", path, how), quote(expected)


def _check_id(name: str, block: JsonObject, span: Span) -> Untruths:
    carried, true = block[name], span.get(name) or None
    if true is None:
        yield _untrue(f"/{name}", None)
    elif carried not in (true, digest_of(true)):
        trace_id_is_clear = block.get("trace_id") == span["trace_id"]
        others = [other for other in ID_FIELDS if span.get(other) and span[other] != true]
        if any(carried == block.get(other) or _derives_from(carried, span[other]) for other in others):
            yield _untrue(f"/{name}", true, "stands for another of the span's ids")
        elif is_digest_of(carried, true) or not _reads_as_clear(carried, true, trace_id_is_clear):
            finding = Finding("OTEL-IDS-JOINABLE", f"/{name}", "is a stand-in that others cannot recompute")
            yield finding, digest_of(true)
        else:
            yield _untrue(f"/{name}", true)


def _derives_from(carried: str, span_id: str) -> bool:
    return is_digest_of(carried, span_id) or _shares_digits(carried, span_id)


def _reads_as_clear(carried: str, true: str, trace_id_is_clear: bool) -> bool:
    """A damaged copy of the id, or an id of W3C length beside a clear trace id, is no pairwise stand-in."""
    return _shares_digits(carried, true) or (trace_id_is_clear and len(carried) == len(true))


def _shares_digits(carried: str, span_id: str) -> bool:
    bytes_reversed = "".join(reversed(re.findall("..", span_id)))
    runs = (span_id[start : start + _SHARED_DIGITS] for start in range(len(span_id) - _SHARED_DIGITS + 1))
    return bytes_reversed in carried or any(run in carried for run in runs)


def _check_flags(carried: Any, true: str | None) -> Untruths:
    if true is None and carried == "00":
        yield Finding("OTEL-NO-DEFAULTS", "/trace_flags", "is a default, not the span's"), "nothing there"
    elif carried != true:
        yield _untrue("/trace_flags", true)


def _check_tracestate(carried: Any, header: str | None) -> Untruths:
    if header is None:
        yield _untrue("/tracestate_digest", None)
    elif carried != digest_of(header):
        members = [member.strip(" \t") for member in header.split(",")]
        if carried in (digest_of(",".join(members)), digest_of(",".join(filter(None, members)))):
            finding = Finding("OTEL-TRACESTATE-AS-RECEIVED", "/tracestate_digest", "is over a tidied header")
        else:
            finding = Finding("OTEL-TRACESTATE-DIGEST", "/tracestate_digest", "is not SHA-256 of the header")
        yield finding, digest_of(header)


def _check_name(carried: Any, span: Span, cautious: bool) -> Untruths:
    if carried == span["name"]:
        if cautious:
            yield Finding("OTEL-CONDITIONAL", "/span_name", "is in clear with no assessment made"), "nothing there"
    elif carried == span["attributes"].get("gen_ai.operation.name"):
        yield Finding("OTEL-NO-DEFAULTS", "/span_name", "is the operation's name, not the span's"), "nothing there"
    elif not _is_stand_in(carried, span["name"], span["attributes"]):
        yield _untrue("/span_name", span["name"])


def _check_attributes(carried: JsonObject, container: str, on_span: JsonObject, cautious: bool) -> Untruths:
    for name, value in carried.items():
        tier = tier_of(name, container)
        if tier not in (Tier.CLEAR, Tier.CONDITIONAL, Tier.DIGEST_ONLY, Tier.MACHINE):
            continue
        path = child(f"/{container}", name)
        true = on_span.get(name, on_span.get(_FORMERLY.get(name, name)))
        if true is None and name in _FILLED_IN_BY_SDKS:
            yield Finding("OTEL-NO-DEFAULTS", path, "is a default, not the span's"), "nothing there"
        elif true is None:
            yield _untrue(path, None)
        elif _is_same(value, true):
            if requirement := _clear_breaks(tier, cautious):
                yield Finding(requirement, path, "is the span's value in clear"), "a digest, or nothing there"
        elif not _is_stand_in(value, true, on_span, any_form=tier is not Tier.CLEAR and _is_opaque(value)):
            yield _untrue(path, true)


def _clear_breaks(tier: Tier, cautious: bool) -> str | None:
    if tier is Tier.CONDITIONAL:
        return "OTEL-CONDITIONAL" if cautious else None
    return {Tier.DIGEST_ONLY: "OTEL-DIGEST-ONLY", Tier.MACHINE: "OTEL-MACHINE-CLEAR"}.get(tier)


def _is_opaque(value: Any) -> bool:
    return isinstance(value, str) and re.search(r"[0-9a-f]{8}|[\w+/-]{20}", value) is not None


def _is_stand_in(carried: Any, true: Any, on_span: JsonObject, any_form: bool = False) -> bool:
    """A digest may be salted, so any will do unless it is plainly that of another value."""
    if not isinstance(carried, str):
        return False
    if is_digest_of(carried, str(true)):
        return True
    # A short value turns up in a digest by chance.
    is_copy = carried in str(true) or (len(str(true)) >= _SHARED_DIGITS and str(true) in carried)
    if is_copy or not (any_form or _DIGEST_SHAPED.fullmatch(carried)):
        return False
    return not any(carried == other or is_digest_of(carried, other) for other in on_span.values() if type(other) is str)


def _is_same(carried: Any, true: Any) -> bool:
    """Equal, or the same value written as text."""
    if isinstance(true, list):
        if isinstance(carried, str):
            joined = [separator.join(map(str, true)) for separator in (",", ", ", " ")]
            return carried in joined or _holds(carried, true)
        return isinstance(carried, list) and len(carried) == len(true) and all(map(_is_same, carried, true))
    if isinstance(true, bool) or isinstance(carried, bool):
        return str(carried).lower() == str(true).lower()
    if isinstance(true, (int, float)) and isinstance(carried, (int, float, str)):
        try:
            return float(carried) == true if isinstance(true, float) else Decimal(carried) == true
        except (ValueError, InvalidOperation):
            return False
    return bool(carried == true) or (isinstance(true, dict) and isinstance(carried, str) and _holds(carried, true))


def _holds(text: str, true: Any) -> bool:
    try:
        return bool(json.loads(text) == true)
    except (ValueError, RecursionError):
        return False
