"""Whether a Capsule that is about to be sealed holds a private value of its own span."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from aac_conformance.privacy.classifier import Place
from aac_conformance.privacy.digests import is_digest_of
from aac_conformance.privacy.forbidden_names import find_forbidden_names
from aac_conformance.privacy.kinds import Kind
from aac_conformance.privacy.names import never_enters
from aac_conformance.privacy.plain import find_plain_leaks
from aac_conformance.privacy.rules import RULES
from aac_conformance.privacy.safe_names import hide_names, safe_path, steps_into
from aac_conformance.privacy.search.columns import columns_of
from aac_conformance.privacy.search.index import LedgerIndex
from aac_conformance.privacy.search.probing import Prober, classifier_for
from aac_conformance.privacy.shapes import is_placeholder
from aac_conformance.privacy.team import NO_TEAM_NAMES, TeamNames
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.verifier import verify
from aac_conformance.support.pointer import Steps, leaves, pointer

_THE_TRACE = 1
# Shorter ones are found only as a whole value, since they are part of any time or version.
_SHORTEST_PART = 3


class OwnLeak(NamedTuple):
    steps: Steps
    finding: Finding


def find_own_leaks(capsule: JsonObject, span: Mapping[str, Any]) -> list[Finding]:
    return [leak.finding for leak in leaks_from_span(capsule, span)]


def leaks_from_span(capsule: JsonObject, span: Mapping[str, Any], team: TeamNames = NO_TEAM_NAMES) -> list[OwnLeak]:
    """What `audit` would fail the Capsule for, given only this span, which has the adapter protocol's shape.

    No finding repeats a value.
    """
    index = LedgerIndex()
    index.add(columns_of([capsule]), 0)
    prober = Prober(classifier_for(index.outline, team), index.outline)
    prober.add(_THE_TRACE, [str(span[name]) for name in ID_FIELDS if span.get(name)], _places(span))
    index.look_up(prober.probed())
    index.finish()
    leaks = [leak for leak in index.leaks([_THE_TRACE]) if leak.verdict.level == "must"]
    findings = [Finding(leak.verdict.requirement, pointer(leak.member.steps), leak.verdict.message) for leak in leaks]
    findings += find_plain_leaks(capsule, findings)
    named = {finding.path for finding in findings}
    more = [*_short_values(capsule, span), *find_forbidden_names(verify(json.dumps(capsule)))]
    findings += [finding for finding in more if finding.path not in named]
    leaked_keys = {str(leak.member.steps[-1]) for leak in leaks if leak.member.is_key}
    return [
        OwnLeak(steps_into(capsule, one.path), one._replace(path=hide_names(safe_path(one.path, capsule), leaked_keys)))
        for one in findings
    ]


def _short_values(capsule: JsonObject, span: Mapping[str, Any]) -> Iterator[Finding]:
    """An id such as 1042 is too short to look for in a whole export. In its own Capsule it is no chance."""
    personal = {
        str(value): kind
        for _, attributes, _ in _places(span)
        for name, value in attributes.items()
        if (kind := never_enters(name)) in (Kind.IDENTITY, Kind.SECRET) and type(value) in (str, int) and value
    }
    for path, member in leaves(capsule):
        for value, kind in personal.items():
            if kind and not is_placeholder(value) and _gives_away(str(member), value):
                yield Finding(
                    str(RULES[kind].broken_by(path, digested=False)), path, "holds the span's own id or secret"
                )


def _gives_away(text: str, value: str) -> bool:
    if is_digest_of(text, value):
        return True
    stands_alone = rf"(?<![^\W_]){re.escape(value)}(?![^\W_])"
    return text == value or (len(value) >= _SHORTEST_PART and re.search(stands_alone, text, re.IGNORECASE) is not None)


def _places(span: Mapping[str, Any]) -> Iterator[Place]:
    yield "attributes", span.get("attributes") or {}, ""
    yield "resource", span.get("resource") or {}, ""
    yield "scope", (span.get("scope") or {}).get("attributes") or {}, ""
    yield "baggage", {f"baggage.{name}": value for name, value in (span.get("baggage") or {}).items()}, ""
    for event in span.get("events") or ():
        yield "event", event.get("attributes") or {}, event.get("name") or ""
    for link in span.get("links") or ():
        yield "link", link.get("attributes") or {}, ""
    single_values = {
        "span name": span.get("name"),
        "status message": (span.get("status") or {}).get("message"),
        "tracestate": span.get("tracestate"),
    }
    for part, value in single_values.items():
        if value:
            yield part, {"": str(value)}, ""
