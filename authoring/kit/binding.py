"""Builders of binding cases, which are put both to verifiers and to sealers."""

import re
from collections.abc import Iterator
from typing import Any

from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.suite.records import Vector
from authoring.kit.capsules import Body, Sealed, sealed
from authoring.kit.vector import vector
from authoring.kit.verify import Passing


def binds(twin: Passing, capsule: Sealed | None = None, **members: Any) -> Iterator[Vector]:
    """A verifier accepts it, and a sealer gives its body the same id."""
    capsule = capsule or twin.sealed
    yield twin.vector(capsule, **members)
    expect = {"sealed": True, "capsule_id": capsule.capsule_id}
    yield _seal_vector(twin.name, twin.requirement, twin.shows, capsule, expect, canonical=capsule.preimage, **members)


def has_no_id(
    twin: Passing, name: str, requirement: str, shows: str, capsule: Sealed, path: str = ""
) -> Iterator[Vector]:
    """A verifier fails it, and a sealer refuses its body."""
    failing = twin.fails(name, requirement, shows, capsule, checks=(1, 2), path=path)
    yield failing
    yield _seal_vector(failing["id"], requirement, shows, capsule, {"sealed": False}, twin=twin.name, path=path)


def may_be_sealed(name: str, shows: str, body: Body, path: str) -> Vector:
    """A sealer may refuse to vouch for it, but may not change it."""
    capsule = sealed(body)
    expect = {"sealed": True, "capsule_id": capsule.capsule_id}
    members = {"canonical": capsule.preimage, "path": path, "also": ["BASE-ID-SCOPE"]}
    return _seal_vector(f"seal/unjudged/{name}", "BASE-SEAL-ONLY", shows, capsule, expect, **members)


def _seal_vector(
    name: str, requirement: str, shows: str, capsule: Sealed, expect: dict[str, Any], **members: Any
) -> Vector:
    level = REQUIREMENTS[requirement].producer
    return vector(
        **members | {"twin": members.get("twin", "").replace("binding/", "seal/", 1)},
        id=name.replace("binding/", "seal/", 1),
        requirement=requirement,
        level=level,
        shows=shows,
        backfilled='"mode":"backfilled"' in capsule.text,
        op="seal",
        input={"body": re.sub(rf',\s*"capsule_id"\s*:\s*"{capsule.capsule_id}"', "", capsule.text)},
        expect=expect,
        tolerate=level != "must" and {"sealed": not expect["sealed"]},
    )
