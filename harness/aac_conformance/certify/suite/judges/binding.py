"""Judges the ids that a sealer computes, and the digests of payloads."""

from aac_conformance.certify.suite.case import Case, Dialogue, said
from aac_conformance.certify.suite.producers.faults import check_envelope
from aac_conformance.profile.canonical import derive_id, parse, utf8
from aac_conformance.profile.findings import Refused


def seal(case: Case) -> Dialogue[None]:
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
    # Refusing may be lawful, but a wrong id always fails.
    requirement = requirement if case.vector["level"] == "must" else "BASE-ID-SCOPE"
    if case.compare("capsule_id", capsule.get("capsule_id"), requirement) and recomputed != pinned:
        message = "The id is right for the body, but the Capsule that came back is no longer that body."
        case.add_problem(requirement, "must", message, said("recomputed id", pinned), said("recomputed id", recomputed))
    check_envelope(case, pinned, reply)


def digest(case: Case) -> Dialogue[None]:
    vector = case.vector
    reply = yield from case.open()
    right, got = vector["expect"].get("digest"), reply.get("digest")
    case.checked.add(vector["requirement"])
    if got == right:
        return
    # Refusing may be lawful, but a wrong digest always fails.
    level = "must" if right and got else vector["level"]
    expected, answered = (said("digest", digest) if digest else "a refusal" for digest in (right, got))
    case.add_problem(vector["requirement"], level, vector["shows"], expected, answered)
