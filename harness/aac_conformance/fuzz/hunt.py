"""The search: short rounds of Hypothesis, one strategy after another, each new failure shrunk and written down."""

import json
import tempfile
import time
from contextlib import suppress
from hashlib import sha256
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky

from aac_conformance.adapters.session import Session
from aac_conformance.fuzz import Batch
from aac_conformance.profile.block import ID_FIELDS
from aac_conformance.report.verdict import FAILING
from aac_conformance.run.loop import run_vector
from aac_conformance.suite.fresh import redraw, substituted
from aac_conformance.suite.records import Result, Vector
from aac_conformance.suite.vectors import vector_file
from aac_conformance.support.errors import CannotRun
from aac_conformance.support.files import check_writable, write_atomically
from aac_conformance.support.progress import Progress

Kind = tuple[str, ...]
Failure = tuple[Vector, Result]

# Counts, not times, so that a seed gives the same sequence on any machine.
_BATCHES_A_ROUND = 50
_SHRINK_BUDGET = 600
# A crash costs a restart, and so a larger part of the budget.
_COST_OF_A_CRASH = 15


class Catch(NamedTuple):
    path: Path
    result: Result
    needs_history: bool  # It did not fail again in an adapter that was started afresh.


class _Found(Exception):
    """Tells Hypothesis to shrink."""


class _Enough(BaseException):
    """Leaves Hypothesis at once; it would take an Exception for a failure."""


class Hunt:
    def __init__(self, session: Session, seed: int, out: Path, deadline: float) -> None:
        """`deadline` is by time.monotonic."""
        check_writable(out / "vector.json")
        self._session, self._seed, self._out, self._deadline = session, seed, out, deadline
        self._progress = Progress("cases")
        self._known: set[Kind] = set()
        self._smallest: Failure | None = None
        self._spent = 0
        self.catches: list[Catch] = []
        self.cases = 0
        self.interrupted = False

    def run(self) -> None:
        with tempfile.TemporaryDirectory() as home, self._progress:
            # Its caches would otherwise land in the user's folder.
            set_hypothesis_home_dir(home)
            strategies = self._strategies()
            try:
                for number, strategy in enumerate(cycle(strategies)):
                    self._round(strategy, number)
                    if self._is_late():
                        break
            except KeyboardInterrupt:
                self._session.close(gently=False)
                self.interrupted = True

    def _strategies(self) -> list[st.SearchStrategy[Batch]]:
        from aac_conformance.fuzz import capsules, spans

        ops, features = (self._session.implementation[name] for name in ("ops", "features"))
        of_blocks = [capsules.leaking_blocks, capsules.sound_blocks, capsules.spoiled_hex]
        by_op = {
            "verify": [
                capsules.free_text,
                capsules.bound_data,
                *of_blocks,
                capsules.spoiled_bodies,
                capsules.buried_faults,
                *[capsules.stores] * ("store" in features),
            ],
            "produce": spans.strategies(features),
            "seal": [capsules.seals],
            "verify_envelope": [capsules.envelopes],
        }
        if strategies := [strategy for op in by_op if op in ops for strategy in by_op[op]]:
            return strategies
        raise CannotRun("nothing was tested: the adapter declares no op")

    def _round(self, strategy: st.SearchStrategy[Batch], number: int) -> None:
        settings = hypothesis.settings(
            max_examples=_BATCHES_A_ROUND,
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
        def attempt(batch: Batch) -> None:
            self._spent += self._smallest is not None
            if any(map(self._is_wanted, batch)):
                raise _Found

        self._smallest, self._spent = None, 0
        try:
            with suppress(_Found, _Enough, Flaky):
                attempt()
        finally:
            if self._smallest:
                self._keep(*self._smallest)
        if self._smallest and time.monotonic() < self._deadline:
            self._try_afresh(*self._smallest)

    def _is_wanted(self, vector: Vector) -> bool:
        """Whether it fails in a new way or, while shrinking, in the way being shrunk."""
        if self._spent > _SHRINK_BUDGET or self._is_late():
            raise _Enough
        self._session.reset_restarts()
        if vector["op"] == "produce":
            vector = _with_new_ids(vector, self.cases)
        result = run_vector(self._session, vector, self._seed)
        self.cases += 1
        self._progress.update(self.cases)
        # Also when it is a known one, so that a fault which crashes often does not starve the other strategies.
        self._spent += _COST_OF_A_CRASH * (result["outcome"] == "error")
        kind = _kind_of(result)
        if not kind or kind in self._known or (self._smallest and kind != _kind_of(self._smallest[1])):
            return False
        if not self._smallest or _size(vector) <= _size(self._smallest[0]):
            self._smallest = vector, result
        return True

    def _is_late(self) -> bool:
        return self.cases > 0 and time.monotonic() > self._deadline

    def _keep(self, vector: Vector, result: Result) -> None:
        self._known.add(_kind_of(result))
        requirement = result["problems"][0]["requirement"]
        name = f"{requirement.lower()}-{sha256(json.dumps(vector['input']).encode()).hexdigest()[:8]}"
        path = self._out / f"{name}.json"
        write_atomically(path, vector_file([vector | {"id": f"fuzz/{name}"}]))
        self.catches.append(Catch(path, result | {"vector": f"fuzz/{name}"}, needs_history=False))

    def _try_afresh(self, vector: Vector, result: Result) -> None:
        self._session.close(gently=False)
        self._session.reset_restarts()
        again = run_vector(self._session, vector, self._seed)
        repeats = _kind_of(again) == _kind_of(result) and (again["outcome"] != "error" or again["got"] == result["got"])
        self.catches[-1] = self.catches[-1]._replace(needs_history=not repeats)


def _with_new_ids(vector: Vector, case: int) -> Vector:
    """Hypothesis repeats itself, and a producer may refuse a span that it has sealed before."""
    span = vector["input"]["span"]
    return substituted(vector, [(span[name], redraw(span[name], case)) for name in ID_FIELDS if name in span])


def _size(vector: Vector) -> int:
    return len(json.dumps(vector["input"]))


def _kind_of(result: Result) -> Kind:
    """What makes two failures the same one. Empty for a result that is none."""
    if result["outcome"] not in FAILING:
        return ()
    if result["outcome"] == "error":
        return (result["op"], "error")
    problem = result["problems"][0]
    # For a verifier, too strict and too lax are different faults.
    answer = problem["got"] if problem["got"].startswith(("ok: ", "otel: ", "a ")) else ""
    return (result["op"], problem["requirement"], answer)
