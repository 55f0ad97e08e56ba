"""The findings of `audit` and `gate`: what is wrong, where, how often, and whether a waiver lets it through."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

# The levels are those of the two JSON reports: the first three are the gate's, and the rest are the audit's.
Level = Literal["fail", "not-shown", "warn", "must", "should", "open", "info"]
Outcome = Literal["fail", "not-shown", "warn", "note", "waived"]

_OUTCOMES: dict[Level, Outcome] = {
    "fail": "fail",
    "not-shown": "not-shown",
    "warn": "warn",
    "must": "fail",
    "should": "warn",
    "open": "warn",
    "info": "note",
}
_REQUIREMENT_PREFIXES = ("BASE-", "OTEL-", "AUDIT-")


class Finding(Struct, frozen=True, order=True, cache_hash=True):
    """Something that is wrong or not shown. The message is our own text, and quotes no data."""

    check: str  # A check of the gate, or a requirement's id.
    message: str
    level: Level = "fail"
    attribute: str = ""  # An attribute of a span, or a JSON Pointer into a record.
    waiver: str = ""  # The reason that the configuration gives for letting it through.

    @property
    def outcome(self) -> Outcome:
        return "waived" if self.waiver else _OUTCOMES[self.level]


class Place(NamedTuple):
    file: str
    line: int
    trace_id: str = ""
    span_id: str = ""
    task_id: str = ""
    path: str = ""  # The finding's JSON Pointer, with this record's own array indexes.
    right_id: str = ""  # What the record hashes to, if it carries another id.


@dataclass(slots=True)
class Group:
    """All occurrences of one finding. Each is counted, but only the first few places are kept, to bound memory."""

    finding: Finding
    count: int = 0
    places: list[Place] = field(default_factory=list)


class Waiver(NamedTuple):
    check: str
    reason: str
    attributes: tuple[str, ...] = ("*",)  # Globs.
    message: str = ""  # Some words of the finding's message.
    at_most: int | None = None  # For `audit`: if more findings than this match the waiver, it covers none of them.

    @property
    def is_for_audit(self) -> bool:
        """One file configures both commands. A waiver names a requirement for `audit`, and a check for `gate`."""
        return self.check.upper().startswith(_REQUIREMENT_PREFIXES)

    def covers(self, finding: Finding) -> bool:
        return (
            finding.check.lower() == self.check.lower()
            and self.message.lower() in finding.message.lower()
            and any(fnmatchcase(finding.attribute.lower(), glob.lower()) for glob in self.attributes)
        )


def read_waivers(document: Mapping[str, Any]) -> list[Waiver]:
    """From a configuration that has passed its schema."""
    waivers = []
    for table in document.get("waivers", []):
        attributes = table.get("attribute", "*")
        globs = (attributes,) if isinstance(attributes, str) else tuple(attributes)
        waivers.append(Waiver(table["check"], table["reason"], globs, table.get("message", ""), table.get("at_most")))
    return waivers


class Findings:
    def __init__(self, places_kept: int, waivers: Sequence[Waiver] = ()) -> None:
        self._places_kept, self._waivers = places_kept, waivers
        self._used_waivers: set[Waiver] = set()
        self._groups: dict[Finding, Group] = {}

    def with_waiver(self, finding: Finding) -> Finding:
        """The finding, with the reason of the first waiver that covers it, if one does."""
        covering = [waiver for waiver in self._waivers if waiver.covers(finding)]
        self._used_waivers.update(covering)
        return replace(finding, waiver=covering[0].reason) if covering else finding

    def add(self, finding: Finding, places: Iterable[Place] = (), count: int = 1) -> None:
        """Count a finding that has been through `with_waiver`. `places` is read only as far as there is room."""
        group = self._groups.get(finding)
        if group is None:
            group = self._groups[finding] = Group(finding)
        group.count += count
        group.places += islice(places, self._places_kept - len(group.places))

    def unused_waivers(self) -> list[Waiver]:
        return [waiver for waiver in self._waivers if waiver not in self._used_waivers]

    def __iter__(self) -> Iterator[Group]:
        """In the order in which they were first found."""
        return iter(self._groups.values())
