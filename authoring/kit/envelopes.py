"""Builders of envelope vectors. The keys are test keys, derived from public labels; they protect nothing."""

from hashlib import sha256
from typing import Any

import cbor2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance.certify.suite.records import Vector
from authoring.kit.capsules import PLAIN, sealed
from authoring.kit.vector import revised_vector

KEY, OTHER_KEY = (
    Ed25519PrivateKey.from_private_bytes(sha256(f"aac-conformance TEST KEY, not secret: {name}".encode()).digest())
    for name in ("first", "second")
)
PUBLIC = KEY.public_key().public_bytes_raw()
CAPSULE = sealed(PLAIN)
ID = bytes.fromhex(CAPSULE.capsule_id)
CONTENT_TYPE = "application/agent-action-capsule-id"
HEADER: dict[Any, Any] = {1: -8, 3: CONTENT_TYPE, 4: PUBLIC}
PROTECTED = cbor2.dumps(HEADER)
GROUP_ORDER = 2**252 + 27742317777372353535851937790883648493
VALID = "envelope/accept/plain"


class Envelope:
    """A correctly signed envelope, but for the one part that is given."""

    def __init__(
        self, protected: Any = PROTECTED, payload: Any = ID, *, key: Ed25519PrivateKey = KEY, **odd: Any
    ) -> None:
        self.key = key
        self.message = odd.get("message") or to_be_signed(protected, payload)
        self.signature = key.sign(self.message)
        self.parts = [protected, odd.get("unprotected", {}), payload, odd.get("signature", self.signature)]
        self.encoded = cbor2.dumps(cbor2.CBORTag(18, self.parts))

    def signing_recipe(self) -> dict[str, str]:
        """What a fresh form needs to sign it again under another key."""
        signer = self.key.public_key().public_bytes_raw()
        return {"public_key": signer.hex(), "message": self.message.hex(), "signature": self.signature.hex()}

    def written_as(self, encoded: bytes) -> "Envelope":
        self.encoded = encoded
        return self


def to_be_signed(protected: Any, payload: Any) -> bytes:
    return cbor2.dumps(["Signature1", protected, b"", payload])


def envelope_vector(
    name: str, rule: str, shows: str, envelope: Envelope, *, ok: bool = False, **members: Any
) -> Vector:
    """`rule` is the end of a requirement's id, such as FORM for BASE-ENVELOPE-FORM."""
    capsule_id = members.pop("capsule_id", CAPSULE.capsule_id)
    signing = envelope.signing_recipe()
    return revised_vector(
        "verifier",
        id=f"envelope/{name}",
        requirement=f"BASE-ENVELOPE-{rule}",
        also=["BASE-ENVELOPE-KEY"] if ok else [],
        shows=shows,
        twin=f"envelope/{name}" != VALID and VALID,
        op="verify_envelope",
        input={"capsule_id": capsule_id, "envelope": envelope.encoded.hex()},
        expect={"ok": True, "public_key": signing["public_key"]} if ok else {"ok": False},
        tolerate={"ok": not ok},
        fresh={"values": [capsule_id], "signing": signing},
        **members,
    )
