"""Checks the lines that a store writes between Capsules.

The whole line must match its schema, so that nobody can hide a record from the audit by adding a label to it.
"""

import json
from hashlib import sha256

from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.signatures import UNKNOWN_SIGNER, check_signature
from aac_conformance.profile import cose
from aac_conformance.profile.canonical import JsonObject, bulk_canonical_bytes, derive_id, parse
from aac_conformance.profile.findings import Finding, Refused
from aac_conformance.support.schemas import validator

_KINDS = ("disclosure_record", "checkpoint_stamp", "checkpoint_witness_backfill")
_WRONG_ID = Finding("BASE-ID", "/capsule_id", "is not the id that this bookkeeping line hashes to")
_FORGED_CHECKPOINT = Finding("BASE-ENVELOPE-SIGNATURE", "", "is a checkpoint whose signature does not hold")
_FORGED_COPY = _FORGED_CHECKPOINT._replace(message="is a checkpoint whose COSE copy is not signed by its key")


def bookkeeping_label(record: JsonObject) -> str | None:
    """The kind of bookkeeping that a record claims to be. None if it has a Capsule's members, whatever its label."""
    if "spec_version" in record or "action_id" in record:
        return None
    if record.get("record_type") == "padding":
        return "padding"
    return record["kind"] if record.get("kind") in _KINDS else None


def check_bookkeeping(text: bytes, label: str, rules: Rules) -> list[Finding]:
    """Why the line is not valid bookkeeping of that kind; empty if it is."""
    try:
        record = parse(text)
        derive_id(record, bulk_canonical_bytes)  # Refuses floats and unsafe integers.
    except Refused as refusal:
        return list(refusal.findings)
    if not validator("bookkeeping", label).is_valid(record):
        return [Finding("BASE-JSON", "", f"is labelled {label}, but does not have exactly the members of one")]
    if label == "checkpoint_stamp":
        return _check_checkpoint(record, rules)
    if record["capsule_id"] != _id_of(record, label):
        return [_WRONG_ID]
    signature = check_signature(record, record["capsule_id"], rules)
    return [] if signature is None else list(signature.findings)


def _id_of(record: JsonObject, label: str) -> str:
    if label == "checkpoint_witness_backfill":
        return _digest(_without(record, "kind", "v", "capsule_id"))
    return derive_id(_without_empty_members(record), bulk_canonical_bytes)


def _without_empty_members(record: JsonObject) -> JsonObject:
    """Disclosure records are hashed by the rule from before format 4, which leaves out empty arrays and objects."""
    members = {name: _without_empty_members(value) if type(value) is dict else value for name, value in record.items()}
    return {name: value for name, value in members.items() if value not in ([], {})}


def _check_checkpoint(stamp: JsonObject, rules: Rules) -> list[Finding]:
    checkpoint = stamp["checkpoint"]
    if stamp["capsule_id"] != _digest(checkpoint):
        return [_WRONG_ID]
    key = bytes.fromhex(checkpoint["key_id"])
    signed_digest = _digest(_without(checkpoint, "signature", "witnesses"))
    if not cose.signature_holds(bytes.fromhex(checkpoint["signature"]) + signed_digest.encode(), key):
        return [_FORGED_CHECKPOINT]
    if "checkpoint_cose" in stamp and not _is_signed_by(bytes.fromhex(stamp["checkpoint_cose"]), key):
        return [_FORGED_COPY]
    return [UNKNOWN_SIGNER] if rules.keys and key not in rules.keys else []


def _is_signed_by(encoded: bytes, key: bytes) -> bool:
    try:
        message = cose.decode(encoded)
    except cose.Invalid:
        return False
    return not message.unprotected and message.holds_under(key)


def _without(record: JsonObject, *names: str) -> JsonObject:
    return {name: value for name, value in record.items() if name not in names}


def _digest(value: JsonObject) -> str:
    """Checkpoints are hashed as sorted, compact, ASCII-only JSON, which is not RFC 8785."""
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
