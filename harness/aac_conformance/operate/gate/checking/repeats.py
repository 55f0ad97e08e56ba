"""Step 3: a retry is marked as a replay, and no side effect repeats. Idempotency keys hold across tasks."""

import math
from collections.abc import Iterable, Mapping

from aac_conformance.operate.gate.checking.calls import ToolCall
from aac_conformance.operate.gate.findings import GateFindings
from aac_conformance.operate.gate.model import ContractEvent
from aac_conformance.operate.gate.reading.summary import Attempt

_CHECK = "replay"
_DUPLICATE = "a tool succeeded again with the same idempotency_key, and was not marked with replay = true"
_NEW_KEY = "a side effect was repeated in one task with the same argument_hash, under a new idempotency_key"
_NO_KEY = "a tool whose action_class is not read succeeded with no idempotency_key, so a repeat may be hidden"
_NO_REPLAY = "no call was replayed; retry one after its side effect, with the same key and replay = true"


class Repeats:
    def __init__(self, first_attempts: Mapping[tuple[str, str, str], Attempt], findings: GateFindings) -> None:
        self._first_attempts, self._findings = first_attempts, findings
        self._succeeded: set[tuple[str, str]] = set()
        self._is_shown = False

    def count_duplicates(self, calls: Iterable[ToolCall]) -> int:
        """Judge the calls of one task."""
        duplicates = 0
        first_keys: dict[tuple[str, str | None], str] = {}
        for call in calls:
            has_effect = not (call.proposal and call.proposal.reads_only)
            for execution in call.executions:
                event = execution.event
                if not event.outcome:
                    message = "a tool's status could not be read, so a repeat may be hidden"
                    self._findings.not_shown(_CHECK, message, event)
                elif event.outcome == "replayed" and event.idempotency_key:
                    self._check_replay(event)
                elif event.outcome == "success" and event.idempotency_key:
                    duplicates += self._check_success(event)
                    first_key = first_keys.setdefault(call.action, event.idempotency_key)
                    if has_effect and "argument_hash" in call.ids and first_key != event.idempotency_key:
                        self._findings.warn(_CHECK, _NEW_KEY, event)
                elif event.outcome == "success" and has_effect:
                    self._findings.not_shown(_CHECK, _NO_KEY, event)
        return duplicates

    def is_true_replay(self, event: ContractEvent) -> bool:
        return event.outcome == "replayed" and self._first_time(event, "success") <= event.time_ns

    def finish(self) -> None:
        if not self._is_shown:
            self._findings.not_shown(_CHECK, _NO_REPLAY)

    def _check_success(self, event: ContractEvent) -> bool:
        """Whether it repeats a side effect. Tasks come in any order, so the earlier call may not be judged yet."""
        key = event.subject, event.idempotency_key
        first = self._first_attempts[event.subject, event.idempotency_key, "success"]
        is_later = first.time_ns < event.time_ns and first.span_id != event.node.span_id
        if is_later or key in self._succeeded or self._first_time(event, "replayed") < event.time_ns:
            self._findings.fail(_CHECK, _DUPLICATE, event)
            self._is_shown = True
            return True
        self._succeeded.add(key)
        return False

    def _check_replay(self, event: ContractEvent) -> None:
        first_try = min(self._first_time(event, "success"), self._first_time(event, "error"))
        if first_try <= event.time_ns:
            self._is_shown = True
        else:
            self._findings.warn(_CHECK, "a replay has an idempotency_key that no earlier call in the export has", event)

    def _first_time(self, event: ContractEvent, outcome: str) -> float:
        attempt = self._first_attempts.get((event.subject, event.idempotency_key, outcome))
        return attempt.time_ns if attempt else math.inf
