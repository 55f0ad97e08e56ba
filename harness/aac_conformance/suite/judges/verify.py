from typing import Any

from aac_conformance.adapters.protocol import Reply
from aac_conformance.profile.requirements import REQUIREMENTS
from aac_conformance.suite.case import Case, Dialogue, said
from aac_conformance.support.pointer import is_within

_EXTENSION_ONLY = ["otel-verifier"]


def judge(case: Case) -> Dialogue[None]:
    reply = yield from case.open()
    if case.via == "verify_block":
        case.compare("otel", reply["otel"], case.vector["requirement"])
        return
    expect = case.vector["expect"]
    tested = REQUIREMENTS[case.vector["requirement"]]
    # In a vector about the block's content, `ok` tests something else: that the block leaves the verdict alone.
    about_block = tested.draft == "extension" and tested.tier == 2
    as_preferred = case.compare("ok", reply["ok"], "OTEL-VERDICT" if about_block else tested.id)
    # `ok` gates trust in what is derived, so a lawful `true` is held to the evidence too.
    if as_preferred or (reply["ok"] and "tolerate" in case.vector):
        _check_derived(case, reply.get("derived") or {})
    if not as_preferred:
        return
    if not expect["ok"]:
        _check_reasons(case, reply)
        return
    if "capsule_id" in expect:
        case.compare("capsule_id", reply.get("capsule_id"), tested.id if tested.tier == 1 else "BASE-ID")
    if "otel" in case.features and "otel" in expect:
        about_presence = "absent" in (reply.get("otel"), expect["otel"])
        requirement = "OTEL-PLACEMENT" if about_presence else tested.id if about_block else "OTEL-ACCEPT"
        aside = (
            "" if about_block else "The Capsule has no block." if expect["otel"] == "absent" else "Its block is sound."
        )
        if case.compare("otel", reply.get("otel"), requirement, _EXTENSION_ONLY, aside):
            _check_refused_paths(case, reply)
        yield from _check_mirror(case, reply)


def _check_derived(case: Case, derived: dict[str, Any]) -> None:
    for name, expected in case.vector["expect"].get("derived", {}).items():
        if derived.get(name) is not None:
            case.checked.add("BASE-DERIVED")
            if derived[name] != expected:
                message = f"The evidence in this Capsule gives {name} {expected}."
                case.add_problem("BASE-DERIVED", "must", message, said(name, expected), said(name, derived[name]))


def _check_reasons(case: Case, reply: Reply) -> None:
    named, right = reply.get("failed_checks"), case.vector["expect"].get("failed_checks")
    if named and right:
        case.checked.add("BASE-REASON")
        if not set(named) <= set(right):
            message = "The Capsule is rightly failed, but for a check that it passes."
            case.add_problem(
                "BASE-REASON", "should", message, said("failed_checks", right), said("failed_checks", named)
            )


def _check_refused_paths(case: Case, reply: Reply) -> None:
    named, right = reply.get("refused_paths"), case.vector["expect"].get("refused_paths")
    if named and right:
        case.checked.add("OTEL-REPORT")
        if not all(any(is_within(path, place) or is_within(place, path) for place in right) for path in named):
            message = "The block is rightly refused, but for a member that is in order."
            expected, got = said("refused_paths", right), said("refused_paths", named)
            case.add_problem("OTEL-REPORT", "should", message, expected, got, claims=_EXTENSION_ONLY)


def _check_mirror(case: Case, reply: Reply) -> Dialogue[None]:
    """Where two answers are lawful, the same one is still due at both paths."""
    if "mirror" in case.vector:
        mirrored = yield from case.ask(case.vector["mirror"])
        if mirrored["ok"] and mirrored.get("otel") != reply.get("otel"):
            message = "The same block gets one answer at the top level and another under compute_attestation."
            expected, got = said("otel", mirrored.get("otel")), said("otel", reply.get("otel"))
            case.add_problem(
                "OTEL-PLACEMENT", "must", message, f"{expected}, as at the top", got, claims=_EXTENSION_ONLY
            )
