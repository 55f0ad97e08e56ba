"""Signed reports: a COSE_Sign1 whose payload is the JSON report."""

from collections.abc import Callable
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key

from aac_conformance.profile import cose
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_text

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


def read_private_key(path: Path) -> Ed25519PrivateKey:
    key = _read_key(path, lambda pem: load_pem_private_key(pem, password=None))
    if not isinstance(key, Ed25519PrivateKey):
        hint = "`openssl genpkey -algorithm ed25519 -out key.pem` makes one"
        raise CannotRun(f"{path} is not an unencrypted Ed25519 private key in PEM; {hint}")
    return key


def read_public_key(path: Path) -> Ed25519PublicKey:
    key = _read_key(path, load_pem_public_key)
    if not isinstance(key, Ed25519PublicKey):
        hint = "`openssl pkey -in key.pem -pubout -out public.pem` makes one from the private key"
        raise CannotRun(f"{path} is not an Ed25519 public key in PEM; {hint}")
    return key


def _read_key(path: Path, load: Callable[[bytes], object]) -> object:
    try:
        return load(read_text(path).encode())
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None
