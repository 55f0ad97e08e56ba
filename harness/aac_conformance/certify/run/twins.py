"""A refusal shows that a rule is enforced only if its twin, the same input without the fault, was accepted."""

from aac_conformance.certify.suite.records import Result, Vector


def with_twin_considered(result: Result, vector: Vector, twin: Result | None) -> Result:
    """The result, or an inconclusive one in place of a pass that shows nothing."""
    if result["outcome"] != "pass" or twin is None or not _was_refused_alike(vector, twin):
        return result
    inconclusive = result.copy()
    del inconclusive["checked"]
    inconclusive["outcome"], inconclusive["skipped"] = "skip", "inconclusive"
    inconclusive["expected"], inconclusive["got"] = f"its valid twin {twin['vector']} accepted", "both refused"
    return inconclusive


def _was_refused_alike(vector: Vector, twin: Result) -> bool:
    """Only a twin with a problem has its reply in the result."""
    expect, reply = vector["expect"], twin.get("reply", {})
    if expect.get("ok") is False:
        return reply.get("ok") is False
    if expect.get("otel") == "refused":
        return reply.get("otel") == "refused"
    return expect.get("sealed") is False and reply.get("refused") is not None
