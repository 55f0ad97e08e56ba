"""Signed reports: a COSE_Sign1 whose payload is the JSON report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_text

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

CONTENT_TYPE = "application/vnd.aac-conformance.report+json"

_SIGN1_TAG = b"\xd2"


class NotAuthentic(Exception):
    """The file is not what the key's holder signed."""


def sign(payload: bytes, key: "Ed25519PrivateKey") -> bytes:
    from pycose.keys.okp import OKPKey
    from pycose.messages.sign1message import Sign1Message

    public = key.public_key().public_bytes_raw()
    message = Sign1Message(phdr=_header(public), payload=payload)
    message.key = OKPKey(crv="Ed25519", d=key.private_bytes_raw(), x=public)
    signed: bytes = message.encode()
    return signed


def authenticated_payload(signed: bytes, key: "Ed25519PublicKey") -> bytes:
    import cbor2
    from cryptography.exceptions import InvalidSignature

    protected, payload, signature = _parts(signed)
    try:
        key.verify(signature, cbor2.dumps(["Signature1", protected, b"", payload]))
    except InvalidSignature:
        raise NotAuthentic("the signature does not hold: the report was altered, or another key signed it") from None
    # The same key may sign other things, such as envelopes.
    if protected != cbor2.dumps(_header(key.public_bytes_raw())):
        raise NotAuthentic("what the key signed is not a conformance report")
    return payload


def unwrap(path: Path, content: bytes) -> bytes:
    """The JSON report in a file that is one, or is a signed one."""
    if not content.startswith(_SIGN1_TAG):
        return content
    import cbor2
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        return authenticated_payload(content, Ed25519PublicKey.from_public_bytes(cbor2.loads(_parts(content)[0])[4]))
    except NotAuthentic as error:
        raise CannotRun(f"{path}: {error}") from None


def read_private_key(path: Path) -> "Ed25519PrivateKey":
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    key = _read_key(path, lambda pem: load_pem_private_key(pem, password=None))
    if not isinstance(key, Ed25519PrivateKey):
        hint = "`openssl genpkey -algorithm ed25519 -out key.pem` makes one"
        raise CannotRun(f"{path} is not an unencrypted Ed25519 private key in PEM; {hint}")
    return key


def read_public_key(path: Path) -> "Ed25519PublicKey":
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import load_pem_public_key

    key = _read_key(path, load_pem_public_key)
    if not isinstance(key, Ed25519PublicKey):
        hint = "`openssl pkey -in key.pem -pubout -out public.pem` makes one from the private key"
        raise CannotRun(f"{path} is not an Ed25519 public key in PEM; {hint}")
    return key


def _read_key(path: Path, load: Any) -> object:
    from cryptography.exceptions import UnsupportedAlgorithm

    try:
        return load(read_text(path).encode())
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None


def _header(public_key: bytes) -> dict[int, Any]:
    return {1: -8, 3: CONTENT_TYPE, 4: public_key}


def _parts(signed: bytes) -> tuple[bytes, bytes, bytes]:
    import cbor2

    try:
        protected, _, payload, signature = cbor2.loads(signed.removeprefix(_SIGN1_TAG))
    except Exception:  # The decoders of CBOR's semantic tags raise errors of many kinds.
        raise NotAuthentic("the file is damaged, or is not a signed report") from None
    parts = (protected, payload, signature)
    # Nothing that the signature does not cover may ride along.
    if not all(type(part) is bytes for part in parts) or (
        signed != _SIGN1_TAG + cbor2.dumps([protected, {}, payload, signature])
    ):
        raise NotAuthentic("the file is damaged or altered: it is not exactly one COSE_Sign1")
    return parts
