"""The anchors that some probe has matched, and where each probe came from."""

from collections import defaultdict
from collections.abc import Iterator

from aac_conformance.privacy.kinds import PERSONAL_KINDS
from aac_conformance.privacy.search.clues import DIGESTED, IN_CLEAR, Strength
from aac_conformance.privacy.search.probing import Origin, Probed

Traces = frozenset[int] | set[int]

_NO_TRACES: Traces = frozenset()


class Hits:
    """An anchor is known by its place in the index."""

    def __init__(self) -> None:
        self._places: defaultdict[Origin, set[int]] = defaultdict(set)
        self._traces: defaultdict[tuple[Origin, int], set[int]] = defaultdict(set)  # Of likely clues alone.

    def add(self, probed: Probed, matches: list[tuple[int, int, bool]], *, digests_only: bool) -> None:
        """Each match is a group of probes, a place, and whether the anchor there is a digest of very few digits."""
        traces_of: dict[int, list[int]] = {}
        for group, place, is_short in matches:
            origin = probed.origin_of(group)
            if digests_only and origin.clue.form != DIGESTED:
                continue
            if is_short and origin.clue.strength is Strength.FAINT:
                continue
            if is_short:
                origin = origin._replace(clue=origin.clue._replace(strength=Strength.LIKELY))
            self._places[origin].add(place)
            if origin.clue.strength is Strength.LIKELY:
                traces_of = traces_of or _traces_of_values(probed)
                self._traces[origin, place].update(traces_of[probed.group_values[group]])

    def __iter__(self) -> Iterator[tuple[int, Origin, Traces]]:
        """A user's address counts as identity alone, though a message holds it too."""
        personal = {place for origin, places in self._places.items() if _is_personal(origin) for place in places}
        for origin, places in self._places.items():
            reported = places if _is_personal(origin) else places - personal
            for place in reported:
                yield place, origin, self._traces.get((origin, place), _NO_TRACES)


def _is_personal(origin: Origin) -> bool:
    return origin.kind in PERSONAL_KINDS and origin.clue.strength is Strength.CERTAIN and origin.clue.form == IN_CLEAR


def _traces_of_values(probed: Probed) -> dict[int, list[int]]:
    traces = defaultdict(list)
    for trace, attributes in probed.attributes_of_traces.items():
        for value in {value for attribute in attributes for value in probed.values_of_attributes[attribute]}:
            traces[value].append(trace)
    return traces
