"""What a Capsule gives away on its face: an address, a card number or a key needs no trace to be recognised."""

from collections.abc import Iterable, Iterator
from typing import Any

from aac_conformance.privacy.kinds import Kind
from aac_conformance.privacy.looks import looks_in, may_hold_a_look
from aac_conformance.privacy.names import holds_an_id
from aac_conformance.privacy.rules import RULES
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.support.pointer import child

# A company may go by its mailbox or its phone number. Only the traces can show that one of these is a user's.
_PARTIES = ("/operator", "/developer")


def may_hold_plain_leaks(text: bytes) -> bool:
    """A quick test of one or more Capsules as they are written. False is certain, and True is not."""
    return may_hold_a_look(text) or b"\\u00" in text


def find_plain_leaks(capsule: JsonObject, known: Iterable[Finding] = ()) -> list[Finding]:
    """Leaves out a leak if one of the `known` findings has its requirement and its path."""
    findings = []
    for path, text in _texts(capsule, "", ""):
        for look, _ in looks_in(text):
            if look.kind is Kind.SECRET or path not in _PARTIES:
                requirement = RULES[look.kind].clear_outside
                findings.append(Finding(str(requirement), path, f"holds {look.description}"))
    named = {(finding.requirement, finding.path) for finding in known}
    return [finding for finding in dict.fromkeys(findings) if (finding.requirement, finding.path) not in named]


def _texts(value: Any, path: str, key: str) -> Iterator[tuple[str, str]]:
    if type(value) is dict:
        for name, member in value.items():
            yield child(path, name), name
            yield from _texts(member, child(path, name), name)
    elif type(value) is list:
        for index, item in enumerate(value):
            yield from _texts(item, child(path, index), key)
    elif type(value) in (str, int) and not (str(value).isdecimal() and holds_an_id(key)):
        yield path, str(value)
