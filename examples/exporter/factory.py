"""The library's span processor, as a subject:  aac-conformance run --exporter examples/exporter/factory.py:make"""

from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance import api

KEY = Ed25519PrivateKey.generate()


def make(ledger: Path, policy: api.Policy, operator: str, developer: str) -> api.CapsuleSpanProcessor:
    return api.CapsuleSpanProcessor(ledger, key=KEY, policy=policy, operator=operator, developer=developer)
