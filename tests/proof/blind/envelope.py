"""Signing and checking the Producer Envelope."""

import io

import cbor2
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from .binding import Binding, is_hex

CONTENT_TYPE = "application/agent-action-capsule-id"


def to_be_signed(protected, payload):
    return cbor2.dumps(["Signature1", protected, b"", payload])


def sign(capsule_id, key=None, order=(1, 3, 4)):
    key = key or Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
    header = {1: -8, 3: CONTENT_TYPE, 4: key.public_key().public_bytes_raw()}
    protected, payload = cbor2.dumps({label: header[label] for label in order}), bytes.fromhex(capsule_id)
    return cbor2.dumps(cbor2.CBORTag(18, [protected, {}, payload, key.sign(to_be_signed(protected, payload))])).hex()


class EnvelopeVerifier(Binding):
    ops = ("verify_envelope",)

    def verify_envelope(self, request):
        try:
            key = self.authenticate(request["capsule_id"], bytes.fromhex(request["envelope"]))
        except (ValueError, TypeError, KeyError, RecursionError, InvalidSignature, cbor2.CBORError):
            return {"ok": False, "public_key": None}
        return {"ok": True, "public_key": key.hex()}

    def decode(self, data):
        decoder = cbor2.CBORDecoder(io.BytesIO(data))
        value = decoder.decode()
        try:
            decoder.read(1)
        except cbor2.CBORDecodeEOF:
            return value
        raise ValueError("trailing bytes")

    def untag(self, message):
        if not isinstance(message, cbor2.CBORTag) or message.tag != 18 or not isinstance(message.value, list | tuple):
            raise ValueError("not COSE_Sign1")
        return message.value

    def header_ok(self, header):
        return (
            isinstance(header, dict)
            and all(type(label) is int for label in header)
            and set(header) == {1, 3, 4}
            and self.algorithm_ok(header[1])
            and self.content_type_ok(header[3])
        )

    def algorithm_ok(self, value):
        return type(value) is int and value == -8

    def content_type_ok(self, value):
        return value == CONTENT_TYPE

    def unprotected_ok(self, value):
        return hasattr(value, "keys") and not value

    def payload_ok(self, payload, capsule_id):
        return is_hex(capsule_id, 64) and payload == bytes.fromhex(capsule_id)

    def check_signature(self, key, signature, protected, payload):
        Ed25519PublicKey.from_public_bytes(key).verify(signature, to_be_signed(protected, payload))

    def authenticate(self, capsule_id, data):
        protected, unprotected, payload, signature = self.untag(self.decode(data))
        header = self.decode(protected)
        if not (self.header_ok(header) and self.unprotected_ok(unprotected) and self.payload_ok(payload, capsule_id)):
            raise ValueError("not a Producer Envelope")
        self.check_signature(header[4], signature, protected, payload)
        return header[4]
