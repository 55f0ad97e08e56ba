"""Turns part of an export into probes. None of its values is in the result, so that may leave a worker process."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from aac_conformance.privacy import shapes
from aac_conformance.privacy.classifier import Classifier, Place
from aac_conformance.privacy.digests import digests_of_bytes, preimages
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind, Value
from aac_conformance.privacy.rules import RULES
from aac_conformance.privacy.safe_names import safe_name, telltales_of
from aac_conformance.privacy.search.anchors import Anchors
from aac_conformance.privacy.search.clues import DIGESTED, Clue, Strength, probes_in_clear, strength_of
from aac_conformance.privacy.search.outline import Outline
from aac_conformance.privacy.search.words import DIGEST_DIGITS, fingerprint, split_at_ids, words_of
from aac_conformance.profile.canonical import utf8

DIGEST_BYTES = DIGEST_DIGITS // 2

_DIGEST_CLUE = Clue(Strength.CERTAIN, DIGESTED)
_MIN_DIGESTED_CONTENT = 8


class Origin(NamedTuple):
    """Where some probes came from."""

    kind: Kind
    source: str  # An attribute's name, safe to show, or a part such as "status message".
    clue: Clue


@dataclass
class Probed:
    """Probes come in groups, each from one value."""

    probes: "array[int]" = field(default_factory=lambda: array("Q"))
    group_ends: "array[int]" = field(default_factory=lambda: array("I"))
    group_origins: "array[int]" = field(default_factory=lambda: array("I"))  # Places in `origins`.
    group_values: "array[int]" = field(default_factory=lambda: array("I"))
    origins: list[Origin] = field(default_factory=list)
    values_by_trace: dict[int, "array[int]"] = field(default_factory=dict)
    admitted: "array[int]" = field(default_factory=lambda: array("Q"))  # Anchors of what a Capsule may carry.
    traces_with_identity: list[int] = field(default_factory=list)


class Prober:
    """Takes the records of one part of an export, and then gives their probes."""

    def __init__(self, classifier: Classifier, outline: Outline) -> None:
        self._classifier = classifier
        self._outline = outline
        self._wants_digests_of_content = outline.has_expected_digest_in_block or outline.has_other_digest_in_block
        self._by_source: defaultdict[tuple[str, str], set[Value]] = defaultdict(set)
        self._by_trace: defaultdict[int, set[Value]] = defaultdict(set)
        self._structures: dict[str, tuple[str, str]] = {}
        self._own_ids: set[str] = set()

    def add(self, trace: int, own_ids: Iterable[str], places: Iterable[Place]) -> None:
        """`trace` is any number that stands for the record's trace; `own_ids` are its trace and span ids."""
        self._own_ids.update(own_ids)
        held = self._by_trace[trace]
        for part, attributes, event in places:
            classified = self._classifier.classify(part, attributes, event)
            for name, values in classified:
                held.update(values)
                self._by_source[name, part].update(values)
            if self._wants_digests_of_content:
                self._note_structures(part, attributes, classified)

    def probed(self) -> Probed:
        builder = _Builder(self._outline)
        builder.result.admitted.extend(map(fingerprint, self._own_ids))
        # Some SDKs use the trace's id as the session's.
        own = {value for value in self._personal_values() if value.text.replace("-", "") in self._own_ids}
        personal = self._personal_values() - own
        telltales = {telltale for value in personal for telltale in telltales_of(value.text)}
        numbers: dict[Value, int] = dict.fromkeys(own, 0)
        for (name, part), values in self._by_source.items():
            source = _source(name, part, telltales)
            for value in values - numbers.keys():
                numbers[value] = number = len(numbers) + 1
                builder.add(value, number, source, with_digests_of_content=self._wants_digests_of_content)
        for text, (name, part) in self._structures.items():
            builder.add_structure(text, _source(name, part, telltales))
        identity = {value for value in personal if value.kind is Kind.IDENTITY}
        for trace, values in self._by_trace.items():
            builder.result.values_by_trace[trace] = array("I", map(numbers.__getitem__, values))
            if not identity.isdisjoint(values):
                builder.result.traces_with_identity.append(trace)
        return builder.result

    def _personal_values(self) -> set[Value]:
        return {value for values in self._by_source.values() for value in values if value.kind in PERSONAL_KINDS}

    def _note_structures(self, part: str, attributes: Mapping[str, Any], classified: Any) -> None:
        """A digest may be of a whole list of messages, of which the classifier gives only the pieces."""
        for name, values in classified:
            if any(RULES[value.kind].digest_inside for value in values):
                whole = attributes[name]
                text = whole if type(whole) is str else shapes.as_json(whole).decode()
                if text.startswith(("{", "[")):
                    self._structures.setdefault(text, (name, part))


class _Builder:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._origins: dict[tuple[Kind, str, Clue], int] = {}
        self._anchors = Anchors()
        self.result = Probed()

    def add(self, value: Value, number: int, source: str, *, with_digests_of_content: bool) -> None:
        kind, text = value
        if with_digests_of_content and kind in (Kind.ADMITTED, Kind.RESPONSE_ID):
            self.result.admitted.extend(_digest_probes([utf8(text)], every_algorithm=False))
        if kind is Kind.ADMITTED:
            self._admit(text)
            return
        for clue, probes in probes_in_clear(text, kind, self._outline):
            self._add_group(kind, source, clue, number, probes)
        rule = RULES[kind]
        if rule.digest_outside and self._outline.digest_widths:
            if strength_of(text, words := words_of(text), kind) is not None:
                written = preimages(text)
                # Cards and phone numbers are tidied before they are hashed.
                if len(words) > 1 and (digits := "".join(words)).isdecimal():
                    written += [digits.encode(), f"+{digits}".encode()]
                self._add_group(kind, source, _DIGEST_CLUE, number, _digest_probes(written, every_algorithm=True))
        elif rule.digest_inside and with_digests_of_content and len(text) >= _MIN_DIGESTED_CONTENT:
            self._add_group(kind, source, _DIGEST_CLUE, number, self._digests_of_content(preimages(text)))

    def add_structure(self, text: str, source: str) -> None:
        written = [utf8(text), shapes.as_json(text), shapes.as_json(shapes.parsed(text) or text, orjson.OPT_SORT_KEYS)]
        self._add_group(Kind.CONTENT, source, _DIGEST_CLUE, 0, self._digests_of_content(written))

    def _digests_of_content(self, written: list[bytes]) -> list[int]:
        return _digest_probes(written, every_algorithm=self._outline.has_other_digest_in_block)

    def _admit(self, text: str) -> None:
        pieces, ids = split_at_ids(text)
        for digits in ids:
            self.result.admitted.extend(self._anchors.of_id(digits))
        for piece in filter(None, pieces):
            self.result.admitted.extend(self._anchors.of_words(piece, is_whole=True))

    def _add_group(self, kind: Kind, source: str, clue: Clue, number: int, probes: list[int]) -> None:
        if not probes:
            return
        result = self.result
        origin = self._origins.get((kind, source, clue))
        if origin is None:
            origin = self._origins[kind, source, clue] = len(result.origins)
            result.origins.append(Origin(kind, source, clue))
        result.probes.extend(probes)
        result.group_ends.append(len(result.probes))
        result.group_origins.append(origin)
        result.group_values.append(number)


def _source(name: str, part: str, telltales: set[str]) -> str:
    return safe_name(name, telltales) or ("log body" if part == "body" else part)


def _digest_probes(written: list[bytes], *, every_algorithm: bool) -> list[int]:
    if every_algorithm:
        digests = [digest for data in written for digest in digests_of_bytes(data)]
    else:
        digests = [hashlib.sha256(data).digest() for data in written]
    return [int.from_bytes(digest[:DIGEST_BYTES].ljust(DIGEST_BYTES, b"\0"), "big") for digest in digests]
