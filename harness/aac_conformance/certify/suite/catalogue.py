"""The vectors for people and for other harnesses."""

import json
from pathlib import Path

from aac_conformance.certify.adapters.protocol import Op, Request
from aac_conformance.certify.suite.examine import opening_requests
from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.ops import ops_for
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import suite_digest, vector_file
from aac_conformance.support.bundled import SCHEMAS, VECTORS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.output_folder import write_folder
from aac_conformance.support.text import as_text, printable


def listing(vectors: list[Vector], *, whole: bool) -> str:
    if whole:
        return vector_file(vectors)
    return as_text(f"{v['id']:<64} {v['level']:<6} {v['requirement']:<27} {v['shows']}" for v in vectors)


def shown(vector: Vector, seed: int | None, *, request: bool, via: Op | None = None) -> str:
    if seed is not None:
        vector = freshen(vector, seed) or vector
    if not request:
        return json.dumps(vector, indent=2)
    if via is None or via == vector["op"]:
        inputs: list[Request | None] = [vector.get("before"), vector["input"], vector.get("mirror")]
        requests: list[Request] = [{"op": vector["op"], **fields} for fields in inputs if fields]
    elif via in ops_for(vector):
        requests = opening_requests(vector, via)
    else:
        raise CannotRun(f"{vector['id']} is not sent through the op {via}")
    numbered = ({"id": number, **fields} for number, fields in enumerate(requests, 1))
    return "\n".join(json.dumps(fields, separators=(",", ":")) for fields in numbered)


def export(folder: Path) -> str:
    files = {
        path.relative_to(source.parent).as_posix(): path.read_bytes()
        for source in (VECTORS, SCHEMAS)
        for path in (*source.rglob("*.json"), *source.glob("*.md"))
    }
    write_folder(folder, files)
    return printable(f"Wrote {folder / VECTORS.name} and {folder / SCHEMAS.name} (suite digest {suite_digest()}).")
