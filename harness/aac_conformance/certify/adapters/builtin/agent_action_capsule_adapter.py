"""agent-action-capsule, through its public API. It loads by path, so it imports nothing of ours."""

from __future__ import annotations

import json
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from agent_action_capsule import compute_capsule_id, json_digest, verify, verify_store

Message = dict[str, Any]

_REFUSALS = (ValueError, TypeError, RecursionError)


class Adapter:
    def hello(self, request: Message) -> Message:
        name = "agent-action-capsule"
        ops = ["verify", "verify_ledger", "seal", "digest"]
        # Envelopes are an extra of the package: agent-action-capsule[envelope].
        if find_spec("scitt_cose"):
            ops.append("verify_envelope")
        return {"protocol": 1, "name": name, "version": version(name), "ops": ops, "features": ["store", "findings"]}

    def verify(self, request: Message) -> Message:
        capsule = _parsed(request["capsule"])
        # Only verify_store reports a second supersedes.
        result = verify_store([*map(_parsed, request["store"]), capsule])[-1] if "store" in request else verify(capsule)
        derived = dict(result.assurance)
        if _has_finding(result, "effect_attestation_graded_floor"):
            derived["effect_grade"] = "runtime_claimed"
        return {
            "ok": result.ok,
            "capsule_id": result.capsule_id,
            "failed_checks": sorted({finding.check for finding in result.errors if finding.check}),
            "derived": derived,
            "findings": [{"check": finding.check, "code": finding.code} for finding in result.findings],
        }

    def verify_ledger(self, request: Message) -> Message:
        results = verify_store([_parsed(text) for text in request["capsules"]])
        actions = [result for result in results if result.ok and not _has_finding(result, "duplicate_collapsed")]
        backfilled = sum(result.assurance.get("provenance_mode") == "backfilled" for result in actions)
        return {
            "verdicts": [result.ok for result in results],
            "live": len(actions) - backfilled,
            "backfilled": backfilled,
        }

    def verify_envelope(self, request: Message) -> Message:
        from agent_action_capsule.producer_envelope import verify_producer_envelope

        result = verify_producer_envelope(request["capsule_id"], bytes.fromhex(request["envelope"]))
        return {"ok": result.ok, "public_key": result.public_key.hex() if result.public_key else None}

    def seal(self, request: Message) -> Message:
        try:
            body = json.loads(request["body"])
            capsule_id = compute_capsule_id(body)
        except _REFUSALS as refusal:
            return _refused(refusal)
        return {"capsule": json.dumps({**body, "capsule_id": capsule_id})}

    def digest(self, request: Message) -> Message:
        try:
            return {"digest": json_digest(json.loads(request["value"]))}
        except _REFUSALS as refusal:
            return _refused(refusal)


def _parsed(text: str) -> Any:
    """With json.loads, as the package's own command line reads it. What is not JSON is passed on as no object."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _has_finding(result: Any, code: str) -> bool:
    return any(finding.code == code for finding in result.findings)


def _refused(refusal: Exception) -> Message:
    return {"refused": f"{type(refusal).__name__}: {refusal}"}
