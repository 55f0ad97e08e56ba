"""Our own implementation, with every op, feature and optional reply member."""

import json
from collections.abc import Callable
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from aac_conformance import __version__
from aac_conformance.adapters import PROTOCOL
from aac_conformance.profile.block import SPAN_ATTRIBUTE
from aac_conformance.profile.findings import Refused
from aac_conformance.profile.revisions import DEFAULT_BASE, Base
from aac_conformance.profile.verifier import verify

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

Message = dict[str, Any]


class Reference:
    """Each op imports what only it needs, which keeps a one-vector run short."""

    _base: Base = DEFAULT_BASE

    def hello(self, request: Message) -> Message:
        self._base = request.get("base", DEFAULT_BASE)
        return {
            "protocol": PROTOCOL,
            "name": "reference",
            "version": __version__,
            "base": self._base,
            "ops": ["verify", "verify_block", "verify_envelope", "seal", "produce"],
            "features": ["otel", "store", "backfill"],
        }

    def verify(self, request: Message) -> Message:
        result = verify(request["capsule"], request.get("store"), base=self._base)
        return {
            "ok": result.ok,
            "capsule_id": result.capsule_id,
            "otel": result.otel,
            "failed_checks": result.failed_checks,
            "refused_paths": result.refused_paths,
            "derived": result.derived,
        }

    def verify_block(self, request: Message) -> Message:
        result = verify(request["capsule"])
        return {"otel": result.otel, "refused_paths": result.refused_paths}

    def verify_envelope(self, request: Message) -> Message:
        from aac_conformance.profile.envelope import verify_envelope

        result = verify_envelope(request["capsule_id"], bytes.fromhex(request["envelope"]))
        return {"ok": result.ok, "public_key": result.public_key.hex() if result.public_key else None}

    def seal(self, request: Message) -> Message:
        from aac_conformance.producer.capsules import seal

        return self._signed(lambda: seal(request["body"]))[0]

    def produce(self, request: Message) -> Message:
        from aac_conformance.producer.capsules import produce

        options = {name: request[name] for name in ("operator", "developer", "policy", "backfill") if name in request}
        reply, capsule_id = self._signed(lambda: produce(request["span"], **options))
        return reply | {"span_attributes": {SPAN_ATTRIBUTE: capsule_id}} if capsule_id else reply

    def _signed(self, make: Callable[[], str]) -> tuple[Message, str | None]:
        from aac_conformance.profile.envelope import sign_envelope

        try:
            capsule = make()
        except Refused as refusal:
            return {"refused": str(refusal)}, None
        capsule_id = json.loads(capsule)["capsule_id"]
        return {"capsule": capsule, "envelope": sign_envelope(capsule_id, self._test_key).hex()}, capsule_id

    @cached_property
    def _test_key(self) -> "Ed25519PrivateKey":
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        return Ed25519PrivateKey.from_private_bytes(sha256(b"aac-conformance TEST KEY, not secret: reference").digest())
