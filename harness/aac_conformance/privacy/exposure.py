"""What an export holds that should not have left the application."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from aac_conformance.privacy.classifier import ERROR_BODY, Attribute, Classifier, Place
from aac_conformance.privacy.error_text import Quotable
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind
from aac_conformance.privacy.safe_names import telltales_of
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames

# The gravest first. No other kind is an exposure.
_EXPOSED = (Kind.SECRET, Kind.CONTENT, Kind.QUERY, Kind.IDENTITY, Kind.ERROR_TEXT)
_ERROR_TEXT_ALONE = {Kind.ERROR_TEXT}
_SEVERE = ("warn", "err", "fatal", "crit")


class Exposure(NamedTuple):
    kind: Kind
    part: str
    name: str  # The attribute's, or "". It may be private itself: show it only through `safe_name`.

    @property
    def level(self) -> Literal["fail", "warn"]:
        return "warn" if self.kind is Kind.ERROR_TEXT else "fail"


_shared_exposure = lru_cache(maxsize=4096)(Exposure)  # An export has few, and equal objects are slower to compare.


class Exposures(NamedTuple):
    by_record: list[tuple[Exposure, ...]]
    telltales: set[str]  # Of every identity and secret, for `safe_name` and `is_safe_label`.


class ExposureCheck:
    def __init__(self, team: TeamNames = NO_TEAM_NAMES) -> None:
        self._classifier = Classifier(team, wanted=frozenset(_EXPOSED))

    def exposures_in(self, records: Iterable[Sequence[Place]]) -> Exposures:
        """One exposure for each attribute at fault. Error text that quotes any of these records takes that kind."""
        by_record = [self._classifier.classify(_by_severity(places)) for places in records]
        distinct = set(chain.from_iterable(by_record))
        values = {value for attribute in distinct for value in attribute.values}
        quotable = Quotable(values)
        exposure_of = {attribute: _exposure(attribute, quotable) for attribute in distinct}
        return Exposures(
            [tuple(map(exposure_of.__getitem__, attributes)) for attributes in by_record],
            {telltale for value in values if value.kind in PERSONAL_KINDS for telltale in telltales_of(value.text)},
        )


def _by_severity(places: Sequence[Place]) -> Sequence[Place]:
    for part, values, _ in places:
        if part == "severity" and values[""].lower().startswith(_SEVERE):
            return [(ERROR_BODY if part == "body" else part, values, event) for part, values, event in places]
    return places


def _exposure(attribute: Attribute, quotable: Quotable) -> Exposure:
    kinds = {value.kind for value in attribute.values}
    if kinds == _ERROR_TEXT_ALONE:
        kinds.update(*(quotable.kinds_in(value.text) for value in attribute.values))
    part = "body" if attribute.part == ERROR_BODY else attribute.part
    return _shared_exposure(min(kinds, key=_EXPOSED.index), part, attribute.name)
