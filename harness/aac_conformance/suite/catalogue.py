"""The vectors for people and for other harnesses."""

import json
from pathlib import Path

from aac_conformance.adapters.protocol import Request
from aac_conformance.suite.fresh import freshen
from aac_conformance.suite.records import Vector
from aac_conformance.suite.vectors import suite_digest, vector_file
from aac_conformance.support.bundled import SCHEMAS, VECTORS
from aac_conformance.support.output_folder import write_folder
from aac_conformance.support.text import as_text, printable


def listing(vectors: list[Vector], *, whole: bool) -> str:
    if whole:
        return vector_file(vectors)
    return as_text(f"{v['id']:<64} {v['level']:<6} {v['requirement']:<27} {v['shows']}" for v in vectors)


def shown(vector: Vector, seed: int | None, *, request: bool) -> str:
    if seed is not None:
        vector = freshen(vector, seed) or vector
    if not request:
        return json.dumps(vector, indent=2)
    inputs: list[Request | None] = [vector.get("before"), vector["input"], vector.get("mirror")]
    requests = ({"id": number, "op": vector["op"], **fields} for number, fields in enumerate(filter(None, inputs), 1))
    return "\n".join(json.dumps(request, separators=(",", ":")) for request in requests)


def export(folder: Path) -> str:
    files = {
        path.relative_to(source.parent).as_posix(): path.read_bytes()
        for source in (VECTORS, SCHEMAS)
        for path in (*source.rglob("*.json"), *source.glob("*.md"))
    }
    write_folder(folder, files)
    return printable(f"Wrote {folder / VECTORS.name} and {folder / SCHEMAS.name} (suite digest {suite_digest()}).")
