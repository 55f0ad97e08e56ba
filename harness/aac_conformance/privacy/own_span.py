"""Whether Capsules that are about to be sealed hold a private value of their own spans."""

import codecs
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from aac_conformance.privacy import credentials, names, personal, words
from aac_conformance.privacy.classifier import Place
from aac_conformance.privacy.forbidden_names import find_forbidden_names_in
from aac_conformance.privacy.index import LedgerIndex, patterns_of
from aac_conformance.privacy.plain import find_plain_leaks, may_hold_plain_leaks
from aac_conformance.privacy.safe_names import hide_names, safe_steps, steps_into
from aac_conformance.privacy.search import ExportSearch
from aac_conformance.privacy.shapes import as_json
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.support.pointer import Steps, pointer

_THE_TRACE = 1


class OwnLeak(NamedTuple):
    capsule: int  # Its place in the list.
    steps: Steps  # Of the member. They may be private themselves.
    finding: Finding  # It repeats no value.


def find_leaks(
    capsules: Sequence[JsonObject], spans: Iterable[Mapping[str, Any]], team: TeamNames = NO_TEAM_NAMES
) -> list[OwnLeak]:
    """What `audit` would fail the Capsules for, given only these spans, which count as one trace.

    A span has the shape that the adapter protocol gives it. A log record has `attributes` and a `body`.
    """
    index = LedgerIndex()
    index.add(patterns_of(capsules), 0)
    records = [(_THE_TRACE, [str(span.get(name)) for name in ID_FIELDS], _places(span)) for span in spans]
    index.note(ExportSearch(index.patterns, team).search(records))
    found: list[list[Finding]] = [[] for _ in capsules]
    leaked_keys = set()
    for row, member, verdict in index.leaks([_THE_TRACE] * len(capsules)):
        if verdict.level == "must":
            found[row].append(Finding(verdict.requirement, pointer(member.steps), verdict.message))
            leaked_keys |= {str(member.steps[-1])} if member.is_key else set()
    leaks = []
    for row, (capsule, findings) in enumerate(zip(capsules, found, strict=True)):
        if may_hold_plain_leaks(as_json(capsule) or b"\\u0000"):
            findings += find_plain_leaks(capsule, findings)
        paths = {finding.path for finding in findings}
        for finding in findings + [one for one in find_forbidden_names_in(capsule) if one.path not in paths]:
            steps = steps_into(capsule, finding.path)
            leaks.append(OwnLeak(row, steps, finding._replace(path=hide_names(safe_steps(steps), leaked_keys))))
    return leaks


def load_libraries() -> None:
    """Imports now what a search would import on first need, which is unsafe in a host whose threads fork."""
    for module in (credentials, names, personal, words):
        module.load_libraries()
    for codec in ("rot13", "utf-16-be"):
        codecs.lookup(codec)


def _places(span: Mapping[str, Any]) -> Iterator[Place]:
    yield "attributes", span.get("attributes") or {}, span.get("event_name") or ""
    yield "resource", span.get("resource") or {}, ""
    yield "scope", (span.get("scope") or {}).get("attributes") or {}, ""
    yield "baggage", {f"baggage.{name}": value for name, value in (span.get("baggage") or {}).items()}, ""
    for event in span.get("events") or ():
        yield "event", event.get("attributes") or {}, event.get("name") or ""
    for link in span.get("links") or ():
        yield "link", link.get("attributes") or {}, ""
    if span.get("body"):
        yield "body", {"": span["body"]}, span.get("event_name") or ""
    single_values = {
        "span name": span.get("name"),
        "status message": (span.get("status") or {}).get("message"),
        "tracestate": span.get("tracestate"),
    }
    for part, value in single_values.items():
        if value:
            yield part, {"": str(value)}, ""
