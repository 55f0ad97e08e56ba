"""Running sums over tasks and calls. They can be added together, so no task has to be kept."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields

from aac_conformance.traces.conventions import Tokens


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
    blocked: int = 0
    violations: int = 0
    duplicates: int = 0
    retries_exhausted: int = 0
    approvals: int = 0
    corrections: float = 0
    lacking_cost: int = 0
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
