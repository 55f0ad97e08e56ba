"""Builds producer vectors, and supplies their canaries and the private attributes from the registries."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from aac_conformance.certify.suite.fresh import redraw
from aac_conformance.certify.suite.records import Canary, Vector
from aac_conformance.privacy.rules import RULES
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.files import read_toml

# Every output is held to these, whatever else a vector is about.
_ALWAYS = ("OTEL-PRODUCE", "OTEL-TRUE-TO-SPAN", "OTEL-BLOCK-KEPT", "OTEL-BOUND", "BASE-PARTIES", "BASE-SPEC-VERSION")
_FLOAT = "0.{}"


class PrivateAttribute(NamedTuple):
    """A row of private_attributes.toml, which explains the members."""

    name: str
    kind: str
    form: str | list[str]
    on: str

    @property
    def is_numeric(self) -> bool:
        """Whether its mark has to be digits: 15 of them, and no zero, so that a float keeps them all."""
        return _FLOAT in str(self.form)

    def planted(self, source: str, mark: str, user: str) -> tuple[Any, list[Canary]]:
        """The value to put at `source`, and the canaries in it."""

        def filled(form: str) -> str | float:
            text = form.replace("{}", mark).replace("{user}", user)
            return float(text) if form == _FLOAT else text

        canaries = [Canary(source=source, kind=self.kind, mark=mark)]
        if "{user}" in str(self.form):
            canaries.append(Canary(source=source, kind="identity", mark=user))
        return filled(self.form) if isinstance(self.form, str) else list(map(filled, self.form)), canaries


@cache
def private_attributes() -> dict[str, list[PrivateAttribute]]:
    """By registry."""
    return {
        registry: [
            PrivateAttribute(name, row["kind"], row["form"], row.get("on", "attributes"))
            for row in rows
            for name in row["names"]
        ]
        for registry, rows in read_toml(Path(__file__).with_name("private_attributes.toml")).items()
    }


def producer_vector(vector_id: str, requirement: str, shows: str, request: Any, canaries: list[Canary]) -> Vector:
    """For one span or for batches. It also tests the requirements that its canaries could break."""
    tested = {*_ALWAYS, *(rule for canary in canaries for rule in RULES[canary["kind"]] if rule)}
    vector = Vector(
        id=vector_id,
        requirement=requirement,
        also=sorted(tested - {requirement}),
        level=REQUIREMENTS[requirement].producer or "must",
        shows=shows,
        op="produce" if "span" in request else "export",
        input=request,
        expect={"sealed": True},
        canaries=canaries,
    )
    if any("backfill" in holder for holder in (request, *request.get("batches", ()))):
        vector["backfilled"] = True
    return vector


def new_mark(seed: object) -> str:
    """A random canary mark, no part of which looks like hex or a word."""
    return redraw("k2k2k2k2k2k2k2k2k2", seed)


def new_number(seed: object) -> str:
    return redraw("1" * 15, seed)


def new_id(seed: object, digits: int) -> str:
    return redraw("a1" * (digits // 2), seed)
