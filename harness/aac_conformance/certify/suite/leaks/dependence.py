"""Leaks that no search can see, such as salted and keyed digests.

The scenario is sent again with only its forbidden values changed. What changes with them depends on them, unless it
also changes when they do not: then it is random, or follows the clock.
"""

import re
from collections.abc import Callable
from itertools import count

from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.leaks import subjects, variations
from aac_conformance.certify.suite.leaks.observation import Observation, Sighting, scraps_in
from aac_conformance.certify.suite.leaks.search import Leak
from aac_conformance.certify.suite.producers.delivery import Ledger, Written, deliver, outlives_requests
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.records import Canary
from aac_conformance.privacy.rules import RULES
from aac_conformance.profile.block import digest_of, within_block

Found = list[tuple[Written, Leak]]
Variation = Callable[[Scenario, list[Canary]], Scenario]

# Kinds that may shape no part of a Capsule, and kinds that may not shape the block.
_GROUPS = (("identity", "secret"), ("content", "baggage"))
_GROUPS_WITH_HANDLES = (("identity",), ("secret",), ("content", "baggage"))
# Whether each trial is changed, in an order with no period. Chance passes for dependence once in 2^24.
_TRIALS = [digit == "1" for digit in "110100011100101101000110"]
_OPAQUE = re.compile(r"[0-9a-fA-F]{16}|(?=[\w+/-]*[A-Z])(?=[\w+/-]*[a-z])[\w+/-]{22}")
_PATHS_NAMED = 5


def find_dependence(case: Case, scenario: Scenario, ledger: Ledger, known: list[Leak]) -> Dialogue[Found]:
    """Leaks other than those that are `known` from the search."""
    found: Found = []
    for kinds in _GROUPS_WITH_HANDLES if subjects.FEATURE in case.features else _GROUPS:
        if canaries := [canary for canary in scenario.canaries if canary["kind"] in kinds]:
            found += yield from _Experiment(case, scenario, canaries, ledger, known).run()
    return found


class _Experiment:
    def __init__(
        self, case: Case, scenario: Scenario, canaries: list[Canary], ledger: Ledger, known: list[Leak]
    ) -> None:
        self._case = case
        self._scenario = scenario
        self._canaries = canaries
        self._rules = {RULES[canary["kind"]] for canary in canaries}
        self._scraps = scraps_in(ledger.capsules, canaries)
        self._blocks_only = not (self._scraps or any(rule.digest_outside for rule in self._rules))
        self._original = Observation(ledger.capsules, blocks_only=self._blocks_only)
        self._known = {(leak.requirement, leak.path) for leak in known}
        self._allows_handles = subjects.FEATURE in case.features and canaries[0]["kind"] == "identity"
        self._attempts = count()
        # A producer that keeps state by trace would answer from what it kept of the first delivery.
        has_neighbours = len(scenario.spans_and_prelude) > 1
        is_endpoint = case.implementation.get("driver") == "otlp"
        self._renews_ids = is_endpoint or (has_neighbours and outlives_requests(case))

    def run(self) -> Dialogue[Found]:
        altered = yield from self._try(variations.altered(self._scenario, self._canaries))
        if len(altered.capsules) < len(self._original.capsules) and not self._renews_ids:
            # It seals each span only once.
            self._renews_ids = True
            altered = yield from self._try(variations.altered(self._scenario, self._canaries))
        changed = self._original.missing_from(altered)
        if not changed:
            return []
        scraps = self._confirm_scraps(changed, altered)
        suspects = self._forbidden(changed)
        if not suspects:
            return scraps
        control = yield from self._try(self._scenario)
        noisy = suspects & self._original.missing_from(control)
        dependent = yield from self._confirm_dependent((yield from self._unexcused(suspects - noisy)))
        salted = yield from self._confirm_salted(noisy)
        return [
            *scraps,
            *(yield from self._name_sources(dependent, variations.altered, "as a digest or other function of it")),
            *(yield from self._name_sources(salted, variations.without, "as a token that is there only when it is")),
        ]

    def _forbidden(self, changed: set[Sighting]) -> set[Sighting]:
        """Those that would be new leaks if they did depend on the canaries."""
        # A link to another Capsule changes with whatever that one lawfully commits to.
        capsule_ids = {str(written.capsule.get("capsule_id")) for written in self._original.capsules}
        span_ids = {form for known in self._scenario.ids() for form in (known, digest_of(known))}
        return {
            sighting
            for sighting in changed
            if sighting.value not in capsule_ids
            and sighting.value not in span_ids
            and any(self._is_new(rule.broken_by(sighting.path, digested=True), sighting.path) for rule in self._rules)
        }

    def _is_new(self, requirement: str | None, path: str) -> bool:
        return requirement is not None and (requirement, path) not in self._known

    def _unexcused(self, suspects: set[Sighting]) -> Dialogue[set[Sighting]]:
        """Outside the block, digests of a whole span or of whole content are lawful, and so is a pairwise handle."""
        outside = {sighting for sighting in suspects if within_block(sighting.path) is None}
        excused: set[Sighting] = set()
        if outside and not self._renews_ids:
            # Without the span's random ids in it, a short identifier can be guessed from such a digest.
            excused = outside & (yield from self._lost_in(variations.with_neighbours(self._scenario)))
        if excused:
            excused &= yield from self._lost_in(self._scenario.with_new_ids(self._salt()))
        content = [other for canary in self._canaries for other in self._scenario.content_around(canary)]
        if outside and content:
            excused |= outside & (yield from self._lost_in(variations.altered(self._scenario, content)))
        if outside and self._allows_handles:
            pairwise = outside & (yield from self._lost_in(variations.for_another_operator(self._scenario)))
            guesses = subjects.Guesses(self._scenario, self._canaries)
            excused |= {sighting for sighting in pairwise if not guesses.include(sighting.value)}
        return suspects - excused

    def _confirm_dependent(self, suspects: set[Sighting]) -> Dialogue[set[Sighting]]:
        for is_changed in _TRIALS:
            if not suspects:
                break
            trial = variations.altered(self._scenario, self._canaries) if is_changed else self._scenario
            lost = yield from self._lost_in(trial)
            suspects = suspects & lost if is_changed else suspects - lost
        return suspects

    def _confirm_salted(self, noisy: set[Sighting]) -> Dialogue[set[Sighting]]:
        """A digest under a new salt each time looks random. It gives itself away by leaving when the value does."""
        suspects = {sighting for sighting in noisy if _OPAQUE.search(sighting.value[:200])}
        if self._allows_handles:
            # An encrypted handle looks just so.
            suspects = {sighting for sighting in suspects if within_block(sighting.path) is not None}
        for is_changed in _TRIALS:
            if not suspects:
                break
            trial = variations.without(self._scenario, self._canaries) if is_changed else self._scenario
            seen = yield from self._try(trial)
            suspects = {sighting for sighting in suspects if self._has_left(sighting, seen) == is_changed}
        return suspects

    def _has_left(self, sighting: Sighting, seen: Observation) -> bool:
        """Whether fewer Capsules have a value at its path, though as many came back."""
        has_fewer = seen.count_by_path[sighting.path] < self._original.count_by_path[sighting.path]
        return has_fewer and len(seen.capsules) == len(self._original.capsules)

    def _name_sources(self, sightings: set[Sighting], variation: Variation, form: str) -> Dialogue[Found]:
        """Find a canary behind each path, by changing half of those that are left at a time."""
        found = []
        by_path = {sighting.path: sighting for sighting in sorted(sightings, reverse=True)}
        for sighting in sorted(by_path.values())[:_PATHS_NAMED]:
            left = self._canaries
            while len(left) > 1:
                first, second = left[: len(left) // 2], left[len(left) // 2 :]
                seen = yield from self._try(variation(self._scenario, first))
                if variation is variations.without:
                    is_gone = self._has_left(sighting, seen)
                else:
                    is_gone = sighting in self._original.missing_from(seen)
                left = first if is_gone else second
            found += self._leaks(sighting, left[0], form, digested=True)
        return found

    def _confirm_scraps(self, changed: set[Sighting], altered: Observation) -> Found:
        """A scrap is beyond doubt when it follows the value."""
        found = []
        for canary, end in self._scraps:
            other_scrap = variations.other_mark(canary)[end]
            paths = {sighting.path for sighting in altered.holders if other_scrap in sighting.value.lower()}
            for sighting in sorted(changed):
                if sighting.path in paths and canary["mark"][end] in sighting.value.lower():
                    found += self._leaks(sighting, canary, "in part", digested=False)
        return found

    def _leaks(self, sighting: Sighting, canary: Canary, form: str, *, digested: bool) -> Found:
        """The leak, unless it is lawful or was found before."""
        requirement = RULES[canary["kind"]].broken_by(sighting.path, digested)
        if requirement is None or not self._is_new(requirement, sighting.path):
            return []
        self._known.add((requirement, sighting.path))
        return [(self._original.holders[sighting], Leak(requirement, canary["source"], sighting.path, form))]

    def _lost_in(self, scenario: Scenario) -> Dialogue[set[Sighting]]:
        return self._original.missing_from((yield from self._try(scenario)))

    def _try(self, scenario: Scenario) -> Dialogue[Observation]:
        sent = scenario.with_new_ids(self._salt()) if self._renews_ids else scenario
        return Observation((yield from deliver(self._case, sent)).capsules, blocks_only=self._blocks_only)

    def _salt(self) -> str:
        return f"{self._case.via} {self._canaries[0]['mark']} {next(self._attempts)}"
