"""Lists, shows and exports vectors, for people and for other harnesses."""

import json
from pathlib import Path

import jiter

from aac_conformance.certify.adapters.protocol import Op, Request
from aac_conformance.certify.suite.examine import opening_requests
from aac_conformance.certify.suite.ops import ops_for
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import (
    bundled_files,
    by_group,
    suite_digest,
    vector_file,
    without_fresh_recipe,
)
from aac_conformance.support.bundled import SCHEMAS, VECTORS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.output_folder import write_folder
from aac_conformance.support.text import as_text, plural, printable

_CORE_SCHEMAS = ("vector", "protocol", "capsule", "block")


def listing(vectors: list[Vector], *, whole: bool) -> str:
    if whole:
        return vector_file(vectors)
    return as_text(f"{v['id']:<64} {v['level']:<6} {v['requirement']:<27} {v['shows']}" for v in vectors)


def requests_of(vector: Vector, via: Op | None) -> str:
    """The lines that an adapter is sent for the vector, through its own op or through `via`."""
    if via is None or via == vector["op"]:
        inputs: list[Request | None] = [vector.get("before"), vector["input"], vector.get("mirror")]
        requests: list[Request] = [{"op": vector["op"], **fields} for fields in inputs if fields]
    elif via in ops_for(vector):
        requests = opening_requests(vector, via)
    else:
        raise CannotRun(f"{vector['id']} is not sent through the op {via}")
    numbered = ({"id": number, **fields} for number, fields in enumerate(requests, 1))
    return "\n".join(json.dumps(fields, separators=(",", ":")) for fields in numbered)


def export(folder: Path, vectors: list[Vector], *, core: bool) -> str:
    """Write the bundled files with only these vectors in them, and the tables and schemas.

    The core is for a person to review, so it leaves out what only the harness uses: the recipes for fresh values, and
    the schemas of its other files.
    """
    schemas = [SCHEMAS / f"{name}.schema.json" for name in _CORE_SCHEMAS] if core else SCHEMAS.glob("*.*")
    beside = (*VECTORS.glob("*.*"), *schemas)
    if core:
        vectors = list(map(without_fresh_recipe, vectors))
    files: dict[str, str | bytes] = {f"{path.parent.name}/{path.name}": path.read_bytes() for path in beside}
    bundled = bundled_files()
    for group, members in by_group(vectors).items():
        version = jiter.from_json(bundled[group].read_bytes())["suite"]["version"]
        files[f"{VECTORS.name}/{group}.json"] = vector_file(members, version)
    write_folder(folder, files)
    written = f"{plural(len(vectors), 'vector')} to {folder / VECTORS.name}, and {folder / SCHEMAS.name}"
    return printable(f"Wrote {written} (suite digest {suite_digest()}).")
