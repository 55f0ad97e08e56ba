"""The reference verifier: Class 1, and the block beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from aac_conformance.profile.assurance import chain_parent, derive
from aac_conformance.profile.block import BlockStatus, check_blocks, find_blocks, within_block
from aac_conformance.profile.canonical import MALFORMED, JsonObject, derive_id, parse, parse_loosely, utf8
from aac_conformance.profile.class1 import Store, check_chain, check_semantics, unregistered_values
from aac_conformance.profile.findings import Finding, Refused, decisive
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.profile.structure import check_structure

# A Capsule that does not declare format 4 and JCS gets no digest at all.
DECLARATIONS = ("BASE-FORMAT", "BASE-CANONICALIZATION")

_WRONG_ID = Finding("BASE-ID", "/capsule_id", "is not the id that the Capsule hashes to")


@dataclass(slots=True)
class Verification:
    """`ok` is the base verdict, and gates trust in all the rest. The block never changes it."""

    ok: bool
    capsule_id: str | None  # As recomputed; None where no id can be.
    findings: list[Finding]
    otel: BlockStatus
    block_findings: list[Finding]
    capsule: JsonObject  # Empty if the text is no JSON object.
    blocks: dict[str, Any]  # By JSON Pointer.
    parent: str | None  # The chain parent's id, if it is well formed.

    @property
    def relation(self) -> Any:
        """To the parent; None without one."""
        return self.parent and self.capsule["chain"].get("relation")

    @property
    def failed_checks(self) -> list[int]:
        return sorted({REQUIREMENTS[finding.requirement].check or 1 for finding in decisive(self.findings)})

    @property
    def refused_paths(self) -> list[str]:
        """JSON Pointers from the block's root."""
        return sorted({within_block(finding.path) or "" for finding in decisive(self.block_findings)})

    @property
    def derived(self) -> dict[str, str]:
        return derive(self.capsule)

    @property
    def unregistered(self) -> list[Finding]:
        return unregistered_values(self.capsule)


def verify(text: str | bytes, store: Iterable[str | bytes] | None = None) -> Verification:
    """Verify one Capsule's JSON text. `store` holds the texts of earlier Capsules. It never raises."""
    result = verify_each([utf8(text)])[0]
    if store is None or result.parent is None:
        return result
    findings = result.findings + check_chain(result.parent, result.relation, _index(store))
    return replace(result, ok=not decisive(findings), findings=findings)


def verify_each(texts: Sequence[bytes]) -> list[Verification]:
    """All but the part of check 6 that needs a store. Steps run over all texts, for the processor's cache."""
    bound = [_bind(text) for text in texts]
    capsules = [capsule for capsule, _, _ in bound if capsule is not None]
    structures = [check_structure(capsule, "capsule") for capsule in capsules]
    all_blocks = list(map(find_blocks, capsules))
    steps = zip(structures, all_blocks, list(map(check_blocks, all_blocks)), strict=True)
    results = []
    for capsule, capsule_id, findings in bound:
        if capsule is None:
            results.append(Verification(False, None, findings, "absent", [], {}, {}, None))
            continue
        structure, blocks, (otel, block_findings) = next(steps)
        findings += structure
        if structure and any(finding.requirement in DECLARATIONS for finding in structure):
            capsule_id = None
        elif capsule_id and capsule_id != capsule.get("capsule_id"):
            findings.append(_WRONG_ID)
        parent = chain_parent(capsule)
        findings += check_semantics(capsule, parent)
        ok = not (findings and decisive(findings))
        results.append(Verification(ok, capsule_id, findings, otel, block_findings, capsule, blocks, parent))
    return results


def _bind(text: bytes) -> tuple[JsonObject | None, str | None, list[Finding]]:
    """The Capsule and its id; or what can be read of it, and why it has none."""
    try:
        capsule = parse(text)
        return capsule, derive_id(capsule), []
    except Refused as refusal:
        return None if refusal.findings == (MALFORMED,) else parse_loosely(text), None, list(refusal.findings)


def _index(texts: Iterable[str | bytes]) -> Store:
    earlier = verify_each([utf8(text) for text in texts])
    return Store(
        ids={result.capsule_id for result in earlier if result.capsule_id},
        superseded={result.parent for result in earlier if result.parent and result.relation == "supersedes"},
    )
