"""Fingerprints of what a released vector may never change."""

import json
from hashlib import sha256
from pathlib import Path

from aac_conformance.suite.records import Vector

RELEASED = Path(__file__).parent / "released.txt"


def fingerprint(vector: Vector) -> str:
    pinned = [vector["op"], vector["input"], vector["expect"].get("capsule_id"), vector.get("canonical")]
    return f"{vector['id']} {sha256(json.dumps(pinned).encode()).hexdigest()[:12]}"


def release(vectors: list[Vector]) -> None:
    """It only adds, so a change to a released vector still fails its test."""
    lines = {*RELEASED.read_text().splitlines(), *map(fingerprint, vectors)}
    RELEASED.write_bytes("".join(f"{line}\n" for line in sorted(lines)).encode())
