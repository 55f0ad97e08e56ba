"""What an export holds that should not have left the application."""

from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from aac_conformance.privacy.classifier import Classifier, Place
from aac_conformance.privacy.error_text import repeated_kind
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind, Value
from aac_conformance.privacy.safe_names import telltales_of
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames

# The gravest first. No other kind is an exposure.
_EXPOSED = (Kind.SECRET, Kind.CONTENT, Kind.QUERY, Kind.IDENTITY, Kind.ERROR_TEXT)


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

    def exposures_in(self, records: Iterable[Iterable[Place]]) -> Exposures:
        """One exposure for each attribute at fault. Error text that quotes any of these records takes that kind."""
        exposed: set[Value] = set()
        found = [self._exposed_attributes(places, exposed) for places in records]
        quoted = cache(lambda text: repeated_kind(text, exposed))

        def gravest(values: tuple[Value, ...]) -> Kind:
            kinds = {kind for kind, _ in values} | {quoted(text) for kind, text in values if kind is Kind.ERROR_TEXT}
            return next(kind for kind in _EXPOSED if kind in kinds)

        gravest_of = cache(gravest)
        return Exposures(
            [[Exposure(gravest_of(values), part, name) for part, name, values in attributes] for attributes in found],
            {telltale for kind, text in exposed if kind in PERSONAL_KINDS for telltale in telltales_of(text)},
        )

    def _exposed_attributes(
        self, places: Iterable[Place], exposed: set[Value]
    ) -> list[tuple[str, str, tuple[Value, ...]]]:
        attributes = []
        for place in places:
            for name, values in self._classifier.classify(*place):
                attributes.append((place[0], name, values))
                exposed.update(values)
        return attributes
