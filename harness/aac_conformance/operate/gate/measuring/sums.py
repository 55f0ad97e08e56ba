"""Running sums over tasks and calls. They can be added together, so no task has to be kept."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields

from msgspec import Struct

from aac_conformance.operate.gate.model import Task
from aac_conformance.operate.gate.vocabulary import CALL_EVENTS
from aac_conformance.traces.conventions import BlindSpot, Tokens

NO_TOKENS = BlindSpot(("input_tokens", "output_tokens"), "some model calls have no token count")
NO_INPUT = BlindSpot(("input_tokens",), "some model calls have no count of input tokens")
_NO_OUTPUT = BlindSpot(("output_tokens",), "some model calls have no count of output tokens")
_KIND_OF_EVENT = {event: kind for kind, event in CALL_EVENTS.items()}


def _numbers() -> "array[float]":
    return array("d")


@dataclass(slots=True)
class CallSums:
    calls: int = 0
    errors: int = 0
    without_tokens: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    milliseconds: "array[float]" = field(default_factory=_numbers)
    blind_spots: set[BlindSpot] = field(default_factory=set)

    def known(self, name: str, value: int | None) -> int | None:
        """`value`, unless the total of this name is unknown for some of the calls."""
        return None if any(name in spot.totals for spot in self.blind_spots) else value

    def add_tokens(self, tokens: Tokens) -> None:
        if tokens.input is not None:
            self.input_tokens = (self.input_tokens or 0) + tokens.input
        if tokens.output is not None:
            self.output_tokens = (self.output_tokens or 0) + tokens.output
        self.total_tokens = (self.total_tokens or 0) + tokens.total

    def __iadd__(self, other: "CallSums") -> "CallSums":
        self.calls += other.calls
        self.errors += other.errors
        self.without_tokens += other.without_tokens
        self.milliseconds += other.milliseconds
        self.blind_spots |= other.blind_spots
        if other.total_tokens is not None:
            self.add_tokens(Tokens(other.input_tokens, other.output_tokens, other.total_tokens))
        return self


class CallTable(defaultdict[tuple[str, str], CallSums]):
    """By the kind of call, and the name of its model or tool."""

    def __init__(self) -> None:
        super().__init__(CallSums)

    def __iadd__(self, other: "CallTable") -> "CallTable":
        for key, sums in other.items():
            self[key] += sums
        return self

    def add_blind_spot(self, spot: BlindSpot) -> None:
        """For calls that have no span, and so no name."""
        self[spot.kind, ""].blind_spots.add(spot)

    def blind_spots(self) -> list[BlindSpot]:
        return sorted({spot for sums in self.values() for spot in sums.blind_spots})

    def total(self, kind: str) -> CallSums:
        total = CallSums()
        for (its_kind, _), sums in self.items():
            if its_kind == kind:
                total += sums
        return total


@dataclass(slots=True)
class TaskSums:
    tasks: int = 0
    accepted: int = 0
    failed_runs: int = 0
    upstream_failures: int = 0
    orchestration_failures: int = 0
    blocked: int = 0
    violations: int = 0
    duplicates: int = 0
    retries_exhausted: int = 0
    approvals: int = 0
    corrections: float = 0
    lacking_cost: int = 0
    starts: "array[float]" = field(default_factory=_numbers)
    costs: "array[float]" = field(default_factory=_numbers)
    task_times: "array[float]" = field(default_factory=_numbers)
    approval_waits: "array[float]" = field(default_factory=_numbers)
    calls: CallTable = field(default_factory=CallTable)


def added_up(parts: Iterable[TaskSums]) -> TaskSums:
    total = TaskSums()
    names = [member.name for member in fields(TaskSums)]
    for part in parts:
        for name in names:
            # In place, so that arrays are not copied each time.
            value = getattr(total, name)
            value += getattr(part, name)
            setattr(total, name, value)
    return total


class CountedCall(Struct):
    name: str
    version: str
    failed: bool
    milliseconds: float | None
    tokens: Tokens | None
    blind_spots: tuple[BlindSpot, ...] = ()


class TaskCalls(Struct):
    """A task's calls, each counted once though both the contract's events and the framework's spans may report it."""

    by_kind: dict[str, list[CountedCall]]
    run_tokens: list[tuple[str, Tokens]]  # What a run reports that none of its calls does, with its model.
    models: tuple[str, ...]
    prompt_versions: tuple[str, ...]
    blind_spots: list[BlindSpot]  # Of its runs and steps.

    def add_to(self, table: CallTable) -> None:
        for kind, calls in self.by_kind.items():
            for call in calls:
                sums = table[kind, call.name]
                sums.calls += 1
                sums.errors += call.failed
                if call.milliseconds is not None:
                    sums.milliseconds.append(call.milliseconds)
                if call.blind_spots:
                    sums.blind_spots.update(call.blind_spots)
                if call.tokens and call.tokens.total:
                    _add_tokens(sums, call.tokens)
                elif kind == "model" and not call.failed and not self.run_tokens:
                    # A successful call always uses tokens, so 0 means unknown. Some instrumentations write 0 when the
                    # provider gave no count.
                    sums.without_tokens += 1
                    sums.blind_spots.add(NO_TOKENS)
        for name, tokens in self.run_tokens:
            _add_tokens(table["model", name], tokens)
        for spot in self.blind_spots:
            table.add_blind_spot(spot)


def _add_tokens(sums: CallSums, tokens: Tokens) -> None:
    sums.add_tokens(tokens)
    if tokens.input is None:
        sums.blind_spots.add(NO_INPUT)
    if tokens.output is None:
        sums.blind_spots.add(_NO_OUTPUT)


def calls_of(task: Task) -> TaskCalls:
    by_kind: dict[str, list[CountedCall]] = {}
    run_tokens = []
    blind_spots: list[BlindSpot] = []
    for node in task.nodes:
        if (operation := node.operation) is None:
            continue
        if operation.kind not in CALL_EVENTS:
            blind_spots += operation.blind_spots
            if operation.tokens and operation.tokens.total:
                run_tokens.append((operation.name, operation.tokens))
        elif operation.counted and operation.ran:
            failed = operation.outcome == "error"
            call = CountedCall(operation.name, operation.version, failed, operation.milliseconds, operation.tokens)
            call.blind_spots = operation.blind_spots
            by_kind.setdefault(operation.kind, []).append(call)
    reported = _calls_in_events(task)
    named = reported.get("model") or by_kind.get("model", [])
    for kind, calls in reported.items():
        by_kind[kind] = max(calls, by_kind[kind], key=_completeness) if kind in by_kind else calls
    if "model" in reported and any(call.tokens for call in reported["model"]):
        run_tokens = []
    models = {call.name for call in named} or {name for name, _ in run_tokens}
    prompts = _labels({call.version for call in named}) or _labels({node.prompt_version for node in task.nodes})
    # A blind spot of the spans does not apply if the contract's events report that kind of call.
    blind_spots = [spot for spot in blind_spots if spot.kind not in reported]
    return TaskCalls(by_kind, run_tokens, _labels(models), prompts, blind_spots)


def _calls_in_events(task: Task) -> dict[str, list[CountedCall]]:
    by_kind: dict[str, list[CountedCall]] = {}
    for event in task.events:
        if event.kind in _KIND_OF_EVENT and event.outcome != "not_run":
            call = CountedCall(event.subject, event.version, event.outcome == "error", event.milliseconds, event.tokens)
            by_kind.setdefault(_KIND_OF_EVENT[event.kind], []).append(call)
    return by_kind


def _completeness(calls: Sequence[CountedCall]) -> tuple[int, bool, int, int]:
    """Of the events and the spans, prefer the one with more calls, no blind spot, input tokens, and then errors."""
    with_input = sum(1 for call in calls if call.tokens and call.tokens.input is not None)
    return len(calls), not any(call.blind_spots for call in calls), with_input, sum(call.failed for call in calls)


def _labels(values: set[str]) -> tuple[str, ...]:
    return tuple(sorted(values - {""}))
