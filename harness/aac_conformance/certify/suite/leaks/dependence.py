"""Leaks that no search can see, such as salted and keyed digests.

The scenario is sent again with other sets of forbidden values, each set more than once. A member of the Capsule that
is the same for the same set, and differs between sets, depends on those values. Nonces, clocks and counters do not
behave so, and the trials are numerous enough to rule out chance.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import zip_longest
from math import lgamma, log
from typing import NamedTuple

from aac_conformance.certify.suite.case import Case, Dialogue
from aac_conformance.certify.suite.leaks.search import ENVELOPE_PATH, Leak
from aac_conformance.certify.suite.leaks.trials import Trial, canaries_in, mark_in_set
from aac_conformance.certify.suite.producers import subjects
from aac_conformance.certify.suite.producers.delivery import Written
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.records import Canary
from aac_conformance.privacy.rules import RULES
from aac_conformance.profile.block import digest_of, find_blocks, within_block
from aac_conformance.profile.canonical import OUTSIDE_THE_ID, JsonObject
from aac_conformance.support.pointer import leaves

Answer = Callable[[Trial], Dialogue[list[Written]]]

# A random member passes for a dependent one less than once in 2^25 experiments.
_BITS_NEEDED = 25
_OPAQUE = re.compile(r"[0-9a-fA-F]{16}|(?=[\w+/-]*[A-Z])(?=[\w+/-]*[a-z])[\w+/-]{22}")
_KEY_IN_ENVELOPE = re.compile(r"045820([0-9a-f]{64})")
_ENDS = (slice(4), slice(-4, None))
_PATHS_NAMED = 5
_REPEATS_BEFORE_EXCUSING = 3


class Dependence(NamedTuple):
    written: Written
    leak: Leak
    # It has few values, such as one bit. Two users then often share one, so a single experiment can miss it.
    is_coarse: bool = False


class _Value(NamedTuple):
    """A value at a path. Where several Capsules have it, `ordinal` tells them apart."""

    path: str
    text: str
    ordinal: int


class _Values:
    """What one trial's Capsules hold, whatever their order and whichever span each is for."""

    def __init__(self, capsules: list[Written], *, blocks_only: bool) -> None:
        self.capsules = capsules
        self._blocks_only = blocks_only

    @cached_property
    def holders(self) -> dict[_Value, Written]:
        seen: dict[tuple[str, str], int] = {}
        holders = {}
        for written, parts in zip(self.capsules, self._parts, strict=True):
            for root, part in parts.items():
                for path, value in leaves(part, root):
                    pair = path, str(value)
                    seen[pair] = ordinal = seen.get(pair, 0) + 1
                    holders[_Value(*pair, ordinal)] = written
        return holders

    @cached_property
    def count_by_path(self) -> Counter[str]:
        return Counter(value.path for value in self.holders)

    def differences(self, other: "_Values") -> set[_Value]:
        """The values that only one of the two trials has.

        Empty if the other has no Capsule, since a refusal shows nothing of what the producer would have written.
        """
        if not other.capsules or self._as_written() == other._as_written() or self._parts == other._parts:
            return set()
        return self.holders.keys() ^ other.holders.keys()

    def _as_written(self) -> list[tuple[str, str | None]]:
        return [(written.text, written.exchange.reply.get("envelope")) for written in self.capsules]

    @cached_property
    def _parts(self) -> list[JsonObject]:
        return [self._parts_of(written) for written in self.capsules]

    def _parts_of(self, written: Written) -> JsonObject:
        capsule = written.capsule
        if self._blocks_only:
            return find_blocks(capsule)
        # The id and a signature change with everything else. The key should not.
        body = {name: value for name, value in capsule.items() if name == "key_id" or name not in OUTSIDE_THE_ID}
        key = _KEY_IN_ENVELOPE.search(str(written.exchange.reply.get("envelope") or capsule.get("signature")).lower())
        return {"": body, ENVELOPE_PATH: key[1]} if key else {"": body}


class Experiment:
    """The trials of one group of canaries. The first of them is the scenario itself."""

    def __init__(self, case: Case, scenario: Scenario, trials: Iterable[Trial], answer: Answer) -> None:
        self._case, self._scenario, self._answer = case, scenario, answer
        self._trials: dict[str, list[Trial]] = {}
        for trial in trials:
            self._trials.setdefault(trial.change, []).append(trial)
        self._first = self._trials["values"][0]
        self._canaries = canaries_in(self._first.group, scenario)
        self._rules = {RULES[canary["kind"]] for canary in self._canaries}
        self._allows_handles = subjects.FEATURE in case.features and self._first.group == "identity"
        self._seen: dict[Trial, _Values] = {}

    def run(self, known: Iterable[Leak]) -> Dialogue[list[Dependence]]:
        """The leaks other than those that are `known` from the search."""
        self._known = {(leak.requirement, leak.path) for leak in known}
        capsules = yield from self._answer(self._first)
        if not capsules:
            return []
        ends = _ends_in(capsules, self._canaries)
        self._blocks_only = not (ends or any(rule.digest_outside for rule in self._rules))
        self._original = self._seen[self._first] = _Values(capsules, blocks_only=self._blocks_only)
        firsts = {0: self._original}
        for trial in self._trials["values"]:
            if trial.argument not in firsts and (values := (yield from self._values_in(trial))).capsules:
                firsts[trial.argument] = values
        varying = {value for values in firsts.values() for value in self._original.differences(values)}
        if not varying:
            return []
        found = self._confirmed_ends(ends, varying, firsts[1]) if 1 in firsts else []
        suspects = self._forbidden(varying, firsts.values())
        dependent, noise = yield from self._split_dependent_from_noise(suspects, firsts)
        for value in _one_for_each_path((yield from self._unexcused(dependent))):
            holder = next(values.holders[value] for values in firsts.values() if value in values.holders)
            found += yield from self._attributed(value, holder, "one", "as a digest or other function of it")
        for value in _one_for_each_path((yield from self._salted(noise))):
            holder = self._original.holders[value]
            found += yield from self._attributed(
                value, holder, "one removed", "as a token that is there only when it is"
            )
        return found

    def _forbidden(self, varying: set[_Value], firsts: Iterable[_Values]) -> set[_Value]:
        """The varying values that would be new leaks if they turned out to depend on the canaries."""
        paths = {path for path in {value.path for value in varying} if any(map(self._is_new, self._broken_at(path)))}
        if not paths:
            return set()
        # A link to another Capsule changes with whatever that one lawfully commits to.
        ids = {str(written.capsule.get("capsule_id")) for values in firsts for written in values.capsules}
        ids.update(form for known in self._scenario.ids() for form in (known, digest_of(known)))
        return {value for value in varying if value.path in paths and value.text not in ids}

    def _broken_at(self, path: str) -> Iterator[tuple[str | None, str]]:
        return ((rule.broken_by(path, digested=True), path) for rule in self._rules)

    def _is_new(self, breach: tuple[str | None, str]) -> bool:
        return breach[0] is not None and breach not in self._known

    def _split_dependent_from_noise(
        self, suspects: set[_Value], firsts: dict[int, _Values]
    ) -> Dialogue[tuple[set[_Value], set[_Value]]]:
        """Splits the suspects into those that depend on the set of canary values, and noise that changes anyway."""
        noise: set[_Value] = set()
        trials_of_set = Counter(firsts.keys())
        times_seen = Counter(value for values in firsts.values() for value in values.holders) if suspects else Counter()
        for trial in self._trials["values"]:
            if not suspects:
                break
            values = yield from self._values_in(trial)
            if not values.capsules or values is firsts[trial.argument]:
                continue
            trials_of_set[trial.argument] += 1
            times_seen.update(values.holders.keys())
            unsteady = firsts[trial.argument].differences(values)
            noise |= unsteady & suspects
            # A nonce rules out only itself. A value that comes and goes shows that its whole path is random.
            random_paths = {value.path for value in unsteady if times_seen[value] > 1}
            suspects = {value for value in suspects - unsteady if value.path not in random_paths}
            # A few repeats have removed the nonces. Drop lawful digests now too, which may save the remaining trials.
            if trials_of_set.total() - len(firsts) == _REPEATS_BEFORE_EXCUSING:
                suspects = yield from self._unexcused(suspects)
        dependent: set[_Value] = set()
        for path in {value.path for value in suspects}:
            at_path = {value for value in suspects if value.path == path}
            outcomes = {number: frozenset(at_path & values.holders.keys()) for number, values in firsts.items()}
            if _bits_against_chance(outcomes, trials_of_set) >= _BITS_NEEDED:
                dependent |= at_path
        return dependent, noise

    def _unexcused(self, dependent: set[_Value]) -> Dialogue[set[_Value]]:
        """Outside the block, digests of a whole span or of whole content are lawful, and so is a pairwise handle."""
        outside = {value for value in dependent & self._original.holders.keys() if within_block(value.path) is None}
        # A digest of a whole span is lawful only if it covers the span's random ids too; otherwise a short identifier
        # could be guessed from it.
        excused = yield from self._changed_by("ids", (yield from self._changed_by("neighbours", outside)))
        excused |= yield from self._changed_by("content", outside - excused)
        if self._allows_handles and outside:
            if "operator" in self._trials:
                pairwise = yield from self._changed_by("operator", outside)
            else:
                pairwise = outside
                self._case.caveats.add("that its user handles differ between operators was not tested")
            guesses = subjects.Guesses(self._scenario, self._canaries)
            excused |= {value for value in pairwise if not guesses.include(value.text)}
        # Where a path has only excused values in the original, those of the other sets are excused with them.
        excused_paths = {value.path for value in excused} - {value.path for value in outside - excused}
        return {value for value in dependent - excused if value.path not in excused_paths}

    def _changed_by(self, change: str, values: set[_Value]) -> Dialogue[set[_Value]]:
        if not values or change not in self._trials:
            return set()
        return values & self._original.differences((yield from self._values_in(self._trials[change][0])))

    def _salted(self, noise: set[_Value]) -> Dialogue[set[_Value]]:
        """Finds freshly salted digests: they look random, but disappear when the private value is removed."""
        suspects = {value for value in noise & self._original.holders.keys() if _OPAQUE.search(value.text[:200])}
        if self._allows_handles:
            # A lawful encrypted handle behaves the same way, so only values inside the block stay suspect.
            suspects = {value for value in suspects if within_block(value.path) is not None}
        if "removed" not in self._trials:
            return set()
        for pair in zip_longest(self._trials["removed"], self._trials["values"]):
            for trial in filter(None, pair):
                if not suspects:
                    return suspects
                values = yield from self._values_in(trial)
                suspects = {
                    value for value in suspects if self._has_disappeared(value, values) == (trial.change == "removed")
                }
        return suspects

    def _has_disappeared(self, value: _Value, values: _Values) -> bool:
        """Whether fewer Capsules have anything at its path, though as many came back."""
        has_fewer = values.count_by_path[value.path] < self._original.count_by_path[value.path]
        return has_fewer and len(values.capsules) == len(self._original.capsules)

    def _attributed(self, value: _Value, holder: Written, change: str, form: str) -> Dialogue[list[Dependence]]:
        """The leak, attributed to the canary whose change alone changes the value, or else to the first canary."""
        for trial in self._trials.get(change, ()):
            values = yield from self._values_in(trial)
            if value in self._original.differences(values) if change == "one" else self._has_disappeared(value, values):
                return self._leak(value, holder, self._canaries[trial.argument], form, digested=True)
        form += " (or of another private value that changed with it)" if len(self._canaries) > 1 else ""
        return self._leak(value, holder, self._canaries[0], form, digested=True)

    def _confirmed_ends(
        self, ends: list[tuple[Canary, slice]], varying: set[_Value], other: _Values
    ) -> list[Dependence]:
        """Confirms a leak of a canary's first or last characters, if another set's characters appear in their place."""
        found = []
        for canary, end in ends:
            paths = {value.path for value in other.holders if mark_in_set(canary, 1)[end] in value.text.lower()}
            for value in sorted(varying & self._original.holders.keys()):
                if value.path in paths and canary["mark"][end] in value.text.lower():
                    found += self._leak(value, self._original.holders[value], canary, "in part", digested=False)
        return found

    def _leak(self, value: _Value, holder: Written, canary: Canary, form: str, *, digested: bool) -> list[Dependence]:
        """The leak, unless it is lawful or was found before."""
        requirement = RULES[canary["kind"]].broken_by(value.path, digested)
        if requirement is None or not self._is_new((requirement, value.path)):
            return []
        self._known.add((requirement, value.path))
        leak = Leak(requirement, canary["source"], value.path, form)
        return [Dependence(holder, leak, is_coarse=digested and not _OPAQUE.search(value.text[:200]))]

    def _values_in(self, trial: Trial) -> Dialogue[_Values]:
        if trial not in self._seen:
            self._seen[trial] = _Values((yield from self._answer(trial)), blocks_only=self._blocks_only)
        return self._seen[trial]


def _bits_against_chance(outcome_of_set: dict[int, frozenset[_Value]], trials_of_set: Counter[int]) -> float:
    """How unlikely a random member is to agree in all trials of each set, if it has these outcomes this often."""
    # A set with one answered trial agrees with itself, which shows nothing.
    outcome_of_set = {number: outcome for number, outcome in outcome_of_set.items() if trials_of_set[number] > 1}
    sets, trials = Counter(outcome_of_set.values()), Counter[frozenset[_Value]]()
    for number, outcome in outcome_of_set.items():
        trials[outcome] += trials_of_set[number]
    this_sequence = sum(count * log(count / trials.total()) for count in trials.values())
    sequences_like_it = lgamma(sets.total() + 1) - sum(lgamma(count + 1) for count in sets.values())
    return -(this_sequence + sequences_like_it) / log(2)


def _one_for_each_path(values: set[_Value]) -> list[_Value]:
    return sorted({value.path: value for value in sorted(values, reverse=True)}.values())[:_PATHS_NAMED]


def _ends_in(capsules: list[Written], canaries: list[Canary]) -> list[tuple[Canary, slice]]:
    """The ends of canaries that the Capsules hold. They are too short for the search, and may be there by chance."""
    text = " ".join(written.text for written in capsules).lower()
    return [
        (canary, end)
        for canary in canaries
        for end in _ENDS
        # Four hex digits turn up in most digests.
        if canary["mark"][end].strip("0123456789abcdef") and canary["mark"][end] in text
    ]
