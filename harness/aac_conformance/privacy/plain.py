"""Finds plain leaks: values such as an e-mail address, a card number or a key, whose format shows without any trace
that they are private.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse
from typing import Any

from aac_conformance.privacy.free_text import Format, formats_in
from aac_conformance.privacy.kinds import Kind
from aac_conformance.privacy.names import holds_an_id
from aac_conformance.privacy.rules import RULES
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.support.pointer import Steps, pointer

# A company may use its e-mail address or phone number as its name in these members. Only the traces can show that the
# value is a user's, so here only secrets are reported.
_PARTIES = (("operator",), ("developer",))
# Ids and times differ in every Capsule, so they are skipped. Nearly all other strings repeat, and are cached.
_ID_OR_TIME = re.compile(rb"(?:otel/)?[0-9a-f]{32,}|(?=.*[a-f])[0-9a-f-]{16,36}|\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+Z")


def may_hold_plain_leaks(text: bytes) -> bool:
    """A quick pre-filter on the JSON text of one or more Capsules. False rules a leak out; True needs a full check."""
    # An escape can stand for any character, such as @, or hide the start of a word, as \n does.
    if b"\\" in text:
        return True
    strings = filterfalse(_ID_OR_TIME.fullmatch, set(text.split(b'"')))
    return any(map(_holds_a_format, strings))


def find_plain_leaks(capsule: JsonObject, known: Iterable[Finding] = ()) -> list[Finding]:
    """Leaves out a leak if one of the `known` findings has its requirement and its path."""
    findings = []
    for steps, its_format in _formats(capsule, ()):
        if its_format.kind is Kind.SECRET or steps not in _PARTIES:
            findings.append(
                Finding(str(RULES[its_format.kind].clear_outside), pointer(steps), f"holds {its_format.description}")
            )
    named = {(finding.requirement, finding.path) for finding in known}
    return [finding for finding in dict.fromkeys(findings) if (finding.requirement, finding.path) not in named]


def _formats(holder: Any, steps: Steps, key: str = "") -> list[tuple[Steps, Format]]:
    """Each private format in `holder`, with its path. If `holder` is an array, `key` is the name that it is under."""
    places = []
    is_object = type(holder) is dict
    members = holder.items() if is_object else enumerate(holder)
    for step, member in members:
        name, form = str(step) if is_object else key, type(member)
        found = _formats_of(step) if is_object else ()
        if form is dict or form is list:
            places += _formats(member, (*steps, step), name)
        elif form is str or form is int:
            text = str(member)
            if (in_text := _formats_of(text)) and not (text.isdecimal() and holds_an_id(name)):
                found += in_text
        for its_format in found:
            places.append(((*steps, step), its_format))
    return places


@lru_cache(maxsize=2048)
def _holds_a_format(written: bytes) -> bool:
    return bool(formats_in(written.decode(errors="replace")))


@lru_cache(maxsize=256)  # Most strings of a Capsule are those of the one before.
def _formats_of(text: str) -> tuple[Format, ...]:
    return tuple([its_format for its_format, _ in formats_in(text)])
