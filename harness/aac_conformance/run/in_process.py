"""The suite one vector at a time against an object in this process, as a test framework wants it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from aac_conformance.adapters.session import ObjectSession
from aac_conformance.report.formatting import explain
from aac_conformance.report.verdict import counts_against
from aac_conformance.run.known_failures import read_known_failures, reasons_by_vector
from aac_conformance.run.loop import run_vector
from aac_conformance.suite import random_seed
from aac_conformance.suite.ops import features_for, ops_for, undeclared
from aac_conformance.suite.selection import load_vectors
from aac_conformance.support.errors import CannotRun

Action = Literal["pass", "fail", "skip", "xfail", "warn"]

_ENTRY = "known-failure/"


class InProcessSuite:
    def __init__(self, adapter: Any, only: Sequence[str], extra: Sequence[Path], known_failures: Path | None) -> None:
        self._session = ObjectSession(adapter).__enter__()
        self._seed = random_seed()
        chosen = load_vectors(only, extra)
        if all(undeclared(ops_for(vector), features_for(vector), self._session.implementation) for vector in chosen):
            raise CannotRun("nothing to test: the adapter declares none of what these vectors need")
        self._vectors = {
            vector["id"]: vector for vector in (load_vectors((), extra) if only and known_failures else chosen)
        }
        entries = read_known_failures(known_failures, self._vectors) if known_failures else []
        self._reasons = reasons_by_vector(entries)
        # Items run apart, even in other processes, so each entry has an item of its own that finds it stale.
        self._entries = {_ENTRY + entry.pattern: entry for entry in entries}
        self.items = [*(vector["id"] for vector in chosen), *self._entries]

    def decide(self, item: str, seed: int | None, strict: bool) -> tuple[Action, str]:
        seed = self._seed if seed is None else seed
        if entry := self._entries.get(item):
            if any(self._still_fails(vector_id, seed) for vector_id in entry.vectors):
                return "pass", ""
            return "fail", entry.staleness
        try:
            result = run_vector(self._session, self._vectors[item], seed)
        except Exception:
            if item not in self._reasons:
                raise
            return "xfail", self._reasons[item]
        if result["outcome"] == "skip":
            return "skip", f"the adapter does not declare {result['expected']}"
        if result["outcome"] == "pass":
            return "pass", ""
        if item in self._reasons:
            return "xfail", self._reasons[item]
        message = "\n".join(explain(result, {"again": f"pytest -k '[{item}]' --aac-seed {seed}"}))
        return "fail" if counts_against(result, strict=strict) else "warn", message

    def _still_fails(self, vector_id: str, seed: int) -> bool:
        try:
            return counts_against(run_vector(self._session, self._vectors[vector_id], seed), strict=True)
        except Exception:  # The adapter's own, which `run` would count as an error.
            return True
