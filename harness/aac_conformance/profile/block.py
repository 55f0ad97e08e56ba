"""The org.agentactioncapsule.otel block: where it is, and whether it may be accepted."""

import re
from functools import lru_cache
from hashlib import sha256
from typing import Any, Literal

from aac_conformance.profile.assurance import part
from aac_conformance.profile.canonical import JsonObject, utf8
from aac_conformance.profile.findings import Finding, decisive
from aac_conformance.profile.structure import check_structure
from aac_conformance.profile.tiers import (
    MEMBERS,
    NEVER_ENTERS,
    RESOURCE,
    RESOURCE_MEMBER,
    SEMCONV,
    SEMCONV_MEMBER,
    SESSION_IDS,
    SOURCE,
    Tier,
    tier_of,
)
from aac_conformance.support.pointer import child, leaves, resolve, steps_of

BlockStatus = Literal["absent", "accepted", "refused"]

BLOCK_NAME = "org.agentactioncapsule.otel"
TOP_PATH = f"/{BLOCK_NAME}"
NESTED_PATH = f"/model_attestation/compute_attestation/{BLOCK_NAME}"
ID_FIELDS = tuple(member.name for member in MEMBERS if member.form == "id")
SPAN_ATTRIBUTE = "aac.capsule_id"

_NAMESPACED = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*[.:].", re.DOTALL)
_DIGEST = re.compile(r"(?:[\w-]+:)?[0-9a-f]{64,128}")
_REVISION = re.compile(r"\b(?:[0-9a-f]{7,}|v?\d[\w.-]*)\b")
# The names that may hold any value.
_UNRESTRICTED = {
    "block": frozenset(member.name for member in MEMBERS),
    "resource": frozenset(RESOURCE[Tier.CLEAR]),
    "semconv": frozenset((SOURCE, *SEMCONV[Tier.CLEAR], *SEMCONV[Tier.CONDITIONAL])),
}
_PATHS = {"block": "", "resource": f"/{RESOURCE_MEMBER.name}", "semconv": f"/{SEMCONV_MEMBER.name}"}
_FORBIDDEN = {
    Tier.IDENTITY: ("OTEL-NO-IDENTITY", "identifies a user or a session"),
    Tier.CONTENT: ("OTEL-NO-CONTENT", "is content"),
    Tier.BAGGAGE: ("OTEL-NO-BAGGAGE", "is baggage"),
    Tier.TRACESTATE: ("OTEL-NO-TRACESTATE", "is tracestate"),
    Tier.OUT_OF_SCOPE: ("OTEL-OUT-OF-SCOPE", "is an evaluation or a metric"),
}
_NEVER_ENTERS_RULES = frozenset(_FORBIDDEN[tier][0] for tier in NEVER_ENTERS)
_UNLISTED = {
    "block": ("OTEL-BARE-MEMBER", "is neither defined by the draft nor namespaced"),
    "resource": ("OTEL-RESOURCE-UNLISTED", "is not a listed resource attribute"),
    "semconv": ("OTEL-SEMCONV-UNLISTED", "is not a listed GenAI attribute"),
}


def find_blocks(capsule: JsonObject) -> dict[str, Any]:
    """The blocks that the Capsule has at the two lawful paths, keyed by JSON Pointer."""
    blocks = {TOP_PATH: capsule[BLOCK_NAME]} if BLOCK_NAME in capsule else {}
    model = capsule.get("model_attestation")
    compute = model.get("compute_attestation") if type(model) is dict else None
    if type(compute) is dict and BLOCK_NAME in compute:
        blocks[NESTED_PATH] = compute[BLOCK_NAME]
    return blocks


def check_blocks(blocks: dict[str, Any]) -> tuple[BlockStatus, list[Finding]]:
    """The extension's answer for a Capsule's blocks, with paths from the Capsule's root."""
    if not blocks:
        return "absent", []
    findings = []
    for root, block in blocks.items():
        findings += check_block(block, root)
    if len(blocks) > 1 and _typed(blocks[TOP_PATH]) != _typed(blocks[NESTED_PATH]):
        findings.append(Finding("OTEL-BOTH-PATHS", NESTED_PATH, "differs from the block at the top level"))
    return "refused" if findings and decisive(findings) else "accepted", findings


def check_block(block: Any, root: str = "") -> list[Finding]:
    """The block's breaches of the extension. Each path is `root`, followed by the path within the block."""
    findings = check_structure(block, "block", root)
    if type(block) is not dict:
        return findings
    resource, semconv = part(block, RESOURCE_MEMBER.name), part(block, SEMCONV_MEMBER.name)
    if not _UNRESTRICTED["block"].issuperset(block):
        findings += _check_names(block, "block", root)
    if not _UNRESTRICTED["resource"].issuperset(resource):
        findings += _check_names(resource, "resource", root)
    if not _UNRESTRICTED["semconv"].issuperset(semconv):
        findings += _check_names(semconv, "semconv", root)
    source = semconv.get(SOURCE)
    if type(source) is str and not _names_a_revision(source):
        path = child(root + _PATHS["semconv"], SOURCE)
        findings.append(Finding("OTEL-SEMCONV-SOURCE", path, "lacks a repository or a revision"))
    return findings


def within_block(path: str) -> str | None:
    """A path from the Capsule's root as a path from the block's, or None if it is outside the block."""
    for root in (TOP_PATH, NESTED_PATH):
        if path == root or path.startswith(root + "/"):
            return path[len(root) :]
    return None


def refused_paths(findings: list[Finding]) -> list[str]:
    """The members for which the block is refused, as JSON Pointers from the block's root."""
    return sorted({within_block(finding.path) or "" for finding in decisive(findings)})


def is_stray_name(finding: Finding, capsule: JsonObject) -> bool:
    """Whether the finding is a never-enters name that a verifier may accept with only a warning (reading V6)."""
    if finding.requirement not in _NEVER_ENTERS_RULES:
        return False
    name, *deeper = steps_of(within_block(finding.path) or "")
    must_refuse = bool(deeper) or name in (*SESSION_IDS, "baggage", "tracestate")
    return not must_refuse or resolve(capsule, finding.path) is None


def digest_of(text: str) -> str:
    """SHA-256 of the UTF-8 text, which the block carries in place of a value that may not be in clear."""
    return sha256(utf8(text)).hexdigest()


def is_digest(value: Any) -> bool:
    return type(value) is str and _DIGEST.fullmatch(value) is not None


def _check_names(members: JsonObject, container: str, root: str) -> list[Finding]:
    findings, free = [], _UNRESTRICTED[container]
    for name in members:
        if name not in free:
            if_clear, if_digested = _restriction(container, name, root)
            if finding := if_digested if is_digest(members[name]) else if_clear:
                findings.append(finding)
    return findings


# Cached, since a deployment's Capsules all use the same few names.
@lru_cache(maxsize=1024)
def _restriction(container: str, name: str, root: str) -> tuple[Finding | None, Finding | None]:
    """The finding if this name holds a clear value, and the finding if it holds a digest."""
    tier = tier_of(name, container)
    path = child(root + _PATHS[container], name)
    if tier is Tier.DIGEST_ONLY:
        return Finding("OTEL-DIGEST-ONLY", path, "is digest-only but is not a digest"), None
    if tier is Tier.MACHINE:
        clear = Finding("OTEL-MACHINE-CLEAR", path, "identifies a machine in clear")
        return clear, Finding("OTEL-MACHINE-DIGEST", path, "is a digest of a machine identifier")
    if tier in _FORBIDDEN or (tier is Tier.UNLISTED and not (container == "block" and _NAMESPACED.match(name))):
        requirement, message = _FORBIDDEN.get(tier, _UNLISTED[container])
        finding = Finding(requirement, path, message)
        return finding, finding
    return None, None


@lru_cache(maxsize=64)
def _names_a_revision(source: str) -> bool:
    rest, revisions = _REVISION.subn("", source)
    return revisions > 0 and any(map(str.isalpha, rest))


def _typed(block: Any) -> dict[str, tuple[type, Any]]:
    # Python takes True for 1; JSON does not.
    return {path: (type(value), value) for path, value in leaves(block)}
