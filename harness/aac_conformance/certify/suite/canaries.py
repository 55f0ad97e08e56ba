"""Canaries for those who build vectors: the registries' private attributes, and the requirements that canaries test."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from aac_conformance.certify.suite.fresh import redraw
from aac_conformance.privacy.rules import RULES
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

    @property
    def names_a_user(self) -> bool:
        return "{user}" in str(self.form)

    def value(self, mark: str, user: str) -> Any:
        def filled(form: str) -> str | float:
            text = form.replace("{}", mark).replace("{user}", user)
            return float(text) if form == _FLOAT else text

        return filled(self.form) if isinstance(self.form, str) else list(map(filled, self.form))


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


def requirements_tested(kinds: Iterable[str]) -> list[str]:
    """By a producer vector whose canaries are of these kinds."""
    return sorted({*_ALWAYS, *(rule for kind in kinds for rule in RULES[kind] if rule)})


def new_mark(seed: object) -> str:
    """No stretch of it reads as hex or as a word."""
    return redraw("k2k2k2k2k2k2k2k2k2", seed)


def new_number(seed: object) -> str:
    return redraw("1" * 15, seed)


def new_id(seed: object, digits: int) -> str:
    return redraw("a1" * (digits // 2), seed)
