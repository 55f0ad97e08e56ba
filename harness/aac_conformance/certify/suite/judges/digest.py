"""Judges the digest of a payload, such as a request or a response."""

from aac_conformance.certify.suite.case import Case, Dialogue, said


def judge(case: Case) -> Dialogue[None]:
    vector = case.vector
    reply = yield from case.open()
    right, got = vector["expect"].get("digest"), reply.get("digest")
    case.checked.add(vector["requirement"])
    if got == right:
        return
    # Whether a value has a digest may be open. What the digest is, never.
    level = "must" if right and got else vector["level"]
    expected, answered = (said("digest", digest) if digest else "a refusal" for digest in (right, got))
    case.add_problem(vector["requirement"], level, vector["shows"], expected, answered)
