"""Leaks as causes. The judges have already traced each from its source in a span to its place in a Capsule."""

import re

from aac_conformance.certify.report.causes.groups import (
    Failure,
    Group,
    connected,
    listed,
    split_by,
    typical,
    vectors_of,
)
from aac_conformance.certify.report.verdict import is_leak
from aac_conformance.support.pointer import steps_of

_WITHIN_A_SPAN = re.compile(r"^/batches/\d+/spans/\d+")
_FEW_CASES = 4
_SPAN_MEMBERS = {"name": "the span's name", "status": "the status message", "tracestate": "the tracestate"}
_SOURCE_PREFIXES = {
    "attributes": "",
    "resource": "the resource's ",
    "baggage": "the baggage's ",
    "events": "an event's ",
    "links": "a link's ",
    "scope": "the scope's ",
}


def leak_groups(failures: list[Failure]) -> list[Group]:
    """Groups leaks by the Capsule member they reach, together with that member's other faults in those vectors."""
    produced = [failure for failure in failures if failure.is_produced and failure.result["outcome"] == "fail"]
    by_member = []
    for alike in split_by(produced, lambda failure: tuple(failure.place[:1])).values():
        if leaking := vectors_of(filter(_is_traced, alike)):
            by_member.append([f for f in alike if _breaks_privacy(f) or (f.place and f.vector in leaking)])
    return [_group([failure for part in parts for failure in part]) for parts in connected(by_member, _share_a_source)]


def _breaks_privacy(failure: Failure) -> bool:
    return is_leak(failure.problem["requirement"], failure.result)


def _is_traced(failure: Failure) -> bool:
    return _breaks_privacy(failure) and bool(_source_of(failure))


def _share_a_source(some: list[Failure], others: list[Failure]) -> bool:
    if vectors_of(some) == vectors_of(others):
        return True
    return bool(set(map(_source_of, some)) & set(map(_source_of, others)) - {""})


def _source_of(failure: Failure) -> str:
    steps = steps_of(_WITHIN_A_SPAN.sub("", failure.problem["source"]))
    if not steps:
        return ""
    if steps[0] not in _SOURCE_PREFIXES:
        return _SPAN_MEMBERS.get(steps[0], f"the span's `{steps[0]}`")
    name = next(step for step in reversed(steps) if not step.isdigit())
    return f"{_SOURCE_PREFIXES[steps[0]]}`{name}`"


def _form_of(failure: Failure) -> str:
    """The judges word a leak as "FORM at PATH"."""
    form, at, _ = failure.problem["got"].rpartition(" at ")
    return form if at and failure.problem["expected"].startswith("no trace of") else ""


def _group(failures: list[Failure]) -> Group:
    traced = list(filter(_is_traced, failures))
    sources = list(split_by(traced, _source_of))
    places = list(split_by(traced, lambda failure: "/".join(failure.place)))
    if len(places) > 2:
        places = list(split_by(traced, lambda failure: "/".join(failure.place[:1])))
    forms = [form for form in split_by(traced, _form_of) if form]
    where = listed([f"`{place}`" if place else "the Capsule" for place in places], 2)
    title = f"{listed(sources, 2)} {'leak' if sources[1:] else 'leaks'} into {where}"
    observations = [f"It gets there {listed(forms, joined_by='or')}."] if forms[1:] else []
    if len(forms) == 1:
        title += f", {forms[0]}"
    from_other_spans = [
        failure for failure in traced if " of span " in failure.problem["message"].partition(" holds ")[2]
    ]
    if vectors_of(from_other_spans) == vectors_of(traced):
        observations.append("Each time, the value came from another span than the Capsule's own.")
    if len(cases := list(split_by(traced, lambda failure: failure.result["shows"]))) <= _FEW_CASES:
        observations.append(f"The only vectors that show it: {' '.join(cases)}")
    for requirement, alike in split_by(failures, lambda failure: failure.problem["requirement"]).items():
        named = listed(filter(None, map(_source_of, alike)))
        observations.append(f"It breaks {requirement} with {named}." if named else f"It breaks {requirement} there.")
    example = typical([failure for failure in traced if _form_of(failure)] or traced)
    return Group(title[0].upper() + title[1:], failures, example, observations)
