"""Builders of binding cases, which are put both to verifiers and to sealers."""

import re
from collections.abc import Iterator
from typing import Any

from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.requirements import REQUIREMENTS
from authoring.kit.capsules import Body, Sealed, sealed
from authoring.kit.vector import revised_vector
from authoring.kit.verify import Passing


def binds(twin: Passing, capsule: Sealed | None = None, **members: Any) -> Iterator[Vector]:
    """A verifier accepts it, and a sealer gives its body the same id."""
    capsule = capsule or twin.sealed
    yield twin.vector(capsule, **members)
    expect = {"sealed": True, "capsule_id": capsule.capsule_id}
    # To a sealer, a rule that binds only verifiers is just one more body to give its id.
    requirement = twin.requirement if REQUIREMENTS[twin.requirement].producer else "BASE-ID"
    yield _seal_vector(twin.name, requirement, twin.shows, capsule, expect, canonical=capsule.preimage, **members)


def has_no_id(
    twin: Passing, name: str, requirement: str, shows: str, capsule: Sealed, path: str = ""
) -> Iterator[Vector]:
    """A verifier fails it, and a sealer refuses its body."""
    failing = twin.fails(name, requirement, shows, capsule, checks=(1, 2), path=path)
    yield failing
    yield _seal_vector(failing["id"], requirement, shows, capsule, {"sealed": False}, twin=twin.name, path=path)


def may_be_sealed(name: str, shows: str, body: Body, path: str) -> Vector:
    """A sealer may refuse this body, but must not change it."""
    capsule = sealed(body)
    expect = {"sealed": True, "capsule_id": capsule.capsule_id}
    members = {"canonical": capsule.preimage, "path": path, "also": ["BASE-ID-SCOPE"]}
    return _seal_vector(f"seal/unjudged/{name}", "BASE-SEAL-ONLY", shows, capsule, expect, **members)


def _seal_id(name: str) -> str:
    return f"seal/{name.partition('/')[2]}"


def _without_id(capsule: Sealed) -> str:
    member = rf'"capsule_id"\s*:\s*"{capsule.capsule_id}"'
    return re.sub(rf",\s*{member}|{member}\s*,", "", capsule.text)


def _seal_vector(
    name: str, requirement: str, shows: str, capsule: Sealed, expect: dict[str, Any], **members: Any
) -> Vector:
    return revised_vector(
        "producer",
        **members | {"twin": _seal_id(members["twin"]) if "twin" in members else ""},
        id=_seal_id(name),
        requirement=requirement,
        shows=shows,
        backfilled='"mode":"backfilled"' in capsule.text,
        op="seal",
        input={"body": _without_id(capsule)},
        expect=expect,
        tolerate={"sealed": not expect["sealed"]},
    )
