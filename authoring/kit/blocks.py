"""Builders of block vectors. Each gives two: one at the top level, and one under compute_attestation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.requirements import REQUIREMENTS
from authoring.kit.capsules import BLOCK, PLAIN, SOURCE, Body, changed, sealed
from authoring.kit.values import hex_value
from authoring.kit.verify import verify_vector

PATHS = {"": f"/{BLOCK}", "-nested": f"/model_attestation/compute_attestation/{BLOCK}"}

IDS: Body = {"trace_id": hex_value("trace", 32), "span_id": hex_value("span", 16)}
HEX_FIELDS: Body = IDS | {
    "parent_span_id": hex_value("parent", 16),
    "trace_flags": "01",
    "tracestate_digest": hex_value("tracestate", 64),
}
ATTRIBUTES: Body = IDS | {
    "resource": {"service.name": "refund-agent"},
    "semconv": {"source": SOURCE, "gen_ai.operation.name": "execute_tool"},
}


@dataclass(frozen=True)
class Accepted:
    name: str
    requirement: str
    shows: str
    block: Body
    around: Body | None = None

    def vectors(self) -> Iterator[Vector]:
        return self._at_both_paths(self.name, self.requirement, self.shows, "", self.block, "accepted")

    def allows(self, name: str, requirement: str, shows: str, path: str, value: Any) -> Iterator[Vector]:
        return self._at_both_paths(name, requirement, shows, path, value, "accepted")

    def breaks(self, name: str, requirement: str, shows: str, path: str, value: Any) -> Iterator[Vector]:
        return self._at_both_paths(name, requirement, shows, path, value, "refused")

    def _at_both_paths(
        self, name: str, requirement: str, shows: str, path: str, value: Any, otel: str
    ) -> Iterator[Vector]:
        block = changed(self.block, path, value)
        capsules = {suffix: sealed(changed(self.around or PLAIN, root, block)) for suffix, root in PATHS.items()}
        expect = {"ok": True, "otel": otel} | ({"refused_paths": [path]} if otel == "refused" else {})
        for suffix, capsule in capsules.items():
            members: dict[str, Any] = {"path": PATHS[suffix] + path}
            if name != self.name:
                members["twin"] = self.name + suffix
            members["tolerate"] = {"otel": "accepted" if otel == "refused" else "refused"}
            if suffix and REQUIREMENTS[requirement].verifier != "must":
                members |= {"mirror": {"capsule": capsules[""].text}, "earlier": [capsules[""]]}
            also = ["OTEL-VERDICT", "OTEL-PLACEMENT"]
            yield verify_vector(name + suffix, requirement, shows, capsule, expect, also=also, **members)


MINIMAL = Accepted("otel/accept/minimal", "OTEL-ACCEPT", "The two required ids are a whole block.", IDS)
EVERY_HEX_FIELD = Accepted("otel/accept/hex-fields", "OTEL-ACCEPT", "All five hex fields are well formed.", HEX_FIELDS)
WITH_ATTRIBUTES = Accepted(
    "otel/accept/attributes", "OTEL-ACCEPT", "resource and semconv hold listed attributes.", ATTRIBUTES
)
