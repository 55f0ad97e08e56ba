from aac_conformance.certify.suite.case import Case, Dialogue, said
from aac_conformance.certify.suite.producers.faults import check_envelope
from aac_conformance.profile.canonical import derive_id, parse, utf8
from aac_conformance.profile.findings import Refused


def judge(case: Case) -> Dialogue[None]:
    reply = yield from case.open()
    requirement, text = case.vector["requirement"], reply.get("capsule")
    if case.vector["level"] == "must":
        # Share only Capsules that the implementation had to make.
        case.share(text, reply.get("envelope"))
    pinned = case.vector["expect"].get("capsule_id")
    if not case.compare("sealed", text is not None, requirement) or text is None or pinned is None:
        return
    try:
        capsule = parse(utf8(text))
        recomputed = derive_id(capsule)
    except Refused as refusal:
        case.add_problem(requirement, "must", "What came back has no id.", "the body with its id", str(refusal))
        return
    # Whether to seal may be open. What the id is, never.
    requirement = requirement if case.vector["level"] == "must" else "BASE-ID-SCOPE"
    if case.compare("capsule_id", capsule.get("capsule_id"), requirement) and recomputed != pinned:
        message = "The id is right for the body, but the Capsule that came back is no longer that body."
        case.add_problem(requirement, "must", message, said("recomputed id", pinned), said("recomputed id", recomputed))
    check_envelope(case, pinned, reply)
