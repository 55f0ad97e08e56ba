"""Our own implementation, with every op and every optional reply member. Only `seal` signs, since signing is slow."""

from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING

import orjson

from aac_conformance import __version__
from aac_conformance.certify.adapters import PROTOCOL
from aac_conformance.certify.adapters.protocol import Reply, ReportedFinding, Request
from aac_conformance.profile.assurance import standing_of_claims
from aac_conformance.profile.block import SPAN_ATTRIBUTE, check_blocks, find_blocks, refused_paths
from aac_conformance.profile.canonical import parse_loosely, payload_digest, utf8
from aac_conformance.profile.findings import Refused, check_of
from aac_conformance.profile.revisions import DEFAULT_BASE, Base
from aac_conformance.profile.verifier import Verification, verify

if TYPE_CHECKING:
    from aac_conformance.profile.cose import Signer

OPS = ("verify", "verify_block", "verify_ledger", "verify_envelope", "seal", "digest", "produce", "export")


class Reference:
    """Each op imports what only it needs, which keeps the start-up of a one-vector run short."""

    base: Base = DEFAULT_BASE

    def hello(self, request: Request) -> Reply:
        self.base = request.get("base", DEFAULT_BASE)
        return {
            "protocol": PROTOCOL,
            "name": "reference",
            "version": __version__,
            "base": self.base,
            "ops": list(OPS),
            "features": ["otel", "store", "findings", "backfill"],
        }

    def verify(self, request: Request) -> Reply:
        result = verify(request["capsule"], request.get("store"), base=self.base)
        return {
            "ok": result.ok,
            "capsule_id": result.capsule_id,
            "otel": result.otel,
            "failed_checks": result.failed_checks,
            "refused_paths": result.refused_paths,
            "derived": result.derived | standing_of_claims(result.capsule),
            "findings": _reported_findings(result),
        }

    def verify_block(self, request: Request) -> Reply:
        otel, findings = check_blocks(find_blocks(parse_loosely(utf8(request["capsule"])) or {}))
        return {"otel": otel, "refused_paths": refused_paths(findings)}

    def verify_ledger(self, request: Request) -> Reply:
        from aac_conformance.profile.history import History

        history = History([utf8(text) for text in request["capsules"]], self.base)
        return {
            "verdicts": [result.ok for result in history.results],
            "live": history.count_actions(backfilled=False),
            "backfilled": history.count_actions(backfilled=True),
            "open_items": history.open_items(),
            "outside_epoch": history.outside_epoch(),
            "authorized": history.authorized({bytes.fromhex(key) for key in request.get("authorized_keys", ())}),
            "span_defects": history.span_defects(request.get("spans", ())),
            "corroborated": history.corroborated(),
        }

    def verify_envelope(self, request: Request) -> Reply:
        from aac_conformance.profile.envelope import verify_envelope

        result = verify_envelope(request["capsule_id"], bytes.fromhex(request["envelope"]), base=self.base)
        return {"ok": result.ok, "public_key": result.public_key.hex() if result.public_key else None}

    def seal(self, request: Request) -> Reply:
        from aac_conformance.producer.capsules import seal

        try:
            capsule = seal(request["body"])
        except Refused as refusal:
            return {"refused": str(refusal)}
        return {"capsule": capsule, "envelope": _test_signer().sign(bytes.fromhex(_id_of(capsule))).hex()}

    def digest(self, request: Request) -> Reply:
        try:
            return {"digest": payload_digest(utf8(request["value"]))}
        except Refused as refusal:
            return {"refused": str(refusal)}

    def produce(self, request: Request) -> Reply:
        from aac_conformance.producer.capsules import produce

        try:
            capsule = produce(
                request["span"],
                operator=request["operator"],
                developer=request["developer"],
                policy=request["policy"],
                backfill=request.get("backfill"),
                base=self.base,
            )
        except Refused as refusal:
            return {"refused": str(refusal)}
        return {"capsule": capsule, "span_attributes": {SPAN_ATTRIBUTE: _id_of(capsule)}}

    def export(self, request: Request) -> Reply:
        from aac_conformance.producer.capsules import Producer
        from aac_conformance.producer.pipeline import export

        producer = Producer(request["operator"], request["developer"], request["policy"], self.base)
        return {"capsules": export(request["batches"], producer)}


def _id_of(capsule: str) -> str:
    capsule_id: str = orjson.loads(capsule)["capsule_id"]
    return capsule_id


@cache
def _test_signer() -> "Signer":
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    from aac_conformance.profile.cose import Signer
    from aac_conformance.profile.envelope import CONTENT_TYPE

    seed = sha256(b"aac-conformance TEST KEY, not secret: reference").digest()
    return Signer(Ed25519PrivateKey.from_private_bytes(seed), CONTENT_TYPE)


def _reported_findings(result: Verification) -> list[ReportedFinding]:
    numbered = sorted((check_of(finding), finding.requirement) for finding in (*result.findings, *result.notices))
    return [{"check": check, "code": code} for check, code in numbered]
