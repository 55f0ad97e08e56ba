"""Search Capsules and their envelopes for canaries: whole or in part, encoded, or digested.

A canary's mark is random, so any stretch of it is proof. Stretches are long enough that a whole run matches one by
accident less than once in ten thousand times.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

from aac_conformance.privacy.digests import digests
from aac_conformance.privacy.forms import IN_CLEAR, IN_PART, is_hex, respellings
from aac_conformance.privacy.patterns import (
    Patterns,
    PatternSet,
    digest_patterns,
    each_fingerprint,
    fingerprint,
    stretches_of,
)
from aac_conformance.privacy.rules import RULES
from aac_conformance.support.pointer import pointer

ENVELOPE_PATH = "(envelope)"


class Sought(NamedTuple):
    kind: str
    source: str
    mark: str
    value: Any  # What stands at `source`.


class Leak(NamedTuple):
    requirement: str
    source: str
    path: str
    form: str


def find_leaks(
    sought: Sequence[Sought], capsules: Sequence[tuple[Any, str | None]], hashes: AbstractSet[str] = frozenset()
) -> list[list[tuple[int, Leak]]]:
    """For each Capsule with its envelope: what it leaks, each with the number of the canary in `sought`.

    `hashes` are those that the caller has recomputed. They encode nothing, so they need no decoding.
    """
    patterns = Patterns([capsule for capsule, _ in capsules], every_stretch=True, hashes=hashes)
    for row, (_, envelope) in enumerate(capsules):
        if envelope:
            patterns.add_envelope((ENVELOPE_PATH,), [row], envelope)
    held = PatternSet()
    for fingerprints in {cell.fingerprints for cell in patterns.cells}:
        held.add(fingerprints)
    matches: defaultdict[bytes, list[tuple[int, str, bool]]] = defaultdict(list)
    for number, canary in enumerate(sought):
        for pattern, form, is_digest in _patterns_of(canary, patterns.outline.cut_digests):
            if held.has(one := fingerprint(pattern)):
                matches[one].append((number, form, is_digest))
    leaks: list[dict[tuple[int, str], Leak]] = [{} for _ in capsules]
    for cell in patterns.cells if matches else ():
        in_cell = set(each_fingerprint(cell.fingerprints))
        path = ENVELOPE_PATH if cell.steps == (ENVELOPE_PATH,) else pointer(cell.steps)
        found = {match for one in matches.keys() & in_cell for match in matches[one]}
        for number, form, is_digest in sorted(found, key=lambda match: (match[1] != IN_PART, match)):
            canary = sought[number]
            if requirement := RULES[canary.kind].broken_by(path, is_digest):
                is_whole = form == IN_PART and in_cell.issuperset(map(fingerprint, stretches_of(canary.mark)))
                how = ", ".join(filter(None, (IN_CLEAR if is_whole else form, cell.encoding)))
                for row in cell.rows:
                    leaks[row].setdefault((number, path), Leak(requirement, canary.source, path, how))
    return [[(key[0], own[key]) for key in sorted(own)] for own in leaks]


def _patterns_of(canary: Sought, cut_lengths: set[int]) -> Iterator[tuple[str, str, bool]]:
    """The texts to search for, each as (pattern, description of its form, whether it is a digest)."""
    mark = canary.mark
    # Fewer digits of hex are enough where they stand alone, as in "otel-4bf92f35".
    ends = [end for length in cut_lengths for end in (mark[:length], mark[-length:])] if is_hex(mark) else []
    for stretch in (*stretches_of(mark), *ends):
        yield stretch, IN_PART, False
    for respelt, form in respellings(mark).items():
        stretches = stretches_of(respelt)
        yield from ((stretch, form, False) for stretch in stretches[:1] + stretches[-1:])
    for text in _digested_texts(canary):
        algorithm_of = digests(text)
        for pattern, digest in digest_patterns(algorithm_of, cut_lengths).items():
            yield pattern, f"as a {algorithm_of[digest]} digest", True


def _digested_texts(canary: Sought) -> list[str]:
    """A digest is of the whole value; or of the mark alone, where that is in a key or is one part of a structure."""
    if not RULES[canary.kind].digest_inside:
        return []
    if isinstance(canary.value, str):
        return [canary.value if canary.mark in canary.value else canary.mark]
    whole = json.dumps(canary.value, separators=(",", ":"))
    return [whole, canary.mark] if canary.mark in whole else [canary.mark]
