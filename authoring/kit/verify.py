"""Builders of `verify` vectors. A refusal is made from a passing twin by one change."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.revisions import Base
from aac_conformance.support.pointer import resolve
from authoring.kit.capsules import Body, Sealed, changed, sealed
from authoring.kit.vector import answer, revised_vector

Changes = tuple[tuple[str, str, Any], ...]  # The name of the vector, a path, and the value to put there.


def verify_vector(
    name: str,
    requirement: str,
    shows: str,
    capsule: Sealed,
    expect: dict[str, Any],
    *,
    store: Sequence[Sealed] | None = None,
    earlier: Sequence[Sealed] = (),
    also: Iterable[str] = (),
    findings: dict[str, Any] | None = None,
    **members: Any,
) -> Vector:
    """`earlier` are further Capsules whose ids occur in the vector, parents first.

    Its level under each revision is its requirement's. Where that is no must, the other verdict is tolerated.
    """
    members.setdefault("tolerate", {"ok": not expect["ok"]})
    if expect["ok"]:
        expect = {"ok": True, "capsule_id": capsule.capsule_id, **expect}
    preimages = [other.preimage for other in (*earlier, *(store or ()))]
    if not capsule.is_canonical:
        preimages.append(capsule.preimage)
    if findings:
        expect = expect | {"findings": findings}
    judged_too = {"derived": "BASE-DERIVED", "failed_checks": "BASE-REASON", "refused_paths": "OTEL-REPORT"}
    return revised_vector(
        "verifier",
        id=name,
        requirement=requirement,
        also=[*also, *(other for member, other in judged_too.items() if member in expect)],
        shows=shows,
        backfilled='"mode":"backfilled"' in capsule.text,
        op="verify",
        input={"capsule": capsule.text} | ({} if store is None else {"store": [other.text for other in store]}),
        expect=expect,
        canonical=capsule.is_canonical and capsule.preimage,
        fresh={"preimages": list(dict.fromkeys(preimages))},
        **members,
    )


@dataclass(frozen=True)
class Passing:
    """A Capsule that is ok. Unless `derived` is given, the derived modes are those that it claims."""

    name: str
    requirement: str
    shows: str
    body: Body
    derived: dict[str, str] = field(default_factory=dict)
    store: Sequence[Sealed] | None = None
    earlier: Sequence[Sealed] = ()
    otel: str = "absent"

    @property
    def sealed(self) -> Sealed:
        return sealed(self.body)

    def vector(self, capsule: Sealed | None = None, **members: Any) -> Vector:
        claimed = {name: value for name, value in self.body["assurance"].items() if name.endswith(("_mode", "_rung"))}
        derived = claimed | {"provenance_mode": "contemporaneous"}
        if resolve(self.body, "/provenance_mode/mode") == "backfilled":
            rung = self.body["provenance_mode"].get("time_rung", "self_attested")
            derived |= {"provenance_mode": "backfilled", "provenance_time_rung": rung}
        expect = {"ok": True, "otel": self.otel, "derived": derived | self.derived}
        options = {"store": self.store, "earlier": self.earlier, **members}
        return verify_vector(self.name, self.requirement, self.shows, capsule or self.sealed, expect, **options)

    def allows(self, name: str, requirement: str, shows: str, path: str, value: Any, **derived: str) -> Vector:
        """Still ok with `value` at `path`."""
        body = changed(self.body, path, value)
        variant = Passing(
            self._beside(name), requirement, shows, body, self.derived | derived, self.store, self.earlier
        )
        return variant.vector(path=path, twin=self.name)

    def breaks(self, name: str, requirement: str, shows: str, path: str, value: Any, **options: Any) -> Vector:
        """Not ok with `value` at `path`, though correctly sealed."""
        return self.fails(name, requirement, shows, sealed(changed(self.body, path, value)), path=path, **options)

    def allows_each(self, requirement: str, changes: Changes) -> Iterator[Vector]:
        for name, path, value in changes:
            yield self.allows(name, requirement, f"{path} may be {described(value)}.", path, value)

    def breaks_each(self, requirement: str, changes: Changes, checks: Iterable[int] = ()) -> Iterator[Vector]:
        for name, path, value in changes:
            yield self.breaks(name, requirement, f"{path} is {described(value)}.", path, value, checks=checks)

    def fails(
        self,
        name: str,
        requirement: str,
        shows: str,
        capsule: Sealed,
        *,
        checks: Iterable[int] = (),
        derived: dict[str, str] | None = None,
        **members: Any,
    ) -> Vector:
        """`checks` are those that may be named besides the requirement's own."""
        expect = {"ok": False, "failed_checks": sorted({REQUIREMENTS[requirement].check or 2, *checks})}
        options = {"store": self.store, "earlier": self.earlier, "twin": self.name, **members}
        expect |= {"derived": derived} if derived else {}
        return verify_vector(self._beside(name), requirement, shows, capsule, expect, **options)

    def _beside(self, name: str) -> str:
        return name if "/" in name else f"{self.name.rpartition('/')[0]}/{name}"


def passes_under(base: Base, requirement: str, shows: str, capsule: Sealed) -> dict[Base, Any]:
    """The `under` of a refusal that this revision accepts."""
    return {base: answer(base, requirement, shows, {"ok": True, "capsule_id": capsule.capsule_id}, {"ok": False})}


def fails_under(base: Base, requirement: str, shows: str) -> dict[Base, Any]:
    """The `under` of a vector that this revision fails, or fails for another reason."""
    expect = {"ok": False, "failed_checks": [REQUIREMENTS[requirement].check]}
    return {base: answer(base, requirement, shows, expect, {"ok": True})}


def described(value: Any) -> str:
    """A value in words, for a vector's `shows`."""
    return json.dumps(value) if isinstance(value, (str, int, list, dict, type(None))) else "missing"
