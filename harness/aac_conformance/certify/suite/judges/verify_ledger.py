"""Judges a verifier's account of a whole ledger. A member that it leaves out is not tested."""

from collections.abc import Mapping
from typing import Any

from aac_conformance.certify.suite.case import Case, Dialogue, said
from aac_conformance.profile.requirements import REQUIREMENTS

# The drafts forbid listing too much in these, and allow listing too little.
_AT_MOST = ("authorized", "corroborated")


def judge(case: Case) -> Dialogue[None]:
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
    # Whatever the level of the rest, a verdict is a must.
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
