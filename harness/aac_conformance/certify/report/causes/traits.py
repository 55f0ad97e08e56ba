"""What can be said of a vector's input. A cause is named by the trait that its failures share and passes lack."""

from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.adapters.protocol import Request, Span
from aac_conformance.profile.block import BLOCK_NAME
from aac_conformance.profile.canonical import MAX_SAFE_INTEGER, parse_loosely, utf8
from aac_conformance.profile.tiers import Tier, tier_of

_ADMITTED = (Tier.CLEAR, Tier.CONDITIONAL, Tier.DIGEST_ONLY)
_DEEPEST_NAMED_PATH = 3
_LONGEST_NAMED_VALUE = 24
_DEPTHS = (4, 8, 16, 32, 64)
_SIZES = (10, 100, 1_000, 10_000, 100_000)


def traits_of(request: Request) -> set[str]:
    """Each is worded to follow "input with" or "spans with"."""
    traits: set[str] = set()
    if text := request.get("capsule") or request.get("body"):
        traits.update(_of_size(len(text), "characters"))
        _add_json_traits(parse_loosely(utf8(text)), "", 1, traits)
    if "store" in request:
        traits.update(["a store", *_of_size(len(request["store"]), "stored Capsules")])
    if "policy" in request:
        traits.add(f"the policy {request['policy']}")
    batches = request.get("batches", [])
    if "backfill" in request or any("backfill" in batch for batch in batches):
        traits.add("a backfill")
    if batches[1:]:
        traits.add("several batches")
    for batch in batches:
        if batch["spans"][1:]:
            traits.update(["several spans in a batch", *_of_size(len(batch["spans"]), "spans in a batch")])
    for span in [request["span"]] if "span" in request else [span for batch in batches for span in batch["spans"]]:
        traits.update(_of_span(span))
    return traits


def _of_size(size: int, noun: str) -> list[str]:
    return [f"more than {limit:,} {noun}" for limit in _SIZES if size > limit]


def _add_json_traits(value: Any, path: str, depth: int, traits: set[str]) -> None:
    if kind := _unusual_kind(value):
        traits.add(kind)
    if depth in _DEPTHS and isinstance(value, (dict, list)):
        traits.add(f"{depth} or more levels of nesting")
    if isinstance(value, dict):
        for name, member in value.items():
            place = name if name == BLOCK_NAME else f"{path}/{name}".removeprefix("/")
            if place.count("/") < _DEEPEST_NAMED_PATH:
                traits.add("the block" if name == BLOCK_NAME else f"`{place}`")
                if isinstance(member, (str, bool)) and len(str(member)) <= _LONGEST_NAMED_VALUE:
                    traits.add(f"`{place}` set to {member}")
            if not name.isascii():
                traits.add("a non-ASCII key")
            _add_json_traits(member, place, depth + 1, traits)
    elif isinstance(value, list):
        for item in value:
            _add_json_traits(item, path, depth + 1, traits)


def _unusual_kind(value: Any) -> str | None:
    if isinstance(value, str):
        if not value.isascii():
            return "non-ASCII text"
        return None if value else "an empty string"
    if isinstance(value, bool):
        return "a boolean"
    if isinstance(value, int):
        if abs(value) > MAX_SAFE_INTEGER:
            return "an integer beyond 2^53-1"
        return "an integer beyond 32 bits" if abs(value) >= 2**31 else None
    if isinstance(value, float):
        return "a float"
    if isinstance(value, list):
        return "an array"
    return "a null" if value is None else None


def _of_span(span: Span) -> Iterator[str]:
    for member in ("parent_span_id", "tracestate", "baggage", "events", "links", "scope"):
        yield f"{'' if span.get(member) else 'no '}`{member}`"
    yield f"the status {span['status']['code'] if 'status' in span else 'UNSET'}"
    yield f"the flags {span.get('trace_flags', 'missing')}"
    if operation := span["attributes"].get("gen_ai.operation.name"):
        yield f"the operation {operation}"
    yield from _of_size(len(span["attributes"]), "attributes")
    for container, attributes in (("semconv", span["attributes"]), ("resource", span["resource"])):
        for name, value in attributes.items():
            yield f"the attribute `{name}`"
            if kind := _unusual_kind(value):
                yield f"{kind} in an attribute"
                if tier_of(name, container) in _ADMITTED:
                    yield f"{kind} in an attribute that the draft admits"
