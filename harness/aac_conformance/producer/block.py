"""The block that the reference producer writes for a span."""

import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, Literal, get_args

from aac_conformance.producer.spans import Span
from aac_conformance.profile.block import check_block, digest_of
from aac_conformance.profile.canonical import MAX_SAFE_INTEGER, JsonObject
from aac_conformance.profile.findings import Refused
from aac_conformance.profile.tiers import (
    MEMBERS,
    PARENT_SPAN_ID,
    RESOURCE_MEMBER,
    SEMCONV_MEMBER,
    SOURCE,
    SPAN_NAME,
    TRACE_FLAGS,
    TRACESTATE_DIGEST,
    Tier,
    tier_of,
)

Policy = Literal["cautious", "assessed"]

SEMCONV_SOURCE = "open-telemetry/semantic-conventions-genai@8c1b98a"

_IDS = [member for member in MEMBERS if member.form == "id"]
_LONGEST_NAME = 1024  # The draft admits names and settings. A longer text is more likely to be content.
_SURROGATE = re.compile("[\ud800-\udfff]")


def block_for(span: Span, policy: Policy, pairwise_id: Callable[[str], str] | None = None) -> JsonObject:
    """Copies what the draft's allow-list admits. Only "assessed" lets ids and conditional fields through in clear.

    With `pairwise_id`, the block holds no plain digest, since anyone could join that to the telemetry.
    """
    assessed = policy == "assessed"
    block = {member.name: span[member.span_field] for member in (*_IDS, TRACE_FLAGS) if span.get(member.span_field)}
    # Some exporters write a root span's missing parent as zeros.
    if block.get(PARENT_SPAN_ID.name) == "0" * PARENT_SPAN_ID.digits:
        del block[PARENT_SPAN_ID.name]
    if malformed := check_block(block):
        raise Refused(malformed)
    if pairwise_id or not assessed:
        conceal = pairwise_id or digest_of
        block |= {member.name: conceal(block[member.name]) for member in _IDS if member.name in block}
    if assessed and (name := carried(span.get(SPAN_NAME.span_field))) is not None:
        block[SPAN_NAME.name] = name
    if (tracestate := span.get(TRACESTATE_DIGEST.span_field)) and not pairwise_id:
        block[TRACESTATE_DIGEST.name] = digest_of(tracestate)

    tiers = {Tier.CLEAR, Tier.CONDITIONAL} if assessed else {Tier.CLEAR}
    if not pairwise_id:
        tiers.add(Tier.DIGEST_ONLY)
    if resource := _admitted(span.get(RESOURCE_MEMBER.span_field) or {}, "resource", tiers):
        block[RESOURCE_MEMBER.name] = resource
    if semconv := _admitted(span.get(SEMCONV_MEMBER.span_field) or {}, "semconv", tiers):
        block[SEMCONV_MEMBER.name] = {SOURCE: SEMCONV_SOURCE, **semconv}
    return block


def check_policy(policy: str) -> None:
    if policy not in get_args(Policy):
        raise ValueError(f"the policy is 'cautious' or 'assessed', not {policy!r}")


def carried(value: Any) -> Any:
    """An attribute's value as a Capsule can hold it, or None if it cannot. Floats and large integers become strings."""
    if isinstance(value, str):
        return value if len(value) <= _LONGEST_NAME and is_unicode(value) else None
    if isinstance(value, (list, tuple)):
        items = [None if isinstance(item, (list, tuple)) else carried(item) for item in value]
        return None if None in items else items
    if isinstance(value, float):
        return format(Decimal(repr(float(value))), "f") if math.isfinite(value) else None
    if isinstance(value, int):
        # Through Decimal, since str() refuses an integer of more than 4,300 digits.
        return value if abs(value) <= MAX_SAFE_INTEGER else str(Decimal(value))
    return None


def is_unicode(text: str) -> bool:
    return text.isascii() or not _SURROGATE.search(text)


def _admitted(attributes: Mapping[str, Any], table: str, tiers: set[Tier]) -> JsonObject:
    admitted = {}
    for name, value in attributes.items():
        tier = tier_of(name, table)
        if tier not in tiers or carried(name) is None:
            continue
        if tier is not Tier.DIGEST_ONLY:
            admitted[name] = carried(value)
        elif isinstance(value, str):
            admitted[name] = digest_of(value)
    return {name: value for name, value in admitted.items() if value is not None}
