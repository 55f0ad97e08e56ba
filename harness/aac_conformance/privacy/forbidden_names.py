"""Finds forbidden (never-enters) member names that the block's own rules miss: in extensions, or spelt differently."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from aac_conformance.privacy.kinds import Kind
from aac_conformance.privacy.names import never_enters
from aac_conformance.profile.assurance import part
from aac_conformance.profile.block import BLOCK_NAME, NESTED_PATH, TOP_PATH, is_digest
from aac_conformance.profile.canonical import OUTSIDE_THE_ID, JsonObject
from aac_conformance.profile.findings import Finding
from aac_conformance.profile.tiers import Tier, tier_of
from aac_conformance.profile.verifier import Verification
from aac_conformance.support.pointer import child
from aac_conformance.support.schemas import schema

_COMPUTE_PATH = NESTED_PATH.removesuffix(TOP_PATH)
_DEFINED = frozenset(
    (*schema("capsule")["properties"], "format_version", "canonicalization_id", *OUTSIDE_THE_ID, BLOCK_NAME)
)
_DEFINED_IN_BLOCK = frozenset(schema("block")["properties"])
_UNLISTED = ("OTEL-RESOURCE-UNLISTED", "OTEL-SEMCONV-UNLISTED")
_BREACH = {
    Kind.IDENTITY: "is named as a user or session identifier",
    Kind.SECRET: "is named as a secret",
    Kind.CONTENT: "is named as content",
}


def find_forbidden_names(result: Verification) -> list[Finding]:
    """Looks at member names alone, so it needs no span to compare with."""
    found = _search_outside_blocks(result.capsule)
    # The block's own rules have looked at every name in resource and semconv.
    unlisted = result.block_findings and any(finding.requirement in _UNLISTED for finding in result.block_findings)
    for path, block in result.blocks.items():
        if type(block) is dict and (unlisted or not _DEFINED_IN_BLOCK.issuperset(block)):
            found += _search_block(block, path)
    return found


def find_forbidden_names_in(capsule: JsonObject) -> list[Finding]:
    """The same for a Capsule that has not been verified."""
    found = _search_outside_blocks(capsule)
    for path, holder in ((TOP_PATH, capsule), (NESTED_PATH, _compute_attestation(capsule))):
        found += _search_block(part(holder, BLOCK_NAME), path)
    return found


def _compute_attestation(capsule: JsonObject) -> JsonObject:
    return part(part(capsule, "model_attestation"), "compute_attestation")


def _search_outside_blocks(capsule: JsonObject) -> list[Finding]:
    found = [] if _DEFINED.issuperset(capsule) else _search_extensions(capsule, "")
    compute = _compute_attestation(capsule)
    return found + _search_extensions(compute, _COMPUTE_PATH) if len(compute) > (BLOCK_NAME in compute) else found


def _search_extensions(holder: JsonObject, path: str) -> list[Finding]:
    found: list[Finding] = []
    for name, member in holder.items():
        if name not in _DEFINED and (type(member) in (dict, list) or _by_the_draft(name)):
            found += _search({name: member}, path, in_block=False)
    return found


def _search_block(block: JsonObject, root: str) -> list[Finding]:
    found: list[Finding] = []
    for container in ("block", "resource", "semconv"):
        members, path = (block, root) if container == "block" else (part(block, container), f"{root}/{container}")
        for name in members:
            if name not in _DEFINED_IN_BLOCK and tier_of(name, container) is Tier.UNLISTED:
                found += _search({name: members[name]}, path, in_block=True)
    return found


def _search(holder: Any, path: str, *, in_block: bool) -> Iterator[Finding]:
    """Outside the block a name may mean something else, so only the names that the draft lists are reported there."""
    name_kind = never_enters if in_block else _by_the_draft
    members = holder.items() if type(holder) is dict else enumerate(holder)
    for step, member in members:
        kind = name_kind(step) if type(step) is str else None
        commits_to_content = kind is Kind.CONTENT and not in_block and is_digest(member)
        if kind and member and member is not True and not commits_to_content:
            yield Finding("OTEL-NO-DISGUISE", child(path, step), _BREACH[kind])
        elif type(member) in (dict, list):
            yield from _search(member, child(path, step), in_block=in_block)


@lru_cache(maxsize=4096)
def _by_the_draft(name: str) -> Kind | None:
    return never_enters(name) if tier_of(name, "block") in (Tier.IDENTITY, Tier.CONTENT) else None
