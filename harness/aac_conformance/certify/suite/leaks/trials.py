"""The trials that test for dependence: the same scenario again, with one thing changed.

Every trial is planned before any is sent, so a challenge can send them all at once. A subject that answers request by
request is sent only those that the judge comes to need.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from aac_conformance.certify.adapters.limits import attribute_maps
from aac_conformance.certify.adapters.protocol import Attributes, Span
from aac_conformance.certify.suite.fresh import redraw
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.records import Canary

# The kinds of canary that are varied together. Identity and secrets may affect no part of a Capsule; content may not
# affect the block.
GROUPS = {"identity": ("identity",), "secret": ("secret",), "content": ("content", "baggage")}

# Which set of values each trial gets, where set 0 is the scenario's own. The order has no period.
TWO_SETS = tuple(map(int, "0101100011100101101000110110"))
_REMOVALS = 8
# The changes that show a digest to be of a whole span or of whole content, which is lawful.
EXCUSING = ("neighbours", "ids", "content")
_LARGEST_REPEATED = 2000  # Spans. A burst is sent once, and only searched.


class Trial(NamedTuple):
    group: str
    change: str  # One of the cases in `scenario_for`.
    argument: int = 0  # The set of values, or the number of the one canary that changes.
    position: int = 0  # Tells repeated trials apart.


def canaries_in(group: str, scenario: Scenario) -> list[Canary]:
    if len(scenario.spans) > _LARGEST_REPEATED:
        return []
    return [canary for canary in scenario.canaries if canary["kind"] in GROUPS[group]]


def plan(group: str, scenario: Scenario, value_sets: Sequence[int], *, has_operators: bool) -> Iterator[Trial]:
    """`has_operators` says whether the subject can be asked under a second operator."""
    canaries = canaries_in(group, scenario)
    yield from (Trial(group, "values", value_set, position) for position, value_set in enumerate(value_sets))
    yield from (Trial(group, "removed", 0, position) for position in range(_REMOVALS))
    if len(canaries) > 1:
        yield from (
            Trial(group, change, number) for change in ("one", "one removed") for number in range(len(canaries))
        )
    if group != "content":
        yield from (Trial(group, "neighbours"), Trial(group, "ids"))
        if _content_around(scenario, canaries):
            yield Trial(group, "content")
    if group == "identity" and has_operators:
        yield Trial(group, "operator")


def scenario_for(trial: Trial, scenario: Scenario) -> Scenario:
    canaries = canaries_in(trial.group, scenario)
    match trial.change:
        case "values":
            return _altered(scenario, canaries, trial.argument) if trial.argument else scenario
        case "one":
            return _altered(scenario, [canaries[trial.argument]])
        case "removed":
            return _without(scenario, canaries)
        case "one removed":
            return _without(scenario, [canaries[trial.argument]])
        case "neighbours":
            return _with_neighbours(scenario)
        case "ids":
            return scenario.with_new_ids(trial.group)
        case "content":
            return _altered(scenario, _content_around(scenario, canaries))
        case "operator":
            operator = f"other-{scenario.request['operator']}"
            return replace(scenario, request={**scenario.request, "operator": operator})
    raise ValueError(trial.change)


def mark_in_set(canary: Canary, value_set: int) -> str:
    return redraw(canary["mark"], f"set {value_set}")


def _altered(scenario: Scenario, canaries: list[Canary], value_set: int = 1) -> Scenario:
    """With other values of the same shape."""
    return scenario.with_replaced((canary["mark"], mark_in_set(canary, value_set)) for canary in canaries)


def _content_around(scenario: Scenario, canaries: list[Canary]) -> list[Canary]:
    return [content for canary in canaries for content in scenario.content_around(canary)]


def _without(scenario: Scenario, canaries: list[Canary]) -> Scenario:
    """Removes each attribute and status message that holds one of these canaries.

    A canary inside content stays, since removing the content would also remove its lawful digest.
    """
    marks = [canary["mark"] for canary in canaries if not scenario.content_around(canary)]
    changed = _copy_of(scenario)
    for sent in changed.spans:
        for attributes in _carriers(sent.span):
            for name, value in list(attributes.items()):
                if any(mark in f"{name} {value}" for mark in marks):
                    del attributes[name]
        if "status" in sent.span and any(mark in sent.span["status"].get("message", "") for mark in marks):
            del sent.span["status"]["message"]
    sent_text = str(changed.request)
    return replace(changed, canaries=[canary for canary in scenario.canaries if canary["mark"] in sent_text])


def _with_neighbours(scenario: Scenario) -> Scenario:
    """Adds a harmless attribute beside every canary, which changes a digest of the whole span."""
    changed = _copy_of(scenario)
    for sent in changed.spans:
        for attributes in _carriers(sent.span):
            attributes["com.example.neighbour"] = "added"
        sent.attributes.update(dict.fromkeys(("gen_ai.input.messages", "gen_ai.tool.call.arguments"), '["other"]'))
    return changed


def _copy_of(scenario: Scenario) -> Scenario:
    return replace(scenario, request=copy.deepcopy(scenario.request))


def _carriers(span: Span) -> Iterator[Attributes]:
    yield from attribute_maps(span)
    if "baggage" in span:
        yield span["baggage"]
