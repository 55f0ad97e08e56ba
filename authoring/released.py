"""Freezing a release: what its vectors may never change, and what its reports are checked against."""

import json
from collections.abc import Iterable
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import cast

from aac_conformance import __version__
from aac_conformance.certify.report import releases
from aac_conformance.certify.suite.records import Vector

RELEASED = Path(__file__).parent / "released.txt"
# Suites were first recorded in 1.0.1, which changed no vector.
_SAME_VECTORS_AS = {"1.0.1": "1.0.0"}


def fingerprint(vector: Vector) -> str:
    pinned = [vector["op"], vector["input"], vector["expect"].get("capsule_id"), vector.get("canonical")]
    return f"{vector['id']} {sha256(json.dumps(pinned).encode()).hexdigest()[:12]}"


def with_since(vectors: Iterable[Vector]) -> list[Vector]:
    """Each with the first release that had it."""
    first = {
        name: _SAME_VECTORS_AS.get(earlier["version"], earlier["version"])
        for earlier in reversed(releases.released())
        for group in earlier["groups"]
        for name in group["vectors"]
    }
    return [cast(Vector, {"id": v["id"], "since": first.get(v["id"], __version__), **v}) for v in vectors]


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
