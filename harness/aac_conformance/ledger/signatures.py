"""Signatures as ledgers carry them: the envelope as hex in `signature`, and its key as hex in `key_id`."""

from collections.abc import Iterator, Sequence

from aac_conformance.ledger.rules import Rules
from aac_conformance.profile import cose
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.envelope import EnvelopeVerification, verify_envelope
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.verifier import DECLARATIONS, Verification

UNKNOWN_SIGNER = Finding("BASE-ENVELOPE-KEY", "/signature", "was made by a key that --key does not name")
UNSIGNED = Finding("BASE-ENVELOPE-FORM", "/signature", "is missing, in a ledger whose records must be signed")

_NOT_HEX = Finding("BASE-ENVELOPE-FORM", "/signature", "is not an envelope in hex")
CHANGED = Finding(
    "BASE-ENVELOPE-PAYLOAD",
    "/signature",
    "is valid for another id: the record changed after it was signed, or was signed under a wrong id",
)
_OTHER_KEY = Finding("BASE-ENVELOPE-KEY", "/key_id", "is not the key that signed the envelope")


def signature_findings(results: Sequence[Verification], rules: Rules) -> Iterator[tuple[int, Finding]]:
    """What `audit` fails in the signatures of a whole ledger. Each finding comes with the index of its record."""
    signatures = [signature_of(result, rules) for result in results]
    required = needs_signatures(rules, some_are_signed=any(signature is not None for signature in signatures))
    for index, (result, signature) in enumerate(zip(results, signatures, strict=True)):
        if signature is not None:
            yield from ((index, finding) for finding in signature.findings)
        elif required and result.capsule:
            yield index, UNSIGNED


def signature_of(result: Verification, rules: Rules) -> EnvelopeVerification | None:
    """A Capsule's signature, checked against its recomputed id. None if it is unsigned."""
    if "signature" not in result.capsule:
        return None
    # A record of another format has no recomputed id. It fails for its format alone, so its own id is used.
    if not result.capsule_id and any(finding.requirement in DECLARATIONS for finding in result.findings):
        return check_signature(result.capsule, str(result.capsule.get("capsule_id")), rules)
    return check_signature(result.capsule, result.capsule_id or "", rules)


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
    elif verdict.findings[0].requirement == CHANGED.requirement:
        signed_id = cose.decode(envelope).payload.hex()
        if verify_envelope(signed_id, envelope, base=rules.base).ok:
            return _invalid(CHANGED)
    return verdict


def needs_signatures(rules: Rules, *, some_are_signed: bool) -> bool:
    """Whether an unsigned record fails. In a signed ledger it must, or removing a signature would go unnoticed."""
    return (some_are_signed or bool(rules.keys)) and not rules.allow_unsigned


def _invalid(finding: Finding) -> EnvelopeVerification:
    return EnvelopeVerification(False, None, (finding,))
