"""Judges a `verify` vector, put through the op `verify` or, where it is about a block, `verify_block`."""

from aac_conformance.certify.adapters.protocol import Reply
from aac_conformance.certify.suite.case import Case, Dialogue, said
from aac_conformance.certify.suite.judges.verify_block import check_block_answer
from aac_conformance.certify.suite.judges.verify_reporting import check_derived, check_findings
from aac_conformance.profile.requirements import REQUIREMENTS, requirements_for

_DECLARATIONS_FIRST = "BASE-DECLARATIONS-FIRST"


def judge(case: Case) -> Dialogue[None]:
    tested = REQUIREMENTS[case.vector["requirement"]]
    if tested.waived_by in case.features:
        return
    reply = yield from case.open()
    if case.via == "verify_block":
        yield from check_block_answer(case, reply)
        return
    expect = case.vector["expect"]
    # In a vector about the block, `ok` tests something else: that the block leaves the verdict alone.
    as_preferred = case.compare("ok", reply["ok"], "OTEL-VERDICT" if tested.is_about_the_block else tested.id)
    is_lawful = as_preferred or "ok" in case.vector.get("tolerate", {})
    # `ok` gates trust in what is derived, so a lawful `true` is held to the evidence too.
    if as_preferred or (is_lawful and reply["ok"]):
        check_derived(case, reply.get("derived") or {})
    if is_lawful and "findings" in expect and "findings" in case.features:
        yield from check_findings(case, reply)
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
        yield from check_block_answer(case, reply)


def _check_reasons(case: Case, reply: Reply) -> None:
    named, right = reply.get("failed_checks"), case.vector["expect"].get("failed_checks")
    if named and right:
        case.checked.add("BASE-REASON")
        if not set(named) <= set(right):
            message = "The Capsule is rightly failed, but for a check that it passes."
            expected, got = said("failed_checks", right), said("failed_checks", named)
            case.add_problem("BASE-REASON", "should", message, expected, got)


def _check_no_id_computed(case: Case, reply: Reply) -> None:
    """An adapter that echoes the carried id has computed nothing."""
    case.checked.add(_DECLARATIONS_FIRST)
    capsule_id = reply.get("capsule_id")
    if capsule_id and capsule_id not in case.vector["input"]["capsule"]:
        level = requirements_for(case.base)[_DECLARATIONS_FIRST].level
        message = "An id was computed, though the declarations do not say how."
        case.add_problem(_DECLARATIONS_FIRST, level, message, said("capsule_id", None), said("capsule_id", capsule_id))
