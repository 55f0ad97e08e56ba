"""The vectors that a command works on: the bundled ones and users' own, which are checked before any is run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from aac_conformance.certify.suite.records import Vector
from aac_conformance.certify.suite.vectors import bundled_vectors, matches, requirements_of
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.bundled import VECTORS
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_json
from aac_conformance.support.streams import to_stderr
from aac_conformance.support.text import printable

CORE_FILE = VECTORS / "core.json"
_EXPORTED_BESIDE_VECTORS = re.compile(r"(requirements|tiers|core|.*\.schema)\.json")


def load_vectors(only: Sequence[str] = (), extra: Iterable[Path] = (), *, core: bool = False) -> list[Vector]:
    """The bundled vectors (or their core), then those in the files or folders `extra`, narrowed down by `only`."""
    # A requirement's vectors can be in any file.
    vectors = bundled_vectors(() if any(map(_names_requirements, only)) else only)
    if core:
        vectors = [vector for vector in vectors if vector["id"] in core_ids()]
    if paths := list(vector_files(extra)):
        taken = {vector["id"] for vector in vectors}
        vectors += [vector for vector in _users_vectors(paths) if vector["id"] not in taken]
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
            found = (file for file in path.rglob("*") if file.suffix.lower() == ".json")
            yield from sorted(file for file in found if not _EXPORTED_BESIDE_VECTORS.fullmatch(file.name))
        else:
            yield path


def _users_vectors(paths: list[Path]) -> list[Vector]:
    from aac_conformance.certify.suite.lint import lint_files  # For start-up time: it loads the whole profile.

    vectors, errors, warnings = lint_files(paths)
    if errors:
        more = f"\n`aac-conformance vectors check` lists all {len(errors):,} errors" if len(errors) > 1 else ""
        raise CannotRun(errors[0] + more)
    for warning in warnings:
        _warn_once(warning)
    return vectors


@cache
def _warn_once(warning: str) -> None:
    to_stderr(f"aac-conformance: warning: {printable(warning)}\n")
