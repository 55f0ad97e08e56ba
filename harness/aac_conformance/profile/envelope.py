"""Producer Envelopes: a COSE_Sign1 over the raw bytes of an id."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from aac_conformance.profile import cose
from aac_conformance.profile.assurance import is_sha256
from aac_conformance.profile.findings import UNKNOWN_BASE, Finding, Refused
from aac_conformance.profile.revisions import DEFAULT_BASE, Base, is_base

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

CONTENT_TYPE = "application/agent-action-capsule-id"
# A lawful envelope has 181 bytes. The bound keeps the CBOR decoder away from large hostile input.
MAX_ENVELOPE_BYTES = 4096

_ID_BYTES = 32
# A strict envelope ends in the payload's 32 bytes, the CBOR head of a 64-byte string, and the signature.
_SIGNATURE_HEAD = b"\x58\x40"
_PAYLOAD_START, _PAYLOAD_END, _SIGNATURE_START = -98, -66, -64


class EnvelopeVerification(NamedTuple):
    ok: bool
    public_key: bytes | None  # Authenticated, not authorised: whether to trust it is the caller's policy.
    findings: tuple[Finding, ...]

    def __bool__(self) -> bool:
        return self.ok


def sign_envelope(capsule_id: str, key: "Ed25519PrivateKey") -> bytes:
    if not is_sha256(capsule_id):
        raise Refused([Finding("BASE-ENVELOPE-PAYLOAD", "/capsule_id", "is not 64 lower-case hex digits")])
    return cose.Signer(key, CONTENT_TYPE).sign(bytes.fromhex(capsule_id))


def verify_envelope(capsule_id: str, envelope: bytes, *, base: Base = DEFAULT_BASE) -> EnvelopeVerification:
    """It never raises. It is strict under every revision: -06 demands that, and -05 allows it."""
    if base is not DEFAULT_BASE and not is_base(base):
        return EnvelopeVerification(False, None, (UNKNOWN_BASE,))
    # All the envelopes of one key start with the same bytes, which are decoded once. That saves over a tenth of the
    # time that a signed ledger takes. Anything but a valid envelope goes on to the full check below.
    if (
        type(envelope) is bytes
        and len(envelope) <= MAX_ENVELOPE_BYTES
        and envelope[_PAYLOAD_END:_SIGNATURE_START] == _SIGNATURE_HEAD
        and (known := _decoded_prefix(envelope[:_PAYLOAD_START]))
    ):
        key, signed_prefix, valid = known
        payload = envelope[_PAYLOAD_START:_PAYLOAD_END]
        is_for_this_id = type(capsule_id) is str and payload.hex() == capsule_id
        if is_for_this_id and cose.signature_holds(envelope[_SIGNATURE_START:] + signed_prefix + payload, key):
            return valid
    try:
        return EnvelopeVerification(True, _signer(capsule_id, envelope), ())
    except cose.Invalid as fault:
        return EnvelopeVerification(False, None, (Finding(f"BASE-ENVELOPE-{fault.part}", "/signature", fault.reason),))


def _signer(capsule_id: object, envelope: object) -> bytes:
    if not isinstance(envelope, (bytes, bytearray, memoryview)):
        raise cose.Invalid("FORM", f"is of type {type(envelope).__name__}, not bytes")
    encoded = bytes(envelope)
    if len(encoded) > MAX_ENVELOPE_BYTES:
        raise cose.Invalid("FORM", f"is longer than {MAX_ENVELOPE_BYTES} bytes")
    # Check the payload before strictness. -05 leaves strictness open, so it may be reported only if nothing else is
    # wrong.
    payload = cose.decode(encoded).payload
    if len(payload) != _ID_BYTES or not isinstance(capsule_id, str) or payload.hex() != capsule_id:
        raise cose.Invalid("PAYLOAD", "does not carry the raw bytes of this id")
    return cose.authenticate(encoded, CONTENT_TYPE)[1]


@lru_cache(maxsize=1024)
def _decoded_prefix(prefix: bytes) -> tuple[bytes, bytes, EnvelopeVerification] | None:
    """For strict envelopes with this prefix: the key, the bytes signed before the payload, and the result if valid."""
    blank = prefix + bytes(_ID_BYTES) + _SIGNATURE_HEAD + bytes(cose.SIGNATURE_BYTES)
    try:
        message = cose.decode(blank)
        key = message.named_key(CONTENT_TYPE)
    except cose.Invalid:
        return None
    if blank != message.strict_encoding() or len(message.payload) != _ID_BYTES:
        return None
    return key, message.signed_bytes[:-_ID_BYTES], EnvelopeVerification(True, key, ())
