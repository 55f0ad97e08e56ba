"""One vector, in its pinned and its fresh form and through each op that takes it, to one result."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from zlib import crc32

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.adapters.limits import LIMITS
from aac_conformance.certify.adapters.protocol import Op, Reply, Request
from aac_conformance.certify.suite.case import Case, Dialogue, NoAnswer
from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.ops import features_for, limit_met, ops_for, undeclared
from aac_conformance.certify.suite.records import (
    WORST_LAST,
    Form,
    MadeCapsule,
    Outcome,
    Problem,
    Result,
    SkipReason,
    Vector,
)
from aac_conformance.support.text import quote

_MAX_REPLY_CHARACTERS = 2**17
_PROBLEMS_KEPT = 20


class Examiner:
    def __init__(self, implementation: Implementation, seed: int, *, keep_replies: bool = False) -> None:
        self._implementation = implementation
        self._seed = seed
        self._keep_replies = keep_replies
        self.made: dict[str, list[MadeCapsule]] = {}  # By vector.

    def examine(self, vector: Vector) -> Dialogue[Result]:
        ops = ops_for(vector)
        if need := undeclared(ops, features_for(vector), self._implementation):
            return _skipped(vector, "undeclared", need, "not declared")
        if limit := limit_met(vector, self._implementation):
            return _skipped(vector, "inexpressible", LIMITS[limit].phrase, "not sent")
        ops = [op for op in ops if op in self._implementation["ops"]]
        cases: list[tuple[Form, Case]] = []
        # A failure of one form does not stop the other, which may fail for a graver reason.
        for op, form, variant in self._trials(vector, ops):
            if cases and cases[0][1].via == op and cases[0][1].evidence.fault:
                break
            case = Case(self._for_these_parties(variant), self._implementation, op)
            yield from _judge(case)
            if case.evidence.inexpressible:
                return _skipped(vector, "inexpressible", case.evidence.inexpressible, "not sent")
            cases.append((form, case))
        if made := cases[0][1].made:
            self.made[vector["id"]] = made
        result = self._result(vector, cases)
        if ops != [vector["op"]]:
            result["via"] = ops
        return result

    def _trials(self, vector: Vector, ops: list[Op]) -> list[tuple[Op, Form, Vector]]:
        """Both forms, and every op. Where two ops take the vector, the seed says which gets which form."""
        fresh = freshen(vector, self._seed)
        if fresh is None:
            return [(op, "pinned", vector) for op in ops]
        pinned_op, fresh_op = ops[0], ops[-1]
        if pinned_op != fresh_op and crc32(f"{self._seed} {vector['id']}".encode()) % 2:
            pinned_op, fresh_op = fresh_op, pinned_op
        return [(pinned_op, "pinned", vector), (fresh_op, "fresh", fresh)]

    def _for_these_parties(self, vector: Vector) -> Vector:
        parties = self._implementation.get("parties")
        if not parties:
            return vector
        adapted = vector.copy()
        adapted["input"] = {**vector["input"], **parties}
        if "before" in vector:
            adapted["before"] = {**vector["before"], **parties}
        return adapted

    def _result(self, vector: Vector, cases: list[tuple[Form, Case]]) -> Result:
        troubled = [(form, case) for form, case in cases if case.problems]
        form, worst = max(troubled, key=lambda pair: WORST_LAST.index(_outcome(pair[1]))) if troubled else cases[0]
        result = bare_result(vector, _outcome(worst))
        result["checked"] = sorted({requirement for _, case in cases for requirement in case.checked})
        if caveats := {caveat for _, case in cases for caveat in case.caveats}:
            result["caveats"] = sorted(caveats)
        if troubled:
            problems = _most_telling(worst.problems, [case for _, case in troubled if not case.evidence.fault])
            result["expected"], result["got"] = problems[0]["expected"], problems[0]["got"]
            result["shows"], result["form"], result["problems"] = vector["shows"], form, problems
            result["request"], result["stderr"] = _replayable(worst.evidence.request), worst.evidence.stderr
        if troubled or self._keep_replies:
            result["reply"] = _storable(worst.evidence.reply)
        return result


def opening_requests(vector: Vector, via: Op) -> list[Request]:
    """What is first sent for a vector through one of the ops that take it."""
    return next(_judge(Case(vector, Implementation(name="", version="", ops=[via], features=[]), via)))


def _judge(case: Case) -> Dialogue[None]:
    try:
        yield from _judge_of(case.vector["op"])(case)
    except NoAnswer as unanswered:
        if unanswered.exchange.fault and any(problem["level"] == "must" for problem in case.problems):
            # A crash on a follow-up must not hide what the first answer already showed.
            return
        case.evidence, case.problems = unanswered.exchange, []
        message = "The adapter gave no usable answer, which never counts as a rejection."
        case.add_problem(case.vector["requirement"], "must", message, "a well-formed reply", unanswered.exchange.fault)


@cache
def _judge_of(op: Op) -> Callable[[Case], Dialogue[None]]:
    # On demand, for start-up time: the judges of producers load the whole profile and the leak search.
    judge: Callable[[Case], Dialogue[None]] = import_module(f"aac_conformance.certify.suite.judges.{op}").judge
    return judge


def _outcome(case: Case) -> Outcome:
    if not case.problems:
        return "pass"
    if case.evidence.fault:
        return "error"
    return "fail" if any(problem["level"] == "must" for problem in case.problems) else "warn"


def _most_telling(shown: list[Problem], cases: list[Case]) -> list[Problem]:
    """The first problems of the case that is shown, musts first, and one of every other kind that any case had."""
    problems = sorted(shown, key=lambda problem: problem["level"] != "must")[:_PROBLEMS_KEPT]
    kinds = {_kind(problem) for problem in problems}
    for case in cases:
        for problem in case.problems:
            if _kind(problem) not in kinds:
                kinds.add(_kind(problem))
                problems.append(problem)
    return sorted(problems, key=lambda problem: problem["level"] != "must")


def _kind(problem: Problem) -> tuple[str, ...]:
    return problem["requirement"], problem["level"], *problem["claims"]


def _replayable(request: Request) -> Request:
    """With the id that it has when it is sent alone, so that a result does not depend on what ran before."""
    return {**request, "id": 1}


def _storable(reply: Reply) -> Reply:
    if len(str(reply)) >= _MAX_REPLY_CHARACTERS:
        return {"detail": f"The reply is too long to keep: {quote(reply)}"}
    return {**reply, "id": 1} if reply else reply


def _skipped(vector: Vector, reason: SkipReason, expected: str, got: str) -> Result:
    return {**bare_result(vector, "skip"), "skipped": reason, "expected": expected, "got": got}


def bare_result(vector: Vector, outcome: Outcome) -> Result:
    return {
        "vector": vector["id"],
        "outcome": outcome,
        "op": vector["op"],
        "level": vector["level"],
        "requirement": vector["requirement"],
        "provenance": "backfilled" if vector.get("backfilled") else "live",
    }
