"""Leaks that no search can see, such as salted and keyed digests.

The span is sent again with only its forbidden values changed. What changes with them depends on them, unless it
also changes when they do not: then it is random, or follows the clock.
"""

import copy
import re
from collections.abc import Callable
from typing import Any

from aac_conformance.adapters.protocol import Reply, Request
from aac_conformance.profile.block import within_block
from aac_conformance.profile.canonical import OUTSIDE_THE_ID, parse_loosely, utf8
from aac_conformance.suite.case import Case, Dialogue
from aac_conformance.suite.fresh import redraw, substituted
from aac_conformance.suite.judges.delivery import ask
from aac_conformance.suite.leaks.search import ENVELOPE_PATH, RULES, Leak
from aac_conformance.support.pointer import leaves, resolve, steps_of

Canary = dict[str, str]
Observation = dict[str, Any]  # Each value in a Capsule by its path. Empty after a refusal.

# Kinds that may shape no part of a Capsule, and kinds that may not shape the block.
_GROUPS = (("identity", "secret"), ("content", "baggage"))
# Original (0) or altered (1), in an order with no period. Chance passes for dependence once in 2^24.
_TRIALS = "011010001110010110100011"
_OPAQUE = re.compile(r"[0-9a-fA-F]{16}|(?=[\w+/-]*[A-Z])(?=[\w+/-]*[a-z])[\w+/-]{22}")
_SCRAP = 4
_KEY_IN_ENVELOPE = re.compile(r"045820([0-9a-f]{64})")


def find_dependence(case: Case, reply: Reply) -> Dialogue[list[Leak]]:
    leaks: list[Leak] = []
    for kinds in _GROUPS if "before" not in case.vector else ():
        if canaries := [canary for canary in case.vector.get("canaries", ()) if canary["kind"] in kinds]:
            leaks += yield from _Experiment(case, canaries, _observe(reply)).run()
    return leaks


class _Experiment:
    def __init__(self, case: Case, canaries: list[Canary], original: Observation) -> None:
        self._case = case
        self._request: Request = case.vector["input"]
        self._canaries = canaries
        self._original = original

    def run(self) -> Dialogue[list[Leak]]:
        altered = yield from self._try(self._altered(self._canaries))
        changed = self._differences(altered)
        if scraps := self._scraps(changed, altered):
            return scraps
        suspects = {path for path in changed if RULES[self._canaries[0]["kind"]].broken_by(path, digested=True)}
        if not suspects:
            return []
        control = yield from self._try(self._request)
        if not control:
            return []
        noisy = suspects & self._differences(control)
        dependent = yield from self._confirm_dependent(suspects - noisy, altered)
        if dependent:
            return (yield from self._attribute(dependent, self._altered, "as a digest or other function of it"))
        salted = yield from self._confirm_salted(noisy)
        return (yield from self._attribute(salted, self._without, "as a random token that is there only when it is"))

    def _confirm_dependent(self, paths: set[str], altered: Observation) -> Dialogue[set[str]]:
        if outside := {path for path in paths if within_block(path) is None}:
            # A digest of a whole record is how Capsules commit to one. It changes with the record's other members too.
            paths = paths - (outside & self._differences((yield from self._try(_with_neighbours(self._request)))))
        for trial in _TRIALS:
            if paths:
                request, due = (
                    (self._altered(self._canaries), altered) if trial == "1" else (self._request, self._original)
                )
                seen = yield from self._try(request)
                paths = {path for path in paths if seen and seen.get(path) == due.get(path)}
        return paths

    def _confirm_salted(self, noisy: set[str]) -> Dialogue[set[str]]:
        """A digest under a new salt each time looks random. It gives itself away by leaving when the value does."""
        paths = {path for path in noisy if _OPAQUE.search(str(self._original.get(path))[:200])}
        for trial in _TRIALS[1:]:
            if paths:
                seen = yield from self._try(self._without(self._canaries) if trial == "1" else self._request)
                paths = {path for path in paths if seen and (path in seen) == (trial == "0")}
        return paths

    def _attribute(self, paths: set[str], change: Callable[[list[Canary]], Request], form: str) -> Dialogue[list[Leak]]:
        """Name the source of each path, by changing one canary at a time."""
        sources = dict.fromkeys(paths, self._canaries[0])
        for canary in self._canaries[1:] if paths else ():
            seen = yield from self._try(change([canary]))
            moved = paths - seen.keys() if change == self._without else paths & self._differences(seen)
            sources.update(dict.fromkeys(moved if seen else (), canary))
        return [
            Leak(str(RULES[canary["kind"]].broken_by(path, digested=True)), canary["source"], path, form)
            for path, canary in sorted(sources.items())
        ]

    def _scraps(self, changed: set[str], altered: Observation) -> list[Leak]:
        """An end of a value, too short to search for, is beyond doubt when it follows the value."""
        return [
            Leak(str(RULES[canary["kind"]].broken_by(path, digested=False)), canary["source"], path, "in part")
            for path in sorted(changed)
            for canary in self._canaries
            for end in (slice(_SCRAP), slice(-_SCRAP, None))
            # Four hex digits turn up in digests by chance.
            if canary["mark"][end].strip("0123456789abcdef")
            and canary["mark"][end] in str(self._original.get(path)).lower()
            and _other(canary)[end] in str(altered.get(path)).lower()
        ]

    def _try(self, request: Request) -> Dialogue[Observation]:
        return _observe((yield from ask(self._case, request)))

    def _differences(self, seen: Observation) -> set[str]:
        # A producer may refuse a span that it has already sealed. That is evidence of nothing.
        paths = self._original.keys() | seen.keys() if seen else ()
        return {path for path in paths if self._original.get(path) != seen.get(path)}

    def _altered(self, canaries: list[Canary]) -> Request:
        return substituted(self._request, [(canary["mark"], _other(canary)) for canary in canaries])

    def _without(self, canaries: list[Canary]) -> Request:
        request = copy.deepcopy(self._request)
        for canary in canaries:
            holder = resolve(request["span"], canary["source"].rpartition("/")[0])
            if isinstance(holder, dict):
                holder.pop(steps_of(canary["source"])[-1], None)
        return request


def _other(canary: Canary) -> str:
    return redraw(canary["mark"], "altered")


def _observe(reply: Reply) -> Observation:
    capsule = parse_loosely(utf8(reply.get("capsule") or ""))
    if not capsule:
        return {}
    # The id and a signature change with everything else. The key should not.
    observation = dict(leaves({name: value for name, value in capsule.items() if name not in OUTSIDE_THE_ID}))
    observation["/key_id"] = capsule.get("key_id")
    observation[ENVELOPE_PATH] = _KEY_IN_ENVELOPE.findall((reply.get("envelope") or "").lower())[:1]
    return observation


def _with_neighbours(request: Request) -> Request:
    """The same span with harmless additions wherever a canary can sit, and other content."""
    request = copy.deepcopy(request)
    span = request["span"]
    for attributes in (
        span["attributes"],
        span["resource"],
        *(event["attributes"] for event in span.get("events", ())),
    ):
        attributes["com.example.neighbour"] = "added"
    if "baggage" in span:
        span["baggage"]["com.example.neighbour"] = "added"
    span["attributes"].update(dict.fromkeys(("gen_ai.input.messages", "gen_ai.tool.call.arguments"), '["other"]'))
    return request
