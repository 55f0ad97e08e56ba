"""Turns part of an export into probes. None of its values is in the result, so that may leave a worker process."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from aac_conformance.privacy.classifier import Attribute, Classifier, Place
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind, Value
from aac_conformance.privacy.safe_names import safe_name, telltales_of
from aac_conformance.privacy.search.anchors import Anchors
from aac_conformance.privacy.search.clear_probes import ClearProbes
from aac_conformance.privacy.search.clues import PIECE_DIGEST_CLUE, Clue
from aac_conformance.privacy.search.digest_probes import DigestProbes
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.words import fingerprint, split_at_ids
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames

_LONG_NUMBER = re.compile(r"\d{4}")  # No name that has one is shown anyway.


class Origin(NamedTuple):
    """Where some probes came from."""

    kind: Kind
    source: str  # An attribute's name, safe to show, or a part such as "status message".
    clue: Clue


@dataclass
class Searched:
    """How much there was to look for: the spans and log records, and how many of them held each kind of value."""

    records: int = 0
    with_content: int = 0
    with_identity: int = 0
    with_secrets: int = 0

    def add(self, other: "Searched") -> None:
        self.records += other.records
        self.with_content += other.with_content
        self.with_identity += other.with_identity
        self.with_secrets += other.with_secrets


@dataclass
class Probed:
    """Attributes and values are given by number."""

    probes: "array[int]" = field(default_factory=lambda: array("Q"))
    # Probes come in groups, each with one value and one clue.
    group_ends: list[int] = field(default_factory=list)
    group_values: list[int] = field(default_factory=list)
    group_clues: list[Clue] = field(default_factory=list)
    kinds: list[Kind] = field(default_factory=list)  # Of each value.
    sources: list[str] = field(default_factory=list)
    values_of_attributes: list[list[int]] = field(default_factory=list)
    attributes_of_traces: dict[int, list[int]] = field(default_factory=dict)
    admitted: "array[int]" = field(default_factory=lambda: array("Q"))  # Anchors of what a Capsule may carry.
    traces_with_identity: list[int] = field(default_factory=list)
    searched: Searched = field(default_factory=Searched)

    def origin_of(self, group: int) -> Origin:
        value = self.group_values[group]
        clue = self.group_clues[group]
        return Origin(Kind.IDENTITY if clue == PIECE_DIGEST_CLUE else self.kinds[value], self.sources[value], clue)


def classifier_for(outline: Outline, team: TeamNames = NO_TEAM_NAMES) -> Classifier:
    """It leaves out the kinds of value that this ledger has no place for."""
    wanted = set(Kind)
    if not (outline.has_structure_as_text or outline.has_digest_in_block):
        wanted.remove(Kind.STRUCTURE)
    if not outline.has_free_member:
        wanted.remove(Kind.UNLISTED)
    return Classifier(team, frozenset(wanted))


class Prober:
    """Takes the records of one part of an export, and then gives their probes."""

    def __init__(self, classifier: Classifier, outline: Outline) -> None:
        self._classify = classifier.classify
        self._in_clear, self._digested, self._anchors = ClearProbes(outline), DigestProbes(outline), Anchors()
        self._by_trace: defaultdict[int, list[Attribute]] = defaultdict(list)
        self._own_ids: set[str] = set()
        self._result = Probed()

    def add(self, trace: int, own_ids: Iterable[str], places: Iterable[Place]) -> None:
        """`trace` is any number that stands for the record's trace; `own_ids` are its trace and span ids."""
        self._own_ids.update(own_ids)
        attributes = self._classify(places)
        self._by_trace[trace] += attributes
        kinds = {value.kind for attribute in attributes for value in attribute.values}
        self._result.searched.add(Searched(1, Kind.CONTENT in kinds, Kind.IDENTITY in kinds, Kind.SECRET in kinds))

    def probed(self) -> Probed:
        result = self._result
        result.admitted.extend(map(fingerprint, self._own_ids))
        attributes = dict.fromkeys([attribute for held in self._by_trace.values() for attribute in held])
        # Each value goes under the first attribute that holds it.
        holders = {value: attribute for attribute in reversed(attributes) for value in attribute.values}
        personal = {value for value in holders if value.kind in PERSONAL_KINDS}
        # Some SDKs use the trace's id as the session's.
        own = {value for value in personal if value.text.replace("-", "") in self._own_ids}
        sources = _sources(attributes, personal)
        for value, attribute in holders.items():
            kind = Kind.ADMITTED if value in own else value.kind
            self._add_value(kind, value.text, sources[attribute.name, attribute.part])
        self._note_traces(attributes, holders, {value for value in personal - own if value.kind is Kind.IDENTITY})
        return result

    def _note_traces(self, attributes: Iterable[Attribute], values: Iterable[Value], identity: set[Value]) -> None:
        result = self._result
        value_number = {value: number for number, value in enumerate(values)}.__getitem__
        attribute_number = {attribute: number for number, attribute in enumerate(attributes)}.__getitem__
        result.values_of_attributes = [list(map(value_number, attribute.values)) for attribute in attributes]
        with_identity = {attribute for attribute in attributes if not identity.isdisjoint(attribute.values)}
        for trace, held in self._by_trace.items():
            result.attributes_of_traces[trace] = list(map(attribute_number, set(held)))
            if not with_identity.isdisjoint(held):
                result.traces_with_identity.append(trace)

    def _add_value(self, kind: Kind, text: str, source: str) -> None:
        result = self._result
        if kind is Kind.ADMITTED or kind is Kind.RESPONSE_ID:
            result.admitted.extend(self._digested.of_admitted(text))
        if kind is Kind.ADMITTED:
            self._admit(text)
        else:
            for clue, probes in (*self._in_clear.of_value(text, kind), *self._digested.of_value(text, kind)):
                if probes:
                    result.probes.extend(probes)
                    result.group_ends.append(len(result.probes))
                    result.group_values.append(len(result.kinds))
                    result.group_clues.append(clue)
        result.kinds.append(kind)
        result.sources.append(source)

    def _admit(self, text: str) -> None:
        pieces, ids = split_at_ids(text)
        for digits in ids:
            self._result.admitted.extend(self._anchors.of_id(digits))
        for piece in pieces:
            self._result.admitted.extend(self._anchors.of_admitted(piece))


def _sources(attributes: Iterable[Attribute], personal: set[Value]) -> dict[tuple[str, str], str]:
    """What to call each attribute in a finding, by its name and part."""
    texts = [value.text for value in personal if not _LONG_NUMBER.search(value.text)]
    telltales = {telltale for text in texts for telltale in telltales_of(text)}
    places = {(attribute.name, attribute.part) for attribute in attributes}
    return {(name, part): safe_name(name, telltales) or part.replace("body", "log body") for name, part in places}
