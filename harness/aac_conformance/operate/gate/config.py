"""A team's TOML file: its own names for the contract's, its owners, and what it asks of the gate."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aac_conformance.operate.findings import Waiver, read_waivers
from aac_conformance.operate.gate.findings import CHECKS
from aac_conformance.operate.gate.report import COMPARED
from aac_conformance.operate.gate.vocabulary import EVENTS, FIELDS, REASON_CODES, VALUES
from aac_conformance.privacy.team import TeamNames
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_toml
from aac_conformance.support.schemas import violation
from aac_conformance.support.text import quote
from aac_conformance.traces.conventions import Convention, content_attributes
from aac_conformance.traces.conventions.fields import squash
from aac_conformance.traces.conventions.recogniser import SPAN_FIELDS
from aac_conformance.traces.conventions.selectors import Selector, listed, selectors_from

Names = dict[str, tuple[str, ...]]

_KNOWN_FIELDS = dict.fromkeys([*FIELDS, *SPAN_FIELDS])


@dataclass(frozen=True, eq=False)
class GateConfig:
    convention: Convention = field(default_factory=Convention)
    events: dict[str, tuple[Selector, ...]] = field(default_factory=dict)
    values: dict[str, Names] = field(default_factory=dict)
    owners: dict[str, str] = field(default_factory=dict)
    privacy: TeamNames = field(default_factory=lambda: TeamNames(content=content_attributes()))
    waivers: tuple[Waiver, ...] = ()
    require: tuple[str, ...] = ()  # The checks that decide the exit code. If there are none, all do.
    may_be_not_shown: tuple[str, ...] = ()
    major_failures: tuple[str, ...] = REASON_CODES
    max_names: int = 1000
    required_fields: tuple[str, ...] = ()  # Optional fields whose absence should fail the gate, not just warn.
    fail_if_worse: tuple[str, ...] = ()  # The figures that may not be worse than the baseline's.
    attested: dict[str, str] | None = None  # With None, there is no check of the controls.


def load_config(path: Path) -> GateConfig:
    document = read_toml(path)
    try:
        return config_from(document)
    except ValueError as error:
        raise CannotRun(f"{path}: {error}") from error


def config_from(document: dict[str, Any]) -> GateConfig:
    if breach := violation(document, "gate-config"):
        raise ValueError(breach)
    known_codes = {squash(code): code for code in REASON_CODES}
    owners = {known_codes.get(squash(code), code): owner for code, owner in document.get("owners", {}).items()}
    codes = [*dict.fromkeys([*REASON_CODES, *owners])]
    _only(document.get("attributes", {}), _KNOWN_FIELDS, "[attributes]")
    events = _undotted(document.get("events", {}))
    gate = document.get("gate", {})
    worse = gate.get("fail_if_worse")
    convention = Convention.from_document(document)
    return GateConfig(
        convention=convention,
        events={kind: selectors_from(events[kind]) for kind in _only(events, EVENTS, "[events]")},
        values=_values(document.get("values", {}), codes),
        owners=owners,
        privacy=TeamNames.from_document(document)._replace(content=content_attributes(convention)),
        waivers=_waivers(document),
        require=_only(listed(gate.get("require", [])), CHECKS, "require"),
        may_be_not_shown=_only(listed(gate.get("may_be_not_shown", [])), CHECKS, "may_be_not_shown"),
        major_failures=_only(listed(gate.get("major_failures", codes)), codes, "major_failures"),
        max_names=gate.get("max_names", GateConfig.max_names),
        required_fields=tuple(listed(gate.get("required_fields", []))),
        fail_if_worse=COMPARED if worse is True else _only(listed(worse or []), COMPARED, "fail_if_worse"),
        attested=document.get("attested"),
    )


def _undotted(events: dict[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `tool.completed` as a table within a table."""
    flat = {}
    for name, written in events.items():
        if "." not in name and isinstance(written, dict):
            flat.update({f"{name}.{rest}": selectors for rest, selectors in written.items()})
        else:
            flat[name] = written
    return flat


def _waivers(document: dict[str, Any]) -> tuple[Waiver, ...]:
    waivers = tuple(waiver for waiver in read_waivers(document) if not waiver.is_for_audit)
    _only([waiver.check for waiver in waivers], CHECKS, "[[waivers]]")
    if any("at_most" in table and table["check"] in CHECKS for table in document.get("waivers", [])):
        raise ValueError("[[waivers]] has at_most on a check of the gate; only audit's waivers take it")
    return waivers


def _values(tables: Mapping[str, Mapping[str, Any]], codes: Collection[str]) -> dict[str, Names]:
    values = {}
    for name in _only(tables, VALUES, "[values]"):
        where = f"[values.{name}]"
        meanings = _only(tables[name], codes if name == "failure_class" else VALUES[name], where)
        values[name] = {meaning: tuple(listed(tables[name][meaning])) for meaning in meanings}
        _one_meaning_each(values[name], where)
    return values


def _only(names: Collection[str], known: Collection[str], where: str) -> tuple[str, ...]:
    for name in names:
        if name not in known:
            raise ValueError(f"{where} has {quote(name)}, which is not one of: {', '.join(known)}")
    return tuple(names)


def _one_meaning_each(table: Names, where: str) -> None:
    meanings: dict[str, str] = {}
    for meaning, spellings in table.items():
        for spelling in spellings:
            if meanings.setdefault(squash(spelling), meaning) != meaning:
                raise ValueError(f"{where} gives {quote(spelling)} two meanings")
