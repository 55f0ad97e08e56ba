"""Signatures as ledgers carry them: the envelope as hex in `signature`, and its key as hex in `key_id`."""

from aac_conformance.ledger.rules import Rules
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.envelope import EnvelopeVerification, verify_envelope
from aac_conformance.profile.findings import Finding

UNKNOWN_SIGNER = Finding("BASE-ENVELOPE-KEY", "/signature", "was made by a key that --key does not name")

_NOT_HEX = Finding("BASE-ENVELOPE-FORM", "/signature", "is not an envelope in hex")
_OTHER_KEY = Finding("BASE-ENVELOPE-KEY", "/key_id", "is not the key that signed the envelope")


def check_signature(record: JsonObject, record_id: str, rules: Rules) -> EnvelopeVerification | None:
    """None if the record is unsigned."""
    signature = record.get("signature")
    if signature is None:
        return None
    try:
        envelope = bytes.fromhex(signature)
    except (TypeError, ValueError):
        return _invalid(_NOT_HEX)
    verdict = verify_envelope(record_id, envelope, base=rules.base)
    if key := verdict.public_key:
        named = record.get("key_id")
        if named is not None and str(named).lower() != key.hex():
            return _invalid(_OTHER_KEY)
        if rules.keys and key not in rules.keys:
            return _invalid(UNKNOWN_SIGNER)
    return verdict


def needs_signatures(rules: Rules, *, some_are_signed: bool) -> bool:
    """Whether an unsigned record fails. A signature that was removed leaves no other trace."""
    return (some_are_signed or bool(rules.keys)) and not rules.allow_unsigned


def _invalid(finding: Finding) -> EnvelopeVerification:
    return EnvelopeVerification(False, None, (finding,))
