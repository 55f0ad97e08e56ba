"""Runs short rounds of Hypothesis, one strategy after another. Each new failure is shrunk and written to a file."""

import json
import math
import os
import tempfile
import time
from contextlib import suppress
from hashlib import sha256
from itertools import chain, count, cycle, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky

from aac_conformance.certify.adapters.exchange import Implementation
from aac_conformance.certify.adapters.session import Session
from aac_conformance.certify.fuzz import Cases
from aac_conformance.certify.fuzz.blocks import block_strategies
from aac_conformance.certify.fuzz.capsules import envelope_strategies, seal_strategies, verify_strategies
from aac_conformance.certify.fuzz.spans import span_strategies
from aac_conformance.certify.report.verdict import FAILING
from aac_conformance.certify.run.loop import run_vector
from aac_conformance.certify.suite.fresh import redraw, substituted
from aac_conformance.certify.suite.producers.scenario import Scenario
from aac_conformance.certify.suite.records import Result, Vector
from aac_conformance.certify.suite.vectors import vector_file
from aac_conformance.profile.revisions import DEFAULT_BASE
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_writable, read_bytes, write_atomically
from aac_conformance.support.progress import Progress

FUZZED_OPS = ("verify", "verify_block", "produce", "export", "seal", "verify_envelope")

Kind = tuple[str, ...]

# Counts, not times, so that a seed gives the same sequence on any machine.
_DRAWS_A_ROUND = 50
_FIRST_DRAWS = 2  # In each strategy's first round, so that every op is soon tried.
# A round also ends when it has spent this much. A step of shrinking costs 1, and crashes and bursts cost more.
_BUDGET = 600
_COST_OF_A_CRASH = 15
_SPANS_FOR_ONE_STEP = 2


class Failure(NamedTuple):
    path: Path
    result: Result
    needs_history: bool  # It did not fail again in an adapter that was started afresh.


class _Found(Exception):
    """Tells Hypothesis to shrink."""


class _EndOfRound(BaseException):
    """Aborts the round. It is a BaseException because Hypothesis would treat an Exception as a failure to shrink."""


class Fuzzer:
    def __init__(self, session: Session, seed: int, out: Path, seconds: float) -> None:
        check_writable(out / "vector.json")
        self._session, self._seed, self._out, self._seconds = session, seed, out, seconds
        self._deadline = math.inf
        self._progress = Progress("cases")
        self._known: set[Kind] = set()
        self._smallest: tuple[Vector, Result] | None = None
        self._spent = 0
        self.failures: list[Failure] = []
        self.cases = 0
        self.skipped = 0
        self.untested_ops = [op for op in FUZZED_OPS if op in session.implementation["ops"]]
        self.interrupted = False

    def run(self) -> None:
        with tempfile.TemporaryDirectory() as home, self._progress:
            # Its caches would otherwise land in the user's folder.
            set_hypothesis_home_dir(home)
            strategies = strategies_for(self._session.implementation)
            if not strategies:
                raise CannotRun(f"nothing was tested: the adapter declares none of the ops {', '.join(FUZZED_OPS)}")
            try:
                for number, strategy in enumerate(cycle(strategies)):
                    self._round(strategy, number, _FIRST_DRAWS if number < len(strategies) else _DRAWS_A_ROUND)
                    if self._is_late():
                        break
            except KeyboardInterrupt:
                self._session.close(gently=False)
                self.interrupted = True

    def _round(self, strategy: st.SearchStrategy[Cases], number: int, draws: int) -> None:
        settings = hypothesis.settings(
            max_examples=draws,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[Phase.generate, Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )

        @hypothesis.seed(f"{self._seed} {number}")
        @settings
        @hypothesis.given(strategy)
        def attempt(cases: Cases) -> None:
            if self._smallest:
                self._spent += 1
            if any(map(self._is_wanted, cases)):
                raise _Found

        self._smallest, self._spent = None, 0
        try:
            with suppress(_Found, _EndOfRound, Flaky):
                attempt()
        finally:
            if self._smallest:
                self._write(*self._smallest)
        if self._smallest and time.monotonic() < self._deadline:
            self._retry_after_restart(*self._smallest)

    def _is_wanted(self, vector: Vector) -> bool:
        """Whether it fails in a new way or, while shrinking, in the way being shrunk."""
        if self._spent > _BUDGET or self._is_late():
            raise _EndOfRound
        if vector["op"] in ("produce", "export"):
            vector = _with_new_ids(vector, f"{self._seed} {self.cases}")
        result = self._try(vector)
        self._spent += _count_of("copies", vector) // _SPANS_FOR_ONE_STEP
        # Charge for known crashes too, so that a fault which crashes often does not starve the other strategies.
        if result["outcome"] == "error":
            self._spent += _COST_OF_A_CRASH
        kind = _kind_of(result)
        if not kind or kind in self._known or (self._smallest and kind != _kind_of(self._smallest[1])):
            return False
        if not self._smallest or _size(vector) <= _size(self._smallest[0]):
            self._smallest = vector, result
        return True

    def _try(self, vector: Vector) -> Result:
        self._session.reset_restarts()
        result = run_vector(self._session, vector, self._seed)
        # The clock starts at the first answer, so that an adapter's start-up does not use up the time.
        self._deadline = min(self._deadline, time.monotonic() + self._seconds)
        if result["outcome"] == "skip":
            self.skipped += 1
        else:
            self.cases += 1
            self.untested_ops = [op for op in self.untested_ops if op not in result.get("via", [result["op"]])]
            self._progress.update(self.cases)
        return result

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _write(self, vector: Vector, result: Result) -> None:
        self._known.add(_kind_of(result))
        requirement = result["problems"][0]["requirement"]
        stem = f"{requirement.lower()}-{sha256(json.dumps(vector['input']).encode()).hexdigest()[:8]}"
        # The answer was worked out for this revision alone.
        base = self._session.implementation.get("base", DEFAULT_BASE)
        for name in chain([stem], (f"{stem}-{number}" for number in count(2))):
            path, text = self._out / f"{name}.json", vector_file([{**vector, "id": f"fuzz/{name}", "bases": [base]}])
            # A file that is there already stays as it is, whoever wrote it.
            if not os.path.lexists(path):
                write_atomically(path, text)
            if path.is_file() and read_bytes(path) == text.encode():
                break
        self.failures.append(Failure(path, {**result, "vector": f"fuzz/{name}"}, needs_history=False))

    def _retry_after_restart(self, vector: Vector, result: Result) -> None:
        self._session.close(gently=False)
        self._session.reset_restarts()
        again = run_vector(self._session, vector, self._seed)
        repeats = _kind_of(again) == _kind_of(result) and (again["outcome"] != "error" or again["got"] == result["got"])
        self.failures[-1] = self.failures[-1]._replace(needs_history=not repeats)


def strategies_for(implementation: Implementation) -> list[st.SearchStrategy[Cases]]:
    """The roles take turns, so that a short run reaches them all."""
    ops, features = set(implementation["ops"]), implementation["features"]
    base = implementation.get("base", DEFAULT_BASE)
    by_role = []
    if "verify" in ops:
        by_role.append(verify_strategies(base, features))
    if ops & {"verify", "verify_block"}:
        by_role.append(block_strategies(base))
    if ops & {"produce", "export"}:
        by_role.append(span_strategies(features, implementation.get("cannot_send", [])))
    if "seal" in ops:
        by_role.append(seal_strategies(base))
    if "verify_envelope" in ops:
        by_role.append(envelope_strategies(base))
    return [strategy for turn in zip_longest(*by_role) for strategy in turn if strategy is not None]


def _with_new_ids(vector: Vector, salt: str) -> Vector:
    """Hypothesis repeats itself, and a producer may refuse a span that it has sealed before."""
    ids = dict.fromkeys(Scenario.of(vector | {"grow": {}}).ids())
    return substituted(vector, [(old, redraw(old, salt)) for old in ids])


def _size(vector: Vector) -> int:
    return len(json.dumps(vector["input"])) + _count_of("copies", vector) + _count_of("fill", vector)


def _count_of(step: Literal["copies", "fill"], vector: Vector) -> int:
    return sum(one["count"] for one in vector.get("grow", {}).get(step, ()))


def _kind_of(result: Result) -> Kind:
    """What makes two failures the same one. Empty if the result is not a failure."""
    if result["outcome"] not in FAILING:
        return ()
    if result["outcome"] == "error":
        return (result["op"], "error")
    problem = result["problems"][0]
    # For a verifier, too strict and too lax are different faults.
    answer = problem["got"] if problem["got"].startswith(("ok: ", "otel: ", "a ")) else ""
    return (result["op"], problem["requirement"], answer)
