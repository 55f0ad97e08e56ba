"""Freezing a release: what its vectors may never change, and what its reports are checked against."""

import json
from datetime import date
from hashlib import sha256
from pathlib import Path

from aac_conformance import __version__
from aac_conformance.certify.report import releases
from aac_conformance.certify.suite.records import Vector

RELEASED = Path(__file__).parent / "released.txt"


def fingerprint(vector: Vector) -> str:
    pinned = [vector["op"], vector["input"], vector["expect"].get("capsule_id"), vector.get("canonical")]
    return f"{vector['id']} {sha256(json.dumps(pinned).encode()).hexdigest()[:12]}"


def release(vectors: list[Vector]) -> None:
    """It only adds, so a change to a released vector still fails its test."""
    lines = {*RELEASED.read_text().splitlines(), *map(fingerprint, vectors)}
    RELEASED.write_bytes("".join(f"{line}\n" for line in sorted(lines)).encode())
    if not releases.is_recorded():
        _record_suite()


def _record_suite() -> None:
    path = releases.FOLDER / f"{__version__}.json"
    if path.exists():
        raise SystemExit(f"Suite {__version__} is released in another form; raise __version__ first.")
    described = releases.describe_bundled_suite() | {"date": date.today().isoformat()}
    path.write_bytes(json.dumps(described, indent=0).encode() + b"\n")
