"""COSE_Sign1 (RFC 9052) with Ed25519, for Producer Envelopes and signed reports.

pycose makes every signature. libsodium checks them: it is faster, and it refuses keys of small order.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import cbor2
from nacl.bindings import crypto_sign_open
from nacl.exceptions import BadSignatureError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

SIGN1_TAG = 18
KEY_BYTES, SIGNATURE_BYTES = 32, 64

_ALGORITHM, _CONTENT_TYPE, _KEY_ID = 1, 3, 4
_EDDSA = -8

Part = Literal["FORM", "HEADER", "PAYLOAD", "SIGNATURE", "STRICT"]


class Invalid(ValueError):
    """A message that is not to be trusted. `reason` continues a sentence about it, as in "is not well-formed CBOR"."""

    def __init__(self, part: Part, reason: str) -> None:
        super().__init__(reason)
        self.part = part
        self.reason = reason


class Signer:
    """Signs with the protected header {alg, content type, kid}, where kid is the raw public key."""

    def __init__(self, key: "Ed25519PrivateKey", content_type: str) -> None:
        # pycose takes a tenth of a second to import, and most commands sign nothing.
        from pycose.keys.okp import OKPKey
        from pycose.messages.sign1message import Sign1Message

        public_key = key.public_key().public_bytes_raw()
        self._header = _header(content_type, public_key)
        self._key = OKPKey(crv="Ed25519", d=key.private_bytes_raw(), x=public_key)
        self._message_type = Sign1Message

    def sign(self, payload: bytes) -> bytes:
        message = self._message_type(phdr=dict(self._header), payload=payload)
        message.key = self._key
        encoded: bytes = message.encode()
        return encoded


class Sign1(NamedTuple):
    """A decoded message with an attached payload. Nothing in it has been authenticated."""

    protected: bytes
    unprotected: Mapping[Any, Any]
    payload: bytes
    signature: bytes

    @property
    def signed_bytes(self) -> bytes:
        """The Sig_structure, with no external data. It ends with the payload."""
        return cbor2.dumps(["Signature1", self.protected, b"", self.payload])

    def holds_under(self, public_key: bytes) -> bool:
        return len(public_key) == KEY_BYTES and signature_holds(self.signature + self.signed_bytes, public_key)

    def named_key(self, content_type: str) -> bytes:
        """The key in kid, if the headers are those that `Signer` writes, in any order. Raises Invalid."""
        if self.unprotected:
            raise Invalid("FORM", "has an unprotected map that is not empty")
        header = _load(self.protected, "HEADER")
        key = header.get(_KEY_ID) if type(header) is dict else None
        if (
            type(key) is not bytes
            or len(key) != KEY_BYTES
            or header != _header(content_type, key)
            # Python takes 1.0 and True for 1; CBOR does not.
            or any(type(number) is not int for number in (*header, header[_ALGORITHM]))
        ):
            raise Invalid("HEADER", f"does not have exactly the three protected entries for {content_type}")
        return key

    def strict_encoding(self) -> bytes:
        """With definite lengths and shortest forms, in the protected header too. Call `named_key` first."""
        protected = cbor2.dumps(cbor2.loads(self.protected))
        return cbor2.dumps(cbor2.CBORTag(SIGN1_TAG, [protected, {}, self.payload, self.signature]))


def decode(encoded: bytes) -> Sign1:
    """Raises Invalid."""
    message = _load(encoded, "FORM")
    parts = message.value if isinstance(message, cbor2.CBORTag) and message.tag == SIGN1_TAG else None
    if not isinstance(parts, (list, tuple)) or len(parts) != 4:
        raise Invalid("FORM", "is not four items under tag 18")
    protected, unprotected, payload, signature = parts
    if type(protected) is not bytes or not isinstance(unprotected, Mapping):
        raise Invalid("FORM", "does not have a protected byte string and an unprotected map")
    if type(payload) is not bytes:
        raise Invalid("PAYLOAD", "has no attached byte string")
    if type(signature) is not bytes or len(signature) != SIGNATURE_BYTES:
        raise Invalid("SIGNATURE", "has no 64-byte signature")
    return Sign1(protected, unprotected, payload, signature)


def authenticate(encoded: bytes, content_type: str) -> tuple[bytes, bytes]:
    """The payload and the public key of a message that is exactly as `Signer` writes it. Raises Invalid."""
    message = decode(encoded)
    key = message.named_key(content_type)
    if not message.holds_under(key):
        raise Invalid("SIGNATURE", "has a signature that does not hold under its key")
    if encoded != message.strict_encoding():
        raise Invalid("STRICT", "is not in the one strict CBOR form")
    return message.payload, key


def signature_holds(signature_and_message: bytes, public_key: bytes) -> bool:
    """`public_key` must have 32 bytes: libsodium reads that many."""
    try:
        crypto_sign_open(signature_and_message, public_key)
    except BadSignatureError:
        return False
    return True


def _header(content_type: str, public_key: bytes) -> dict[int, Any]:
    return {_ALGORITHM: _EDDSA, _CONTENT_TYPE: content_type, _KEY_ID: public_key}


def _load(encoded: bytes, part: Part) -> Any:
    try:
        return cbor2.loads(encoded)
    except Exception:  # The decoders of CBOR's semantic tags raise errors of many kinds.
        raise Invalid(part, "is not well-formed CBOR") from None
