"""Signed reports: a COSE_Sign1 whose payload is the JSON report."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from aac_conformance.profile import cose

CONTENT_TYPE = "application/vnd.aac-conformance.report+json"


class NotAuthentic(Exception):
    """The file is not what the key's holder signed."""


def sign(payload: bytes, key: Ed25519PrivateKey) -> bytes:
    return cose.Signer(key, CONTENT_TYPE).sign(payload)


def authenticated_payload(signed: bytes, key: Ed25519PublicKey | None = None) -> bytes:
    """Without a key, the signature has to hold under the one that the file itself names."""
    try:
        payload, signer = cose.authenticate(signed, CONTENT_TYPE)
    except cose.Invalid as invalid:
        if invalid.part == "SIGNATURE":
            raise NotAuthentic("the signature does not hold: the report was altered") from None
        raise NotAuthentic(f"the file is damaged, or is not a signed report: it {invalid.reason}") from None
    if key and signer != key.public_bytes_raw():
        raise NotAuthentic("another key signed the report")
    return payload
