"""Asks the reference which rules a wrongly accepted input breaks, since it may break more than its vector names."""

from typing import NamedTuple

from aac_conformance.certify.adapters.protocol import Request
from aac_conformance.certify.report.causes.groups import Failure
from aac_conformance.profile.block import within_block
from aac_conformance.profile.envelope import verify_envelope
from aac_conformance.profile.findings import Finding, decisive
from aac_conformance.profile.revisions import Base
from aac_conformance.profile.verifier import verify
from aac_conformance.support.pointer import resolve, steps_of
from aac_conformance.support.text import quote, shorten

_LONGEST_VALUE = 72


class Breach(NamedTuple):
    requirement: str
    place: str = ""  # The member at fault, from the root of the Capsule or of its block. Empty for the whole.
    message: str = ""
    value: str = ""  # The member's value, quoted, if it has one.

    @property
    def clause(self) -> str:
        return f"whose `{self.place}` {self.message}" if self.place else f"that {self.message}"


def breach_of(failure: Failure, base: Base) -> Breach:
    """What the reference finds in the request. Of several breaches, the one that the vector tests comes first."""
    found = breaches_in(failure.result["request"], base, of_block=failure.member == "otel")
    tested = failure.problem["requirement"]
    return min(found, key=lambda breach: breach.requirement != tested, default=Breach(tested))


def breaches_in(request: Request, base: Base, *, of_block: bool) -> list[Breach]:
    capsule: object = None
    if "envelope" in request:
        findings = list(verify_envelope(request["capsule_id"], bytes.fromhex(request["envelope"]), base=base).findings)
        findings = [finding._replace(path="") for finding in findings]
    elif "value" in request:
        findings = _findings_of_value(request["value"], base)
    elif "capsule" in request or "body" in request:
        result = verify(request.get("capsule", request.get("body", "")), request.get("store"), base=base)
        capsule = result.capsule
        findings = decisive(result.block_findings if of_block else result.findings)
        if "body" in request:
            findings = [finding for finding in findings if finding.path != "/capsule_id"]
    else:
        return []
    return [_breach(finding, capsule) for finding in findings]


def _breach(finding: Finding, capsule: object) -> Breach:
    steps = [step for step in steps_of(within_block(finding.path) or finding.path) if not step.isdigit()]
    value = resolve(capsule, finding.path) if steps else None
    shown = "" if value is None else shorten(quote(value), _LONGEST_VALUE)
    place = "/".join(steps) + "[]" * bool(steps and finding.path.rpartition("/")[2].isdigit())
    return Breach(finding.requirement, shorten(place, _LONGEST_VALUE), finding.message, shown)


def _findings_of_value(text: str, base: Base) -> list[Finding]:
    """Why a value has no digest. We wrap it in a Capsule, which then has no id for the same reasons."""
    findings = decisive(verify(f'{{"value":{text}}}', base=base).findings)
    return [finding._replace(path="") for finding in findings if finding.path.startswith("/value") or not finding.path]
