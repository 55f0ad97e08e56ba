"""What an export holds that should not have left the application."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from aac_conformance.privacy.classifier import ERROR_BODY, Classifier, Place
from aac_conformance.privacy.kinds import Kind, Value
from aac_conformance.privacy.safe_names import private_spellings
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames

# The gravest first. No other kind is an exposure.
_EXPOSED = (Kind.SECRET, Kind.CONTENT, Kind.QUERY, Kind.IDENTITY, Kind.ERROR_TEXT)
_SEVERE = ("warn", "err", "fatal", "crit")
_MIN_QUOTED_LENGTH = 8


class Exposure(NamedTuple):
    kind: Kind
    part: str
    name: str  # The attribute's, or "". It may be private itself: show it only through `safe_name`.

    @property
    def level(self) -> Literal["fail", "warn"]:
        return "warn" if self.kind is Kind.ERROR_TEXT else "fail"


# An export has few distinct exposures, and identical objects compare faster than equal ones.
_shared_exposure = lru_cache(maxsize=4096)(Exposure)


class Exposures(NamedTuple):
    by_record: list[tuple[Exposure, ...]]
    private_spellings: set[str]  # Of every identity and secret, for `safe_name` and `is_safe_label`.


class ExposureCheck:
    def __init__(self, team: TeamNames = NO_TEAM_NAMES) -> None:
        self._classifier = Classifier(team, wanted=frozenset(_EXPOSED))

    def exposures_in(self, records: Iterable[Sequence[Place]]) -> Exposures:
        """One exposure for each attribute that holds something private.

        Error text that quotes a private value from any of these records is reported as that value's kind.
        """
        by_record = [self._classifier.classify(_by_severity(places)) for places in records]
        distinct = set(chain.from_iterable(by_record))
        values = {value for attribute in distinct for value in attribute.values}
        quotable = cache(lambda: list(filter(_is_quotable, values)))

        @cache
        def kinds_in_error(error: Value) -> set[Kind]:
            # A failing tool often has one stock message as both its result and its error. That is not a quotation.
            quoted = [value for value in quotable() if value.text in error.text]
            kinds = {value.kind for value in quoted if not (error.is_fixed and value.text == error.text)}
            return kinds if error.is_fixed else kinds | {Kind.ERROR_TEXT}

        exposure_of = {}
        for attribute in distinct:
            kinds = {value.kind for value in attribute.values}
            if kinds == {Kind.ERROR_TEXT}:
                kinds = set().union(*map(kinds_in_error, attribute.values))
            if kinds:
                part = "body" if attribute.part == ERROR_BODY else attribute.part
                exposure_of[attribute] = _shared_exposure(min(kinds, key=_EXPOSED.index), part, attribute.name)
        exposures = [tuple(filter(None, map(exposure_of.get, attributes))) for attributes in by_record]
        return Exposures(exposures, private_spellings(values))


def _is_quotable(value: Value) -> bool:
    is_private = value.kind is not Kind.ERROR_TEXT and not value.is_fixed
    return is_private and len(value.text) >= _MIN_QUOTED_LENGTH and not value.text.replace("_", "").isalpha()


def _by_severity(places: Sequence[Place]) -> Sequence[Place]:
    for part, values, _ in places:
        if part == "severity" and values[""].lower().startswith(_SEVERE):
            return [(ERROR_BODY if part == "body" else part, values, event) for part, values, event in places]
    return places
