"""Ledgers for the audit benchmark. Every record has ids and digests of its own, as real ones do."""

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aac_conformance.producer.capsules import SEMCONV_SOURCE
from aac_conformance.profile import BASE_DRAFT
from aac_conformance.profile.block import BLOCK_NAME, digest_of
from aac_conformance.profile.canonical import bulk_canonical_bytes, derive_id
from aac_conformance.profile.envelope import sign_envelope

Capsule = dict[str, Any]
Change = Callable[[Capsule, random.Random], object]

RESOURCE = {"service.name": "orders", "service.version": "2.7.1", "deployment.environment.name": "production"}


def block_of(capsule: Capsule) -> Capsule:
    block: Capsule = capsule["model_attestation"]["compute_attestation"][BLOCK_NAME]
    return block


def beyond_ascii(capsule: Capsule, chance: random.Random) -> None:
    capsule["operator"] = chance.choice(["Müller & Söhne", "株式会社みどり\uff08東京\uff09", "Фабрика «Север»"])
    block_of(capsule)["span_name"] = chance.choice(["주문 쓰기 \u2705\ufe0f \U0001f4e6", "écrire \U0001f680", "كتابة"])


def with_own_members(capsule: Capsule, chance: random.Random) -> None:
    """Values that look a little like personal data, and so take the longest to clear."""
    capsule["operator"] = "ops@example.com"
    capsule["effect"]["external_ref"] = f"https://shop.example/orders/{chance.getrandbits(60)}"


def as_json_dumps_writes(capsule: Capsule) -> bytes:
    return json.dumps(capsule).encode()


# Faults that a producer seals in, and damage done to the text afterwards.
SEALED_FAULTS: list[Change] = [
    lambda capsule, _: block_of(capsule).update(trace_id=block_of(capsule)["trace_id"].upper()),
    lambda capsule, _: block_of(capsule)["semconv"].update({"user.id": "u-20931"}),
    lambda capsule, chance: block_of(capsule).update({f"user.{chance.getrandbits(40):x}@example.com": "seen"}),
    lambda capsule, _: capsule.update(timestamp="yesterday"),
    lambda capsule, _: capsule["effect"].pop("response_digest"),
    lambda capsule, chance: capsule["chain"].update(parent_capsule_id=chance.randbytes(32).hex()),
]
DAMAGE: list[Callable[[bytes], bytes]] = [
    lambda text: text.replace(b'"accept"', b'"reject"'),
    lambda text: text.replace(b'"source"', b'"gen_ai.request.temperature":0.7,"source"'),
    lambda text: text[:700],
]


def ledger(
    path: Path,
    count: int,
    *,
    chained: bool = True,
    change: Change | None = None,
    faulty: bool = False,
    signed: bool = False,
    dumps: Callable[[Capsule], bytes] = orjson.dumps,
) -> Path:
    """Written on first use. In a faulty one, nine records in ten have a fault, of nine kinds."""
    if path.exists():
        return path
    chance, key, parent = random.Random(count), Ed25519PrivateKey.generate(), None
    draft = path.with_suffix(".part")
    with draft.open("wb") as file:
        for number in range(count):
            capsule = _body(number, chance, parent if chained else None)
            fault = chance.randrange(10) if faulty and number else 9
            if change:
                change(capsule, chance)
            if fault < len(SEALED_FAULTS):
                SEALED_FAULTS[fault](capsule, chance)
            parent = capsule["capsule_id"] = derive_id(capsule, bulk_canonical_bytes)
            if signed:
                capsule["signature"] = sign_envelope(parent, key).hex()
                capsule["key_id"] = key.public_key().public_bytes_raw().hex()
            text = dumps(capsule)
            file.write((DAMAGE[fault - len(SEALED_FAULTS)](text) if len(SEALED_FAULTS) <= fault < 9 else text) + b"\n")
    return draft.replace(path)


def _ids(number: int) -> tuple[str, str]:
    return digest_of(f"trace {number // 4}")[:32], digest_of(f"span {number}")[:16]


def _body(number: int, chance: random.Random, parent: str | None) -> Capsule:
    trace_id, span_id = _ids(number)
    block = {
        "trace_id": trace_id,
        "span_id": span_id,
        "trace_flags": "01",
        "resource": dict(RESOURCE),
        "semconv": {
            "source": SEMCONV_SOURCE,
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": "write_order",
            "gen_ai.usage.input_tokens": chance.randrange(4000),
        },
    }
    return {
        "spec_version": BASE_DRAFT,
        "format_version": "4",
        "canonicalization_id": "jcs",
        "action_id": f"write_order/{chance.randbytes(16).hex()}",
        "action_type": "decide",
        "operator": "example-co",
        "developer": "order-agent@2.7.1",
        "timestamp": f"2026-09-14T10:{number // 60 % 60:02}:{number % 60:02}.{chance.randrange(10**6):06}Z",
        "model_attestation": {"compute_attestation": {BLOCK_NAME: block}},
        "effect": {
            "status": "confirmed",
            "type": "write_order",
            "response_digest": chance.randbytes(32).hex(),
            "effect_attestation": "gate_executed",
        },
        "assurance": {
            "attestation_mode": "self_attested",
            "effect_mode": "confirmed",
            "ledger_mode": "chained" if parent else "standalone",
        },
        "disposition": {
            "decision": "accept",
            "approver": "policy",
            "human_disposed": False,
            "verdict_class": "executed",
        },
        **({"chain": {"parent_capsule_id": parent, "relation": "follows"}} if parent else {}),
    }
