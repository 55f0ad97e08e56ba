"""Judges what a verifier reports besides its verdict. What it leaves out is not tested, and stays for it to attest."""

from collections.abc import Mapping

from aac_conformance.certify.adapters.protocol import Reply
from aac_conformance.certify.suite.case import Case, Dialogue, said
from aac_conformance.certify.suite.vectors import requirements_of
from aac_conformance.profile.requirements import requirements_for
from aac_conformance.support.schemas import violation

# For each of these members of `derived`: its requirement, and the one value that would claim too much.
_NEVER_UPGRADED = {
    "effect_grade": ("BASE-GRADE-FLOOR", "gate_executed"),
    "retention": ("BASE-DECLARED-ONLY", "verified"),
    "log_coordinates": ("BASE-DECLARED-ONLY", "verified"),
}


def check_derived(case: Case, derived: Mapping[str, object]) -> None:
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


def check_findings(case: Case, reply: Reply) -> Dialogue[None]:
    """They test the one of the vector's requirements that is about reporting, if this revision states it."""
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
    # A verifier that reports nothing also reports no more, so that alone does not pass a requirement.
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
