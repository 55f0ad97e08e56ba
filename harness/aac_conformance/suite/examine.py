"""One vector, in its pinned and its fresh form, through to a result."""

from collections.abc import Callable, Collection
from functools import cache
from importlib import import_module
from typing import Any

from aac_conformance.suite.case import Case, Dialogue, NoAnswer
from aac_conformance.suite.fresh import freshen
from aac_conformance.suite.vectors import Vector
from aac_conformance.support.text import quote

Result = dict[str, Any]  # schemas/report.schema.json describes one.

_MAX_EVIDENCE_CHARACTERS = 2**17


def undeclared(vector: Vector, ops: Collection[str], features: Collection[str]) -> str | None:
    """What the vector needs that the adapter did not declare."""
    if vector["op"] not in ops:
        return f"the op {vector['op']}"
    for feature in ("store", "backfill"):
        if feature in vector["input"] and feature not in features:
            return f"the feature {feature}"
    if vector["input"].get("policy") == "cautious" and "assessed_only" in features:
        return "the policy cautious"
    return None


def examine(vector: Vector, ops: Collection[str], features: Collection[str], seed: int) -> Dialogue[Result]:
    if need := undeclared(vector, ops, features):
        return _result(vector, "skip") | {"expected": need, "got": "not declared"}
    pinned = yield from _examine_form(vector, features, "pinned")
    if pinned["outcome"] in ("fail", "error") or not (variant := freshen(vector, seed)):
        return pinned
    fresh = yield from _examine_form(variant, features, "fresh")
    return pinned if fresh["outcome"] in ("pass", pinned["outcome"]) else fresh


def _examine_form(vector: Vector, features: Collection[str], form: str) -> Dialogue[Result]:
    case = Case(vector, features)
    try:
        yield from _judge(vector["op"])(case)
    except NoAnswer as missing:
        case.evidence, case.problems = missing.exchange, []
        message = "The adapter gave no usable answer, which never counts as a rejection."
        case.add_problem(vector["requirement"], "must", message, "a well-formed reply", missing.exchange.fault)
    problems = sorted(case.problems, key=lambda problem: problem["level"] != "must")
    request, reply, stderr, fault = case.evidence
    outcome = "pass" if not problems else "error" if fault else "fail" if problems[0]["level"] == "must" else "warn"
    result = _result(vector, outcome)
    result["checked"] = sorted(case.checked)
    # What a sealer was free to refuse is our work, not its own to show to others.
    is_its_own = vector["op"] == "produce" or (vector["op"], vector["level"]) == ("seal", "must")
    if is_its_own and 0 < len(reply.get("capsule") or "") < _MAX_EVIDENCE_CHARACTERS:
        result["made"] = {name: reply[name] for name in ("capsule", "envelope") if reply.get(name)}
    if problems:
        result.update(expected=problems[0]["expected"], got=problems[0]["got"], shows=vector["shows"], form=form)
        result.update(problems=problems[:20], request=request, stderr=stderr)
    if problems or vector.get("keep_reply"):
        result["reply"] = reply if len(str(reply)) < _MAX_EVIDENCE_CHARACTERS else {"shortened": quote(reply)}
    return result


def _result(vector: Vector, outcome: str) -> Result:
    return {
        "vector": vector["id"],
        "outcome": outcome,
        "op": vector["op"],
        "level": vector["level"],
        "requirement": vector["requirement"],
        "provenance": "backfilled" if vector.get("backfilled") else "live",
    }


@cache
def _judge(op: str) -> Callable[[Case], Dialogue[None]]:
    # On demand, since the judges of seal and produce load the whole profile.
    judge: Callable[[Case], Dialogue[None]] = import_module(f"aac_conformance.suite.judges.{op}").judge
    return judge
