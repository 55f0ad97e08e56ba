"""Judges the answer on a block, from a consumer of the block alone or from a whole verifier."""

from aac_conformance.certify.adapters.protocol import Reply
from aac_conformance.certify.suite.case import Case, Dialogue, said
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.support.pointer import is_within


def judge(case: Case) -> Dialogue[None]:
    reply = yield from case.open()
    yield from check_block_answer(case, reply)


def check_block_answer(case: Case, reply: Reply) -> Dialogue[None]:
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
    """A wrong answer on the block leaves `base-verifier` alone."""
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
    """Where two answers are lawful, the same one is still due at both paths."""
    mirrored = yield from case.ask(case.vector["mirror"])
    # A verifier's answer on the block means nothing once it has failed the Capsule.
    if case.via == "verify" and not mirrored["ok"]:
        return
    case.checked.add("OTEL-PLACEMENT")
    if mirrored.get("otel") != reply.get("otel"):
        message = "The same block gets one answer at the top level and another under compute_attestation."
        expected, got = f"{said('otel', mirrored.get('otel'))}, as at the top", said("otel", reply.get("otel"))
        case.add_problem("OTEL-PLACEMENT", "must", message, expected, got, claims=_claims(case))
