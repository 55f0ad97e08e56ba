"""Runs one vector, in its pinned and fresh forms and through each op that takes it, and merges the results."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from zlib import crc32

from aac_conformance.certify.adapters.exchange import Exchange, Implementation
from aac_conformance.certify.adapters.limits import LIMITS
from aac_conformance.certify.adapters.protocol import Op, Reply, Request
from aac_conformance.certify.suite.case import Case, Dialogue, NoAnswer
from aac_conformance.certify.suite.fresh import freshen
from aac_conformance.certify.suite.ops import features_for, ops_for, sendable_form, undeclared
from aac_conformance.certify.suite.records import (
    NO_ANSWER,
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

_MAX_REQUEST_CHARACTERS = 2**20  # `vectors show --request` prints one that is too long for a report.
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
        sendable, limits = sendable_form(vector, self._implementation)
        if not sendable:
            return _skipped(vector, "inexpressible", LIMITS[limits[0]].phrase, "not sent")
        ops = [op for op in ops if op in self._implementation["ops"]]
        cases = yield from self._cases(self._for_these_parties(sendable), ops)
        asked = [(form, case) for form, case in cases if not case.evidence.was_not_asked]
        if not asked:
            return _skipped(vector, "inexpressible", "vectors that the challenge did not have", "not sent")
        first = asked[0][1]
        first.caveats.update(f"some vectors were sent without {LIMITS[limit].phrase}" for limit in limits)
        if len(asked) < len(cases):
            first.caveats.add("the challenge had only one form of some vectors")
        if first.made:
            self.made[vector["id"]] = first.made
        result = self._result(vector, asked)
        if ops != [vector["op"]]:
            result["via"] = ops
        return result

    def _cases(self, vector: Vector, ops: list[Op]) -> Dialogue[list[tuple[Form, Case]]]:
        """Runs both forms and every op. One form's failure does not stop the other, which may show a worse fault."""
        # Where two ops take the vector, each gets one form. The vector's id decides which, so that results do not vary
        # with the seed.
        first, last = (ops[-1], ops[0]) if crc32(vector["id"].encode()) % 2 else (ops[0], ops[-1])
        pinned = yield from self._case(vector, first, vector)
        fresh = freshen(vector, self._seed)
        if first == last and (fresh is None or pinned.evidence.fault):
            return [("pinned", pinned)]
        if fresh is None:
            return [("pinned", pinned), ("pinned", (yield from self._case(vector, last, vector)))]
        second = yield from self._case(self._for_these_parties(fresh), last, None if first == last else vector)
        cases: list[tuple[Form, Case]] = [("pinned", pinned), ("fresh", second)]
        if first != last and _breaches(second) - _breaches(pinned):
            # Retry that op with the pinned form, to tell a fault of the op from one that the fresh values cause.
            cases.append(("pinned", (yield from self._case(vector, last, vector))))
        return cases

    def _case(self, form: Vector, op: Op, pinned: Vector | None) -> Dialogue[Case]:
        case = Case(form, self._implementation, op, pinned)
        yield from _judge(case)
        return case

    def _for_these_parties(self, vector: Vector) -> Vector:
        """A pipeline that was set up before the run has one operator and one developer, whatever the vector names."""
        parties = self._implementation.get("parties")
        if not (parties and "operator" in vector["input"]):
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
            # A crash in another op costs that op's claims too.
            others = [case for _, case in troubled if case.via != worst.via or not case.evidence.fault]
            problems = _most_telling(worst.problems, others)
            result["expected"], result["got"] = problems[0]["expected"], problems[0]["got"]
            result["shows"], result["form"], result["problems"] = vector["shows"], form, problems
            result["request"], result["stderr"] = _replayable(worst.evidence.request), worst.evidence.stderr
            if by_chance := _by_chance(cases):
                result["by_chance"] = by_chance
        if troubled or self._keep_replies:
            result["reply"] = _storable(worst.evidence.reply)
        return result


def _breaches(case: Case, *, sure_only: bool = False) -> set[tuple[str, str]]:
    """Each requirement that the case breaks, with the level."""
    if case.evidence.fault:
        return {(NO_ANSWER, "must")}
    doubtful = set(map(id, case.chance_problems)) if sure_only else set()
    return {(problem["requirement"], problem["level"]) for problem in case.problems if id(problem) not in doubtful}


def _by_chance(cases: list[tuple[Form, Case]]) -> list[str]:
    """The broken requirements that the same subject might pass in this vector under another seed."""
    # A challenge gives a producer only the fresh form.
    steady = [case for form, case in cases if form == "pinned"] or [case for _, case in cases]
    sure = {breach for case in steady for breach in _breaches(case, sure_only=True)}
    seen = {breach for _, case in cases for breach in _breaches(case)}
    return sorted({name for name, _ in seen - sure if (name, "must") not in sure})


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
        add_no_answer(case, unanswered.exchange)


def add_no_answer(case: Case, exchange: Exchange) -> None:
    case.evidence, case.problems = exchange, []
    if exchange.fault:
        message = "The adapter gave no usable answer, which never counts as a rejection."
        case.add_problem(case.vector["requirement"], "must", message, "a well-formed reply", exchange.fault)


@cache
def _judge_of(op: Op) -> Callable[[Case], Dialogue[None]]:
    # On demand, for start-up time: the judges of producers load the whole profile and the leak search.
    module, name = (op, "judge") if op in ("produce", "export") else ("verifiers" if "verify" in op else "binding", op)
    judge: Callable[[Case], Dialogue[None]] = getattr(import_module(f"{__package__}.judges.{module}"), name)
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
    return {**request, "id": 1} if len(str(request)) < _MAX_REQUEST_CHARACTERS else {"id": 1, "op": request["op"]}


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
