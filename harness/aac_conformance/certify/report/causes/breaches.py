"""What is wrong with an input that is to be refused. The reference says, since one input can break several rules."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from aac_conformance.certify.report.causes.groups import rule_text
from aac_conformance.certify.suite.records import Vector
from aac_conformance.profile.block import is_digest, within_block
from aac_conformance.profile.envelope import verify_envelope
from aac_conformance.profile.findings import Finding, decisive
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.revisions import Base
from aac_conformance.profile.verifier import verify
from aac_conformance.support.pointer import resolve, steps_of

_MOST_NAMED = 2


class Breach(NamedTuple):
    requirement: str  # The first that it breaks.
    place: str  # The member at fault, from the root of the Capsule or of its block. Empty for the whole.
    message: str
    kinds: list[str]  # From the narrowest to the widest. Each is worded to follow "input" or "a block".


def breach_in(vector: Vector, base: Base) -> Breach:
    request = vector["input"]
    capsule: object = None
    if "envelope" in request:
        findings = list(verify_envelope(request["capsule_id"], bytes.fromhex(request["envelope"]), base=base).findings)
    elif "value" in request:
        findings = _findings_of_value(request["value"], base)
    else:
        result = verify(request.get("capsule") or request.get("body", ""), request.get("store"), base=base)
        capsule = result.capsule
        findings = decisive(result.block_findings if vector["expect"].get("ok") else result.findings)
        if "body" in request:
            findings = [finding for finding in findings if finding.path != "/capsule_id"]
    first = findings[0] if findings else Finding(vector["requirement"], "", "")
    inside = within_block(first.path)
    place = re.sub(r"/\d+(?=/|$)", "", first.path if inside is None else inside).removeprefix("/")
    return Breach(first.requirement, place, first.message, list(_kinds(first, resolve(capsule, first.path))))


def in_words(requirement: str, breaches: list[Breach]) -> str:
    """What these inputs, which break one rule, have wrong. It is worded to follow "input" or "a block"."""
    if not breaches or not all(breach.message for breach in breaches):
        return _breaking(requirement)
    messages = Counter(breach.message for breach in breaches)
    places = [f"`{place}`" for place, _ in Counter(breach.place for breach in breaches).most_common() if place]
    if not places:
        return f"that {' or '.join(messages)}" if len(messages) <= _MOST_NAMED else _breaking(requirement)
    named = " or ".join(places) if len(places) <= _MOST_NAMED else f"{places[0]} or another member"
    fault = " or ".join(messages) if len(messages) <= _MOST_NAMED else "is malformed"
    return f"in which {named} {fault}"


def _findings_of_value(text: str, base: Base) -> list[Finding]:
    """A value has no digest for the reasons that a Capsule which holds it has no id."""
    findings = decisive(verify(f'{{"value":{text}}}', base=base).findings)
    return [finding._replace(path="") for finding in findings if finding.path.startswith("/value") or not finding.path]


def _breaking(requirement: str) -> str:
    return f"that breaks this rule: {rule_text(requirement)}"


def _kinds(finding: Finding, value: object) -> Iterator[str]:
    yield _breaking(finding.requirement)
    requirement = REQUIREMENTS[finding.requirement]
    if is_digest(value):
        yield "whose faulty member holds a digest"
    inside = within_block(finding.path)
    if steps := steps_of(finding.path if inside is None else inside):
        yield f"whose fault is in `{steps[0]}`"
    if inside is not None:
        yield f"at `{finding.path.removesuffix(inside)}`, whatever its fault"
    if requirement.check:
        yield f"that fails check {requirement.check} of Class 1"
    yield f'that breaks any rule of the section "{requirement.section}"'
    if inside is None and finding.requirement != "BASE-ID":
        yield "whose id seems right, whatever else is wrong with it"
