"""The vectors that a command works on: the bundled ones and users' own, which are checked before any is run."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import bundled_vectors, for_base, matches, requirements_of
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.revisions import REVISIONS
from aac_conformance.support.bundled import VECTORS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_json
from aac_conformance.support.pointer import resolve
from aac_conformance.support.schemas import checked, violation

CORE_FILE = VECTORS / "core.json"

# The member of `expect` without which a vector of this op asks nothing.
_VERDICT_OF_OP = {
    "verify": "ok",
    "verify_envelope": "ok",
    "verify_block": "otel",
    "verify_ledger": "verdicts",
    "digest": "digest",
    "seal": "sealed",
    "produce": "sealed",
    "export": "sealed",
}


def load_vectors(only: Sequence[str] = (), extra: Iterable[Path] = (), *, core: bool = False) -> list[Vector]:
    """The bundled vectors (or their core), then those in the files or folders `extra`, narrowed down by `only`."""
    # A requirement's vectors can be in any file.
    vectors = bundled_vectors(() if any(map(_names_requirements, only)) else only)
    taken = {vector["id"] for vector in vectors}
    if core:
        vectors = [vector for vector in vectors if vector["id"] in core_ids()]
    for path in vector_files(extra):
        for vector in _read_users_file(path):
            if vector["id"] in taken:
                raise CannotRun(f"{path}: there is already a vector {vector['id']}")
            taken.add(vector["id"])
            vectors.append(vector)
    for pattern in only:
        if not any(is_selected(vector, pattern) for vector in vectors):
            raise CannotRun(_why_nothing_matches(pattern, core))
    return [vector for vector in vectors if not only or any(is_selected(vector, pattern) for pattern in only)]


@cache
def core_ids() -> frozenset[str]:
    return frozenset(read_json(CORE_FILE))


def is_selected(vector: Vector, pattern: str) -> bool:
    """Whether a value of `--only` matches the vector's id, or a requirement that it tests under some revision."""
    if matches(vector["id"], pattern):
        return True
    if not _names_requirements(pattern):
        return False
    tested = [*requirements_of(vector), *(answer["requirement"] for answer in vector.get("under", {}).values())]
    return any(fnmatchcase(name, pattern.upper()) for name in tested)


def _names_requirements(pattern: str) -> bool:
    return pattern.upper().startswith(("BASE-", "OTEL-"))


def _why_nothing_matches(pattern: str, core: bool) -> str:
    requirement = REQUIREMENTS.get(pattern.upper())
    if requirement and requirement.untestable:
        return f"no vector can test {requirement.id}. {requirement.untestable}"
    where = "no vector of the core" if core else "no vector"
    return f"{where} matches {pattern!r}; `aac-conformance vectors list` shows their ids and requirements"


def vector_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(file for file in path.rglob("*") if file.suffix.lower() == ".json")
        else:
            yield path


def _read_users_file(path: Path) -> list[Vector]:
    vectors: list[Vector] = checked(read_json(path), "vector", path, "a file of vectors")["vectors"]
    for base in REVISIONS:
        for vector in for_base(vectors, base):
            if fault := next(filter(None, _faults(vector)), None):
                raise CannotRun(f"{path}: {vector['id']}: {fault}")
    return vectors


def _faults(vector: Vector) -> Iterator[str | None]:
    yield from _faults_of_form(vector)
    try:
        fresh = freshen(vector, 0)
    except (ValueError, LookupError, TypeError):
        yield "its recipe for fresh values does not fit its input"
    else:
        if fresh:
            yield violation(fresh, "vector", "vector")
            yield from _faults_of_form(fresh)


def _faults_of_form(vector: Vector) -> Iterator[str | None]:
    op = vector["op"]
    requests = {"input": vector["input"], "before": vector.get("before"), "mirror": vector.get("mirror")}
    for name, request in requests.items():
        if request is not None:
            yield violation({**request, "id": 0, "op": op}, "protocol", f"{op}_request")
            if "id" in request or "op" in request:
                yield f"{name} has an id or an op"
    yield from (f"{name} is not a requirement" for name in requirements_of(vector) if name not in REQUIREMENTS)
    if op in _VERDICT_OF_OP and _VERDICT_OF_OP[op] not in vector["expect"]:
        yield "expect has no verdict"
    for source in vector["expect"].get("follows", ()):
        if not isinstance(resolve(vector["input"].get("span"), source), str):
            yield f"follows names {source!r}, which is no string in the span"
