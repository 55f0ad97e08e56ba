"""The reference producer: a span in, a sealed Capsule out."""

import json
import math
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any, Literal, TypedDict

from aac_conformance.profile import BASE_DRAFT
from aac_conformance.profile.block import BLOCK_NAME, ID_FIELDS, check_block, digest_of
from aac_conformance.profile.canonical import MAX_SAFE_INTEGER, JsonObject, derive_id, parse, utf8
from aac_conformance.profile.findings import Finding, Refused
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.structure import check_structure
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.profile.verifier import DECLARATIONS, verify

Policy = Literal["cautious", "assessed"]

SEMCONV_SOURCE = "open-telemetry/semantic-conventions-genai@8c1b98a"


class Backfill(TypedDict):
    import_batch: str
    imported_at: str


def seal(body: str | bytes) -> str:
    """Give the JSON text of a Capsule its id. This is binding only: it judges neither Class 1 nor the block."""
    capsule = parse(utf8(body))
    capsule["capsule_id"] = derive_id(capsule)
    undeclared = [finding for finding in check_structure(capsule, "capsule") if finding.requirement in DECLARATIONS]
    if undeclared:
        raise Refused(undeclared)
    try:
        return json.dumps(capsule, ensure_ascii=False, separators=(",", ":"))
    except TypeError:
        raise Refused([Finding("BASE-NO-FLOATS", "", "holds a float in signature or key_id")]) from None


def produce(
    span: Mapping[str, Any],
    *,
    operator: str,
    developer: str,
    policy: Policy = "cautious",
    backfill: Backfill | None = None,
    members: Mapping[str, Any] | None = None,
) -> str:
    """The text of a sealed Capsule for `span`, which has the shape that the adapter protocol gives it.

    `members` adds or replaces top-level members, for what a span cannot tell: a disposition, a chain, a
    confirmed effect. Raises Refused rather than return a Capsule that breaks a rule.
    """
    block = build_block(span, policy)
    handle = digest_of(f"{span['trace_id']}-{span['span_id']}")
    failed = str(span.get("status", {}).get("code")).upper() == "ERROR"
    body: JsonObject = {
        "spec_version": BASE_DRAFT,
        "format_version": "4",
        "canonicalization_id": "jcs",
        "action_id": f"otel/{handle[:32]}",
        "action_type": "fyi",
        "operator": operator,
        "developer": developer,
        "timestamp": _in_utc(span["end_time"]),
        # A span is the runtime's own word, and shows no response to bind.
        "effect": {"status": "failed" if failed else "dispatched", "effect_attestation": "runtime_claimed"},
        "assurance": {
            "attestation_mode": "self_attested",
            "effect_mode": "dispatched_unconfirmed",
            "ledger_mode": "standalone",
        },
        BLOCK_NAME: block,
    }
    if backfill:
        body["provenance_mode"] = {
            "mode": "backfilled",
            # The ids alone: a digest of the whole record would commit to its user ids too.
            "source_ref": {"type": "org.agentactioncapsule.otel.span", "digest_alg": "SHA-256", "digest": handle},
            "source_asserted_at": span["end_time"],
            "import_batch": backfill["import_batch"],
            "imported_at": backfill["imported_at"],
        }
    capsule = seal(json.dumps({**body, **(members or {})}))
    # Only the caller can know of a receipt.
    findings = [finding for finding in producer_findings(verify(capsule)) if finding.requirement != "BASE-ANCHORED"]
    if findings:
        raise Refused(findings)
    return capsule


def build_block(span: Mapping[str, Any], policy: Policy = "cautious") -> JsonObject:
    """The block for `span`. Only the policy "assessed" lets ids and conditional fields through in clear."""
    assessed = policy == "assessed"
    block: JsonObject = {name: span[name] for name in (*ID_FIELDS, "trace_flags") if span.get(name)}
    # Some exporters write a root span's missing parent as zeros.
    if block.get("parent_span_id") == "0" * 16:
        del block["parent_span_id"]
    if malformed := check_block(block):
        raise Refused(malformed)
    if assessed:
        block["span_name"] = span["name"]
    else:
        block.update({name: digest_of(block[name]) for name in ID_FIELDS if name in block})
    if span.get("tracestate"):
        block["tracestate_digest"] = digest_of(span["tracestate"])
    if resource := _admitted(span.get("resource", {}), "resource", assessed):
        block["resource"] = resource
    if semconv := _admitted(span.get("attributes", {}), "semconv", assessed):
        block["semconv"] = {"source": SEMCONV_SOURCE, **semconv}
    return block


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
    if isinstance(value, (list, tuple)):
        items = [None if isinstance(item, (list, tuple)) else _carried(item) for item in value]
        return None if None in items else items
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f") if math.isfinite(value) else None
    if isinstance(value, int):
        return value if abs(value) <= MAX_SAFE_INTEGER else str(value)
    return value if isinstance(value, str) else None


def _in_utc(time: str) -> str:
    if time.endswith(("Z", "z")):
        return time.upper()
    try:
        # The fraction is copied, since datetime would cut it to microseconds.
        offset = timedelta(hours=int(time[-6:-3]), minutes=int(time[-6] + time[-2:]))
        moment = datetime.fromisoformat(time[:19]).replace(tzinfo=timezone(offset)).astimezone(timezone.utc)
    except (ValueError, IndexError, OverflowError):
        raise Refused([Finding("BASE-TIMESTAMP", "/end_time", "is not an RFC 3339 time")]) from None
    return f"{moment.isoformat()[:19]}{time[19:-6]}Z"
