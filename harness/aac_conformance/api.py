"""The public, typed API: a strict producer and an extension-aware verifier. See docs/library.md."""

from aac_conformance.producer.capsules import Backfill, Policy, build_block, produce, seal
from aac_conformance.profile.block import BLOCK_NAME, SPAN_ATTRIBUTE, check_block
from aac_conformance.profile.envelope import EnvelopeVerification, sign_envelope, verify_envelope
from aac_conformance.profile.findings import Finding, Refused
from aac_conformance.profile.revisions import Base
from aac_conformance.profile.verifier import Verification, verify

__all__ = [
    "BLOCK_NAME",
    "SPAN_ATTRIBUTE",
    "Backfill",
    "Base",
    "EnvelopeVerification",
    "Finding",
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
