"""The rules that bind a producer but not a verifier, as far as a Capsule alone can show a breach."""

import re
from collections.abc import Iterator
from typing import Any

from aac_conformance.profile import BASE_DRAFT
from aac_conformance.profile.assurance import is_sha256, part
from aac_conformance.profile.canonical import JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.tiers import MODEL_ATTESTATION, SEMCONV_MEMBER
from aac_conformance.profile.verifier import Verification
from aac_conformance.support.pointer import leaves, steps_of

_RESULTS = ("pass", "fail", "n/a")
_SEEDED_NAMES = ("value_grounded",)
_DISCLOSURE_MEMBERS = {"_sd", "_sd_alg"}
# A URI scheme, or reversed domain labels.
_NAMESPACE = re.compile(r"[A-Za-z][A-Za-z0-9+-]*[.:].")
_SNAKE_CASE_END = re.compile(r"(?:.*[.:/#])?[a-z0-9]+(?:_[a-z0-9]+)*", re.DOTALL)


def producer_findings(result: Verification) -> list[Finding]:
    """The verifier's findings and the producer's own. Each counts at its requirement's `producer` level."""
    findings = result.findings + result.block_findings
    if result.capsule.get("spec_version", BASE_DRAFT) != BASE_DRAFT:
        findings.append(Finding("BASE-SPEC-VERSION", "/spec_version", f"is not {BASE_DRAFT}"))
    model = part(result.capsule, "model_attestation")
    if "provider" in model or "model_id" in model:
        for root, block in result.blocks.items():
            semconv = part(block, SEMCONV_MEMBER.name) if type(block) is dict else {}
            path = f"{root}/{SEMCONV_MEMBER.name}"
            findings += [
                Finding("OTEL-NO-REPEAT", f"{path}/{name}", f"is also in model_attestation.{counterpart}")
                for name, counterpart in MODEL_ATTESTATION.items()
                if name in semconv and counterpart in model
            ]
    if "constraints" in result.capsule:
        findings += _constraint_findings(result.capsule)
    if "compliance" in result.capsule or "sources" in part(result.capsule, "assurance"):
        findings += _vocabulary_findings(result.capsule)
    return findings


def disclosure_findings(capsule: JsonObject) -> list[Finding]:
    """Selective disclosure is lawful only for a producer that implements its draft, which the caller must know."""
    paths = [path for path, _ in leaves(capsule) if not _DISCLOSURE_MEMBERS.isdisjoint(steps_of(path))]
    message = "is for selective disclosure, which needs the feature selective_disclosure"
    return [Finding("BASE-SELECTIVE-DISCLOSURE", path, message) for path in paths[:1]]


def _constraint_findings(capsule: JsonObject) -> Iterator[Finding]:
    for index, record in enumerate(_list_in(capsule, "constraints")):
        if isinstance(record, dict):
            yield from _record_findings(record, f"/constraints/{index}")


def _record_findings(record: JsonObject, root: str) -> Iterator[Finding]:
    if "id" not in record:
        yield Finding("BASE-CONSTRAINT", f"{root}/id", "is missing")
    if record.get("result") not in _RESULTS:
        yield Finding("BASE-CONSTRAINT", f"{root}/result", "is not pass, fail or n/a")
    if "evidence_digest" in record and not is_sha256(record["evidence_digest"]):
        yield Finding("BASE-CONSTRAINT", f"{root}/evidence_digest", "is not a SHA-256 digest in lower-case hex")
    if not isinstance(record.get("blocking", False), bool):
        yield Finding("BASE-CONSTRAINT", f"{root}/blocking", "is not true or false")
    for name in ("id", "check_type", "method"):
        if name in record and not _ends_in_snake_case(record[name]):
            yield Finding("BASE-CONSTRAINT", f"{root}/{name}", "is not in lower-case snake case")
    for name in ("id", "check_type"):
        yield from _bare_name(record.get(name), f"{root}/{name}")


def _vocabulary_findings(capsule: JsonObject) -> Iterator[Finding]:
    for index, tag in enumerate(_list_in(part(capsule, "compliance"), "framework_tags")):
        yield from _bare_name(tag, f"/compliance/framework_tags/{index}")
    for index, source in enumerate(_list_in(part(capsule, "assurance"), "sources")):
        if isinstance(source, dict):
            yield from _bare_name(source.get("kind"), f"/assurance/sources/{index}/kind")


def _bare_name(name: object, path: str) -> Iterator[Finding]:
    if isinstance(name, str) and name not in _SEEDED_NAMES and not _NAMESPACE.match(name):
        yield Finding("BASE-NAMESPACING", path, "has no URI or reverse-DNS prefix")


def _ends_in_snake_case(label: object) -> bool:
    return isinstance(label, str) and _SNAKE_CASE_END.fullmatch(label) is not None


def _list_in(holder: JsonObject, name: str) -> list[Any]:
    member = holder.get(name)
    return member if isinstance(member, list) else []
