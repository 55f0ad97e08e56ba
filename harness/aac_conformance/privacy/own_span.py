"""Whether Capsules that are about to be sealed hold a private value of their own spans."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from aac_conformance.privacy import credentials, names, personal, words
from aac_conformance.privacy.classifier import Place, shared_classifier
from aac_conformance.privacy.digests import digests_of_an_id
from aac_conformance.privacy.forbidden_names import find_forbidden_names_in
from aac_conformance.privacy.index import Leak, LedgerIndex, patterns_of
from aac_conformance.privacy.kinds import PERSONAL_KINDS, Kind
from aac_conformance.privacy.members import Member, is_defined
from aac_conformance.privacy.plain import find_plain_leaks, may_hold_plain_leaks
from aac_conformance.privacy.safe_names import hide_names, safe_steps, steps_into
from aac_conformance.privacy.search import ExportSearch
from aac_conformance.privacy.shapes import as_json, is_label
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames
from aac_conformance.profile.assurance import is_sha256
from aac_conformance.profile.block import ID_FIELDS, digest_of
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.support.pointer import Steps, leaves, pointer, steps_of

_THE_TRACE = 1
_FIRST_PLACES = frozenset("0123456789")  # In an array, such as that of finish reasons.
_IDS = PERSONAL_KINDS | {Kind.MACHINE}
_COMMITMENTS = ("/effect/request_digest", "/effect/response_digest")
_NAME_FROM_CODE = re.compile(r"(?:(?:[A-Z]?[a-z]{1,20}|\d{1,2}[a-z]?|v\d)(?:[ _./@:-]|$))+")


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
    records = [(_THE_TRACE, [str(span.get(name)) for name in ID_FIELDS], list(_places(span))) for span in spans]
    verdicts: Iterable[Leak] = ()
    if _may_leak(capsules, [place for _, _, places in records for place in places], team):
        index = LedgerIndex()
        index.add(patterns_of(capsules), 0)
        index.note(ExportSearch(index.patterns, team).search(records))
        verdicts = index.leaks([_THE_TRACE] * len(capsules))
    found: list[list[Finding]] = [[] for _ in capsules]
    leaked_keys = set()
    for row, member, verdict in verdicts:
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


def _may_leak(capsules: Sequence[JsonObject], places: list[Place], team: TeamNames) -> bool:
    """A quick test, which spares most Capsules the search. False is certain, and True is not."""
    admitted, members = _admitted_texts(places), [member for capsule in capsules for member in leaves(capsule)]
    if not all(_is_plain(path, value, admitted) for path, value in members):
        return True
    texts = {value for _, value in members if type(value) is str}
    letters = " ".join(["".join(words.words_of(text)) for text in texts])
    ids = {value.text for attribute in shared_classifier(team, _IDS).classify(places) for value in attribute.values}
    return any("".join(words.words_of(one)) in letters or not texts.isdisjoint(digests_of_an_id(one)) for one in ids)


def _admitted_texts(places: list[Place]) -> set[str]:
    """The names of tools, models and the like, and the digests of those, of responses' ids and of the tracestate."""
    labels = [
        (names.kind_of_name(name), text)
        for _, attributes, _ in places
        for name, value in attributes.items()
        for text in (value if type(value) in (list, tuple) else [value])
        if type(text) is str and is_label(text) and not is_sha256(text)
    ]
    given = [text for kind, text in labels if kind is Kind.ADMITTED]
    span_names = [attributes[""] for part, attributes, _ in places if part == "span name"]
    given += [name for name in span_names if set(name.split(" ")).issubset(given)]
    digested = [text for kind, text in labels if kind is Kind.RESPONSE_ID]
    digested += [attributes[""] for part, attributes, _ in places if part == "tracestate"]
    return {*filter(_NAME_FROM_CODE.fullmatch, given), *map(digest_of, [*given, *digested])}


def _is_plain(path: str, value: Any, admitted: set[str]) -> bool:
    """Whether the member could give away nothing but a whole identity or secret, in clear or as its digest."""
    if not all(is_defined(step) or step in _FIRST_PLACES for step in steps_of(path)):
        return False
    if type(value) is not str:
        return type(value) not in (int, float) or Member(tuple(steps_of(path))).is_a_count(value)
    return value in admitted or (path in _COMMITMENTS and is_sha256(value)) or words.are_stock(words.words_of(value))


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
