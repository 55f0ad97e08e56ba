"""Searches an export's values for a ledger's patterns. What a match amounts to is decided in `reach`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

from aac_conformance.privacy.classifier import PIECES, Attribute, Classifier, Place, shared_classifier
from aac_conformance.privacy.kinds import Kind, Searched, Value
from aac_conformance.privacy.matching import Match, Matcher
from aac_conformance.privacy.patterns import PatternSet, fingerprint
from aac_conformance.privacy.personal import is_public_address
from aac_conformance.privacy.safe_names import private_spellings, safe_name
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames
from aac_conformance.privacy.words import words_of


@dataclass
class Matches:
    """Of one part of an export. Patterns are given by fingerprint, and traces by number."""

    traces_of: dict[tuple[bytes, Match], set[int]] = field(default_factory=dict)
    admitted: bytes = b""  # The patterns that the export also gives as something that a Capsule may carry.
    # The words in the names of the deployment's tools, models and settings.
    own_words: set[str] = field(default_factory=set)
    trace_count: int = 0
    user_of: dict[int, bytes] = field(default_factory=dict)  # A fingerprint of each trace's user, or else its session.
    traces_with_identity: list[int] = field(default_factory=list)
    searched: Searched = field(default_factory=Searched)


@dataclass
class ExportSearch:
    """It may be sent to a worker process."""

    patterns: PatternSet
    team: TeamNames = NO_TEAM_NAMES

    def search(self, records: Iterable[tuple[int, Iterable[str], Iterable[Place]]]) -> Matches:
        """Each record is a number that stands for its trace, its own trace and span ids, and its places."""
        held: list[list[Attribute]] = []
        by_trace: defaultdict[int, set[Attribute]] = defaultdict(set)
        own_ids: set[str] = set()
        for trace, ids, places in records:
            held.append(self._classifier.classify(places))
            by_trace[trace].update(held[-1])
            own_ids.update(ids)
        attributes_with: defaultdict[Value, list[Attribute]] = defaultdict(list)
        for attribute in dict.fromkeys(chain.from_iterable(held)):
            for value in attribute.values:
                attributes_with[value].append(attribute)
        # Some SDKs use the trace's id as the session's.
        for value in [value for value in attributes_with if value.kind is Kind.IDENTITY]:
            if value.text.replace("-", "") in own_ids:
                attributes_with[Value(Kind.ADMITTED, value.text)] += attributes_with.pop(value)
        # A client's public IP address identifies a user, whereas a host's address only identifies the deployment.
        for value in [
            value for value in attributes_with if value.kind is Kind.MACHINE and is_public_address(value.text)
        ]:
            if any("client" in attribute.name for attribute in attributes_with[value]):
                attributes_with[Value(Kind.IDENTITY, value.text)] += attributes_with.pop(value)
        matches = self._matches(attributes_with, by_trace, own_ids)
        content, identity, secrets = (
            {
                attribute
                for value, attributes in attributes_with.items()
                if value.kind is kind
                for attribute in attributes
            }
            for kind in (Kind.CONTENT, Kind.IDENTITY, Kind.SECRET)
        )
        counts = [len(held) - sum(map(some.isdisjoint, held)) for some in (content, identity, secrets)]
        matches.searched, matches.trace_count = Searched(len(held), *counts), len(by_trace)
        matches.traces_with_identity = [trace for trace, some in by_trace.items() if not identity.isdisjoint(some)]
        return matches

    def _matches(
        self, attributes_with: dict[Value, list[Attribute]], by_trace: dict[int, set[Attribute]], own_ids: set[str]
    ) -> Matches:
        matches, admitted, matcher = Matches(), [], self._matcher
        found: list[tuple[Value, str, Match]] = []
        for value in attributes_with:
            if value.kind is Kind.ADMITTED or value.kind is Kind.RESPONSE_ID:
                admitted += matcher.admitted_by(value)
            if value.kind is Kind.ADMITTED or (value.is_fixed and value.kind is not Kind.ERROR_TEXT):
                matches.own_words.update(filter(str.isalpha, words_of(value.text)))
            found += [(value, pattern, match) for pattern, match in matcher.matches_of(value) if pattern not in own_ids]
        matches.admitted = b"".join(map(fingerprint, admitted))
        if found:
            private = private_spellings(attributes_with)
            traces_of = defaultdict(list)
            matched = {attribute for value, _, _ in found for attribute in attributes_with[value]}
            for trace, attributes in by_trace.items():
                for attribute in attributes & matched:
                    traces_of[attribute].append(trace)
                if user := _user_among(attributes):
                    matches.user_of[trace] = fingerprint(ascii(user))
            source_of = lru_cache(None)(lambda name, part: safe_name(name, private) or part.replace("body", "log body"))
            for value, pattern, match in found:
                first = attributes_with[value][0]
                key = (fingerprint(pattern), match._replace(source=source_of(first.name, first.part)))
                matches.traces_of.setdefault(key, set()).update(*[traces_of[one] for one in attributes_with[value]])
        return matches

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.patterns)

    @cached_property
    def _classifier(self) -> Classifier:
        outline = self.patterns.outline
        with_structures = outline.has_structure_as_text or outline.block_algorithms
        return shared_classifier(self.team, frozenset(Kind) if with_structures else PIECES)


def _user_among(attributes: set[Attribute]) -> str:
    ids = [one for one in attributes if len(one.values) == 1 and one.values[0].kind is Kind.IDENTITY]
    return min((("user" not in one.name.lower(), one.name, one.values[0].text) for one in ids), default=("",))[-1]
