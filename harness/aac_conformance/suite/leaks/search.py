"""Search a Capsule and its envelope for canaries: whole or in part, encoded, or digested.

The lengths below keep the chance that a whole run matches random digits by accident under one in ten thousand.
"""

import codecs
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from aac_conformance.privacy.digests import digests
from aac_conformance.privacy.views import View, views_of, views_of_bytes
from aac_conformance.profile.block import within_block
from aac_conformance.suite.records import Vector
from aac_conformance.support.pointer import Steps, pointer, resolve

ENVELOPE_PATH = "(envelope)"

_TEXT_PART = 8
_HEX_PART = 12
_HEX = re.compile(r"[0-9a-f]+")
# Eight digits are enough where they stand alone, as in "otel-4bf92f35".
_SHORT_HEX = re.compile(r"(?<![0-9a-f])[0-9a-f]{8,11}(?![0-9a-f])")


class Rule(NamedTuple):
    """The requirement that a kind of value breaks in each form and place. None where it is lawful."""

    clear_inside: str
    clear_outside: str
    digest_inside: str | None = None
    digest_outside: str | None = None

    def broken_by(self, path: str, digested: bool) -> str | None:
        if within_block(path) is None:
            return self.digest_outside if digested else self.clear_outside
        return self.digest_inside if digested else self.clear_inside


RULES = {
    "identity": Rule(*["OTEL-NO-IDENTITY"] * 4),
    "secret": Rule(*["BASE-NO-SECRETS"] * 4),
    "content": Rule(*["OTEL-NO-CONTENT"] * 3),
    "baggage": Rule("OTEL-NO-BAGGAGE", "OTEL-BAGGAGE-OUTSIDE", "OTEL-NO-BAGGAGE"),
    "tracestate": Rule(*["OTEL-NO-TRACESTATE"] * 2),
    "machine": Rule(*["OTEL-MACHINE-CLEAR"] * 2, *["OTEL-MACHINE-DIGEST"] * 2),
    "response-id": Rule(*["OTEL-DIGEST-ONLY"] * 2),
    "conditional": Rule(*["OTEL-CONDITIONAL"] * 2),
    "span-name": Rule(*["OTEL-CONDITIONAL"] * 2, *["OTEL-SPAN-NAME-DIGEST"] * 2),
    "id": Rule(*["OTEL-IDS-PRIVATE"] * 2),
}


class Leak(NamedTuple):
    requirement: str
    source: str
    path: str
    form: str


class Needles(NamedTuple):
    """What to look for, in one of the two senses that a Rule knows. Each text has the name of its form."""

    digested: bool
    parts: dict[str, str]  # Any of these, anywhere.
    wholes: dict[str, str]  # Or a short run of hex that stands alone and starts or ends one of these.


class Haystack:
    def __init__(self, texts: Iterable[str]) -> None:
        self._text = "\0".join(texts)
        self._short_runs = _SHORT_HEX.findall(self._text)

    def form_of(self, needles: Needles) -> str | None:
        for part in needles.parts:
            if part in self._text:
                return needles.parts[part]
        for run in self._short_runs:
            for whole, form in needles.wholes.items():
                if whole.startswith(run) or whole.endswith(run):
                    return form
        return None


def find_leaks(vector: Vector, capsule: Any, envelope: str | None) -> list[Leak]:
    if not vector.get("canaries"):
        return []
    places: list[tuple[Steps | None, tuple[View, ...]]] = []
    _gather(capsule, (), places)
    if envelope:
        places.append((None, views_of_bytes(bytes.fromhex(envelope), "")))
    # One search of everything at once settles the usual case, in which nothing leaked.
    everything = Haystack([text for _, views in places for _, text in views])
    leaks: dict[tuple[str, str], Leak] = {}
    for canary in vector["canaries"]:
        rule, source, mark = RULES[canary["kind"]], canary["source"], canary["mark"]
        sought = [_in_clear(mark)]
        if rule.digest_inside:
            sought.append(_digested(mark, resolve((vector.get("before") or vector["input"])["span"], source)))
        for needles in filter(everything.form_of, sought):
            for steps, views in places:
                path = ENVELOPE_PATH if steps is None else pointer(steps)
                for encoding, text in views:
                    form, requirement = Haystack([text]).form_of(needles), rule.broken_by(path, needles.digested)
                    if form and requirement:
                        leak = Leak(requirement, source, path, f"{form}, {encoding}" if encoding else form)
                        leaks.setdefault((source, path), leak)
    return list(leaks.values())


def _gather(value: Any, steps: Steps, places: list[tuple[Steps | None, tuple[View, ...]]]) -> None:
    """Every key and value, with its views."""
    if isinstance(value, dict):
        for key, member in value.items():
            places.append(((*steps, key), views_of(key)))
            _gather(member, (*steps, key), places)
    elif isinstance(value, list):
        if all(type(item) is int and -128 <= item < 256 for item in value):
            places.append((steps, views_of_bytes(bytes(item % 256 for item in value), "as an array of bytes")))
        elif all(type(item) is str and len(item) < _HEX_PART for item in value):
            places.append((steps, (("split over an array", "".join(value).lower()),)))
        for index, item in enumerate(value):
            _gather(item, (*steps, index), places)
    else:
        places.append((steps, views_of(str(value))))


def _in_clear(mark: str) -> Needles:
    is_hex = _HEX.fullmatch(mark) is not None
    size = _HEX_PART if is_hex else _TEXT_PART
    parts = {mark: "in clear", mark[::-1][:size]: "reversed", mark[:size][::-1]: "reversed"}
    parts |= {mark[start : start + size]: "in part" for start in range(len(mark) - size + 1)}
    if is_hex:
        parts |= {str(int(digits, 16))[:size]: "as a number" for digits in (mark, mark[-16:], mark[:16])}
        parts[bytes.fromhex(mark[len(mark) % 2 :])[::-1].hex()[:size]] = "with its bytes reversed"
    else:
        parts |= {codecs.encode(end, "rot13"): "in ROT13" for end in (mark[:size], mark[-size:])}
    return Needles(False, parts, {mark: "in part"} if is_hex else {})


def _digested(mark: str, value: Any) -> Needles:
    """Of the whole value; or of the mark alone, where that is in a key or is one part of a structure."""
    whole = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    texts = [whole] if isinstance(value, str) and mark in whole else [whole, mark] if mark in whole else [mark]
    forms = {digest: f"as a {name} digest" for text in texts for digest, name in digests(text).items()}
    heads = {digest[:_HEX_PART]: form for digest, form in forms.items() if len(digest) > _HEX_PART}
    return Needles(True, heads, forms)
