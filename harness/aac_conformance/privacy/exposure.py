"""What an export holds that should not have left the application."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from aac_conformance.privacy.classifier import ERROR_BODY, Attribute, Classifier, Place
from aac_conformance.privacy.error_text import Quotable
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind
from aac_conformance.privacy.safe_names import telltales_of
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames

# The gravest first. No other kind is an exposure.
_EXPOSED = (Kind.SECRET, Kind.CONTENT, Kind.QUERY, Kind.IDENTITY, Kind.ERROR_TEXT)
_SEVERE = ("warn", "err", "fatal", "crit")


class Exposure(NamedTuple):
    kind: Kind
    part: str
    name: str  # The attribute's, or "". It may be private itself: show it only through `safe_name`.

    @property
    def level(self) -> Literal["fail", "warn"]:
        return "warn" if self.kind is Kind.ERROR_TEXT else "fail"


class Exposures(NamedTuple):
    by_record: list[list[Exposure]]
    telltales: set[str]  # Of every identity and secret, for `safe_name` and `is_safe_label`.


class ExposureCheck:
    def __init__(self, team: TeamNames = NO_TEAM_NAMES) -> None:
        self._classifier = Classifier(team, wanted=frozenset(_EXPOSED))

    def exposures_in(self, records: Iterable[Sequence[Place]]) -> Exposures:
        """One exposure for each attribute at fault. Error text that quotes any of these records takes that kind."""
        classify = self._classifier.classify
        by_record = [
            [attribute for place in _by_severity(places) for attribute in classify(*place)] for places in records
        ]
        distinct = {attribute for attributes in by_record for attribute in attributes}
        values = {value for attribute in distinct for value in attribute.values}
        quotable = Quotable(values)
        exposure_of = {attribute: _exposure(attribute, quotable) for attribute in distinct}
        return Exposures(
            [[exposure_of[attribute] for attribute in attributes] for attributes in by_record],
            {telltale for kind, text in values if kind in PERSONAL_KINDS for telltale in telltales_of(text)},
        )


def _by_severity(places: Sequence[Place]) -> Sequence[Place]:
    if not any(part == "severity" and values[""].lower().startswith(_SEVERE) for part, values, _ in places):
        return places
    return [(ERROR_BODY if part == "body" else part, values, event) for part, values, event in places]


def _exposure(attribute: Attribute, quotable: Quotable) -> Exposure:
    kinds = {kind for kind, _ in attribute.values}
    if kinds == {Kind.ERROR_TEXT}:
        kinds.update(*(quotable.kinds_in(text) for _, text in attribute.values))
    part = "body" if attribute.part == ERROR_BODY else attribute.part
    return Exposure(min(kinds, key=_EXPOSED.index), part, attribute.name)
