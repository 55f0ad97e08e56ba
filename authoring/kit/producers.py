"""The bundled producer vectors: from one span for the op `produce`, or from a scenario for `export`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from aac_conformance.certify.suite.canaries import producer_vector
from aac_conformance.certify.suite.records import Canary, Vector
from authoring.kit.scenarios import Scenario
from authoring.kit.spans import POLICIES, Span
from authoring.kit.vector import vector


def produces(
    name: str, requirement: str, shows: str, prepare: Callable[[Span], object], **options: Any
) -> Iterator[Vector]:
    """One vector for each policy, from a plain tool span that `prepare` has changed."""
    return _vectors(Span, f"producer/{name}", requirement, shows, prepare, **options)


def produces_with(
    name: str, requirement: str, shows: str, changes: dict[str, Any], *also: str, **options: Any
) -> Iterator[Vector]:
    """From the plain span with these values put at these pointers."""
    prepare = partial(Span.put_each, changes=changes)
    return produces(name, requirement, shows, prepare, also=also, source=next(iter(changes), ""), **options)


def exports(
    name: str, requirement: str, shows: str, prepare: Callable[[Scenario], object], **options: Any
) -> Iterator[Vector]:
    """One vector for each policy, from the batches that `prepare` sends. A name with no folder goes in `scenarios`."""
    folder = "producer" if "/" in name else "producer/scenarios"
    return _vectors(Scenario, f"{folder}/{name}", requirement, shows, prepare, **options)


def _vectors(
    subject: type[Span] | type[Scenario],
    name: str,
    requirement: str,
    shows: str,
    prepare: Callable[[Any], object],
    *,
    policies: Iterable[str] = POLICIES,
    also: Iterable[str] = (),
    source: str = "",
    via: Iterable[str] = (),
    has_fresh_form: bool = True,
) -> Iterator[Vector]:
    """A fresh form doubles a vector's cost, so the largest have none."""
    for policy in policies:
        sent = subject(f"{name}-{policy}", policy)
        prepare(sent)
        request, canaries, members = _of_a_span(sent) if isinstance(sent, Span) else _of_a_scenario(sent)
        plain = producer_vector(sent.label, requirement, shows, request, canaries)
        built = vector(**{**plain, **members, "also": [*also, *plain["also"]], "source": source, "via": list(via)})
        if not has_fresh_form:
            built.pop("fresh", None)
        yield built


def _of_a_span(span: Span) -> tuple[dict[str, Any], list[Canary], dict[str, Any]]:
    """The request, the canaries, and the vector's other members."""
    earlier = span.earlier
    canaries = [*span.canaries, *(earlier.canaries if earlier else ()), *span.id_canaries()]
    before = earlier and {"span": earlier.fields, **earlier.request}
    members = {"before": before, "expect": span.expect, "grow": _recipe([("/span", span)])}
    return {"span": span.fields, **span.request}, canaries, members


def _of_a_scenario(scenario: Scenario) -> tuple[dict[str, Any], list[Canary], dict[str, Any]]:
    # A value that several spans hold is listed once, where it first comes.
    by_mark: dict[str, Canary] = {}
    for pointer, span in scenario.places():
        for canary in (*span.canaries, *span.id_canaries()):
            by_mark.setdefault(canary["mark"], {**canary, "source": pointer + canary["source"]})
    return scenario.input(), list(by_mark.values()), {"before": scenario.before, "grow": _recipe(scenario.places())}


def _recipe(places: list[tuple[str, Span]]) -> dict[str, list[Any]]:
    recipe: dict[str, list[Any]] = {}
    for pointer, span in places:
        for name, steps in span.growth.items():
            recipe.setdefault(name, []).extend(step | {"at": pointer + step["at"]} for step in steps)
    return recipe
