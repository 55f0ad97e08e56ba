"""A task's calls, each counted once though both the contract's events and the framework's spans may report it."""

from collections.abc import Sequence

from msgspec import Struct

from aac_conformance.operate.gate.measuring.sums import CallTable
from aac_conformance.operate.gate.model import Task
from aac_conformance.operate.gate.vocabulary import CALL_EVENTS
from aac_conformance.traces.conventions import Tokens

_KIND_OF_EVENT = {event: kind for kind, event in CALL_EVENTS.items()}


class CountedCall(Struct):
    name: str
    version: str
    failed: bool
    milliseconds: float | None
    tokens: Tokens | None


class TaskCalls(Struct):
    by_kind: dict[str, list[CountedCall]]
    run_tokens: list[tuple[str, Tokens]]  # What a run reports that none of its calls does, with its model.
    models: tuple[str, ...]
    prompt_versions: tuple[str, ...]

    def add_to(self, table: CallTable) -> None:
        for kind, calls in self.by_kind.items():
            for call in calls:
                sums = table[kind, call.name]
                sums.calls += 1
                sums.errors += call.failed
                if call.milliseconds is not None:
                    sums.milliseconds.append(call.milliseconds)
                if call.tokens:
                    sums.add_tokens(call.tokens)
                elif not call.failed and not self.run_tokens:
                    sums.without_tokens += 1
        for name, tokens in self.run_tokens:
            table["model", name].add_tokens(tokens)


def calls_of(task: Task) -> TaskCalls:
    by_kind: dict[str, list[CountedCall]] = {}
    run_tokens = []
    for node in task.nodes:
        if (operation := node.operation) is None:
            continue
        if operation.kind not in CALL_EVENTS:
            if operation.tokens:
                run_tokens.append((operation.name, operation.tokens))
        elif operation.counted and operation.ran:
            failed = operation.outcome == "error"
            call = CountedCall(operation.name, operation.version, failed, operation.milliseconds, operation.tokens)
            by_kind.setdefault(operation.kind, []).append(call)
    reported = _calls_in_events(task)
    named = reported.get("model") or by_kind.get("model", [])
    for kind, calls in reported.items():
        by_kind[kind] = max(calls, by_kind[kind], key=_completeness) if kind in by_kind else calls
    if "model" in reported and any(call.tokens for call in reported["model"]):
        run_tokens = []
    models = {call.name for call in named} or {name for name, _ in run_tokens}
    return TaskCalls(by_kind, run_tokens, _labels(models), _labels({call.version for call in named}))


def _calls_in_events(task: Task) -> dict[str, list[CountedCall]]:
    by_kind: dict[str, list[CountedCall]] = {}
    for event in task.events:
        if event.kind in _KIND_OF_EVENT and event.outcome != "not_run":
            call = CountedCall(event.subject, event.version, event.outcome == "error", event.milliseconds, event.tokens)
            by_kind.setdefault(_KIND_OF_EVENT[event.kind], []).append(call)
    return by_kind


def _completeness(calls: Sequence[CountedCall]) -> tuple[int, int, int]:
    """The account with more calls is believed; then the one that tells input from output; then the one with errors."""
    with_input = sum(1 for call in calls if call.tokens and call.tokens.input is not None)
    return len(calls), with_input, sum(call.failed for call in calls)


def _labels(values: set[str]) -> tuple[str, ...]:
    return tuple(sorted(values - {""}))
