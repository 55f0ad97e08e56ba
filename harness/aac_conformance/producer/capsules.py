"""The reference producer: a span in, a sealed Capsule out."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypedDict

import orjson

from aac_conformance.producer.block import SEMCONV_SOURCE as SEMCONV_SOURCE
from aac_conformance.producer.block import Policy, build_block
from aac_conformance.producer.spans import Span, end_in_utc, has_failed
from aac_conformance.profile import BASE_DRAFT
from aac_conformance.profile.block import BLOCK_NAME, digest_of
from aac_conformance.profile.canonical import JsonObject, derive_id, parse, payload_digest, utf8
from aac_conformance.profile.findings import UNKNOWN_BASE, Finding, Refused
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.revisions import DEFAULT_BASE, Base, is_base
from aac_conformance.profile.structure import check_structure
from aac_conformance.profile.verifier import DECLARATIONS, verify


class Backfill(TypedDict):
    import_batch: str
    imported_at: str


class Producer(NamedTuple):
    """What stays the same from span to span."""

    operator: str
    developer: str
    policy: Policy = "cautious"
    base: Base = DEFAULT_BASE


def seal(body: str | bytes, *, base: Base = DEFAULT_BASE) -> str:
    """Give the JSON text of a Capsule its id. This is binding only: it judges neither Class 1 nor the block."""
    # Both revisions bind alike.
    if not is_base(base):
        raise Refused([UNKNOWN_BASE])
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
    span: Span,
    *,
    operator: str,
    developer: str,
    policy: Policy = "cautious",
    backfill: Backfill | None = None,
    members: Mapping[str, Any] | None = None,
    base: Base = DEFAULT_BASE,
) -> str:
    """The text of a sealed Capsule for `span`, which has the shape that the adapter protocol gives it.

    `members` adds or replaces top-level members, for what a span cannot tell: a disposition, a chain, a
    confirmed effect. Raises Refused rather than return a Capsule that breaks a rule.
    """
    producer = Producer(operator, developer, policy, base)
    return finish(body_for(span, producer, backfill, members), producer).text


def body_for(
    span: Span, producer: Producer, backfill: Backfill | None, members: Mapping[str, Any] | None
) -> JsonObject:
    """A Capsule without its id."""
    block = build_block(span, producer.policy)
    handle = digest_of(f"{span['trace_id']}-{span['span_id']}")
    body: JsonObject = {
        "spec_version": BASE_DRAFT,
        "format_version": "4",
        "canonicalization_id": "jcs",
        "action_id": f"otel/{handle[:32]}",
        "action_type": "fyi",
        "operator": producer.operator,
        "developer": producer.developer,
        "timestamp": end_in_utc(span),
        # A span is the runtime's own word, and shows no response to bind.
        "effect": {"status": "failed" if has_failed(span) else "dispatched", "effect_attestation": "runtime_claimed"},
        "assurance": {
            "attestation_mode": "self_attested",
            "effect_mode": "dispatched_unconfirmed",
            "ledger_mode": "standalone",
        },
        BLOCK_NAME: block,
    }
    if request_digest := _request_digest(span):
        body["effect"]["request_digest"] = request_digest
    if backfill:
        body["provenance_mode"] = {
            "mode": "backfilled",
            # The ids alone: a digest of the whole record would commit to its user ids too.
            "source_ref": {"type": "org.agentactioncapsule.otel.span", "digest_alg": "SHA-256", "digest": handle},
            "source_asserted_at": span["end_time"],
            "import_batch": backfill["import_batch"],
            "imported_at": backfill["imported_at"],
        }
    if members:
        body.update(_admitted_members(members, span))
    return body


def _admitted_members(members: Mapping[str, Any], span: Span) -> JsonObject:
    # For start-up time: the leak search takes 0.1 s to import, which only callers with members need spend.
    from aac_conformance.privacy.own_span import find_own_leaks

    try:
        as_json = parse(utf8(json.dumps(dict(members))))
    except (TypeError, RecursionError):
        raise Refused([Finding("BASE-JSON", "", "cannot hold members that are not JSON values")]) from None
    if leaks := find_own_leaks(as_json, span):
        raise Refused(leaks)
    return as_json


def _request_digest(span: Span) -> str | None:
    """Arguments never enter, but a Capsule commits to them. Those with no canonical form get no digest."""
    arguments = (span.get("attributes") or {}).get("gen_ai.tool.call.arguments")
    if arguments is None:
        return None
    if isinstance(arguments, str):
        with suppress(Refused):
            return payload_digest(utf8(arguments))
    with suppress(Refused, TypeError):
        return payload_digest(orjson.dumps(arguments))
    return None


class Sealed(NamedTuple):
    capsule_id: str
    text: str


def finish(body: JsonObject, producer: Producer) -> Sealed:
    """Give a body its id, if it then breaks no rule."""
    capsule_id = derive_id(body)
    text = orjson.dumps({**body, "capsule_id": capsule_id})
    result = verify(text, base=producer.base)
    # Only the caller can know of a receipt.
    findings = [finding for finding in producer_findings(result) if finding.requirement != "BASE-ANCHORED"]
    if findings:
        raise Refused(findings)
    return Sealed(capsule_id, text.decode())
