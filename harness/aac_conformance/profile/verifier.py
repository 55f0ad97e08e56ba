"""The reference verifier: the Class 1 checks of the base draft, and the extension's check of the block."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from aac_conformance.profile.assurance import chain_parent, derive
from aac_conformance.profile.block import BlockStatus, check_blocks, find_blocks, refused_paths
from aac_conformance.profile.canonical import (
    MALFORMED,
    Canonicaliser,
    JsonObject,
    bulk_canonical_bytes,
    canonical_bytes,
    derive_id,
    parse,
    parse_loosely,
    utf8,
)
from aac_conformance.profile.chains import Chains, step_of
from aac_conformance.profile.class1 import check_semantics, unregistered_values, unresolved_references
from aac_conformance.profile.findings import UNKNOWN_BASE, Finding, Refused, check_of, decisive, stated_by
from aac_conformance.profile.revisions import DEFAULT_BASE, Base, is_base
from aac_conformance.profile.structure import check_structure
from aac_conformance.support.pointer import is_within

# A Capsule that does not declare format 4 and JCS gets no digest at all.
DECLARATIONS = ("BASE-FORMAT", "BASE-CANONICALIZATION")

_WRONG_ID = Finding("BASE-ID", "/capsule_id", "is not the id that the Capsule hashes to")
_UNREADABLE_STORE = Finding("BASE-CHAIN-PARENT", "/chain", "cannot be checked: the store is no iterable of texts")
_NO_STORE = Finding("BASE-FINDINGS-NOT-RUN", "/chain", "was not checked, since there is no store")
_TEXT = (str, bytes, bytearray, memoryview)


@dataclass(slots=True)
class Verification:
    """`ok` is the Class 1 verdict, which the block never changes. Trust no other field unless it is true."""

    ok: bool
    capsule_id: str | None  # As recomputed; None where no id can be.
    findings: list[Finding]
    otel: BlockStatus
    block_findings: list[Finding]
    capsule: JsonObject  # Empty if the text is no JSON object.
    blocks: dict[str, Any]  # By JSON Pointer.
    parent: str | None  # The chain parent's id, if it is well formed.
    base: Base = DEFAULT_BASE
    had_store: bool = False

    def __bool__(self) -> bool:
        return self.ok

    def add(self, findings: list[Finding]) -> None:
        self.findings += findings
        self.ok = not decisive(self.findings)

    @property
    def relation(self) -> Any:
        """The chain's relation, or None if the Capsule has no well-formed parent."""
        return self.parent and self.capsule["chain"].get("relation")

    @property
    def failed_checks(self) -> list[int]:
        return sorted({check_of(finding) for finding in decisive(self.findings)})

    @property
    def refused_paths(self) -> list[str]:
        return refused_paths(self.block_findings)

    @property
    def derived(self) -> dict[str, str]:
        return derive(self.capsule)

    @property
    def unregistered(self) -> list[Finding]:
        return unregistered_values(self.capsule)

    @property
    def notices(self) -> list[Finding]:
        """Findings that only inform: unregistered values, and checks that could not be run."""
        unchecked = unresolved_references(self.capsule)
        if "chain" in self.capsule and not self.had_store:
            unchecked.append(_NO_STORE)
        return self.unregistered + stated_by(self.base, unchecked)


def verify(text: str | bytes, store: Iterable[str | bytes] | None = None, *, base: Base = DEFAULT_BASE) -> Verification:
    """Verify one Capsule's JSON text. `store` holds the texts of earlier Capsules. It never raises."""
    if not is_base(base):
        return _unreadable([UNKNOWN_BASE], DEFAULT_BASE)
    if not isinstance(text, _TEXT):
        return _unreadable([Finding("BASE-JSON", "", f"is of type {type(text).__name__}, not str or bytes")], base)
    result = _check(*_parse_and_hash(utf8(text), canonical_bytes), base)
    if store is not None and result.parent is not None:
        try:
            earlier = verify_each([utf8(stored) for stored in store], base)
        except Exception:  # The store is the caller's iterable, which may hold or raise anything.
            result.add([_UNREADABLE_STORE])
        else:
            check_links([*earlier, result], base)
    return result


def verify_each(texts: Sequence[bytes], base: Base = DEFAULT_BASE) -> list[Verification]:
    """`verify` without a store, for bulk work: the results are the same, and the canonicaliser is a faster one."""
    parsed = [_parse_and_hash(text, bulk_canonical_bytes) for text in texts]
    return [_check(capsule, capsule_id, findings, base) for capsule, capsule_id, findings in parsed]


def check_links(results: Sequence[Verification], base: Base) -> Chains:
    """Add the findings of check 6 to results that are in ledger order."""
    steps = [step_of(result.capsule) for result in results]
    pairs = list(zip(results, steps, strict=True))
    ids = {result.capsule_id for result in results if result.capsule_id}
    chains = Chains(ids, {result.capsule_id: step for result, step in pairs if result.capsule_id and step}, base)
    for result, step in pairs:
        result.had_store = True
        if result.parent:
            result.add(chains.check_link(result.parent, step))
    return chains


def _parse_and_hash(text: bytes, canonicalise: Canonicaliser) -> tuple[JsonObject | None, str | None, list[Finding]]:
    """The Capsule and its id. For a text that has no id: what an ordinary parser reads in it, and why it has none."""
    try:
        capsule = parse(text)
        return capsule, derive_id(capsule, canonicalise), []
    except Refused as refusal:
        return None if refusal.findings == (MALFORMED,) else parse_loosely(text), None, list(refusal.findings)


def _check(capsule: JsonObject | None, capsule_id: str | None, findings: list[Finding], base: Base) -> Verification:
    """Every check but the part of check 6 that needs a store."""
    if capsule is None:
        return _unreadable(findings, base)
    findings += check_structure(capsule, "capsule")
    if findings and any(finding.requirement in DECLARATIONS for finding in findings):
        capsule_id = None
    elif capsule_id and capsule_id != capsule.get("capsule_id"):
        findings.append(_WRONG_ID)
    parent = chain_parent(capsule)
    findings += check_semantics(capsule, parent)
    if findings:
        findings = stated_by(base, _within_format(findings))
    ok = not (findings and decisive(findings))

    blocks = find_blocks(capsule)
    otel, block_findings = check_blocks(blocks)
    return Verification(ok, capsule_id, findings, otel, block_findings, capsule, blocks, parent, base)


def _within_format(findings: list[Finding]) -> list[Finding]:
    """References are defined only for format 4, so they are not held against a Capsule of another format."""
    if any(finding.requirement == "BASE-FORMAT" for finding in findings):
        return [finding for finding in findings if not is_within(finding.path, "/references")]
    return findings


def _unreadable(findings: list[Finding], base: Base) -> Verification:
    return Verification(False, None, findings, "absent", [], {}, {}, None, base)
