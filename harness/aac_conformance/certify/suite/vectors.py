"""The bundled vectors: their files, their ids, their recipes, and their form under each revision of the base."""

import copy
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from typing import Any

import jiter

from aac_conformance import __version__
from aac_conformance.certify.adapters.protocol import Span
from aac_conformance.certify.suite.records import Copies, Vector
from aac_conformance.profile.revisions import EXTENSION_DRAFT, REVISIONS, Base
from aac_conformance.support.bundled import VECTORS
from aac_conformance.support.pointer import resolve, steps_of

FORMAT = 1
GAP = "[...]"  # Marks the place in a value that a recipe fills.


def bundled_files() -> dict[str, Path]:
    """Each file by its group, which is how the ids in it start: otel/hex.json holds otel/hex/..."""
    files = sorted((f"{path.parent.name}/{path.name}", path) for path in VECTORS.glob("*/*.json"))
    return {name.removesuffix(".json"): path for name, path in files}


def by_group(vectors: Iterable[Vector]) -> dict[str, list[Vector]]:
    groups: dict[str, list[Vector]] = {}
    for vector in vectors:
        groups.setdefault(group_of(vector["id"]), []).append(vector)
    return groups


def group_of(vector_id: str) -> str:
    return "/".join(vector_id.split("/")[:2])


def suite_digest() -> str:
    """What `sha256sum */*.json | sha256sum` prints in the vectors folder."""
    return digest_of_files({f"{group}.json": path.read_bytes() for group, path in bundled_files().items()})


def digest_of_files(files: Mapping[str, bytes]) -> str:
    lines = (f"{sha256(content).hexdigest()}  {name}\n" for name, content in sorted(files.items()))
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


def vector_file(vectors: Iterable[Vector], version: str = __version__) -> str:
    suite = {"name": "aac-conformance", "version": version}
    drafts = [EXTENSION_DRAFT, *(revision.draft for revision in REVISIONS.values())]
    return json.dumps({"format": FORMAT, "suite": suite, "drafts": drafts, "vectors": list(vectors)}, indent=1) + "\n"


def without_fresh_recipe(vector: Vector) -> Vector:
    pinned = vector.copy()
    pinned.pop("fresh", None)
    return pinned


def grown(vector: Vector, *, with_copies: bool = True) -> Vector:
    """The vector with its recipe carried out. Pointers into the input that it was written with stay valid."""
    if "grow" not in vector:
        return vector
    result = vector.copy()
    recipe = result.pop("grow")
    request = result["input"] = copy.deepcopy(vector["input"])
    for filling in recipe.get("fill", ()):
        holder, name = _place_of(filling["at"], request)
        holder[name] = holder[name].replace(GAP, filling["text"] * filling["count"])
    for cut in recipe.get("cut", ()):
        # As a limit on length does in JavaScript or Java, when the last character takes two UTF-16 code units.
        holder, name = _place_of(cut["at"], request)
        holder[name] = holder[name].encode("utf-16-le")[:-2].decode("utf-16-le", "surrogatepass")
    for copies in recipe.get("copies", ()) if with_copies else ():
        batch, index = _place_of(copies["at"], request)
        batch.extend(_later_copies(batch[int(index)], copies))
    return result


def _place_of(pointer: str, request: object) -> tuple[Any, str]:
    return resolve(request, pointer.rpartition("/")[0]), steps_of(pointer)[-1]


def _later_copies(span: Span, copies: Copies) -> Iterator[Span]:
    """Each has a span id of its own, and comes a second after the one before. They share the span's other parts."""
    start, end = span["start_time"], span["end_time"]
    first_start, first_end = datetime.fromisoformat(start[:19]), datetime.fromisoformat(end[:19])
    for number in range(1, copies["count"] + 1):
        shift = timedelta(seconds=number)
        digits = sha256(f"{span['span_id']} {number}".encode()).hexdigest()
        yield {
            **span,
            "trace_id": digits[32:] if copies.get("new_traces") else span["trace_id"],
            "span_id": digits[:16],
            "start_time": (first_start + shift).isoformat() + start[19:],
            "end_time": (first_end + shift).isoformat() + end[19:],
        }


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
