"""The members of a vector, in the order in which its file shows them."""

import json
from collections.abc import Iterable
from typing import Any, cast

from aac_conformance.certify.suite.records import Vector
from authoring.kit.values import draws_in, redrawable_in

# A larger request has no fresh form: it would double the cost of the costliest vectors, and others stop a lookup table.
MAX_REDRAWN_BYTES = 2**16
# The vectors of other ops pin digests and signatures over their times and names.
_OPS_WITH_DRAWS = ("verify", "verify_block", "seal", "produce", "export")
_ORDER = (
    *("id", "requirement", "also", "level", "shows", "requires", "bases", "twin", "path", "source", "backfilled", "op"),
    *("via", "before", "input", "grow", "mirror", "expect", "tolerate", "under", "canonical", "canaries", "fresh"),
)


def vector(*, also: Iterable[str] = (), fresh: dict[str, Any] | None = None, **members: Any) -> Vector:
    members["also"] = sorted(set(also) - {members["requirement"]})
    if len(json.dumps(members["input"])) <= MAX_REDRAWN_BYTES:
        members["fresh"] = {name: part for name, part in (_recipe(members) | (fresh or {})).items() if part}
    return cast(Vector, {name: members[name] for name in sorted(members, key=_ORDER.index) if members[name]})


def _recipe(members: dict[str, Any]) -> dict[str, Any]:
    sent = [members.get(name) for name in ("before", "input", "canaries")]
    if members["op"] not in _OPS_WITH_DRAWS:
        return {"values": redrawable_in(sent)}
    return {"values": redrawable_in(sent), "draws": draws_in([*sent, members["expect"]])}
