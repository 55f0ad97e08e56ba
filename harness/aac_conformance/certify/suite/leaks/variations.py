"""The changed forms of a scenario that the search for dependence sends."""

import copy
from collections.abc import Iterator
from dataclasses import replace

from aac_conformance.certify.adapters.protocol import Attributes, Span
from aac_conformance.certify.suite.fresh import redraw
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.records import Canary


def other_mark(canary: Canary) -> str:
    return redraw(canary["mark"], "altered")


def altered(scenario: Scenario, canaries: list[Canary]) -> Scenario:
    """With other values of the same shape."""
    return scenario.with_replaced((canary["mark"], other_mark(canary)) for canary in canaries)


def without(scenario: Scenario, canaries: list[Canary]) -> Scenario:
    """With no attribute or status text that holds one of these."""
    changed = _copy_of(scenario)
    for sent in changed.spans:
        for attributes in _attribute_maps(sent.span):
            for name, value in list(attributes.items()):
                if _holds_any(f"{name} {value}", canaries):
                    del attributes[name]
        if "status" in sent.span and _holds_any(sent.span["status"].get("message", ""), canaries):
            del sent.span["status"]["message"]
    return changed


def with_neighbours(scenario: Scenario) -> Scenario:
    """With a harmless addition wherever a canary can sit."""
    changed = _copy_of(scenario)
    for sent in changed.spans:
        for attributes in _attribute_maps(sent.span):
            attributes["com.example.neighbour"] = "added"
        sent.attributes.update(dict.fromkeys(("gen_ai.input.messages", "gen_ai.tool.call.arguments"), '["other"]'))
    return changed


def for_another_operator(scenario: Scenario) -> Scenario:
    return replace(scenario, request={**scenario.request, "operator": f"other-{scenario.request['operator']}"})


def _copy_of(scenario: Scenario) -> Scenario:
    return replace(scenario, request=copy.deepcopy(scenario.request))


def _holds_any(text: str, canaries: list[Canary]) -> bool:
    return any(canary["mark"] in text for canary in canaries)


def _attribute_maps(span: Span) -> Iterator[Attributes]:
    yield span["attributes"]
    yield span["resource"]
    yield from (event["attributes"] for event in span.get("events", ()))
    yield from (link["attributes"] for link in span.get("links", ()))
    if "scope" in span and "attributes" in span["scope"]:
        yield span["scope"]["attributes"]
    if "baggage" in span:
        yield span["baggage"]
