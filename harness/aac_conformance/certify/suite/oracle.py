"""Makes a vector from any Capsule or envelope, such as a peer's or the fuzzer's, with the reference's answer.

The reference is only one lawful verifier, so wherever a reading leaves room, the other answer is tolerated.
"""

import re
from collections.abc import Iterator

from aac_conformance.certify.adapters.protocol import Op, Request
from aac_conformance.certify.suite.records import Expectation, Tolerance, Vector
from aac_conformance.privacy.names import never_enters
from aac_conformance.profile.assurance import is_backfilled, is_sha256, part, references_of
from aac_conformance.profile.block import ID_FIELDS, is_stray_name
from aac_conformance.profile.canonical import JsonObject, utf8
from aac_conformance.profile.envelope import verify_envelope
from aac_conformance.profile.findings import Finding, decisive
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.requirements import Level, requirements_for
from aac_conformance.profile.revisions import DEFAULT_BASE, Base
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.profile.verifier import Verification, verify, verify_each
from aac_conformance.support.pointer import child, leaves, resolve, steps_of
from aac_conformance.support.schemas import schema

_NEGATIVE_ZERO = re.compile(r"[:,\[]\s*-0\s*[,\]}]")
_PLAIN_SOURCE = re.compile(r"[\w.-]+/[\w.-]+@([0-9a-f]{7,40}|v\d+\.\d+\.\d+)")
_PLAINLY_NAMESPACED = re.compile(r"(com|org|net|io)\.[a-z][a-z0-9-]*\.\w|https://\w|urn:\w")
# -05 sets no limit on nesting, and the limits of some parsers start not far above this.
_SURELY_SHALLOW = 32
# A verifier may read null in place of one of these as its absence.
_OPTIONAL_BLOCKS = (
    *("/effect", "/disposition", "/chain", "/cross_party", "/provenance_mode"),
    *("/references", "/retention", "/log_coordinates"),
)
_SURELY_SMALL = 2**20
_TO_THE_SECOND = len("2026-10-01T08:00:00")


def verify_vector(name: str, text: str, store: list[str] | None = None, base: Base = DEFAULT_BASE) -> Vector:
    result = verify(text, store, base=base)
    request: Request = {"capsule": text} if store is None else {"capsule": text, "store": store}
    reason, expect, other_answer = _answer(text, store or [], result)
    return _vector(name, "verify", request, base, reason, expect, other_answer)


def envelope_vector(name: str, capsule_id: str, envelope: str, base: Base = DEFAULT_BASE) -> Vector:
    result = verify_envelope(capsule_id, bytes.fromhex(envelope), base=base)
    request: Request = {"capsule_id": capsule_id, "envelope": envelope.lower()}
    if result.public_key:
        sound = Finding("BASE-ENVELOPE-FORM", "", "has a sound envelope")
        return _vector(
            name, "verify_envelope", request, base, sound, {"ok": True, "public_key": result.public_key.hex()}, {}
        )
    reason = result.findings[0]._replace(path="", message=f"has an envelope that {result.findings[0].message}")
    return _vector(name, "verify_envelope", request, base, reason, {"ok": False}, {"ok": True})


def _answer(text: str, store: list[str], result: Verification) -> tuple[Finding, Expectation, Tolerance]:
    """The reason for the reference's answer, that answer, and the one to tolerate if the reason is no must."""
    if not result.ok or result.capsule_id is None:
        reasons = [_for_verifiers(finding, result, store) for finding in decisive(result.findings)]
        return _strictest(reasons, result.base), {"ok": False}, {"ok": True}
    expect: Expectation = {"ok": True, "capsule_id": result.capsule_id}
    # A verifier that may lawfully fail the Capsule need not answer for its block.
    for doubt in _doubts_about_capsule(text, store, result):
        if _level(doubt, result.base) in ("should", "open"):
            return doubt, expect, {"ok": False}
    expect["otel"] = result.otel
    if result.otel == "refused":
        reasons = [_for_verifiers(finding, result, store) for finding in decisive(result.block_findings)]
        both_paths = [reason for reason in reasons if reason.requirement == "OTEL-BOTH-PATHS"]
        return _strictest(both_paths or reasons, result.base), expect, {"otel": "accepted"}
    sound = Finding("OTEL-ACCEPT" if result.blocks else "BASE-VALID", "", "is sound")
    return next(_doubts_about_blocks(result), sound), expect, {"otel": "refused"}


def _vector(
    name: str, op: Op, request: Request, base: Base, reason: Finding, expect: Expectation, other_answer: Tolerance
) -> Vector:
    vector = Vector(
        id=name,
        requirement=reason.requirement,
        level=_level(reason, base) or "open",
        shows=f"{reason.path or 'The Capsule'} {reason.message}.",
        path=reason.path,
        op=op,
        input=request,
        expect=expect,
    )
    if vector["level"] != "must":
        vector["tolerate"] = other_answer
    return vector


def _level(finding: Finding, base: Base) -> Level | None:
    return requirements_for(base)[finding.requirement].verifier


def _strictest(findings: list[Finding], base: Base) -> Finding:
    return min(findings, key=lambda finding: _level(finding, base) != "must")


def _for_verifiers(finding: Finding, result: Verification, store: list[str]) -> Finding:
    """The finding under the weaker requirement that a reading gives it, if there is one."""
    if is_stray_name(finding, result.capsule):
        return finding._replace(requirement="OTEL-STRAY-NAME")
    if finding.path.endswith(_OPTIONAL_BLOCKS) and resolve(result.capsule, finding.path) is None:
        return finding._replace(requirement="BASE-MEMBER-FORM")
    if finding.requirement == "BASE-CHAIN-PARENT":
        if any(verify(stored).capsule.get("capsule_id") == result.parent for stored in store):
            return finding._replace(requirement="BASE-CHAIN-PARENT-INTACT")
        if result.relation == "supersedes" and "BASE-DEFERRAL-PARENT" in requirements_for(result.base):
            return finding._replace(requirement="BASE-DEFERRAL-PARENT")
    return finding


def _doubts_about_capsule(text: str, store: list[str], result: Verification) -> Iterator[Finding]:
    """Reasons why a lawful verifier might fail a Capsule that the reference passes."""
    yield from (finding for finding in producer_findings(result) if finding.requirement.startswith("BASE-"))
    # Overclaims were reported above, so any remaining difference is an underclaim.
    claimed = part(result.capsule, "assurance")
    if any(claimed.get(name, value) != value for name, value in result.derived.items()):
        yield Finding("BASE-UNDERCLAIM", "/assurance", "claims less than is derived")
    if is_backfilled(result.capsule):
        times = [result.capsule["provenance_mode"][name] for name in ("source_asserted_at", "imported_at")]
        if not all(time.isupper() for time in times) or times[0][:_TO_THE_SECOND] == times[1][:_TO_THE_SECOND]:
            yield Finding("BASE-BACKFILL-FORM", "/provenance_mode", "has times in lower case, or of one instant")
    earlier = verify_each([utf8(stored) for stored in store], result.base)
    if not all(earlier):
        yield Finding("BASE-CHAIN-PARENT-INTACT", "", "has a record in its store that is not sound")
    elif any(each.capsule["operator"] != result.capsule["operator"] for each in earlier):
        yield Finding("BASE-CHAIN-OTHER-OPERATOR", "", "has a Capsule of another operator in its store")
    if any(reference["digest"] == result.parent for reference in references_of(result.capsule)):
        yield Finding("BASE-REFERENCE-ALGORITHM", "/references", "has the parent's digits under another algorithm")
    if any("log_coordinates" in reference for reference in references_of(result.capsule)):
        yield Finding("BASE-PROOF-INDEX", "/references", "has an inclusion_proof, which has no defined format")
    if _NEGATIVE_ZERO.search(text):
        yield Finding("BASE-NEGATIVE-ZERO", "", "may hold -0")
    if len(text) > _SURELY_SMALL:
        yield Finding("BASE-SIZE", "", "is very large")
    paths = [steps_of(path) for path, _ in leaves(result.capsule)]
    if any(len(steps) > _SURELY_SHALLOW for steps in paths):
        yield Finding("BASE-DEPTH", "", "nests deeply")
    if any("_sd" in steps or "_sd_alg" in steps for steps in paths):
        yield Finding("BASE-ODD-MEMBER", "", "has selective-disclosure members")


def _doubts_about_blocks(result: Verification) -> Iterator[Finding]:
    """Reasons why a lawful verifier might refuse a block that the reference accepts."""
    yield from (finding for finding in producer_findings(result) if finding.requirement.startswith("OTEL-"))
    if len(result.blocks) > 1:
        yield Finding("OTEL-BOTH-PATHS", "", "has the block at both paths")
    for root, block in result.blocks.items():
        for name in ID_FIELDS:
            if is_sha256(block.get(name)):
                yield Finding("OTEL-DIGESTED-IDS", f"{root}/{name}", "is a digest")
        if "semconv" in block and not _PLAIN_SOURCE.fullmatch(block["semconv"]["source"]):
            yield Finding("OTEL-SEMCONV-SOURCE", f"{root}/semconv/source", "has a syntax of its own")
        yield from _doubts_about_members(root, block)


def _doubts_about_members(root: str, block: JsonObject) -> Iterator[Finding]:
    for name, value in part(block, "semconv").items():
        if tier_of(name, "semconv") is Tier.DIGEST_ONLY and not is_sha256(value):
            yield Finding("OTEL-DIGEST-ONLY", child(f"{root}/semconv", name), "is a digest in a form of its own")
    for name in [name for name in block if name not in schema("block")["properties"]]:
        if not _PLAINLY_NAMESPACED.match(name):
            yield Finding("OTEL-BARE-MEMBER", child(root, name), "may or may not count as namespaced")
        if any(never_enters(step) for path, _ in leaves({name: block[name]}) for step in steps_of(path)):
            yield Finding("OTEL-NO-DISGUISE", child(root, name), "has a name like a never-enters one")
