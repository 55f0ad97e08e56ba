"""Judges the answers of verifiers, one function for each op. An optional member of a reply is judged if it is there."""

from collections.abc import Mapping
from typing import Any

from aac_conformance.certify.adapters.protocol import Reply
from aac_conformance.certify.suite.case import Case, Dialogue, said
from aac_conformance.certify.suite.vectors import requirements_of
from aac_conformance.profile.requirements import REQUIREMENTS, requirements_for
from aac_conformance.support.pointer import is_within
from aac_conformance.support.schemas import violation

_DECLARATIONS_FIRST = "BASE-DECLARATIONS-FIRST"
# For each of these members of `derived`: its requirement, and the one value that would claim too much.
_NEVER_UPGRADED = {
    "effect_grade": ("BASE-GRADE-FLOOR", "gate_executed"),
    "retention": ("BASE-DECLARED-ONLY", "verified"),
    "log_coordinates": ("BASE-DECLARED-ONLY", "verified"),
}
# These lists may leave out entries, but may not have extra ones.
_AT_MOST = ("authorized", "corroborated")


def verify(case: Case) -> Dialogue[None]:
    tested = REQUIREMENTS[case.vector["requirement"]]
    if tested.waived_by in case.features:
        return
    reply = yield from case.open()
    if case.via == "verify_block":
        yield from _check_block_answer(case, reply)
        return
    expect = case.vector["expect"]
    # In a vector about the block, `ok` tests something else: that the block leaves the verdict alone.
    as_preferred = case.compare("ok", reply["ok"], "OTEL-VERDICT" if tested.is_about_the_block else tested.id)
    is_lawful = as_preferred or "ok" in case.vector.get("tolerate", {})
    # Derived values are trusted whenever ok is true, so they are judged for a tolerated true as well.
    if as_preferred or (is_lawful and reply["ok"]):
        _check_derived(case, reply.get("derived") or {})
    if is_lawful and "findings" in expect and "findings" in case.features:
        yield from _check_findings(case, reply)
    if not as_preferred:
        return
    if not expect["ok"]:
        _check_reasons(case, reply)
        if _DECLARATIONS_FIRST in case.vector.get("also", ()):
            _check_no_id_computed(case, reply)
        return
    if "capsule_id" in expect and not case.evidence.verdict_only:
        case.compare("capsule_id", reply.get("capsule_id"), tested.id if tested.tier == 1 else "BASE-ID")
    if "otel" in case.features and "otel" in expect:
        yield from _check_block_answer(case, reply)


def _check_reasons(case: Case, reply: Reply) -> None:
    named, right = reply.get("failed_checks"), case.vector["expect"].get("failed_checks")
    if named and right:
        case.checked.add("BASE-REASON")
        if not set(named) <= set(right):
            message = "The Capsule is rightly failed, but for a check that it passes."
            expected, got = said("failed_checks", right), said("failed_checks", named)
            case.add_problem("BASE-REASON", "should", message, expected, got)


def _check_no_id_computed(case: Case, reply: Reply) -> None:
    """Returning the id that the Capsule carries does not count as computing one."""
    case.checked.add(_DECLARATIONS_FIRST)
    capsule_id = reply.get("capsule_id")
    if capsule_id and capsule_id not in case.vector["input"]["capsule"]:
        level = requirements_for(case.base)[_DECLARATIONS_FIRST].level
        message = "An id was computed, though the declarations do not say how."
        case.add_problem(_DECLARATIONS_FIRST, level, message, said("capsule_id", None), said("capsule_id", capsule_id))


def verify_block(case: Case) -> Dialogue[None]:
    reply = yield from case.open()
    yield from _check_block_answer(case, reply)


def _check_block_answer(case: Case, reply: Reply) -> Dialogue[None]:
    tested, expected = REQUIREMENTS[case.vector["requirement"]], case.vector["expect"]["otel"]
    if tested.is_about_the_block:
        requirement, message = tested.id, ""
    else:
        requirement = "OTEL-ACCEPT"
        message = "The Capsule has no block." if expected == "absent" else f"The Capsule's block is to be {expected}."
    if "absent" in (reply.get("otel"), expected):
        requirement = "OTEL-PLACEMENT"
    if case.compare("otel", reply.get("otel"), requirement, _claims(case), message):
        _check_refused_paths(case, reply)
    if "mirror" in case.vector and "findings" not in case.vector["expect"]:
        yield from _check_other_path(case, reply)


def _claims(case: Case) -> list[str]:
    """A wrong answer on the block does not cost the claim `base-verifier`."""
    return ["otel-consumer"] if case.via == "verify_block" else ["otel-verifier"]


def _check_refused_paths(case: Case, reply: Reply) -> None:
    named, right = reply.get("refused_paths"), case.vector["expect"].get("refused_paths")
    if named and right:
        case.checked.add("OTEL-REPORT")
        if not all(any(is_within(path, place) or is_within(place, path) for place in right) for path in named):
            message = "The block is rightly refused, but for a member that is in order."
            expected, got = said("refused_paths", right), said("refused_paths", named)
            case.add_problem("OTEL-REPORT", "should", message, expected, got, claims=_claims(case))


def _check_other_path(case: Case, reply: Reply) -> Dialogue[None]:
    """Even where two answers are lawful, the block must get the same one at both paths."""
    mirrored = yield from case.ask(case.vector["mirror"])
    # A verifier's answer on the block means nothing once it has failed the Capsule.
    if case.via == "verify" and not mirrored["ok"]:
        return
    case.checked.add("OTEL-PLACEMENT")
    if mirrored.get("otel") != reply.get("otel"):
        message = "The same block gets one answer at the top level and another under compute_attestation."
        expected, got = f"{said('otel', mirrored.get('otel'))}, as at the top", said("otel", reply.get("otel"))
        case.add_problem("OTEL-PLACEMENT", "must", message, expected, got, claims=_claims(case))


def _check_derived(case: Case, derived: Mapping[str, object]) -> None:
    about_time_cap = "findings" in case.features and "BASE-TIME-CAP" in requirements_of(case.vector)
    for name, expected in case.vector["expect"].get("derived", {}).items():
        got = derived.get(name)
        # A verifier that reports any derived value at all has to state these.
        is_owed = about_time_cap and name.startswith("provenance_") and bool(derived)
        if got is None and not is_owed:
            continue
        if name in _NEVER_UPGRADED:
            requirement, too_much = _NEVER_UPGRADED[name]
            is_wrong = got == too_much and expected != too_much
        else:
            requirement, is_wrong = "BASE-TIME-CAP" if is_owed else "BASE-DERIVED", got != expected
        case.checked.add(requirement)
        if is_wrong:
            message = f"The evidence in this Capsule gives {name} {expected}."
            case.add_problem(requirement, "must", message, said(name, expected), said(name, got))


def _check_findings(case: Case, reply: Reply) -> Dialogue[None]:
    """Findings are judged under the vector's requirement about reporting, if this revision of the base states it."""
    stated = requirements_for(case.base)
    requirement = next((name for name in requirements_of(case.vector) if name in stated and stated[name].needs), None)
    if requirement is None or (checks := _checks_in(case, reply)) is None:
        return
    wanted = case.vector["expect"]["findings"]
    got = f"findings of the checks {checks}" if checks else "no findings"
    faults = [f"a finding of check {check}" for check in wanted.get("include", ()) if check not in checks]
    faults += [f"no finding of check {check}" for check in wanted.get("exclude", ()) if check in checks]
    if "mirror" in wanted:
        mirrored = _checks_in(case, (yield from case.ask(case.vector["mirror"]))) or []
        if wanted["mirror"] == "same" and checks != mirrored:
            faults.append(f"the checks {mirrored}, as for the same Capsule with its members in another order")
        if wanted["mirror"] == "no-more" and len(checks) > len(mirrored):
            faults.append(f"no more than the {len(mirrored)} findings that it has without this difference")
    # A verifier that never reports anything would pass a test for no extra findings, so it earns no credit.
    if faults or wanted.get("mirror") != "no-more":
        case.checked.add(requirement)
    for expected in faults:
        case.add_problem(requirement, "must", case.vector["shows"], expected, got)


def _checks_in(case: Case, reply: Reply) -> list[int | None] | None:
    """The check numbers of the reply's findings, in order; or None, with a problem, if they are malformed."""
    findings = reply.get("findings") or []
    if fault := violation(findings, "protocol", "findings"):
        message = "The adapter declares the feature findings, but they do not have the protocol's form."
        case.add_problem("BASE-FINDINGS", "must", message, 'a list such as [{"check": 8}]', fault)
        return None
    return [finding.get("check") for finding in findings]


def verify_ledger(case: Case) -> Dialogue[None]:
    reply = yield from case.open()
    tested = REQUIREMENTS[case.vector["requirement"]]
    claims = ["otel-verifier"] if tested.draft == "extension" else None
    if not tested.needs:
        case.checked.add(tested.id)
    if _check_verdicts(case, reply["verdicts"], claims):
        _check_summary(case, reply, claims)


def _check_verdicts(case: Case, verdicts: list[bool], claims: list[str] | None) -> bool:
    vector = case.vector
    right = vector["expect"]["verdicts"]
    if verdicts == right:
        return True
    if len(verdicts) != len(right):
        expected, got, source = f"{len(right)} verdicts", f"{len(verdicts)} verdicts", "/capsules"
    else:
        wrong = next(position for position, verdict in enumerate(verdicts) if verdict != right[position])
        expected, got = (said(f"verdicts[{wrong}]", answers[wrong]) for answers in (right, verdicts))
        source = f"/capsules/{wrong}"
    # The verdicts are a must even in a vector whose own requirement is not.
    requirement = vector["requirement"] if vector["level"] == "must" else "BASE-VALID"
    case.add_problem(requirement, "must", vector["shows"], expected, got, source=source, claims=claims)
    return False


def _check_summary(case: Case, reply: Mapping[str, Any], claims: list[str] | None) -> None:
    vector = case.vector
    for name, right in vector["expect"].get("summary", {}).items():
        got = reply.get(name)
        if got is None:
            continue
        case.checked.add(vector["requirement"])
        if isinstance(right, list):
            is_right = set(got) <= set(right) if name in _AT_MOST else set(got) == set(right)
        else:
            is_right = got == right
        if not is_right:
            expected = said(name, right)
            case.add_problem(
                vector["requirement"], vector["level"], vector["shows"], expected, said(name, got), claims=claims
            )


def verify_envelope(case: Case) -> Dialogue[None]:
    reply = yield from case.open()
    if case.compare("ok", reply["ok"], case.vector["requirement"]) and "public_key" in case.vector["expect"]:
        key = reply.get("public_key")
        case.compare("public_key", key and key.lower(), "BASE-ENVELOPE-KEY")
