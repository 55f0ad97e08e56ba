"""Vectors for inputs that no author has seen: a peer's Capsules, and the fuzzer's.

Here the reference must supply the answer. So wherever a reading leaves room, the other answer is tolerated.
"""

import re
from collections.abc import Iterator
from typing import Any

from aac_conformance.privacy.names import sensitivity_of
from aac_conformance.profile.assurance import is_sha256, part
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.profile.envelope import verify_envelope
from aac_conformance.profile.findings import Finding, decisive
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.profile.verifier import Verification, verify
from aac_conformance.suite.records import Vector
from aac_conformance.support.pointer import child, leaves, steps_of
from aac_conformance.support.schemas import schema

_NEGATIVE_ZERO = re.compile(r"[:,\[]\s*-0\s*[,\]}]")
_PLAIN_SOURCE = re.compile(r"[\w.-]+/[\w.-]+@([0-9a-f]{7,40}|v\d+\.\d+\.\d+)")
_PLAINLY_NAMESPACED = re.compile(r"(com|org|net|io)\.[a-z][a-z0-9-]*\.\w|https://\w|urn:\w")
# -05 sets no limit, and parsers' own start not far above this.
_SURELY_SHALLOW = 32


def verify_vector(name: str, text: str, store: list[str] | None = None) -> Vector:
    result = verify(text, store)
    fields: dict[str, Any] = {"capsule": text} if store is None else {"capsule": text, "store": store}
    if not result.ok:
        reason = _firmest(decisive(result.findings))
        return _vector(name, "verify", fields, reason, {"ok": False}, {"ok": True})
    expect = {"ok": True, "capsule_id": result.capsule_id, "otel": result.otel}
    if doubt := _doubt_about_capsule(text, result):
        # The block is not in question, but nothing firm can be said once the verdict is open.
        return _vector(name, "verify", fields, doubt, {"ok": True, "capsule_id": result.capsule_id}, {"ok": False})
    if result.otel == "refused":
        both_paths = [finding for finding in result.block_findings if finding.requirement == "OTEL-BOTH-PATHS"]
        reason = _firmest(both_paths or decisive(result.block_findings))
        return _vector(name, "verify", fields, reason, expect, {"otel": "accepted"})
    reason = _doubt_about_block(result) or Finding("OTEL-ACCEPT" if result.blocks else "BASE-VALID", "", "is sound")
    return _vector(name, "verify", fields, reason, expect, {"otel": "refused"})


def envelope_vector(name: str, capsule_id: str, envelope: str) -> Vector:
    result = verify_envelope(capsule_id, bytes.fromhex(envelope))
    fields = {"capsule_id": capsule_id, "envelope": envelope.lower()}
    if result.public_key:
        sound = Finding("BASE-ENVELOPE-FORM", "", "has a sound envelope")
        return _vector(name, "verify_envelope", fields, sound, {"ok": True, "public_key": result.public_key.hex()}, {})
    reason = result.findings[0]._replace(path="", message=f"has an envelope that {result.findings[0].message}")
    return _vector(name, "verify_envelope", fields, reason, {"ok": False}, {"ok": True})


def _vector(name: str, op: str, fields: Any, reason: Finding, expect: Any, other_answer: Any) -> Vector:
    level = REQUIREMENTS[reason.requirement].verifier
    return {
        "id": name,
        "requirement": reason.requirement,
        "level": level,
        "shows": f"{reason.path or 'The Capsule'} {reason.message}.",
        "path": reason.path,
        "op": op,
        "input": fields,
        "expect": expect,
        **({} if level == "must" else {"tolerate": other_answer}),
    }


def _firmest(findings: list[Finding]) -> Finding:
    return min(findings, key=lambda finding: REQUIREMENTS[finding.requirement].verifier != "must")


def _doubt_about_capsule(text: str, result: Verification) -> Finding | None:
    claimed = part(result.capsule, "assurance")
    doubts = [finding for finding in result.findings if REQUIREMENTS[finding.requirement].verifier != "must"]
    if any(claimed.get(name, value) != value for name, value in result.derived.items()):
        doubts.append(Finding("BASE-OVERCLAIM", "/assurance", "differs from what is derived"))
    if _NEGATIVE_ZERO.search(text):
        doubts.append(Finding("BASE-NEGATIVE-ZERO", "", "may hold -0"))
    if any(path.count("/") > _SURELY_SHALLOW for path, _ in leaves(result.capsule)):
        doubts.append(Finding("BASE-DEPTH", "", "nests deeply"))
    return next(iter(doubts), None)


def _doubt_about_block(result: Verification) -> Finding | None:
    doubts = [finding for finding in producer_findings(result) if finding.requirement.startswith("OTEL-")]
    if len(result.blocks) > 1:
        doubts.append(Finding("OTEL-BOTH-PATHS", "", "has the block at both paths"))
    for root, block in result.blocks.items():
        digested = [name for name in ID_FIELDS if len(block.get(name, "")) == 64]
        doubts += [Finding("OTEL-DIGESTED-IDS", f"{root}/{name}", "is a digest") for name in digested]
        if "semconv" in block and not _PLAIN_SOURCE.fullmatch(block["semconv"]["source"]):
            doubts.append(Finding("OTEL-SEMCONV-SOURCE", f"{root}/semconv/source", "has a syntax of its own"))
        doubts += _doubts_about_members(root, block)
    return next(iter(doubts), None)


def _doubts_about_members(root: str, block: dict[str, Any]) -> Iterator[Finding]:
    for name, value in part(block, "semconv").items():
        if tier_of(name, "semconv") is Tier.DIGEST_ONLY and not is_sha256(value):
            yield Finding("OTEL-DIGEST-ONLY", child(f"{root}/semconv", name), "is a digest in a form of its own")
    for name in [name for name in block if name not in schema("block")["properties"]]:
        if not _PLAINLY_NAMESPACED.match(name):
            yield Finding("OTEL-BARE-MEMBER", child(root, name), "may or may not count as namespaced")
        if any(sensitivity_of(step) for path, _ in leaves({name: block[name]}) for step in steps_of(path)):
            yield Finding("OTEL-NO-DISGUISE", child(root, name), "has a name like a never-enters one")
