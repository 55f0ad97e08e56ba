"""The bundled vectors: their files, their ids, and their form under each revision of the base."""

import json
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path

import jiter

from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.revisions import Base
from aac_conformance.support.bundled import VECTORS

FORMAT = 1


def bundled_files() -> dict[str, Path]:
    """Each file by its group, which is how the ids in it start: otel/hex.json holds otel/hex/..."""
    files = sorted((f"{path.parent.name}/{path.name}", path) for path in VECTORS.glob("*/*.json"))
    return {name.removesuffix(".json"): path for name, path in files}


def suite_digest() -> str:
    """What `sha256sum */*.json | sha256sum` prints in the vectors folder."""
    lines = (f"{sha256(path.read_bytes()).hexdigest()}  {group}.json\n" for group, path in bundled_files().items())
    return sha256("".join(lines).encode()).hexdigest()


def bundled_vectors(patterns: Sequence[str] = ()) -> list[Vector]:
    """Those of every file that a pattern may match, or of all files."""
    return [
        vector
        for group, path in bundled_files().items()
        if not patterns or any(_may_match(group, pattern) for pattern in patterns)
        for vector in jiter.from_json(path.read_bytes(), cache_mode="keys")["vectors"]
    ]


def for_base(vectors: Iterable[Vector], base: Base) -> list[Vector]:
    """Those that hold for this revision, each with the answer that is due under it."""
    return [_with_answer_under(base, vector) for vector in vectors if base in vector.get("bases", (base,))]


def matches(vector_id: str, pattern: str) -> bool:
    """A pattern is an id, a folder of ids, or a glob in which `*` crosses slashes. Letter case does not count."""
    pattern = pattern.lower()
    return vector_id.startswith(pattern.rstrip("/") + "/") or fnmatchcase(vector_id, pattern)


def requirements_of(vector: Vector) -> list[str]:
    return [vector["requirement"], *vector.get("also", ())]


def vector_file(vectors: Iterable[Vector]) -> str:
    return json.dumps({"format": FORMAT, "vectors": list(vectors)}, indent=1) + "\n"


def _with_answer_under(base: Base, vector: Vector) -> Vector:
    answer = vector["under"].get(base) if "under" in vector else None
    if not answer:
        return vector
    revised = vector.copy()
    revised.pop("tolerate", None)
    return {**revised, **answer}


def _may_match(group: str, pattern: str) -> bool:
    literal = pattern.lower().split("*")[0].split("?")[0].split("[")[0]
    return literal.startswith(f"{group}/") or f"{group}/".startswith(literal)
