"""What the user decides about a ledger: the revision that it follows, and who may sign it."""

import re
from pathlib import Path
from typing import NamedTuple

from aac_conformance.profile.revisions import DEFAULT_BASE, Base
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_text

_HEX = re.compile(r"[0-9a-fA-F]+")
_KEY_DIGITS = 64
_PEM_BLOCK_OR_LINE = re.compile(r"-----BEGIN .*?-----END [^\n]*|[^\s#][^\n]*|#[^\n]*", re.DOTALL)


class Rules(NamedTuple):
    base: Base = DEFAULT_BASE
    keys: frozenset[bytes] = frozenset()  # The Ed25519 keys that may sign. If there are none, any may.
    allow_unsigned: bool = False


def read_keys(argument: str) -> list[bytes]:
    """The public keys that one --key names. No message quotes a key, since it could be a private one."""
    path = Path(argument)
    if _HEX.fullmatch(argument) and (len(argument) >= _KEY_DIGITS or not path.exists()):
        if len(argument) != _KEY_DIGITS:
            raise CannotRun(f"--key has {len(argument)} hex digits, and an Ed25519 public key has {_KEY_DIGITS}")
        return [bytes.fromhex(argument)]
    entries = [entry.strip() for entry in _PEM_BLOCK_OR_LINE.findall(read_text(path)) if not entry.startswith("#")]
    if not entries:
        raise CannotRun(f"{path} holds no key")
    try:
        return [_public_key(entry) for entry in entries]
    except ValueError:
        raise CannotRun(f"{path} holds something other than Ed25519 keys in hex, unencrypted PEM or ssh form") from None


def _public_key(entry: str) -> bytes:
    if len(entry) == _KEY_DIGITS and _HEX.fullmatch(entry):
        return bytes.fromhex(entry)
    # cryptography takes 30 ms to import, and only key files need it.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    key: object
    try:
        if entry.startswith("ssh-"):
            key = serialization.load_ssh_public_key(entry.encode())
        elif "PRIVATE KEY" in entry:
            key = serialization.load_pem_private_key(entry.encode(), password=None).public_key()
        else:
            key = serialization.load_pem_public_key(entry.encode())
    except (TypeError, UnsupportedAlgorithm) as error:
        raise ValueError from error
    if not isinstance(key, Ed25519PublicKey):
        raise ValueError
    return key.public_bytes_raw()
