"""Reads an Ed25519 key from a PEM file."""

from collections.abc import Callable
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_text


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
