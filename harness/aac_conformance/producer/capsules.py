"""The reference producer: a span in, a sealed Capsule out.

It takes three steps: `draft` copies what the allow-list admits, the guard takes out what is private all the same, and
`finish` derives the id and verifies the result.
"""

import hmac
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict, get_args

from aac_conformance.privacy.shapes import is_placeholder
from aac_conformance.producer.block import SEMCONV_SOURCE as SEMCONV_SOURCE
from aac_conformance.producer.block import Policy, block_for, carried, check_policy, is_unicode
from aac_conformance.producer.guard import leave_out_leaking_members, leave_out_leaks
from aac_conformance.producer.spans import Action, Span, action_of, checked_span
from aac_conformance.profile import BASE_DRAFT
from aac_conformance.profile.assurance import derive, part
from aac_conformance.profile.block import BLOCK_NAME, digest_of
from aac_conformance.profile.canonical import JsonObject, bulk_canonical_bytes, derive_id, parse, payload_digest, utf8
from aac_conformance.profile.findings import UNKNOWN_BASE, Finding, Refused
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.revisions import DEFAULT_BASE, Base, is_base
from aac_conformance.profile.structure import check_structure
from aac_conformance.profile.tiers import DECODING, MODEL_ATTESTATION
from aac_conformance.profile.verifier import DECLARATIONS, verify_each
from aac_conformance.traces.conventions import Operation

Placement = Literal["top", "nested"]

ACTION_ID_PREFIX = "otel/"

_SHORTEST_PAIRWISE_KEY = 16
# The draft says not to carry a fact both in `model_attestation` and in the block.
_NOT_IN_THE_BLOCK = {*MODEL_ATTESTATION, *DECODING}
_CLAIMED_MODES = ("attestation_mode", "effect_mode", "ledger_mode", "cross_party_rung")
# The base draft registers a type only for a model call. The others are named after the GenAI operations.
_EFFECT_TYPES = {
    "model": "inference_completion",
    "tool": "gen_ai.execute_tool",
    "agent": "gen_ai.invoke_agent",
    "workflow": "gen_ai.invoke_workflow",
    "retrieval": "gen_ai.retrieval",
}
_OTHER_EFFECT_TYPE = "gen_ai.operation"


class Backfill(TypedDict):
    import_batch: str
    imported_at: str


class Sealed(NamedTuple):
    capsule_id: str
    text: str


@dataclass(frozen=True)
class Producer:
    """The settings that are the same for every span. A wrong one raises ValueError here, before any span is lost."""

    operator: str
    developer: str
    policy: Policy = "cautious"
    base: Base = DEFAULT_BASE
    placement: Placement = "top"
    pairwise_key: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_policy(self.policy)
        if not is_base(self.base):
            raise Refused([UNKNOWN_BASE])
        for name, party in (("operator", self.operator), ("developer", self.developer)):
            if not isinstance(party, str) or not is_unicode(party):
                raise Refused([Finding("BASE-REQUIRED", f"/{name}", "is not a string of Unicode text")])
        if self.placement not in get_args(Placement):
            raise ValueError(f"the placement is 'top' or 'nested', not {self.placement!r}")
        key = self.pairwise_key
        if key is not None and not (isinstance(key, bytes) and len(key) >= _SHORTEST_PAIRWISE_KEY):
            raise ValueError(f"pairwise_key is to be at least {_SHORTEST_PAIRWISE_KEY} secret, random bytes")

    def pairwise_id(self, text: str) -> str:
        """A stand-in that only the key's holder can compute, and that differs from operator to operator."""
        assert self.pairwise_key
        return hmac.digest(self.pairwise_key, utf8(f"{self.operator}\n{text}"), "sha256").hex()


def seal(body: str | bytes, *, base: Base = DEFAULT_BASE) -> str:
    """Give the JSON text of a Capsule its id. This is binding only: it judges neither Class 1 nor the block."""
    # Both revisions derive the id in the same way, so `base` is only validated.
    if not is_base(base):
        raise Refused([UNKNOWN_BASE])
    capsule = parse(utf8(body))
    capsule["capsule_id"] = derive_id(capsule)
    undeclared = [finding for finding in check_structure(capsule, "capsule") if finding.requirement in DECLARATIONS]
    if undeclared:
        raise Refused(undeclared)
    try:
        return _as_text(capsule)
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
    placement: Placement = "top",
    pairwise_key: bytes | None = None,
) -> str:
    """The text of a sealed Capsule for `span`, which has the shape that the adapter protocol gives it.

    `members` adds or replaces top-level members, for what a span cannot tell, such as a disposition or a chain.
    Raises Refused rather than return a Capsule that breaks a rule.
    """
    producer = Producer(operator, developer, policy, base, placement, pairwise_key)
    span = checked_span(span)
    body = draft(span, producer, backfill)
    leave_out_leaks([body], [span])
    if members:
        added = as_json(members)
        if leaks := leave_out_leaking_members(added, [span]):
            raise Refused(leaks)
        add_members(body, added)
    return finish(body, producer).text


def build_block(span: Span, policy: Policy = "cautious") -> JsonObject:
    """The block alone, for a caller that builds the rest of the Capsule."""
    span = checked_span(span)
    check_policy(policy)
    block = block_for(span, policy)
    leave_out_leaks([{BLOCK_NAME: block}], [span])
    return block


def draft(span: Span, producer: Producer, backfill: Backfill | None, operation: Operation | None = None) -> JsonObject:
    """The Capsule of a checked span, without its assurance and its id. It has not been searched for leaks."""
    action = action_of(span, operation)
    pairwise_id = producer.pairwise_id if producer.pairwise_key else None
    # Ids alone do not name a span: an application that seeds `random` for each request repeats them. A digest of the
    # whole span would commit to its user ids too.
    handle = (pairwise_id or digest_of)(f"{span['trace_id']}-{span['span_id']}-{span['end_time']}")
    rest = {name: value for name, value in action.attributes.items() if name not in _NOT_IN_THE_BLOCK}
    body: JsonObject = {
        "spec_version": BASE_DRAFT,
        "format_version": "4",
        "canonicalization_id": "jcs",
        "action_id": ACTION_ID_PREFIX + handle[:32],
        "action_type": "fyi",
        "operator": producer.operator,
        "developer": producer.developer,
        "timestamp": span["end_time"],
        "effect": _effect(action, span.get("attribute_length_limit")),
        "model_attestation": _model_attestation(action.attributes),
        BLOCK_NAME: block_for({**span, "attributes": rest}, producer.policy, pairwise_id),
    }
    if backfill:
        body["provenance_mode"] = {
            "mode": "backfilled",
            "source_ref": {"type": "org.agentactioncapsule.otel.span", "digest_alg": "SHA-256", "digest": handle},
            "source_asserted_at": span["end_time"],
            "import_batch": backfill["import_batch"],
            "imported_at": backfill["imported_at"],
        }
    return body


def as_json(members: Mapping[str, Any]) -> JsonObject:
    """A copy that holds only JSON values."""
    try:
        return parse(utf8(json.dumps(dict(members))))
    except (TypeError, RecursionError):
        raise Refused([Finding("BASE-JSON", "", "cannot hold members that are not JSON values")]) from None


def add_members(body: JsonObject, members: JsonObject) -> None:
    """Each replaces the member of its name, but `model_attestation` is added to what the span gave."""
    # The caller knows better than the span how the action ended, and the verdict `errored` cannot be confirmed.
    if part(members, "disposition").get("verdict_class") == "errored" and body["effect"].pop("response_digest", None):
        body["effect"]["status"] = "dispatched"
    from_the_span = body["model_attestation"]
    body.update(members)
    if isinstance(body["model_attestation"], dict):
        body["model_attestation"] = from_the_span | body["model_attestation"]


def finish(body: JsonObject, producer: Producer) -> Sealed:
    """Completes a draft and derives its id. Raises Refused if the Capsule would break a rule."""
    # It claims the assurance that a verifier will derive, and so never more than it has.
    derived = derive(body)
    body.setdefault("assurance", {name: derived[name] for name in _CLAIMED_MODES if name in derived})
    if producer.placement == "nested":
        model = part(body, "model_attestation")
        compute = {**part(model, "compute_attestation"), BLOCK_NAME: body.pop(BLOCK_NAME)}
        body["model_attestation"] = {**model, "compute_attestation": compute}
    if body["model_attestation"] == {}:
        del body["model_attestation"]
    capsule_id = body["capsule_id"] = derive_id(body, bulk_canonical_bytes)
    text = _as_text(body)
    [result] = verify_each([utf8(text)], producer.base)
    # BASE-ANCHORED needs a receipt, which only the caller could hold, so it is not enforced here.
    if findings := [finding for finding in producer_findings(result) if finding.requirement != "BASE-ANCHORED"]:
        raise Refused(findings)
    return Sealed(capsule_id, text)


def _effect(action: Action, length_limit: int | None) -> JsonObject:
    effect = {"type": _EFFECT_TYPES.get(action.kind or "", _OTHER_EFFECT_TYPE)}
    # An agent that paused did run, unlike the tool that it paused for.
    if action.kind == "tool" and action.outcome in ("paused", "not_run"):
        return effect | {"status": "planned"}
    # A span is the runtime's own word: no gate observed the effect.
    effect |= {"status": "dispatched", "effect_attestation": "runtime_claimed"}
    if request_digest := _digest_of_payload(action.arguments, length_limit):
        effect["request_digest"] = request_digest
    if action.outcome == "error":
        effect["status"] = "failed"
    elif not _is_broken_json(action.result) and (response_digest := _digest_of_payload(action.result, length_limit)):
        effect |= {"status": "confirmed", "response_digest": response_digest}
    return effect


def _digest_of_payload(payload: Any, length_limit: int | None) -> str | None:
    """Arguments and results never enter a Capsule, but it commits to them: by the digest of their canonical JSON.

    Text that is not JSON, or whose JSON has no canonical form, is digested as a string. There is no digest of a value
    that the SDK cut short or a redactor replaced, since that is not what the tool saw.
    """
    if payload is None:
        return None
    if isinstance(payload, str):
        if len(payload) == length_limit or (any(map(str.isalpha, payload)) and is_placeholder(payload.strip('"'))):
            return None
        with suppress(Refused):
            return payload_digest(utf8(payload))
    with suppress(ValueError, TypeError, RecursionError):
        return payload_digest(utf8(json.dumps(payload)))
    return None


def _is_broken_json(payload: Any) -> bool:
    """Text that opens as JSON and never closes was most likely cut short on its way."""
    return isinstance(payload, str) and payload.startswith(('{"', '["', "[{")) and payload.rstrip()[-1] not in "}]"


def _model_attestation(attributes: Mapping[str, Any]) -> JsonObject:
    attestation: JsonObject = {}
    for name, member in MODEL_ATTESTATION.items():
        if isinstance(value := attributes.get(name), str) and carried(value):
            attestation.setdefault(member, value)
    decoding = {member: carried(attributes.get(name)) for name, member in DECODING.items()}
    if given := {member: value for member, value in decoding.items() if value is not None}:
        attestation["decoding"] = given
    return attestation


def _as_text(capsule: JsonObject) -> str:
    return json.dumps(capsule, ensure_ascii=False, separators=(",", ":"))
