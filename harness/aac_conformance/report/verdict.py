"""From results to claims, requirement outcomes and the verdict. `report verify` derives them again from here."""

from collections.abc import Iterable
from typing import Any

from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.suite.case import CLAIMS_OF_OP
from aac_conformance.suite.examine import Result

FAILING = ("fail", "error")
CLAIMS = {
    "base-verifier": "Binding and Class 1, with the same verdict whatever the block holds",
    "otel-verifier": "That, and the right answer on the block",
    "binding": "The pinned id for each body, and a refusal where there is none",
    "otel-producer": "Valid Capsules that are true to the span and leak nothing",
    "envelope-verifier": "Producer Envelopes",
}
OP_OF_CLAIM = {claim: op for op, claims in CLAIMS_OF_OP.items() for claim in claims}

_WORST_LAST = ("skip", "pass", "warn", "error", "fail")


def claims_lost(result: Result) -> set[str]:
    if result["outcome"] not in FAILING:
        return set()
    musts = [problem for problem in result["problems"] if problem["level"] == "must"]
    return {claim for problem in musts for claim in problem["claims"]} or set(CLAIMS_OF_OP[result["op"]])


def decide(implementation: dict[str, Any], results: list[Result], *, complete: bool) -> dict[str, Any]:
    """The report's `verdict`, `claims` and `claim_notes`. Only a complete run can earn a claim."""
    lost = {claim for result in results for claim in claims_lost(result)}
    claims, notes = {}, {}
    for claim in CLAIMS:
        if missing := _missing(claim, implementation):
            claims[claim], notes[claim] = "not-claimed", f"the adapter does not declare {missing}"
        elif claim in lost or complete:
            claims[claim], notes[claim] = "fail" if claim in lost else "pass", _limits(claim, implementation)
        else:
            claims[claim], notes[claim] = "not-claimed", "only part of the suite ran"
    decided = complete and any(outcome != "not-claimed" for outcome in claims.values())
    verdict = "incomplete" if not decided else "non-conformant" if "fail" in claims.values() else "conformant"
    return {"verdict": verdict, "claims": claims, "claim_notes": {claim: note for claim, note in notes.items() if note}}


def requirement_outcomes(results: Iterable[Result]) -> list[dict[str, Any]]:
    seen: set[tuple[str, str]] = set()
    for result in results:
        seen.update([(requirement, "pass") for requirement in result.get("checked", ())])
        for problem in result.get("problems", ()):
            seen.add((problem["requirement"], result["outcome"] if problem["level"] == "must" else "warn"))
    worst = dict(sorted(seen, key=lambda pair: _WORST_LAST.index(pair[1])))
    return [
        {
            "id": requirement.id,
            "level": requirement.level,
            "outcome": "attest" if requirement.untestable else worst.get(requirement.id, "skip"),
            **{name: getattr(requirement, name) for name in ("text", "draft", "section", "tier", "roles")},
            **({"untestable": requirement.untestable} if requirement.untestable else {}),
        }
        for requirement in REQUIREMENTS.values()
    ]


def _missing(claim: str, implementation: dict[str, Any]) -> str:
    if OP_OF_CLAIM[claim] not in implementation["ops"]:
        return f"the op {OP_OF_CLAIM[claim]}"
    return "the feature otel" if claim == "otel-verifier" and "otel" not in implementation["features"] else ""


def _limits(claim: str, implementation: dict[str, Any]) -> str:
    op, features = OP_OF_CLAIM[claim], implementation["features"]
    limits = {
        "without a store": op == "verify" and "store" not in features,
        "for assessed deployments only (assessed_only)": op == "produce" and "assessed_only" in features,
        "without backfill": op == "produce" and "backfill" not in features,
    }
    return "; ".join(limit for limit, applies in limits.items() if applies)
