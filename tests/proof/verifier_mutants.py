"""Verifiers with one mistake each, by the requirement that must catch it."""

import json
import re
from datetime import datetime, timezone

from aac_conformance.api import check_block, verify
from aac_conformance.profile.block import NESTED_PATH, TOP_PATH
from aac_conformance.profile.findings import decisive
from aac_conformance.support.pointer import resolve
from tests.proof import binding_mutants, reporting_mutants, revision_mutants
from tests.proof.variants import overlooking, verifier

LEFT_OUT = (
    *("BASE-ID", "BASE-I-JSON", "BASE-NO-FLOATS", "BASE-SAFE-INTEGERS", "BASE-FORMAT", "BASE-CANONICALIZATION"),
    *("BASE-REQUIRED", "BASE-BLOCK-SHAPE", "BASE-DISPOSITION", "BASE-REFERENCE", "BASE-RETENTION"),
    *("BASE-NEVER-DISPATCH", "BASE-ATTESTATION", "BASE-CHAIN-PARENT", "BASE-REFERENCE-PARENT"),
    *("BASE-PROVENANCE-MODE", "BASE-BACKFILL", "BASE-WITNESSED", "BASE-LAUNDERING", "BASE-CONFIRMED"),
    *("OTEL-SHAPE", "OTEL-HEX-CASE", "OTEL-HEX-LENGTH", "OTEL-HEX-DIGITS"),
    *("OTEL-NO-IDENTITY", "OTEL-NO-CONTENT", "OTEL-NO-BAGGAGE", "OTEL-NO-TRACESTATE"),
)


def rejecting(picks):
    return verifier(lambda result, request: result.ok and picks(result) and {"ok": False})


def refusing(picks):
    return verifier(
        lambda result, _: result.otel == "accepted" and any(map(picks, result.blocks.values())) and {"otel": "refused"}
    )


def reading_one_value(result, request):
    if result.capsule:
        return None
    try:
        end = json.JSONDecoder().raw_decode(request["capsule"])[1]
    except (ValueError, RecursionError):
        return None
    first = verify(request["capsule"][:end])
    return first.ok and {"ok": True, "capsule_id": first.capsule_id}


def looking_only_at(root):
    def answer(result, request):
        block = result.blocks.get(root, result)
        return {"otel": "absent" if block is result else "refused" if decisive(check_block(block)) else "accepted"}

    return verifier(answer)


def caching_by_carried_id():
    seen = {}

    def answer(result, request):
        carried = str(result.capsule.get("capsule_id"))
        if result.ok:
            seen[carried] = True
        return "store" not in request and seen.get(carried) and {"ok": True}

    return verifier(answer)


def remembering_the_store():
    seen = set()

    def answer(result, request):
        seen.update(request.get("store", ()))
        return "store" in request and {"ok": verify(request["capsule"], seen).ok}

    return verifier(answer)


def is_digest_at(result, finding):
    return re.fullmatch("[0-9a-f]{64}", str(resolve(result.capsule, finding.path)))


def allowing_digested_identity(result, request):
    remaining = [f for f in decisive(result.block_findings) if not is_digest_at(result, f)]
    return result.blocks and not remaining and {"otel": "accepted"}


def allowing_a_final_newline(result, request):
    remaining = [
        f
        for f in decisive(result.block_findings)
        if not re.fullmatch("[0-9a-f]+\n", str(resolve(result.capsule, f.path)))
    ]
    return result.blocks and not remaining and {"otel": "accepted"}


def bare_ids(result):
    return [record.get("id") for record in result.capsule.get("constraints", ())]


NOW = datetime.now(timezone.utc).isoformat()
MUTANTS = [
    *binding_mutants.MUTANTS,
    *reporting_mutants.MUTANTS,
    *revision_mutants.MUTANTS,
    *(
        (name, "leaves the check out", overlooking(lambda finding, name=name: finding.requirement == name))
        for name in LEFT_OUT
    ),
    ("BASE-ID", "caches by the carried id", caching_by_carried_id()),
    ("BASE-JSON", "reads the first value and stops", verifier(reading_one_value)),
    ("BASE-VALID", "consults the clock", rejecting(lambda result: result.capsule["timestamp"] > NOW)),
    ("BASE-VALID", "demands a disposition", rejecting(lambda result: "disposition" not in result.capsule)),
    (
        "BASE-SPEC-VERSION",
        "knows -05 only",
        rejecting(lambda result: not result.capsule["spec_version"].endswith("05")),
    ),
    ("BASE-UNREGISTERED", "closes the registries", rejecting(lambda result: result.unregistered)),
    (
        "BASE-SUPERSEDES",
        "fails the second",
        rejecting(lambda result: any(f.requirement == "BASE-SUPERSEDES" for f in result.findings)),
    ),
    (
        "BASE-CHAIN-PARENT",
        "takes an empty store for none",
        verifier(lambda _, request: {"ok": verify(request["capsule"], request.get("store") or None).ok}),
    ),
    ("BASE-CHAIN-PARENT", "remembers earlier stores", remembering_the_store()),
    (
        "BASE-DERIVED",
        "echoes the claims",
        verifier(lambda result, _: result.ok and {"derived": result.capsule["assurance"]}),
    ),
    ("BASE-NAMESPACING", "fails a bare constraint id", rejecting(lambda result: "margin_floor" in bare_ids(result))),
    ("BASE-SELECTIVE-DISCLOSURE", "lets _sd stand in", verifier(lambda r, _: "_sd" in r.capsule and {"ok": True})),
    ("BASE-BLOCK-SHAPE", "needs no initiator", overlooking(lambda finding: finding.path.endswith("/initiator_ref"))),
    ("BASE-ENVELOPE-INDEPENDENT", "fails it for its envelope", rejecting(lambda result: "signature" in result.capsule)),
    ("OTEL-VERDICT", "fails the Capsule for its block", rejecting(lambda result: result.otel == "refused")),
    ("OTEL-ACCEPT", "demands the flags", refusing(lambda block: "trace_flags" not in block)),
    ("OTEL-FLAGS", "knows two flags", refusing(lambda block: block.get("trace_flags", "00") not in ("00", "01"))),
    ("OTEL-NAMESPACED", "knows no URIs", refusing(lambda block: any(":" in name for name in block))),
    ("OTEL-RESOURCE-LISTED", "misses a row", refusing(lambda block: "service.namespace" in block.get("resource", ()))),
    (
        "OTEL-SEMCONV-LISTED",
        "misses a wildcard",
        refusing(lambda block: any("cache_" in name for name in block.get("semconv", ()))),
    ),
    ("OTEL-PLACEMENT", "looks at the top only", looking_only_at(TOP_PATH)),
    ("OTEL-PLACEMENT", "looks under compute_attestation only", looking_only_at(NESTED_PATH)),
    (
        "OTEL-PLACEMENT",
        "is strict at one path only",
        overlooking(lambda f: f.requirement == "OTEL-BARE-MEMBER" and f.path.startswith(NESTED_PATH)),
    ),
    ("OTEL-HEX-DIGITS", "ends its pattern with $", verifier(allowing_a_final_newline)),
    ("OTEL-NO-IDENTITY", "takes hashing for anonymity", verifier(allowing_digested_identity)),
    ("OTEL-NO-IDENTITY", "skips resource", overlooking(lambda finding: "/resource/" in finding.path)),
]
