"""The public, typed API: a strict producer and an extension-aware verifier. See docs/library.md."""

from typing import TYPE_CHECKING, Any

from aac_conformance.producer.block import Policy
from aac_conformance.producer.capsules import Backfill, Placement, build_block, produce, seal
from aac_conformance.profile.block import BLOCK_NAME, SPAN_ATTRIBUTE, check_block
from aac_conformance.profile.envelope import EnvelopeVerification, sign_envelope, verify_envelope
from aac_conformance.profile.findings import Finding, Refused
from aac_conformance.profile.revisions import Base
from aac_conformance.profile.verifier import Verification, verify

if TYPE_CHECKING:
    from aac_conformance.producer.processor import CapsuleSpanProcessor as CapsuleSpanProcessor
else:

    def __getattr__(name: str) -> Any:
        # The OpenTelemetry SDK is optional, and takes as long to import as all the rest.
        if name != "CapsuleSpanProcessor":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from aac_conformance.producer.processor import CapsuleSpanProcessor

        return CapsuleSpanProcessor


__all__ = [
    "BLOCK_NAME",
    "SPAN_ATTRIBUTE",
    "Backfill",
    "Base",
    "EnvelopeVerification",
    "Finding",
    "Placement",
    "Policy",
    "Refused",
    "Verification",
    "build_block",
    "check_block",
    "produce",
    "seal",
    "sign_envelope",
    "verify",
    "verify_envelope",
]
