"""Runs one vector at a time against an adapter object in this process, for the pytest plugin."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from aac_conformance.certify.adapters.session import ObjectSession
from aac_conformance.certify.report.formatting import explain, why_skipped
from aac_conformance.certify.report.verdict import base_of, counts_against
from aac_conformance.certify.run.known_failures import Entry, KnownFailures, read_known_failures
from aac_conformance.certify.run.loop import run_vector, with_twin_considered
from aac_conformance.certify.suite import random_seed
from aac_conformance.certify.suite.examine import bare_result
from aac_conformance.certify.suite.ops import features_for, ops_for, undeclared
from aac_conformance.certify.suite.records import Result
from aac_conformance.certify.suite.selection import load_vectors
from aac_conformance.certify.suite.vectors import for_base
from aac_conformance.profile.revisions import Base
from aac_conformance.support.errors import CannotRun

Action = Literal["pass", "fail", "skip", "xfail", "warn"]


class InProcessSuite:
    def __init__(
        self, adapter: Any, base: Base | None, only: Sequence[str], extra: Sequence[Path], known_failures: Path | None
    ) -> None:
        self._session = ObjectSession(adapter, base).__enter__()
        implementation = self._session.implementation
        self._seed = random_seed()
        chosen = for_base(load_vectors(only, extra), base_of(implementation))
        if all(undeclared(ops_for(vector), features_for(vector), implementation) for vector in chosen):
            raise CannotRun("nothing to test: the adapter declares none of what these vectors need")
        every = for_base(load_vectors((), extra), base_of(implementation)) if only else chosen
        self._vectors = {vector["id"]: vector for vector in every}
        self._known = KnownFailures(read_known_failures(known_failures, self._vectors) if known_failures else ())
        # Test items run independently, even in other processes, so each known-failure entry gets its own item, which
        # fails if the entry is stale.
        self._entries: dict[str, list[Entry]] = {}
        for entry in self._known.entries:
            self._entries.setdefault(f"known-failure/{entry.pattern}", []).append(entry)
        self.items = [*(vector["id"] for vector in chosen), *self._entries]

    def decide(self, item: str, seed: int | None, strict: bool) -> tuple[Action, str]:
        seed = self._seed if seed is None else seed
        if item in self._entries:
            return self._decide_entries(self._entries[item], seed)
        vector = self._vectors[item]
        try:
            result = run_vector(self._session, vector, seed)
        except Exception:
            if reason := self._known.excuse(bare_result(vector, "error"), strict=strict):
                return "xfail", reason
            raise
        if result["outcome"] == "pass" and vector.get("twin") in self._vectors:
            result = with_twin_considered(result, vector, self._result_of(vector["twin"], seed))
        if result["outcome"] == "skip":
            return "skip", why_skipped(result)
        if result["outcome"] == "pass":
            return "pass", ""
        if reason := self._known.excuse(result, strict=strict or result["outcome"] == "warn"):
            return "xfail", reason
        message = "\n".join(explain(result, {"again": f"pytest -k '[{item}]' --aac-seed {seed}"}))
        return "fail" if counts_against(result, strict=strict) else "warn", message

    def _decide_entries(self, entries: list[Entry], seed: int) -> tuple[Action, str]:
        for entry in entries:
            if entry.is_stale({name: self._result_of(name, seed) for name in entry.vectors}):
                return "fail", entry.staleness
        return "pass", ""

    def _result_of(self, name: str, seed: int) -> Result:
        try:
            return run_vector(self._session, self._vectors[name], seed)
        except Exception:  # The adapter's own, which `run` would count as an error.
            return bare_result(self._vectors[name], "error")
