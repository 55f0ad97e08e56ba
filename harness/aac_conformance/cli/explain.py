"""`explain`: whether one Capsule or bare block is right and why not, with its id and its canonical bytes."""

import argparse
import codecs
import json
import sys
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from aac_conformance.cli import FAILED, PASSED
from aac_conformance.ledger.rules import Rules
from aac_conformance.ledger.signatures import signature_of
from aac_conformance.privacy.own_span import find_leaks
from aac_conformance.privacy.safe_names import safe_path
from aac_conformance.profile.assurance import is_sha256
from aac_conformance.profile.block import BLOCK_NAME, check_block, within_block
from aac_conformance.profile.canonical import JsonObject, canonical_bytes, covered_members, parse, parse_loosely
from aac_conformance.profile.findings import Finding, Refused, decisive
from aac_conformance.profile.producer_rules import producer_findings
from aac_conformance.profile.requirements import REQUIREMENTS, requirements_for
from aac_conformance.profile.revisions import DEFAULT_BASE, REVISIONS, Base
from aac_conformance.profile.tiers import MEMBERS
from aac_conformance.profile.verifier import verify
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import read_bytes, read_text
from aac_conformance.support.inputs import STDIN
from aac_conformance.support.text import as_text, printable

_ONLY_IN_CAPSULES = ("spec_version", "format_version", "capsule_id", "action_id", "model_attestation")
# Breaches that mean a private value is in the text, in addition to those that the leak search reports.
_PRIVATE = ("OTEL-NO-IDENTITY", "OTEL-NO-CONTENT", "OTEL-NO-BAGGAGE", "OTEL-NO-TRACESTATE")


class _Explanation(NamedTuple):
    subject: str  # "Capsule" or "block".
    value: Any  # As parsed. The findings' paths lead into it.
    facts: list[tuple[str, str]]
    findings: list[Finding]
    notices: list[Finding]
    leaks: list[Finding]  # Their paths are already safe to show.
    canonical: bytes | None


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits 1 if it breaks a rule at the level must. For a whole ledger, use `audit`."
    parser.add_argument("file", type=Path, metavar="FILE", help="one Capsule, or a bare block, as JSON; - for stdin")
    parser.add_argument(
        "--base", choices=REVISIONS, default=DEFAULT_BASE, help="the revision of the base draft (default: %(default)s)"
    )


def execute(args: argparse.Namespace) -> int:
    text = _read(args.file)
    value = parse_loosely(text) or {}
    is_block = value.keys().isdisjoint(_ONLY_IN_CAPSULES) and any(
        name in value for name in (BLOCK_NAME, *(member.name for member in MEMBERS))
    )
    explanation = _explain_block(text, value) if is_block else _explain_capsule(text, args.base)
    reported = {(finding.requirement, finding.path) for finding in explanation.leaks}
    own = [finding._replace(path=safe_path(finding.path, explanation.value)) for finding in explanation.findings]
    findings = explanation.leaks + [one for one in own if (one.requirement, one.path) not in reported]
    is_right = not any(_level(finding, args.base) == "must" for finding in findings)
    print(as_text(_lines(explanation, findings, is_right, args.base)), end="")
    return PASSED if is_right else FAILED


def _read(path: Path) -> bytes:
    content = read_bytes(Path("/dev/stdin") if path == STDIN else path)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise CannotRun(f"{path} is UTF-16 text; save it as UTF-8")
    text = read_text(path, content)
    if not text.strip():
        raise CannotRun(f"{path} is empty")
    try:
        value, end = json.JSONDecoder().raw_decode(text.lstrip())
    except json.JSONDecodeError as error:
        skipped_lines = text[: len(text) - len(text.lstrip())].count("\n")
        raise CannotRun(f"{path} is not JSON: {error.msg} at line {error.lineno + skipped_lines}") from None
    except (RecursionError, ValueError):
        return text.encode()  # The verifier names the limit that it is beyond.
    if isinstance(value, list) or text.lstrip()[end:].lstrip().startswith("{"):
        raise CannotRun(f"{path} holds a list of records, and `explain` takes one; use `audit` for a ledger")
    return text.encode()


def _explain_capsule(text: bytes, base: Base) -> _Explanation:
    result = verify(text, base=base)
    signature = signature_of(result, Rules(base))
    checks = ", ".join(map(str, result.failed_checks))
    facts = [("Class 1", "passes" if result.ok else f"fails check {checks}"), ("block", result.otel)]
    if signature is not None:
        key = signature.public_key
        facts.append(("signature", f"valid, by the key {key.hex()}" if key else "not valid for the right id"))
    if result.parent:
        facts.append(("parent", "not looked for; `audit` does that in a ledger"))
    carried = result.capsule.get("capsule_id")
    facts.append(("right id", result.capsule_id or "none can be derived, for the reason below"))
    if result.capsule_id and carried != result.capsule_id and is_sha256(str(carried).lower()):
        facts.append(("carried id", str(carried)))
    findings = producer_findings(result) + list(signature.findings if signature is not None else ())
    canonical = canonical_bytes(covered_members(result.capsule)) if result.capsule_id else None
    return _Explanation("Capsule", result.capsule, facts, findings, result.notices, _leaks(result.capsule), canonical)


def _explain_block(text: bytes, value: JsonObject) -> _Explanation:
    """The block may stand alone, or under its name as in the draft's examples."""
    block = value.get(BLOCK_NAME, value)
    findings = check_block(block)
    facts = [("block", "refused" if decisive(findings) else "accepted")]
    try:
        strict = parse(text)
        canonical = canonical_bytes(strict.get(BLOCK_NAME, strict))
    except Refused as refusal:
        canonical, facts = None, [("block", "no Capsule that holds it has an id, for the reason below")]
        findings += refusal.findings
    leaks = [leak._replace(path=within_block(leak.path) or "") for leak in _leaks({BLOCK_NAME: block})]
    return _Explanation("block", block, facts, findings, [], leaks, canonical)


def _leaks(capsule: JsonObject) -> list[Finding]:
    return [leak.finding for leak in find_leaks([capsule], [])]


def _level(finding: Finding, base: Base) -> str:
    """How strongly the rule binds the Capsule's author."""
    if finding.requirement == "BASE-ANCHORED":
        return "note"  # The author may hold the receipt that would show it.
    requirement = requirements_for(base).get(finding.requirement, REQUIREMENTS[finding.requirement])
    return requirement.producer or requirement.level


def _lines(explanation: _Explanation, findings: list[Finding], is_right: bool, base: Base) -> Iterator[str]:
    yield f"This {explanation.subject} is {'right' if is_right else 'wrong'}, under {REVISIONS[base].draft}."
    if caveat := REVISIONS[base].caveat:
        yield caveat
    yield from (f"  {name:<12}{fact}" for name, fact in explanation.facts)
    for finding in findings:
        requirement = requirements_for(base).get(finding.requirement, REQUIREMENTS[finding.requirement])
        yield ""
        yield f"{_level(finding, base)}: {finding.path or f'the {explanation.subject}'} {finding.message}"
        yield f'  {requirement.id}, in "{requirement.section}" of the {requirement.draft} draft: {requirement.text}'
    if explanation.notices:
        yield ""
    for notice in explanation.notices:
        yield f"note: {safe_path(notice.path, explanation.value)} {notice.message}, which fails nothing"
    if explanation.canonical is not None:
        yield ""
        is_private = bool(explanation.leaks) or any(finding.requirement in _PRIVATE for finding in findings)
        yield from _canonical_lines(explanation.canonical, is_private)


def _canonical_lines(canonical: bytes, is_private: bool) -> Iterator[str]:
    heading = f"Canonical form (RFC 8785), {len(canonical):,} bytes with SHA-256 {sha256(canonical).hexdigest()}"
    if is_private:
        yield f"{heading}, is not shown, since it holds a private value. Remove that and run this again."
    elif _prints_exactly(canonical.decode()):
        yield from (f"{heading}:", canonical.decode())
    else:
        yield from (f"{heading}, in hex since it holds characters that a terminal may not show:", canonical.hex())


def _prints_exactly(text: str) -> bool:
    return printable(text) == text and (text.isascii() or codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8")
