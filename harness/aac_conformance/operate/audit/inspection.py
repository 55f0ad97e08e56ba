"""What an audit adds to the check of each record. This runs in the worker processes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count, islice, repeat
from typing import Any, TypeAlias

from msgspec.json import encode

from aac_conformance.ledger.checking import Checked, Record, check_batch
from aac_conformance.ledger.reading import Batch
from aac_conformance.ledger.rules import Rules
from aac_conformance.privacy.forbidden_names import find_forbidden_names
from aac_conformance.privacy.free_text import formats_in
from aac_conformance.privacy.plain import find_plain_leaks, may_hold_plain_leaks
from aac_conformance.privacy.safe_names import safe_path
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.support.pointer import steps_of

Rows = defaultdict[Finding, list[int]]  # Each finding, with its rows in the batch.
# Where a leak may be: anywhere in a value (True), nowhere (False), or in the members that the dict names.
_Suspects: TypeAlias = "bool | dict[str, _Suspects]"

_MAX_COLUMNS = 64  # With more names than this, the objects have little in common.
_HEX_DIGITS = b"0123456789abcdef"
_MASK_HEX = bytes.maketrans(_HEX_DIGITS, b"0" * len(_HEX_DIGITS))
# Ids or times whose hex digits were replaced by 0, as the whole text or as the last steps of a path. After any
# separator but "/", hex may be part of a secret key, so it is not matched.
_IDS_AT_END = re.compile(rb"(?:(?:^|/)(?:0{32,}|0{8}(?:-0{4}){3}-0{12}|0000-00-00T00:00:00[0.]*Z)){1,4}\Z")
_LONG_NUMBER = 10**8  # A smaller number is too short to be a phone, card or account number.


@dataclass
class Inspected:
    checked: Checked
    findings: Rows
    plain_leaks: Rows  # Leaks known by their format. Kept apart, since the search of the export may report them better.


def inspect_batch(batch: Batch, rules: Rules, keep: Callable[[list[Record]], None] | None = None) -> Inspected:
    found: Rows = defaultdict(list)
    plain_leaks: Rows = defaultdict(list)
    rows = count()

    def inspect(records: list[Record]) -> None:
        its_rows = list(islice(rows, len(records)))
        capsules = [record.verification.capsule for record in records]
        findings = [record.findings + find_forbidden_names(record.verification) for record in records]
        for row, capsule, its_findings in zip(its_rows, capsules, findings, strict=True):
            if its_findings:
                _note(found, its_findings, capsule, row)
        for index, members in _suspect_members(capsules):
            _note(plain_leaks, find_plain_leaks(members, findings[index]), members, its_rows[index])
        if keep:
            keep(records)

    return Inspected(check_batch(batch, rules, inspect), found, plain_leaks)


def _suspect_members(capsules: list[JsonObject]) -> Iterator[tuple[int, JsonObject]]:
    """The index of each Capsule that may hold a plain leak, with only the members that may hold it.

    Capsules of one producer differ in few members, and mostly by ids. Comparing each member across all of them first
    leaves few distinct values to test, which is much faster.
    """
    suspects = _suspects_in(capsules)
    for index, capsule in enumerate(capsules if suspects else ()):
        if (members := _cut_down(capsule, suspects)) and may_hold_plain_leaks(encode(members)):
            yield index, members


def _suspects_in(values: list[Any]) -> _Suspects:
    """Where these JSON values may hold a plain leak. They certainly hold none elsewhere."""
    if not values or (values[0] == values[-1] and values.count(values[0]) == len(values)):
        return may_hold_plain_leaks(encode(values[:1]))
    kinds = set(map(type, values))
    if len(kinds) > 1:
        return any(_suspects_in([value for value in values if type(value) is kind]) for kind in kinds)
    if list in kinds:
        return bool(_suspects_in(list(chain.from_iterable(values))))
    if str in kinds:
        return bool(formats_in("\n".join(_worth_testing(values))))
    if dict not in kinds:
        return int in kinds and max(map(abs, values)) >= _LONG_NUMBER and _suspects_in(list(map(str, values)))
    names = list(set().union(*values))
    if len(names) > _MAX_COLUMNS:
        return may_hold_plain_leaks(encode(values))
    suspects = {name: _suspects_in(list(filter(None, map(dict.get, values, repeat(name))))) for name in names}
    if may_hold_plain_leaks(encode(names)):
        suspects |= {name: True for name in names if may_hold_plain_leaks(encode(name))}
    return {name: inner for name, inner in suspects.items() if inner}


def _cut_down(value: Any, suspects: _Suspects) -> Any:
    if not (value and isinstance(suspects, dict)):
        return value
    members = {name: _cut_down(member, suspects[name]) for name, member in value.items() if name in suspects}
    return {name: member for name, member in members.items() if member or suspects[name] is True}


def _worth_testing(texts: list[str]) -> Iterable[str]:
    """The texts that need testing. Where several differ only by an id or a time at their end, one is enough."""
    joined = "\n".join(texts).encode()
    if not joined.translate(None, _HEX_DIGITS + b"\n") and joined.count(b"\n") < len(texts):
        return filter(str.isdecimal, texts)  # Hex that has a letter in it matches none of the private formats.
    # With its hex digits masked, one id or time is like the next.
    shapes = joined.translate(_MASK_HEX).split(b"\n")
    if len(shapes) > len(texts):
        return set(texts)
    ends = {shape: _IDS_AT_END.search(shape) for shape in set(shapes)}
    # These offsets count bytes. In text beyond ASCII they keep a little of the id too, which is harmless.
    starts = {shape: end.start() if end else None for shape, end in ends.items()}
    return {(text[: starts[shape]], shape): text for text, shape in zip(texts, shapes, strict=True)}.values()


def _note(rows: Rows, findings: list[Finding], capsule: JsonObject, row: int) -> None:
    for finding in findings:
        rows[_made_safe(finding) or finding._replace(path=safe_path(finding.path, capsule))].append(row)


@lru_cache(maxsize=1024)  # A producer gives all its Capsules the same findings.
def _made_safe(finding: Finding) -> Finding | None:
    """The finding, with its path made safe to show.

    None if a step of the path is a number, since it takes the Capsule to tell an array index from a key.
    """
    if any(step.isdecimal() for step in steps_of(finding.path)):
        return None
    return finding._replace(path=safe_path(finding.path, {}))
