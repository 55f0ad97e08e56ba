"""The block that the reference producer writes for a span."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, get_args

from aac_conformance.producer.spans import Span, check_shape
from aac_conformance.profile.block import ID_FIELDS, check_block, digest_of
from aac_conformance.profile.canonical import MAX_SAFE_INTEGER, JsonObject
from aac_conformance.profile.findings import Refused
from aac_conformance.profile.tiers import Tier, tier_of

Policy = Literal["cautious", "assessed"]

SEMCONV_SOURCE = "open-telemetry/semantic-conventions-genai@8c1b98a"

_SURROGATE = re.compile("[\ud800-\udfff]")


def build_block(span: Span, policy: Policy = "cautious") -> JsonObject:
    """The block for `span`. Only the policy "assessed" lets ids and conditional fields through in clear."""
    check_shape(span)
    check_policy(policy)
    assessed = policy == "assessed"
    block: JsonObject = {name: span[name] for name in (*ID_FIELDS, "trace_flags") if span.get(name)}
    # Some exporters write a root span's missing parent as zeros.
    if block.get("parent_span_id") == "0" * 16:
        del block["parent_span_id"]
    if malformed := check_block(block):
        raise Refused(malformed)
    if not assessed:
        block.update({name: digest_of(block[name]) for name in ID_FIELDS if name in block})
    elif (span_name := _carried(span.get("name"))) is not None:
        block["span_name"] = span_name
    if span.get("tracestate"):
        block["tracestate_digest"] = digest_of(span["tracestate"])
    if resource := _admitted(span.get("resource") or {}, "resource", assessed):
        block["resource"] = resource
    if semconv := _admitted(span.get("attributes") or {}, "semconv", assessed):
        block["semconv"] = {"source": SEMCONV_SOURCE, **semconv}
    return block


def check_policy(policy: str) -> None:
    if policy not in get_args(Policy):
        raise ValueError(f"the policy is 'cautious' or 'assessed', not {policy!r}")


def _admitted(attributes: Mapping[str, Any], container: str, assessed: bool) -> JsonObject:
    admitted = {}
    for name, value in attributes.items():
        tier = tier_of(name, container)
        if tier is Tier.CLEAR or (tier is Tier.CONDITIONAL and assessed):
            admitted[name] = _carried(value)
        elif tier is Tier.DIGEST_ONLY and isinstance(value, str):
            admitted[name] = digest_of(value)
    return {name: value for name, value in admitted.items() if value is not None}


def _carried(value: Any) -> Any:
    """An attribute's value as a Capsule can hold it, or None."""
    if isinstance(value, str):
        return value if value.isascii() or not _SURROGATE.search(value) else None
    if isinstance(value, (list, tuple)):
        items = [None if isinstance(item, (list, tuple)) else _carried(item) for item in value]
        return None if None in items else items
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f") if math.isfinite(value) else None
    if isinstance(value, int):
        return value if abs(value) <= MAX_SAFE_INTEGER else str(value)
    return None
