"""From results to claims, requirement outcomes and the verdict. `report verify` derives them again from here."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import Literal

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.adapters.protocol import Op
from aac_conformance.certify.report.records import ClaimOutcome, Decision, Report, RequirementOutcome, Verdict
from aac_conformance.certify.suite.ops import CLAIMS_OF_OP
from aac_conformance.certify.suite.records import NO_ANSWER, WORST_LAST, Outcome, Result, Vector
from aac_conformance.privacy.rules import RULES
from aac_conformance.profile.requirements import Requirement, requirements_for
from aac_conformance.profile.revisions import DEFAULT_BASE, Base

FAILING = ("fail", "error")
CLAIMS = {
    "base-verifier": "Accepts valid Capsules and refuses altered or malformed ones, whatever their extensions hold",
    "otel-verifier": "Verifies Capsules, and accepts or refuses their OpenTelemetry block correctly",
    "otel-consumer": "Accepts or refuses a Capsule's OpenTelemetry block correctly, without verifying the Capsule",
    "binding": "Computes the right id when it seals a Capsule, and refuses input that can have no id",
    "otel-producer": "Turns spans into valid Capsules that match them, and lets no prompt, user id or secret in",
    "envelope-verifier": "Accepts a valid signature over a Capsule's id, and refuses a forged or malformed one",
}
# Any one of these earns the claim. Other ops, which test further requirements, can only lose it.
OPS_OF_CLAIM: dict[str, tuple[Op, ...]] = {
    "base-verifier": ("verify",),
    "otel-verifier": ("verify",),
    "otel-consumer": ("verify_block",),
    "binding": ("seal",),
    "otel-producer": ("produce", "export"),
    "envelope-verifier": ("verify_envelope",),
}

# Breaking one of these also counts as a leak: a value that the draft does not admit reached a Capsule.
_UNADMITTED = ("OTEL-NO-DISGUISE", "OTEL-BARE-MEMBER", "OTEL-RESOURCE-UNLISTED", "OTEL-SEMCONV-UNLISTED")


def base_of(implementation: Implementation) -> Base:
    return implementation.get("base", DEFAULT_BASE)


def counts_against(result: Result, *, strict: bool) -> bool:
    return result["outcome"] in FAILING or (strict and result["outcome"] == "warn")


def reasons_for(result: Result, *, strict: bool) -> set[str]:
    """The requirements whose breach counts against a result."""
    if result["outcome"] == "error":
        return {NO_ANSWER}
    return {problem["requirement"] for problem in result.get("problems", ()) if strict or problem["level"] == "must"}


def is_leak(requirement: str, result: Result) -> bool:
    """Whether breaking this requirement means that a producer put private data into a Capsule."""
    is_produced = result["op"] in OPS_OF_CLAIM["otel-producer"]
    return is_produced and (requirement in _UNADMITTED or any(requirement in rule for rule in RULES.values()))


def ran_whole(report: Report) -> bool:
    return not (report["run"]["only"] or report["run"].get("core") or report["run"]["interrupted"])


def has_failed(report: Report) -> bool:
    """What the exit code says. Known failures and --strict bear on this, never on the verdict."""
    strict = report["run"]["strict"]
    return (
        any(counts_against(result, strict=strict) and "known" not in result for result in report["results"])
        or bool(report["run"]["stale_known_failures"])
        or any(cross_check["blame"]["verifier"] for cross_check in report["peers"])
    )


def claims_tested(result: Result) -> set[str]:
    return {claim for op in result.get("via", [result["op"]]) for claim in CLAIMS_OF_OP[op]}


def claims_lost(result: Result) -> set[str]:
    if result["outcome"] not in FAILING:
        return set()
    musts = [problem for problem in result["problems"] if problem["level"] == "must"]
    return {claim for problem in musts for claim in problem["claims"]} or claims_tested(result)


def decide(
    implementation: Implementation, results: list[Result], *, complete: bool, known_claims: Container[str] = CLAIMS
) -> Decision:
    """Only a complete run can earn a claim. `known_claims` are those of the run's suite."""
    lost = {claim for result in results for claim in claims_lost(result)}
    claims: dict[str, ClaimOutcome] = {}
    notes = {}
    for claim in [claim for claim in CLAIMS if claim in known_claims]:
        if missing := undeclared_for(claim, implementation):
            claims[claim], notes[claim] = "not-claimed", f"the adapter does not declare {missing}"
        elif claim in lost or complete:
            claims[claim] = "fail" if claim in lost else "pass"
            notes[claim] = "; ".join(_qualifications(claim, implementation, results))
        else:
            claims[claim], notes[claim] = "not-claimed", "only part of the suite ran"
    verdict: Verdict
    if not complete or set(claims.values()) == {"not-claimed"}:
        verdict = "incomplete"
    else:
        verdict = "non-conformant" if lost else "conformant"
    return {"verdict": verdict, "claims": claims, "claim_notes": {claim: note for claim, note in notes.items() if note}}


def worst_outcomes(results: Iterable[Result]) -> dict[str, Outcome]:
    """The worst outcome of each requirement that any result was checked against."""
    seen: set[tuple[str, Outcome]] = set()
    for result in results:
        seen.update([(requirement, "pass") for requirement in result.get("checked", ())])
        for problem in result.get("problems", ()):
            seen.add((problem["requirement"], result["outcome"] if problem["level"] == "must" else "warn"))
    return dict(sorted(seen, key=lambda pair: WORST_LAST.index(pair[1])))


def requirement_outcomes(results: list[Result], base: Base, vectors: Iterable[Vector] = ()) -> list[RequirementOutcome]:
    worst = worst_outcomes(results)
    inconclusive, conclusive = count_refusals(results, vectors)
    return [
        _requirement_row(requirement, worst.get(name), inconclusive[name], conclusive[name])
        for name, requirement in requirements_for(base).items()
    ]


def count_refusals(results: Iterable[Result], vectors: Iterable[Vector]) -> tuple[Counter[str], Counter[str]]:
    """By requirement: the right refusals whose valid twin was refused too, and those whose twin was accepted."""
    with_twin = {vector["id"] for vector in vectors if "twin" in vector}
    inconclusive, conclusive = Counter[str](), Counter[str]()
    for result in results:
        inconclusive[result["requirement"]] += result.get("skipped") == "inconclusive"
        conclusive[result["requirement"]] += result["outcome"] == "pass" and result["vector"] in with_twin
    return inconclusive, conclusive


def outcome_of_requirement(
    worst: Outcome | None, can_be_attested: bool, inconclusive: int, conclusive: int
) -> Outcome | Literal["attest"]:
    if worst is None:
        return "attest" if can_be_attested else "skip"
    # Accepting valid input does not show that a rule is enforced: at least one refusal has to count.
    return "skip" if worst == "pass" and inconclusive and not conclusive else worst


def _requirement_row(
    requirement: Requirement, worst: Outcome | None, inconclusive: int, conclusive: int
) -> RequirementOutcome:
    can_be_attested = bool(requirement.untestable or requirement.needs)
    row = RequirementOutcome(
        id=requirement.id,
        level=requirement.level,
        outcome=outcome_of_requirement(worst, can_be_attested, inconclusive, conclusive),
        text=requirement.text,
        draft=requirement.draft,
        section=requirement.section,
        tier=requirement.tier,
        roles=requirement.roles,
    )
    if row["outcome"] == "attest":
        row["untestable"] = requirement.untestable or f"It is tested only with {requirement.needs}."
    if inconclusive:
        row["inconclusive"], row["conclusive"] = inconclusive, conclusive
    return row


def undeclared_for(claim: str, implementation: Implementation) -> str:
    if not any(op in implementation["ops"] for op in OPS_OF_CLAIM[claim]):
        return f"the op {' or '.join(OPS_OF_CLAIM[claim])}"
    return "the feature otel" if claim == "otel-verifier" and "otel" not in implementation["features"] else ""


def _qualifications(claim: str, implementation: Implementation, results: list[Result]) -> Iterator[str]:
    """What a claim leaves out. Every format shows these beside it."""
    features = implementation["features"]
    if "verify" in OPS_OF_CLAIM[claim] and "store" not in features:
        yield "without a store"
    if claim == "otel-producer":
        if "assessed_only" in features:
            yield "for assessed deployments only (assessed_only)"
        if "backfill" not in features:
            yield "without backfill"
        # A suite older than the op `export` made no such distinction.
        if "export" not in implementation["ops"] and any(result["op"] == "export" for result in results):
            yield "batches were not tested"
        if "pairwise_subjects" in features:
            yield "with pairwise subject handles (pairwise_subjects)"
    yield from implementation.get("caveats", ())
    limited = [result for result in results if "caveats" in result or result.get("skipped") == "inexpressible"]
    limited = [result for result in limited if claim in claims_tested(result)]
    yield from sorted({caveat for result in limited for caveat in result.get("caveats", ())})
    if unsent := {result["expected"] for result in limited if result.get("skipped") == "inexpressible"}:
        yield f"not tested, since the adapter cannot send it: {', '.join(sorted(unsent))}"
