"""The members of a vector, in the order in which its file shows them."""

from collections.abc import Iterable
from typing import Any

from aac_conformance.suite.records import Vector
from authoring.kit.values import redrawable_in

_ORDER = (
    *("id", "requirement", "also", "level", "shows", "requires", "bases", "twin", "path", "source", "backfilled", "op"),
    *("via", "before", "input", "mirror", "expect", "tolerate", "under", "canonical", "canaries", "fresh"),
)


def vector(*, also: Iterable[str] = (), fresh: dict[str, Any] | None = None, **members: Any) -> Vector:
    members["also"] = sorted(set(also) - {members["requirement"]})
    values = redrawable_in([members.get(name) for name in ("before", "input", "canaries")])
    members["fresh"] = {name: part for name, part in {"values": values, **(fresh or {})}.items() if part}
    return {name: members[name] for name in sorted(members, key=_ORDER.index) if members[name]}
