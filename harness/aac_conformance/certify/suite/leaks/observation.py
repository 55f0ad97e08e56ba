"""The values in a ledger, in a form that does not depend on the order of its Capsules or on which span each is for."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from aac_conformance.certify.suite.leaks.search import ENVELOPE_PATH
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.records import Canary
from aac_conformance.profile.block import find_blocks
from aac_conformance.profile.canonical import OUTSIDE_THE_ID, JsonObject, parse_loosely, utf8
from aac_conformance.support.pointer import leaves

_ENDS = (slice(4), slice(-4, None))
_KEY_IN_ENVELOPE = re.compile(r"045820([0-9a-f]{64})")


class Sighting(NamedTuple):
    """A value at a path. Where several Capsules have it, `ordinal` tells them apart."""

    path: str
    value: str
    ordinal: int


class Observation:
    def __init__(self, capsules: list[Written], *, blocks_only: bool) -> None:
        self.capsules = capsules
        self._blocks_only = blocks_only

    @cached_property
    def holders(self) -> dict[Sighting, Written]:
        seen: dict[tuple[str, str], int] = {}
        holders = {}
        for written, parts in zip(self.capsules, self._parts, strict=True):
            for pair in _values_in(parts):
                seen[pair] = ordinal = seen.get(pair, 0) + 1
                holders[Sighting(*pair, ordinal)] = written
        return holders

    @cached_property
    def count_by_path(self) -> Counter[str]:
        return Counter(sighting.path for sighting in self.holders)

    def missing_from(self, other: "Observation") -> set[Sighting]:
        """Nothing if the other is empty: a producer that refuses a span shows nothing of what it would have written."""
        if not other.capsules or self._as_written() == other._as_written() or self._parts == other._parts:
            return set()
        return self.holders.keys() - other.holders.keys()

    def _as_written(self) -> list[tuple[str, str | None]]:
        return [(written.text, written.exchange.reply.get("envelope")) for written in self.capsules]

    @cached_property
    def _parts(self) -> list[JsonObject]:
        """What is observed of each Capsule, by path."""
        return [self._parts_of(written) for written in self.capsules]

    def _parts_of(self, written: Written) -> JsonObject:
        capsule = parse_loosely(utf8(written.text)) or {}
        if self._blocks_only:
            return find_blocks(capsule)
        # The id and a signature change with everything else. The key should not.
        body = {name: value for name, value in capsule.items() if name == "key_id" or name not in OUTSIDE_THE_ID}
        key = _KEY_IN_ENVELOPE.search(str(written.exchange.reply.get("envelope") or capsule.get("signature")).lower())
        return {"": body, ENVELOPE_PATH: key[1]} if key else {"": body}


def scraps_in(capsules: list[Written], canaries: list[Canary]) -> list[tuple[Canary, slice]]:
    """The ends of canaries that the Capsules hold. They are too short for the search, and may be there by chance."""
    text = " ".join(written.text for written in capsules).lower()
    return [
        (canary, end)
        for canary in canaries
        for end in _ENDS
        # Four hex digits turn up in most digests.
        if canary["mark"][end].strip("0123456789abcdef") and canary["mark"][end] in text
    ]


def _values_in(parts: JsonObject) -> Iterator[tuple[str, str]]:
    for root, part in parts.items():
        for path, value in leaves(part, root):
            yield path, str(value)
