"""What each released suite asked, so that its reports can be checked in every later release.

report/suites/ has a file for each. `python -m authoring --release` writes it, and it never changes afterwards.
"""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path

from typing_extensions import TypedDict

from aac_conformance import __version__
from aac_conformance.certify.adapters.protocol import Op
from aac_conformance.certify.report.records import Suite
from aac_conformance.certify.report.verdict import CLAIMS
from aac_conformance.certify.suite.ops import features_for, ops_for
from aac_conformance.certify.suite.vectors import bundled_vectors, for_base, suite_digest
from aac_conformance.profile.requirements import requirements_for
from aac_conformance.profile.revisions import REVISIONS, Base

FOLDER = Path(__file__).parent / "suites"


class VectorGroup(TypedDict):
    """Vectors that need the same of an adapter: any one of `ops`, and all of `features`."""

    ops: list[Op]
    features: list[str]
    bases: list[Base]
    vectors: list[str]


class Release(TypedDict):
    version: str
    date: str
    digest: str
    claims: list[str]
    requirements: dict[Base, list[str]]
    groups: list[VectorGroup]


@cache
def released() -> list[Release]:
    """The oldest first."""
    releases: list[Release] = [json.loads(path.read_bytes()) for path in FOLDER.glob("*.json")]
    return sorted(releases, key=lambda release: [int(part) for part in release["version"].split(".")])


def release_of(suite: Suite) -> Release | None:
    """Finds a suite's release by its digest, since a version that did not change the suite has no file."""
    if (suite["version"], suite["digest"]) == (__version__, suite_digest()):
        return describe_bundled_suite()
    alike = [release for release in reversed(released()) if release["digest"] == suite["digest"]]
    return max(alike, key=lambda release: release["version"] == suite["version"], default=None)


def is_recorded() -> bool:
    """Whether the newest file describes the bundled suite."""
    newest = released()[-1]
    return newest == describe_bundled_suite() | {"version": newest["version"], "date": newest["date"]}


@cache
def describe_bundled_suite() -> Release:
    vectors = bundled_vectors()
    bases_of: dict[tuple[str, tuple[Op, ...], tuple[str, ...]], list[Base]] = defaultdict(list)
    for base in REVISIONS:
        for vector in for_base(vectors, base):
            bases_of[vector["id"], tuple(ops_for(vector)), tuple(features_for(vector))].append(base)
    groups = defaultdict(list)
    for (name, ops, features), bases in bases_of.items():
        groups[ops, features, tuple(bases)].append(name)
    return Release(
        version=__version__,
        date="",
        digest=suite_digest(),
        claims=list(CLAIMS),
        requirements={base: list(requirements_for(base)) for base in REVISIONS},
        groups=[
            VectorGroup(ops=list(ops), features=list(features), bases=list(bases), vectors=names)
            for (ops, features, bases), names in groups.items()
        ],
    )


def vectors_of(release: Release, base: Base) -> dict[str, VectorGroup]:
    return {name: group for group in release["groups"] if base in group["bases"] for name in group["vectors"]}
